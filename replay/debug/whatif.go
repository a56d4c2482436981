package debug

import (
	"context"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/future"
	"rankstep/replay/debug/whatif"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/history"
	"rankstep/replay/report/compare"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// SetWhatIf replays the trace under other changes, and comes back to the same action.
func (s *Session) SetWhatIf(changes whatif.Changes) error {
	in := s.input
	in.WhatIf = changes
	next, err := s.newRun(in)
	if err != nil {
		return err
	}
	if !changes.IsZero() && s.baseline == nil {
		s.startBaseline()
	}
	s.input = in
	return s.replaceRun(next, func(ref trace.Ref) (trace.Ref, bool) { return ref, true })
}

// Outcome is how a replay ends.
type Outcome struct {
	Report *diagnose.Report
	Time   unit.Seconds
	Failed bool
	// Profile sums the time by rank and by source line, when it is first called.
	Profile func() *compare.Profile
}

// Outcome is that of the present run, if it is known.
func (s *Session) Outcome() (Outcome, bool) {
	h, report := s.History(), s.Findings()
	if h == nil || !h.Done() || report == nil {
		return Outcome{}, false
	}
	return Outcome{report, h.Now(), h.Failure() != nil, s.profile}, true
}

// Baseline is the outcome with no what-if, if SetWhatIf has asked for it and it is known.
func (s *Session) Baseline() (Outcome, bool) {
	if s.baseline == nil || !s.baseline.Ready() {
		return Outcome{}, false
	}
	return s.baseline.Peek(), true
}

// baseline is the replay with no what-if, in the background.
type baseline struct {
	*future.Future[Outcome]
	cancel context.CancelFunc
}

func (s *Session) startBaseline() {
	in := s.input
	present, known := s.Outcome()
	ctx, cancel := context.WithCancel(s.ctx)
	s.baseline = &baseline{cancel: cancel, Future: future.New(s.changed, func() Outcome {
		if known && in.WhatIf.IsZero() {
			profile := present.Profile() // now, so as not to keep its history
			present.Profile = func() *compare.Profile { return profile }
			return present
		}
		// The outcome holds any failure, and has no reader once it is cancelled.
		e := replay.MustNew(in.Trace, in.Config)
		profile := compare.ProfileOf(history.Record(e, func(e *replay.Engine) { _ = e.Run(ctx) }))
		report, _ := checker.Check(ctx, in.Trace, in.Config)
		return Outcome{report, e.Now(), e.Failure() != nil, func() *compare.Profile { return profile }}
	})}
	s.baseline.Start()
}

// outcomeWait is how long an interactive session waits for a new run's outcome, before it leaves that to Changed.
const outcomeWait = 300 * time.Millisecond

// awaitOutcome waits until the present run's outcome is known, and also the baseline if there is one.
func (s *Session) awaitOutcome() error {
	if s.interactive {
		for began := time.Now(); time.Since(began) < outcomeWait; time.Sleep(pollInterval) {
			if _, known := s.Outcome(); known && (s.baseline == nil || s.baseline.Ready()) {
				break
			}
			if err := s.yieldAtCursor(); err != nil {
				return err
			}
		}
		return nil
	}
	s.verdict.Start()
	_, err := s.AwaitEnd()
	if err == nil {
		_, err = s.AwaitFindings()
	}
	if err == nil && s.baseline != nil {
		_, err = await(s, ReplayingBaseline, s.baseline.Future)
	}
	return err
}
