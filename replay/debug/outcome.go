package debug

import (
	"context"
	"fmt"
	"time"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace/unit"
)

// outcome is how a replay ends.
type outcome struct {
	report *diagnose.Report
	time   unit.Seconds
	failed bool
}

func (o outcome) String() string {
	verdict := o.report.Verdict.String() + mark(len(o.report.Findings) > 0, " ("+cause(o.report)+")")
	if o.failed {
		return fmt.Sprintf("%s, stops at %v s", verdict, o.time)
	}
	return fmt.Sprintf("%s, %v s", verdict, o.time)
}

// outcome is that of the present run, if it is known.
func (s *Session) outcome() (outcome, bool) {
	h, report := s.History(), s.Findings()
	if h == nil || !h.Done() || report == nil {
		return outcome{}, false
	}
	return outcome{report, h.Now(), h.Failure() != nil}, true
}

// comparedOutcome says what the what-if did to the verdict and the time, once both ends are known.
func (s *Session) comparedOutcome() string {
	now, known := s.outcome()
	if !known || s.input.WhatIf.String() == "" || s.baseline == nil || !s.baseline.ready() {
		return ""
	}
	was := s.baseline.peek()
	text := fmt.Sprintf("%v; was %v", now, was)
	if !now.failed && !was.failed && was.time > 0 {
		text += fmt.Sprintf(" (%+.1f%%)", 100*(now.time/was.time-1))
	}
	return text
}

// needBaseline begins to replay the trace with no what-if, unless its outcome is known.
func (s *Session) needBaseline() {
	if s.baseline != nil {
		return
	}
	tr, config := s.input.Trace, s.input.Config
	present, known := s.outcome()
	known = known && s.input.WhatIf.String() == ""
	ctx, cancel := context.WithCancel(s.ctx)
	s.dropBaseline = cancel
	s.baseline = later(s, func() outcome {
		if known {
			return present
		}
		const slice = 100_000
		e := replay.MustNew(tr, config)
		for !e.Done() && ctx.Err() == nil {
			e.RunTo(replay.Last, slice)
		}
		report, _ := checker.Check(ctx, tr, config) // it fails only once nobody asks any more
		return outcome{report, e.Now(), e.Failure() != nil}
	})
	s.baseline.start()
}

// patience is how long a screen waits for the outcome of a rerun, before it leaves that to the header.
const patience = 300 * time.Millisecond

// awaitOutcome waits until the present run's outcome is known, and also the baseline if there is one.
func (s *Session) awaitOutcome() error {
	if s.live {
		for began := time.Now(); time.Since(began) < patience; time.Sleep(pollInterval) {
			if _, known := s.outcome(); known && (s.baseline == nil || s.baseline.ready()) {
				return nil
			} else if err := s.breathe(); err != nil {
				return err
			}
		}
		return nil
	}
	s.verdict.start()
	_, err := s.whole()
	if err == nil {
		_, err = s.report()
	}
	if err == nil && s.baseline != nil {
		_, err = await(s, s.baseline, "replaying without changes")
	}
	return err
}
