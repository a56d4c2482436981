package debug

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// viewCache holds the views of one position, for all the frames that show it.
type viewCache struct {
	viewKey
	ranks      *view.RankRows
	inspection *inspector.Inspection
}

// viewKey is what the views depend on.
type viewKey struct {
	position replay.Position
	// generation tells when the cursor has left the position and come back.
	generation int
	checked    bool
}

// Views builds the views of the cursor's position. It must be called again after a motion.
func (s *Session) Views() *view.Builder {
	if key := (viewKey{s.Position(), s.cursor.Generation(), s.verdict.Ready()}); key != s.cache.viewKey {
		s.cache = viewCache{viewKey: key}
		s.builder.Show(s.cursor.Events())
	}
	return s.builder
}

// Places names the lines of the trace.
func (s *Session) Places() view.Places { return s.builder.Places }

// Layout says which ranks have rows, and in what order.
func (s *Session) Layout() view.Layout { return s.layout }

// SetLayout changes the rows of Ranks.
func (s *Session) SetLayout(layout view.Layout) { s.layout, s.cache.ranks = layout, nil }

// Narration says in one sentence what the last step did, and why.
func (s *Session) Narration() string { return s.Views().Narration() }

// Ranks is a window on the ranks, with those in the same state folded into one row.
func (s *Session) Ranks(first, n int) view.Window[view.RankRow] {
	views := s.Views()
	if s.cache.ranks == nil {
		s.cache.ranks = views.RankRows(s.layout)
	}
	return s.cache.ranks.Window(s.selected.Rank, first, n)
}

// Requests is a window on the pending requests of all ranks.
func (s *Session) Requests(first, n int) view.Window[view.RequestRow] {
	return s.Views().Requests(s.selected.Rank, first, n)
}

// Queues is a window on the selected rank's sends, receives and unexpected messages.
func (s *Session) Queues(first, n int) view.Window[view.QueueRow] {
	return s.Views().Queues([]trace.Rank{s.selected.Rank}, s.selected.Rank, first, n)
}

// AllQueues is the same for all ranks.
func (s *Session) AllQueues(first, n int) view.Window[view.QueueRow] {
	return s.Views().AllQueues(s.selected.Rank, first, n)
}

// Inspect tells all about one action.
func (s *Session) Inspect(ref trace.Ref) view.Details { return s.Views().Details(ref, s.History()) }

// Lines is a window on the selected rank's trace.
func (s *Session) Lines(first, n int) view.Window[view.LineRow] {
	r := s.selected.Rank
	state := s.Engine().Rank(r)
	row := func(i int) view.LineRow { return s.lineRow(trace.Ref{Rank: r, Index: trace.Index(i)}, state) }
	if !s.HideCompute {
		total := int(s.Trace().Len(r))
		return view.Cut(total, min(int(s.selected.Index), total-1), first, n, row)
	}
	listed := s.withoutCompute(r)
	at, _ := slices.BinarySearch(listed, s.selected.Index)
	listedRow := func(i int) view.LineRow { return row(int(listed[i])) }
	return view.Cut(len(listed), min(at, len(listed)-1), first, n, listedRow)
}

// Hides reports whether actions of a kind are hidden.
func (s *Session) Hides(kind trace.Kind) bool { return s.HideCompute && kind == trace.Compute }

func (s *Session) withoutCompute(r trace.Rank) []trace.Index {
	listed, known := s.nonCompute[r]
	if !known {
		for i := range s.Trace().Len(r) {
			if s.Trace().Kind(trace.Ref{Rank: r, Index: i}) != trace.Compute {
				listed = append(listed, i)
			}
		}
		s.nonCompute[r] = listed
	}
	return listed
}

func (s *Session) lineRow(ref trace.Ref, state replay.RankState) view.LineRow {
	tr := s.Trace()
	row := view.LineRow{
		Ref: ref, Place: s.Places().Of(ref), Action: view.Summary(tr, ref), Kind: tr.Kind(ref),
		Current: ref == state.Action && state.Activity != replay.Done, Breakpoint: s.Breakpoints.Marks(tr, ref),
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
