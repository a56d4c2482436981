package debug

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// seen is what has been worked out about the cursor's position, for the frames that show it.
type seen struct {
	position replay.Position
	// generation tells when the cursor has left the position and come back.
	generation int
	roll       *view.RankRows
	inspection *inspector.Inspection
}

func (s *Session) scene() *view.Builder {
	if s.seen.position != s.position() || s.seen.generation != s.cursor.Generation() {
		s.seen = seen{position: s.position(), generation: s.cursor.Generation()}
		s.shown.Show(s.cursor.Events())
	}
	return s.shown
}

// Header is the top line of the screen.
func (s *Session) Header() view.Header {
	s.raiseCrash()
	h := view.Header{
		Name: wording.Printable(s.input.Name), Dialect: s.Trace().Dialect().String(), Ranks: s.Trace().Ranks(),
		Position: s.position(), Total: view.Unknown, Now: s.Engine().Now(), Estimate: s.estimate.peek().Is,
		Motion: s.motionLine(), WhatIf: wording.Printable(s.input.WhatIf.String()), Outcome: s.comparedOutcome(),
	}
	if end, known := s.checkpoints.End(); known {
		h.Total = end.Step
	}
	if report := s.Findings(); report != nil {
		h.Verdict, h.Summary = report.Verdict.String(), cause(report)
		if history := s.History(); history != nil && history.Failure() != nil && len(report.Findings) > 0 && report.Findings[0].Stops {
			h.Summary += fmt.Sprintf(" at step %v", history.Failure().Position)
		}
	}
	return h
}

// cause is the kind of a report's first finding in words, or else its verdict.
func cause(report *diagnose.Report) string {
	if len(report.Findings) == 0 {
		return report.Verdict.String()
	}
	return strings.ReplaceAll(report.Findings[0].Kind.String(), "-", " ")
}

// Narration says in one sentence what the last step did, and why.
func (s *Session) Narration() string { return s.scene().Narration() }

// Ranks is a window on the ranks, with those in the same state folded into one row.
func (s *Session) Ranks(first, n int) view.Window[view.RankRow] {
	if now := s.scene(); s.seen.roll == nil {
		s.seen.roll = now.RankRows(s.layout)
	}
	return s.seen.roll.Window(s.selected.Rank, first, n)
}

// Requests is a window on the pending requests of all ranks.
func (s *Session) Requests(first, n int) view.Window[view.RequestRow] {
	return s.scene().Requests(s.selected.Rank, first, n)
}

// Queues is a window on the selected rank's sends, receives and unexpected messages.
func (s *Session) Queues(first, n int) view.Window[view.QueueRow] {
	return s.scene().Queues([]trace.Rank{s.selected.Rank}, s.selected.Rank, first, n)
}

// AllQueues is the same for all ranks.
func (s *Session) AllQueues(first, n int) view.Window[view.QueueRow] {
	return s.scene().AllQueues(s.selected.Rank, first, n)
}

// Inspect tells all about one action.
func (s *Session) Inspect(ref trace.Ref) view.Details { return s.scene().Details(ref, s.History()) }

// Lines is a window on the selected rank's trace.
func (s *Session) Lines(first, n int) view.Window[view.LineRow] {
	r := s.selected.Rank
	state := s.Engine().Rank(r)
	row := func(i int) view.LineRow { return s.lineRow(trace.Ref{Rank: r, Index: trace.Index(i)}, state) }
	if !s.hideCompute {
		total := int(s.Trace().Len(r))
		return view.Cut(total, min(int(s.selected.Index), total-1), first, n, row)
	}
	listed := s.withoutCompute(r)
	at, _ := slices.BinarySearch(listed, s.selected.Index)
	return view.Cut(len(listed), min(at, len(listed)-1), first, n, func(i int) view.LineRow { return row(int(listed[i])) })
}

func (s *Session) hides(kind trace.Kind) bool { return s.hideCompute && kind == trace.Compute }

func (s *Session) withoutCompute(r trace.Rank) []trace.Index {
	listed, known := s.listed[r]
	if !known {
		for i := range s.Trace().Len(r) {
			if s.Trace().Kind(trace.Ref{Rank: r, Index: i}) != trace.Compute {
				listed = append(listed, i)
			}
		}
		s.listed[r] = listed
	}
	return listed
}

func (s *Session) lineRow(ref trace.Ref, state replay.RankState) view.LineRow {
	tr := s.Trace()
	row := view.LineRow{
		Ref: ref, Place: s.stage.Places.Of(ref), Action: view.Summary(tr, ref), Kind: tr.Kind(ref),
		Current: ref == state.Action && state.Activity != replay.Done, Breakpoint: s.breakpoints.Marks(tr, ref),
	}
	if row.Current {
		row.Start, row.Started = state.Clock, true
	} else if h := s.History(); h != nil && ref.Index <= state.Action.Index {
		row.Start, row.Started = h.Start(ref)
	}
	if path := s.Critical(); path != nil {
		row.Critical = path.Contains(ref)
	}
	return row
}
