package dynamic

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/race"
	"rankstep/replay/network"
	"rankstep/trace"
)

// replayRun is one replay to the end, which goes on past errors so as to meet them all.
type replayRun struct {
	replayer *replayer
	engine   *replay.Engine
	// first is the error at which a replay that is not lenient would have stopped.
	first *replay.Failure
	// mismatches has the first message of each envelope that did not fit its receive.
	mismatches []*mismatch
	byEnvelope map[trace.Envelope]*mismatch
	// unmatched has the ends of the trace's own messages that never met another, in rank order.
	unmatched []pass.End
	races     *race.Detector
	// unsent is a message that would not fit, of a collective that is only outlined.
	unsent *unsent
}

type mismatch struct {
	*replay.Failure
	count int
}

func instantly(config replay.Config) replay.Config {
	config.Network = network.Instant
	return config
}

// strictly takes away all that MPI does not promise.
func strictly(config replay.Config) replay.Config {
	config.Unbuffered, config.SyncCollectives = true, true
	return instantly(config)
}

// watch is how much a run learns about any-source receives.
type watch uint8

const (
	watchNothing watch = iota
	watchRaces
	watchChoices // the races, and the sender that each receive took
)

func (rp *replayer) replay(config replay.Config, w watch) *replayRun {
	// A last barrier changes no match, and would only make ranks that have ended look stuck.
	config.Lenient, config.Settings.FinalBarrier = true, false
	config.SyncIbarrier, config.OutlineAbove = true, rp.outlineAbove(config.Network)
	run := &replayRun{replayer: rp, engine: replay.MustNew(rp.Trace, config)}
	run.byEnvelope = map[trace.Envelope]*mismatch{}
	if m := rp.static.FindUnsent(&config); m != nil {
		run.unsent = &unsent{message: *m}
	}
	if rp.HasAnySource() && w != watchNothing {
		run.races = race.NewDetector(rp.Pass, config, w == watchChoices)
	}
	run.engine.Observe(run.observe)
	rp.finish(run)
	if f := run.engine.Failure(); blamesPlatform(f) {
		rp.stopped = f
	}
	if run.races != nil {
		run.races.Finish(run.engine)
	}
	return run
}

// finish runs a run for as long as it can go.
func (rp *replayer) finish(run *replayRun) {
	rp.RunToEnd(run.engine)
	run.unmatched = run.unmatched[:0]
	for m := range run.engine.Messages() {
		if !m.Matched() && !m.InCollective() {
			run.unmatched = append(run.unmatched, rp.UnmatchedEnd(m))
		}
	}
	slices.SortFunc(run.unmatched, pass.CompareEnds)
}

func (run *replayRun) observe(event replay.Event) {
	if run.unsent != nil && event.Kind == replay.Started && run.unsent.enter(event.Action) {
		run.fault(run.unsent.failure(run.engine))
	}
	if event.Kind == replay.Faulted {
		run.fault(event.Failure)
	} else if run.races != nil {
		run.races.Observe(&event)
	}
}

func (run *replayRun) fault(f *replay.Failure) {
	if run.first == nil {
		run.first = f
	}
	if f.Reason != replay.Truncation && f.Reason != replay.TypeMismatch {
		return
	}
	var c trace.Envelope // one for all collectives
	if f.Message.InCollective() {
		c.Source = trace.NullPeer
	} else {
		c = run.replayer.EndOf(&f.Message, replay.Sender).Envelope
	}
	if run.byEnvelope[c] == nil {
		run.byEnvelope[c] = &mismatch{Failure: f}
		run.mismatches = append(run.mismatches, run.byEnvelope[c])
	}
	run.byEnvelope[c].count++
}

// completed reports whether a replay that is not lenient would reach its end.
func (run *replayRun) completed() bool { return run.first == nil && run.engine.Failure() == nil }

// succeeded reports whether it completed and left no message behind.
func (run *replayRun) succeeded() bool { return run.completed() && len(run.unmatched) == 0 }

func (run *replayRun) raced() bool { return run.races != nil && run.races.Raced() }

// mismatchedEnds lists both ends of the program's own messages that did not fit.
func (run *replayRun) mismatchedEnds() (ends []pass.End) {
	for _, m := range run.mismatches {
		if !m.Message.InCollective() {
			ends = append(ends, run.replayer.EndOf(&m.Message, replay.Sender),
				run.replayer.EndOf(&m.Message, replay.Receiver))
		}
	}
	return ends
}
