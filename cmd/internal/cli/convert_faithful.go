package cli

import (
	"context"
	"fmt"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
)

// The writers judge each line. This file has the reasons to refuse a conversion that only a replay can show.

// refuseGaps fails if a SimGrid trace shows signs of lost calls. In a full trace, those would accuse the program.
func refuseGaps(ctx context.Context, tr *trace.Trace) error {
	if tr.Full() {
		return nil
	}
	config := replay.DefaultConfig(tr.Ranks())
	report, err := checker.Check(ctx, tr, config)
	if err != nil {
		return err
	}
	for _, finding := range report.Findings {
		if finding.Severity == diagnose.Unsure && len(finding.Places) > 0 {
			return &convert.Error{Place: finding.Places[0].Place, Target: convert.AsFull,
				Reason: "the recording may have lost something here: " + finding.Message}
		}
	}
	if !tr.Recorded() {
		return nil
	}
	engine, err := replayed(ctx, tr, config)
	if err != nil {
		return err
	}
	if lost := estimate.Of(ctx, engine); lost.Is {
		return fmt.Errorf("cannot write %s %s: %v", tr.Name(), convert.AsFull, lost)
	}
	return ctx.Err()
}

// refuseMismatch fails if a full trace stops at a type mismatch, which bytes in place of its types would hide.
func refuseMismatch(ctx context.Context, tr *trace.Trace, to syntax.Dialect) error {
	if !tr.Full() {
		return nil
	}
	config := replay.DefaultConfig(tr.Ranks())
	config.Network = network.Instant
	engine, err := replayed(ctx, tr, config)
	if err != nil {
		return err
	}
	if failure := engine.Failure(); failure != nil && failure.Reason == replay.TypeMismatch {
		return &convert.Error{Place: tr.Place(failure.Action), Target: convert.In(to),
			Reason: "its types may not show that " + failure.Error()}
	}
	return nil
}

func replayed(ctx context.Context, tr *trace.Trace, config replay.Config) (*replay.Engine, error) {
	engine, err := replay.New(tr, config)
	if err != nil {
		return nil, err
	}
	engine.Run(ctx) // a failure stays in the engine
	return engine, ctx.Err()
}
