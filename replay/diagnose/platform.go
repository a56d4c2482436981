package diagnose

import (
	"rankstep/replay"
	"rankstep/replay/network"
)

// findMissingRoute is the failure of a replay that lacks a route, or nil. The other replays of a check
// would not notice, since a network that takes no time uses no routes.
func (x *pass) findMissingRoute() *replay.Failure {
	config := x.config
	if config.Platform.SurelyConnects(config.Hosts) {
		return nil
	}
	if config.Network == network.Shared {
		config.Network = network.Uncontended
	}
	engine := replay.MustNew(x.tr, config)
	x.runToEnd(engine)
	if f := engine.Failure(); f != nil && f.Reason == replay.NoRoute {
		return f
	}
	return nil
}

// platformReport is the report on a replay that the platform stopped.
func platformReport(f *replay.Failure) *Report {
	r := FromError(f)
	finding := &r.Findings[0]
	if f.Reason != replay.NoRoute {
		finding.Places = []Place{at(f.Action, "")}
		return r
	}
	finding.Hint = "Declare that route in the platform file, or place the ranks on other hosts with --hostfile."
	finding.also(f.Message.Send().Action, "needs that route")
	return r
}

func blamesPlatform(f *replay.Failure) bool {
	return f != nil && (f.Reason == replay.NoRoute || f.Reason == replay.Endless || f.Reason == replay.TooLarge)
}
