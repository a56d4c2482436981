package debug

import (
	"context"
	"sync"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/history"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
	"rankstep/trace"
)

// run is all that belongs to one trace under one configuration. A what-if or a reload replaces it.
type run struct {
	ctx         context.Context
	cancel      context.CancelFunc
	stage       stage
	checkpoints *checkpoint.Checkpoints
	cursor      *checkpoint.Cursor
	// scout is nil until a screen or a command needs the history.
	scout *checkpoint.Scout

	verdict *future[*diagnose.Report]
	types   *future[[]view.TypeRow]
	// These three may be started only once the history is done.
	path     *future[*critical.Path]
	stats    *future[*stats.Stats]
	estimate *future[diagnose.Estimate]

	// shown is to be read through Session.scene, which brings it up to date.
	shown      *view.Builder
	seen       seen
	comparison *inspector.Comparison
	// listed has, by rank, the actions that are no compute.
	listed map[trace.Rank][]trace.Index
}

// stage is what all positions of one replay share.
type stage struct {
	view.Context
	Collectives func() *inspector.Index
}

func (s *Session) newRun(tr *trace.Trace, config replay.Config) *run {
	e := replay.MustNew(tr, config)
	r := &run{checkpoints: checkpoint.NewCheckpoints(e, checkpoint.Budget(tr.Actions())), listed: map[trace.Rank][]trace.Index{}}
	r.ctx, r.cancel = context.WithCancel(s.ctx)
	r.cursor = checkpoint.NewCursor(e, r.checkpoints, s.breathe)
	r.stage = stage{
		Context:     view.Context{Engine: e, Places: view.PlacesOf(tr)},
		Collectives: sync.OnceValue(func() *inspector.Index { return inspector.NewIndex(tr) }),
	}
	r.shown = view.NewBuilder(r.stage.Context)
	r.verdict = later(s, func() *diagnose.Report {
		report, _ := checker.Check(r.ctx, tr, config) // it fails only once nobody asks any more
		return report
	})
	r.types = later(s, func() []view.TypeRow { return view.Types(r.ctx, tr) })
	r.path = later(s, func() *critical.Path { return critical.Find(r.scout.History()) })
	r.estimate = later(s, func() diagnose.Estimate { return estimate.Of(r.ctx, r.scout.Ended()) })
	r.stats = later(s, func() *stats.Stats {
		summary := stats.Of(r.scout.History(), r.path.wait())
		summary.Estimate = r.estimate.wait()
		return summary
	})
	return r
}

func (r *run) needScout() *checkpoint.Scout {
	if r.scout == nil {
		r.scout = checkpoint.NewScout(replay.MustNew(r.stage.Engine.Trace(), r.stage.Engine.Config()), r.checkpoints)
	}
	return r.scout
}

const (
	// newsInterval is how often the scout's progress is worth a new frame.
	newsInterval = 100 * time.Millisecond
	// headStart is how long the scout has the second core to itself before the verdict is sought too.
	headStart = 500 * time.Millisecond
)

// explore sends a run's scout to the end, in the background.
func (s *Session) explore(r *run) {
	scout := r.needScout()
	r.cursor.RelyOnScout()
	s.spawn(func() {
		r.stage.Collectives()
		began, told := time.Now(), time.Now()
		for !scout.History().Done() {
			if r.ctx.Err() != nil {
				return
			}
			if scout.Advance(); time.Since(told) > newsInterval {
				told = time.Now()
				s.notify()
			}
			if told.Sub(began) > headStart {
				r.verdict.start()
			}
		}
		r.verdict.start()
		r.path.start()
		r.estimate.start()
	})
}

// scoutUntil has the scout go on until known holds, or to the end.
func (s *Session) scoutUntil(known func(*history.History) bool) (*history.History, error) {
	scout := s.needScout()
	h := scout.History()
	defer s.doing(func() string { return "replaying ahead: " + s.progress(h.Steps()) })()
	for !h.Done() && !known(h) {
		if s.live {
			time.Sleep(pollInterval)
		} else {
			scout.Advance()
		}
		if err := s.breathe(); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// past is the history, once it holds all that came before the cursor.
func (s *Session) past() (*history.History, error) {
	return s.scoutUntil(func(*history.History) bool { return s.scout.Passed(s.Engine().Position()) })
}

// whole is the history, once it is done.
func (s *Session) whole() (*history.History, error) {
	return s.scoutUntil(func(*history.History) bool { return false })
}

// History is the record of the replay, as far as the scout has come. It is nil before Start,
// unless a command has needed it.
func (s *Session) History() *history.History {
	if s.scout == nil {
		return nil
	}
	return s.scout.History()
}

// Findings is the report on the trace, or nil until that is known.
func (s *Session) Findings() *diagnose.Report { return s.verdict.peek() }

// Critical is the critical path, or nil until that is known.
func (s *Session) Critical() *critical.Path { return s.path.peek() }

// Stats sums up the replay. It is nil until that is done in the background, which the first call begins.
func (s *Session) Stats() *stats.Stats {
	if h := s.History(); h != nil && h.Done() {
		s.stats.start()
	}
	return s.stats.peek()
}

// Types lists the datatypes that the trace names. It is nil until they are counted in the
// background, which the first call begins.
func (s *Session) Types() []view.TypeRow {
	s.types.start()
	return s.types.peek()
}

// rerun replaces the run, and comes back to the same action in the new one. If the trace was
// edited, moved finds its actions again.
func (s *Session) rerun(tr *trace.Trace, config replay.Config, moved func(trace.Ref) (trace.Ref, bool)) error {
	place := s.here()
	if s.wanted != nil {
		place = *s.wanted
		place.selected = s.selected
	}
	carry := func(p *spot) {
		p.latest, _ = moved(p.latest)
		p.selected, _ = moved(p.selected)
		p.stale = true
	}
	carry(&place)
	s.wanted = &place
	s.eachSpot(carry)

	s.cancel()
	s.run, s.finding = s.newRun(tr, config), 0
	s.Select(place.selected)
	if s.live {
		s.explore(s.run)
	}
	if err := s.revisit(place); err != nil {
		return err
	}
	return s.awaitOutcome()
}
