package cli

import (
	"context"
	"fmt"
	"os"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// finish runs an engine to its end, and shows progress on standard error.
func finish(engine *replay.Engine) {
	progress := startProgress("replaying")
	defer progress.end()
	// A signal ends the process, so nothing cancels the replay.
	_ = engine.RunUntil(context.Background(), replay.Last, func() {
		progress.set(int64(engine.Position().Step), int64(engine.Trace().Actions())+1)
		progress.clock.Store(new(engine.Now()))
		progress.advice.Store(contentionAdvice(engine))
	})
}

// record is like finish, and also returns the history of the replay.
func record(engine *replay.Engine) *history.History {
	limitGarbage(engine.Trace())
	return history.Record(engine, finish)
}

// limitError is the error of a replay that stopped at its limit of messages, and so has no result.
func limitError(ended *replay.Engine) error {
	f := ended.Failure()
	if f == nil || f.Reason != replay.TooLarge {
		return nil
	}
	file, line := ended.Trace().Line(f.Action)
	if source := ended.Trace().Source(f.Action); source.Line > 0 {
		file, line = wording.NearPlace(source.File), source.Line
	}
	return fmt.Errorf("%s:%d: %w", file, line, f)
}

// contentionAdvice is what would speed a replay up, or nil unless most of its work has gone into sharing links.
func contentionAdvice(engine *replay.Engine) *string {
	switch {
	case !engine.SlowedByContention():
		return nil
	case engine.Config().Exact:
		return new("--exact is slow where thousands of messages share links")
	}
	return new("--no-contention can be faster, but gives other clocks")
}

// runAdvising runs one of the replays that share a line of progress. Any of them can give it advice, which then stays.
// The caller asks the engine and ctx how it ended.
func runAdvising(ctx context.Context, engine *replay.Engine, p *progress) {
	_ = engine.RunUntil(ctx, replay.Last, func() { p.advice.CompareAndSwap(nil, contentionAdvice(engine)) })
}

// tellSolver says if a replay left SimGrid's own solver, and when. The label names one of several replays, or is empty.
func tellSolver(label string, solver network.Solver, since unit.Seconds) {
	if solver == network.Exact {
		return
	}
	if label != "" {
		label += ": "
	}
	tell("note: %sat %v s so many messages shared links that the incremental solver took over.\n"+
		"Later times may differ slightly from SimGrid's. --exact keeps them equal, and is slower.", label, since)
}

// explain finds why a replay stopped. For one that finished there is no report, and the status is 0.
func explain(ended *replay.Engine) (*diagnose.Report, exitStatus) {
	if ended.Failure() == nil {
		return nil, exitClean
	}
	progress := startProgress("looking for the cause")
	defer progress.end()
	report, _ := checker.Explain(context.Background(), ended) // it fails only if cancelled
	return report, max(exitFault, exitStatus(report.Verdict.ExitStatus(false)))
}

// estimateOf judges whether the time of a replay that has ended is exact or rests on a guess.
func estimateOf(ended *replay.Engine, pending *estimate.Pending) diagnose.Estimate {
	progress := startProgress("trying other readings")
	defer progress.end()
	return pending.Of(ended)
}

func tellEstimate(e diagnose.Estimate) {
	if e.Is {
		tell("%v", e)
	}
	if e.Advice != "" {
		fmt.Fprintln(os.Stderr, e.Advice)
	}
}

// tellOutcome ends a command whose result covers a replay only as far as it went. The cause is nil if it finished.
func tellOutcome(ended *replay.Engine, cause *diagnose.Report) {
	solver, since := ended.Solver()
	tellSolver("", solver, since)
	if cause == nil {
		tellAssumptions(ended.Trace())
		return
	}
	if f := cause.Stopper(); f != nil {
		fmt.Fprint(os.Stderr, f.Headline())
	}
	tell(`the replay stops at %v s, and so does this result; see "rankstep check"`, ended.Now())
}

// tellAssumptions counts on standard error the assumptions that a result rests on.
func tellAssumptions(tr *trace.Trace) {
	assumptions, actions := tr.Assumptions(), 0
	for _, assumption := range assumptions {
		actions += assumption.Count
	}
	if len(assumptions) > 0 {
		tell(`note: %s about %s, where the recording lost information; see "rankstep check --verbose"`,
			wording.Counted(len(assumptions), "assumption"), wording.Counted(actions, "action"))
	}
}
