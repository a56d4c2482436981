package diagnose

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/trace"
)

// trial is one replay to the end, which goes on past errors so as to meet them all.
type trial struct {
	engine *replay.Engine
	// first is the error at which a replay that is not lenient would have stopped.
	first *replay.Failure
	// misfits has the first message of each channel that did not fit its receive.
	misfits   []*misfit
	byChannel map[channel]*misfit
	// loose has the ends of the trace's own messages that never met another, in rank order.
	loose []end
	races *raceWatch
	// tallies has, by rank, how far its collectives have been counted.
	tallies []tally
	// lastSends is kept from one hang of the replay to the next.
	lastSends map[channel][]trace.Ref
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
	t := &trial{engine: replay.MustNew(x.tr, config), byChannel: map[channel]*misfit{}, tallies: make([]tally, x.tr.Ranks())}
	t.unsent = x.findUnsent(&config)
	if x.anySource && w != watchNothing {
		t.races = newRaceWatch(x.tr, config, w == watchChoices)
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
			t.loose = append(t.loose, looseEnd(m))
		}
	}
	slices.SortFunc(t.loose, compareEnds)
}

func (x *examination) runToEnd(engine *replay.Engine) {
	_ = engine.Run(x.ctx) // callers look at the engine and the context themselves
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
	var c channel // one for all collectives
	if f.Message.InCollective() {
		c.src = trace.NullPeer
	} else {
		c = endOf(&f.Message, replay.Sender).channel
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

func (t *trial) raced() bool { return t.races != nil && len(t.races.found) > 0 }
