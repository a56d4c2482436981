package debug

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/debug/whatif"
	"rankstep/replay/diagnose"
	"rankstep/replay/unit"
	"rankstep/trace"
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
	tr, config := s.Trace(), s.input.Config
	present, known := s.outcome()
	known = known && s.input.WhatIf.String() == ""
	ctx, cancel := context.WithCancel(s.ctx)
	s.dropBaseline = cancel
	s.baseline = later(s, func() outcome {
		if known {
			return present
		}
		const slice = 100_000
		e := replay.New(tr, config)
		for !e.Done() && ctx.Err() == nil {
			e.RunTo(replay.Last, slice)
		}
		report, _ := diagnose.Check(ctx, tr, config) // it fails only once nobody asks any more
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

// rerun replaces the run, and comes back to the same action in the new one. If the trace was
// edited, moved finds its actions again.
func (s *Session) rerun(config replay.Config, moved func(trace.Ref) (trace.Ref, bool)) error {
	place := s.here()
	if s.Engine().Done() || s.Failure() != nil {
		place.position = replay.Last
	}
	carry := func(p *spot) {
		p.latest, _ = moved(p.latest)
		p.selected, _ = moved(p.selected)
		p.stale = true
	}
	carry(&place)
	s.eachSpot(carry)

	s.cancel()
	s.run, s.finding = s.newRun(config), 0
	s.Select(place.selected)
	if s.live {
		s.explore(s.run)
	}
	if err := s.revisit(place); err != nil {
		return err
	}
	return s.awaitOutcome()
}

func (s *Session) whatIf(args string) (Result, error) {
	name, value, _ := strings.Cut(args, " ")
	changes := s.input.WhatIf
	switch name {
	case "":
		return s.listSwitches()
	case "reset", "off":
		changes = whatif.Changes{}
	default:
		if before, after, joined := strings.Cut(name, "="); joined {
			name, value = before, after
		}
		if err := changes.Set(name, s.spellOut(name, strings.Fields(value))); err != nil {
			return Result{}, err
		}
	}
	config, err := changes.Apply(s.Trace(), s.input.Config)
	if err != nil {
		return Result{}, err
	}
	if changes.String() != "" {
		s.needBaseline()
	}
	s.input.WhatIf = changes
	if err := s.rerun(config, func(ref trace.Ref) (trace.Ref, bool) { return ref, true }); err != nil {
		return Result{}, err
	}
	if changes.String() == "" {
		return say("The replay runs without changes%s.", s.outcomeClause())
	}
	if compared := s.comparedOutcome(); compared != "" {
		return say("What if %v: %s.", changes, compared)
	}
	return say("What if %v%s.", changes, s.outcomeClause())
}

// spellOut fills in the value of a switch from what the prompt lets a user leave out.
func (s *Session) spellOut(name string, words []string) string {
	switch {
	case name == "groups" && len(words) == 0:
		return "inferred"
	case name == "sender" && len(words) == 1 && words[0] != "off" && !strings.Contains(words[0], "="):
		return fmt.Sprintf("%v=%s", s.stage.Places.Of(s.selected), words[0])
	case (name == "sender" || name == "algorithm") && len(words) == 2 && !strings.Contains(words[0], "="):
		return words[0] + "=" + words[1]
	case name == "algorithm" && len(words) == 1 && words[0] != "off" && !strings.Contains(words[0], "="):
		c, found := s.focus()
		for _, setting := range s.input.Config.Settings.Algorithms.Settings() {
			if found && setting.Kind == s.Trace().Kind(c.First()).Blocking() {
				return setting.Collective + "=" + words[0]
			}
		}
	}
	return strings.Join(words, " ")
}

func (s *Session) outcomeClause() string {
	if now, known := s.outcome(); known {
		return ": " + now.String()
	}
	return ""
}

func (s *Session) listSwitches() (Result, error) {
	rows := [][]string{nil}
	for _, sw := range whatif.Switches {
		rows = append(rows, []string{strings.TrimRight("  whatif "+sw.Name+" "+sw.Value, " "), sw.Help})
	}
	now := "Nothing is changed."
	if changes := s.input.WhatIf.String(); changes != "" {
		now = "Changed: " + changes + ". whatif NAME off takes one back, and whatif reset all."
	}
	return sheet(paragraphs(now, view.Table(rows)))
}

func (s *Session) edit(args string) (Result, error) {
	var place view.Place
	if problem := s.Trace().Problem(); problem != nil && args == "" {
		place = s.stage.Places.At(problem.File, problem.Line) // nothing else can be mended before it
	} else if ref, err := s.parseLine(args); err != nil {
		return Result{}, err
	} else {
		place = s.stage.Places.Of(ref)
	}
	path, err := filepath.Abs(place.Path)
	if err != nil || s.input.Reload == nil || !slices.Contains(s.Trace().Inputs(), path) {
		return Result{}, fmt.Errorf("%s is no file on disk, so it cannot be edited", place.File)
	}
	place.Path = path
	return Result{Edit: &place}, s.needsScreen("edit needs a terminal")
}

func (s *Session) reload(string) (Result, error) {
	if s.input.Reload == nil {
		return Result{}, errors.New("this trace cannot be read again")
	}
	type loaded struct {
		trace        *trace.Trace
		base, config replay.Config
		err          error
	}
	in := s.input
	got, err := await(s, later(s, func() (l loaded) {
		if l.trace, l.base, l.err = in.Reload(); l.err == nil {
			l.config, l.err = in.WhatIf.Apply(l.trace, l.base)
		}
		return l
	}), "reading the trace")
	if err = errors.Join(err, got.err); err != nil {
		return Result{}, err
	}

	moved := align(in.Trace, got.trace)
	lost := s.breakpoints.Follow(moved)
	if s.baseline != nil {
		s.dropBaseline()
	}
	s.input.Trace, s.input.Config, s.baseline = got.trace, got.base, nil
	if got.trace.Ranks() < in.Trace.Ranks() {
		s.layout.Only, s.layout.Pinned = nil, nil
	}
	clear(s.sources)
	if err := s.rerun(got.config, moved); err != nil {
		return Result{}, err
	}
	return say("Reloaded%s.%s", s.outcomeClause(), mark(len(lost) > 0, " Deleted with its line: "+numbered(lost)+"."))
}

// align finds the actions of a trace again after an edit. It takes each rank to have changed in
// one stretch at most. For an action that is gone it gives the nearest, and false.
func align(old, edited *trace.Trace) func(trace.Ref) (trace.Ref, bool) {
	type unchanged struct{ head, tail trace.Index }
	known := map[trace.Rank]unchanged{}
	same := func(r trace.Rank, i, j trace.Index) bool {
		a, b := old.Action(trace.Ref{Rank: r, Index: i}), edited.Action(trace.Ref{Rank: r, Index: j})
		return a.Equal(&b)
	}
	return func(ref trace.Ref) (trace.Ref, bool) {
		r := ref.Rank
		if ref.Index < 0 || int(r) >= min(old.Ranks(), edited.Ranks()) {
			return trace.Ref{Index: -1}, false
		}
		was, is := old.Len(r), edited.Len(r)
		u, ok := known[r]
		if !ok {
			for u.head < min(was, is) && same(r, u.head, u.head) {
				u.head++
			}
			for u.head+u.tail < min(was, is) && same(r, was-1-u.tail, is-1-u.tail) {
				u.tail++
			}
			known[r] = u
		}
		if ref.Index >= was-u.tail {
			return trace.Ref{Rank: r, Index: ref.Index + is - was}, true
		}
		return trace.Ref{Rank: r, Index: min(ref.Index, is-u.tail, is-1)}, ref.Index < is-u.tail
	}
}
