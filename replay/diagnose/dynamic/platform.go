package dynamic

import (
	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/network"
)

// FindMissingRoute is the failure of a replay that lacks a route, or nil. The other replays of a check
// would not notice, since a network that takes no time uses no routes.
func FindMissingRoute(p *pass.Pass) *replay.Failure {
	config := p.Config
	if config.Platform.SurelyConnects(config.Hosts) {
		return nil
	}
	if config.Network == network.Shared {
		config.Network = network.Uncontended
	}
	engine := replay.MustNew(p.Trace, config)
	p.RunToEnd(engine)
	if f := engine.Failure(); f != nil && f.Reason == replay.NoRoute {
		return f
	}
	return nil
}

// PlatformReport is the report on a replay that the platform stopped.
func PlatformReport(f *replay.Failure) *diagnose.Report {
	r := diagnose.FromError(f)
	finding := &r.Findings[0]
	if f.Reason != replay.NoRoute {
		finding.Places = []diagnose.Place{diagnose.At(f.Action, "")}
		return r
	}
	finding.Hint = "Declare that route in the platform file, or place the ranks on other hosts with --hostfile."
	finding.Also(f.Message.Send().Action, "needs that route")
	return r
}

func blamesPlatform(f *replay.Failure) bool {
	return f != nil && (f.Reason == replay.NoRoute || f.Reason == replay.Endless || f.Reason == replay.TooLarge)
}
