package diagnose

import (
	"rankstep/replay"
	"rankstep/replay/network"
)

// findMissingRoute replays over the platform's routes if some may be missing. The trials would not
// notice, since a network that takes no time uses none.
func (x *examination) findMissingRoute() {
	config := x.config
	if x.stopped != nil || config.Platform.SurelyConnects(config.Hosts) {
		return
	}
	if config.Network == network.Shared {
		config.Network = network.Uncontended
	}
	engine := replay.MustNew(x.tr, config)
	x.runToEnd(engine)
	if f := engine.Failure(); f != nil && f.Reason == replay.NoRoute {
		x.stopped = f
	}
}

// missingRoute is the report on a replay that stopped for lack of a route.
func missingRoute(f *replay.Failure) *Report {
	r := FromError(f)
	finding := &r.Findings[0]
	finding.Hint = "Declare that route in the platform file, or place the ranks on other hosts with --hostfile."
	finding.also(f.Message.Send().Action, "needs that route")
	return r
}
