package diagnose

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/trace"
)

// trial is one replay to the end, which goes on past errors so as to meet them all.
type trial struct {
	x      *examination
	engine *replay.Engine
	// first is the error at which a replay that is not lenient would have stopped.
	first *replay.Failure
	// misfits has the first message of each channel that did not fit its receive.
	misfits   []*misfit
	byChannel map[trace.Envelope]*misfit
	// loose has the ends of the trace's own messages that never met another, in rank order.
	loose []end
	races *raceWatch
	// unsent is a message that would not fit, of a collective that is only outlined.
	unsent *unsent
}

type misfit struct {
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

// watch is how much a trial learns about any-source receives.
type watch uint8

const (
	watchNothing watch = iota
	watchRaces
	watchChoices // the races, and the sender that each receive took
)

func (x *examination) try(config replay.Config, w watch) *trial {
	// A last barrier changes no match, and would only make ranks that have ended look stuck.
	config.Lenient, config.Settings.FinalBarrier = true, false
	config.SyncIbarrier, config.OutlineAbove = true, x.outlineAbove(config.Network)
	t := &trial{x: x, engine: replay.MustNew(x.tr, config), byChannel: map[trace.Envelope]*misfit{}}
	if m := x.static.findUnsent(&config); m != nil {
		t.unsent = &unsent{message: *m}
	}
	if x.hasAnySource() && w != watchNothing {
		t.races = newRaceWatch(x.pass, config, w == watchChoices)
	}
	t.engine.Observe(t.observe)
	x.finish(t)
	if f := t.engine.Failure(); blamesPlatform(f) {
		x.stopped = f
	}
	if t.races != nil {
		t.races.finish(t.engine)
	}
	return t
}

// finish runs a trial for as long as it can go.
func (x *examination) finish(t *trial) {
	x.runToEnd(t.engine)
	t.loose = t.loose[:0]
	for m := range t.engine.Messages() {
		if !m.Matched() && !m.InCollective() {
			t.loose = append(t.loose, x.looseEnd(m))
		}
	}
	slices.SortFunc(t.loose, compareEnds)
}

func (t *trial) observe(event replay.Event) {
	if t.unsent != nil && event.Kind == replay.Started && t.unsent.enter(event.Action) {
		t.fault(t.unsent.failure(t.engine))
	}
	if event.Kind == replay.Faulted {
		t.fault(event.Failure)
	} else if t.races != nil {
		t.races.observe(&event)
	}
}

func (t *trial) fault(f *replay.Failure) {
	if t.first == nil {
		t.first = f
	}
	if f.Reason != replay.Truncation && f.Reason != replay.TypeMismatch {
		return
	}
	var c trace.Envelope // one for all collectives
	if f.Message.InCollective() {
		c.Source = trace.NullPeer
	} else {
		c = t.x.endOf(&f.Message, replay.Sender).Envelope
	}
	if t.byChannel[c] == nil {
		t.byChannel[c] = &misfit{Failure: f}
		t.misfits = append(t.misfits, t.byChannel[c])
	}
	t.byChannel[c].count++
}

// completed reports whether a replay that is not lenient would reach its end.
func (t *trial) completed() bool { return t.first == nil && t.engine.Failure() == nil }

// sound reports whether it completed and left no message behind.
func (t *trial) sound() bool { return t.completed() && len(t.loose) == 0 }

func (t *trial) raced() bool { return t.races != nil && t.races.raced() }

// mismatchedEnds lists both ends of the program's own messages that did not fit.
func (t *trial) mismatchedEnds() (ends []end) {
	for _, m := range t.misfits {
		if !m.Message.InCollective() {
			ends = append(ends, t.x.endOf(&m.Message, replay.Sender), t.x.endOf(&m.Message, replay.Receiver))
		}
	}
	return ends
}
