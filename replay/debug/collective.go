package debug

import (
	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
)

// focus is the collective that the inspector shows: the selected one, or else the selected
// rank's next. A rank that has just left one keeps it in view while others are still inside.
func (s *Session) focus() (trace.CollectiveID, bool) {
	index := s.collectives()
	c, ok := index.Near(s.selected)
	current := s.selected == s.Engine().Rank(s.selected.Rank).Action
	if !ok || index.Number(c) == 1 || !current || s.Trace().Kind(s.selected).IsCollective() {
		return c, ok
	}
	before := index.At(index.Number(c) - 1)
	if _, member := s.Trace().Comm(before.Comm).RankOf(s.selected.Rank); member && s.Views().Occupied(before) {
		return before, true
	}
	return c, true
}

// inspection is nil if the trace has no collective.
func (s *Session) inspection() *inspector.Inspection {
	c, ok := s.focus()
	if !ok {
		return nil
	}
	if s.comparison == nil || s.comparison.ID != c {
		s.comparison = inspector.Compare(s.Trace(), c)
	}
	now := s.Views()
	if s.cache.inspection == nil || s.cache.inspection.Comparison != s.comparison {
		s.cache.inspection = inspector.Inspect(s.comparison, inspector.Moment{Context: now.Context, Doing: now.Doing})
	}
	s.cache.inspection.History = s.History()
	return s.cache.inspection
}

// Collective sums up the collective at or near the selection. It is nil if the trace has none,
// and the windows on it are then empty.
func (s *Session) Collective() *view.Collective {
	if in := s.inspection(); in != nil {
		return in.Overview(s.collectives(), s.selected.Rank)
	}
	return nil
}

// Members is a window on the members of that collective.
func (s *Session) Members(first, n int) (w view.Window[view.MemberRow]) {
	if in := s.inspection(); in != nil {
		w = in.Rows(s.selected.Rank, first, n)
	}
	return w
}

// Matrix is a window on the bytes that they exchange.
func (s *Session) Matrix(firstRow, rows, firstColumn, columns int) (m view.Matrix) {
	if in := s.inspection(); in != nil && in.HasMatrix() {
		m = in.Matrix(s.selected.Rank, firstRow, rows, firstColumn, columns)
	}
	return m
}

// Buffers is a window on the blocks of its buffers, whose bars have at most this width.
func (s *Session) Buffers(first, n, width int) (w view.Window[view.BufferRow]) {
	if in := s.inspection(); in != nil {
		w = in.Buffers(s.selected.Rank, first, n, width)
	}
	return w
}

// Rounds is a window on the messages of its algorithm.
func (s *Session) Rounds(firstMember, members, firstRound, rounds int) (r view.Rounds) {
	if in := s.inspection(); in != nil {
		r = in.Rounds(s.selected.Rank, firstMember, members, firstRound, rounds)
	}
	return r
}

// Collectives is a window on the collectives of the layout's communicator, or else on all.
func (s *Session) Collectives(first, n int) view.Window[view.CollectiveRow] {
	return s.CollectivesOn(s.layout.Comm, first, n)
}

// CollectivesOn is the same for the communicator with a name.
func (s *Session) CollectivesOn(comm string, first, n int) view.Window[view.CollectiveRow] {
	selected, _ := s.FocusedCollective()
	return s.collectives().List(s.History(), s.Places(), comm, selected, first, n)
}

// CollectiveCount is how many collectives the trace has. They are numbered from 1.
func (s *Session) CollectiveCount() int { return s.collectives().Len() }

// FocusedCollective is the number and the kind of the collective in view. The number is 0 if there is none.
func (s *Session) FocusedCollective() (number int, kind trace.Kind) {
	if c, ok := s.focus(); ok {
		return s.collectives().Number(c), s.Trace().Kind(s.collectives().Call(c, trace.NoRank))
	}
	return 0, kind
}

// SelectCollective selects the selected rank's call of a collective, or else the first.
func (s *Session) SelectCollective(number int) {
	index := s.collectives()
	s.Select(index.Call(index.At(number), s.selected.Rank))
}

// FirstToEnter is the call by which the first member enters a collective. If none does, it is any call.
func (s *Session) FirstToEnter(number int) (trace.Ref, error) {
	id := s.collectives().At(number)
	calls := s.CallsOf(id)
	first, _, err := s.awaitLink(func(h *history.History) (first trace.Ref, entered bool) {
		first, earliest := s.collectives().Call(id, s.selected.Rank), replay.Last.Step
		for _, call := range calls {
			if step, started := h.Step(call); started && step < earliest {
				first, earliest, entered = call, step, true
			}
		}
		return first, entered
	})
	return first, err
}

// CallsOf lists the calls of a collective, in the order of its members.
func (s *Session) CallsOf(id trace.CollectiveID) (calls []trace.Ref) {
	for _, rank := range s.Trace().Comm(id.Comm).Members() {
		if call, made := s.Trace().Call(id, rank); made {
			calls = append(calls, call)
		}
	}
	return calls
}
