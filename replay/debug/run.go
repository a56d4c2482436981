package debug

import (
	"context"
	"sync"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/checkpoint"
	"rankstep/replay/debug/future"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/estimate"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/replay/report/compare"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// run is all that belongs to one trace under one configuration. A what-if or a reload replaces it.
type run struct {
	ctx         context.Context
	cancel      context.CancelFunc
	checkpoints *checkpoint.Checkpoints
	cursor      *checkpoint.Cursor
	// lookahead is nil until the history is needed. In an interactive session, background drives it.
	lookahead  *checkpoint.Lookahead
	background *future.Future[struct{}]

	verdict *future.Future[*diagnose.Report]
	types   *future.Future[[]view.TypeRow]
	// These four may be started only once the history is done.
	path     *future.Future[*critical.Path]
	stats    *future.Future[*stats.Stats]
	estimate *future.Future[diagnose.Estimate]
	// concluded is stats with its conclusion, which costs another replay.
	concluded *future.Future[*stats.Stats]

	// profile may be called only then too.
	profile func() *compare.Profile

	// builder is to be read through Session.Views, which brings it up to date.
	builder     *view.Builder
	cache       viewCache
	collectives func() *inspector.Index
	comparison  *inspector.Comparison
	// nonCompute has, by rank, the actions that are left when compute is hidden.
	nonCompute map[trace.Rank][]trace.Index
	finding    int // the last one visited, from 1
	// switchSeen is set once NewlySwitched has told of the switch.
	switchSeen bool
}

func (s *Session) newRun(in Input) (*run, error) {
	tr, config, err := in.WhatIf.Apply(in.Trace, in.Config)
	if err != nil {
		return nil, err
	}
	e, err := replay.New(tr, config)
	if err != nil {
		return nil, err
	}
	r := &run{
		checkpoints: checkpoint.NewCheckpoints(e, checkpoint.Budget(tr.Actions())),
		collectives: sync.OnceValue(func() *inspector.Index { return inspector.NewIndex(tr) }),
		nonCompute:  map[trace.Rank][]trace.Index{},
	}
	r.ctx, r.cancel = context.WithCancel(s.ctx)
	r.cursor = checkpoint.NewCursor(e, r.checkpoints, s.yieldAtCursor)
	r.verdict = future.New(s.changed, func() *diagnose.Report {
		report, _ := checker.Check(r.ctx, tr, config) // it fails only if cancelled, and then has no reader
		return report
	})
	r.builder = view.NewBuilder(view.Context{Engine: e, Places: view.PlacesOf(tr), Findings: func() *diagnose.Report {
		if s.interactive {
			return r.verdict.Peek()
		}
		return r.verdict.Wait()
	}})
	r.types = future.New(s.changed, func() []view.TypeRow { return view.Types(r.ctx, tr) })
	r.path = future.New(s.changed, func() *critical.Path { return critical.Find(r.lookahead.History()) })
	r.profile = sync.OnceValue(func() *compare.Profile { return compare.ProfileOf(r.lookahead.History()) })
	r.estimate = future.New(s.changed, func() diagnose.Estimate {
		return estimate.Of(r.ctx, r.lookahead.Ended())
	})
	r.stats = future.New(s.changed, func() *stats.Stats {
		summary := stats.Of(r.lookahead.History(), r.path.Wait())
		summary.Estimate = r.estimate.Wait()
		return summary
	})
	r.concluded = future.New(s.changed, func() *stats.Stats {
		summary := new(*r.stats.Wait())
		summary.Conclude(r.lookahead.History(), func() *unit.Seconds {
			return stats.OnPerfectNetwork(r.ctx, tr, config)
		})
		return summary
	})
	return r, nil
}

func (s *Session) needLookahead() *checkpoint.Lookahead {
	if s.lookahead == nil {
		s.lookahead = checkpoint.NewLookahead(replay.MustNew(s.Trace(), s.Engine().Config()), s.checkpoints)
	}
	return s.lookahead
}

const (
	// redrawInterval is how often the lookahead's progress is worth a new frame.
	redrawInterval = 100 * time.Millisecond
	// headStart is how long the lookahead has the second core to itself before the check starts too.
	headStart = 500 * time.Millisecond
)

// startLookahead sends the lookahead to the end, in the background.
func (s *Session) startLookahead() {
	r, lookahead := s.run, s.needLookahead()
	r.cursor.StayResponsive()
	r.background = future.New(s.changed, func() (nothing struct{}) {
		r.collectives()
		began, redrawn := time.Now(), time.Now()
		for !lookahead.History().Done() {
			if r.ctx.Err() != nil {
				return
			}
			lookahead.Advance()
			if time.Since(redrawn) > redrawInterval {
				redrawn = time.Now()
				future.Signal(s.changed)
			}
			if redrawn.Sub(began) > headStart {
				r.verdict.Start()
			}
		}
		r.verdict.Start()
		r.path.Start()
		r.estimate.Start()
		return
	})
	r.background.Start()
}

func (r *run) raiseLookaheadPanic() {
	if r.background != nil {
		r.background.Peek()
	}
}

// awaitHistory lets the lookahead go on until enough holds, or to the end.
func (s *Session) awaitHistory(enough func(*history.History) bool) (*history.History, error) {
	lookahead := s.needLookahead()
	h := lookahead.History()
	for !h.Done() && !enough(h) {
		if s.interactive {
			time.Sleep(pollInterval)
		} else {
			lookahead.Advance()
		}
		if err := s.yield(LookingAhead, h.Steps()); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// AwaitPast returns the history once it holds all that came before the cursor.
func (s *Session) AwaitPast() (*history.History, error) {
	return s.awaitHistory(func(*history.History) bool { return s.lookahead.Passed(s.Position()) })
}

// AwaitEnd returns the history once it is done.
func (s *Session) AwaitEnd() (*history.History, error) {
	return s.awaitHistory(func(*history.History) bool { return false })
}

// History is the record of the replay, as far as the lookahead has come. It is nil before Start,
// unless a method has needed it.
func (s *Session) History() *history.History {
	s.raiseLookaheadPanic()
	if s.lookahead == nil {
		return nil
	}
	return s.lookahead.History()
}

// End is the replay's last position, if that is known yet.
func (s *Session) End() (replay.Position, bool) { return s.checkpoints.End() }

// NewlySwitched tells since when the replay has used the incremental solver. It does so once, the first time that
// it is asked with the cursor past the switch.
func (s *Session) NewlySwitched() (since unit.Seconds, ok bool) {
	solver, since := s.Engine().Solver()
	ok = solver == network.Incremental && !s.switchSeen
	s.switchSeen = s.switchSeen || ok
	return since, ok
}

// replaceRun switches to another run, and comes back to the same action in it. The function
// moved finds an action of the old trace in the new one.
func (s *Session) replaceRun(next *run, moved func(trace.Ref) (trace.Ref, bool)) error {
	here := s.savePosition()
	if s.beforeRerun != nil {
		here = *s.beforeRerun
		here.selected = s.selected
	}
	s.beforeRerun = &here
	here.carryOver(moved)
	for i := range s.jumps {
		s.jumps[i].carryOver(moved)
	}
	for i := range s.bookmarks {
		s.bookmarks[i].carryOver(moved)
	}

	s.cancel()
	s.run = next
	s.Select(here.selected)
	if s.interactive {
		s.startLookahead()
	}
	if err := s.revisit(here); err != nil {
		return err
	}
	return s.awaitOutcome()
}
