package stats

import (
	"iter"

	"rankstep/replay/history"
	"rankstep/trace"
)

// BySite is the time of a rank at each site of the program. The zero Site has the actions whose site is unknown.
func BySite(h *history.History, r trace.Rank) map[trace.Site]history.Usage {
	sums := map[trace.Site]history.Usage{}
	for ref, span := range spans(h, r) {
		site := siteOf(h, ref)
		sums[site] = sums[site].Plus(span.Usage())
	}
	return sums
}

// ByRank is the time of each rank. Its parts add up to the rank's clock.
func ByRank(h *history.History) []history.Usage {
	sums := make([]history.Usage, h.Trace().Ranks())
	for r := range sums {
		meter := h.Meter(trace.Rank(r))
		sums[r] = meter.Until(h.Now())
	}
	return sums
}

// spans yields the actions of a rank that started, and its closing if that took time.
func spans(h *history.History, r trace.Rank) iter.Seq2[trace.Ref, history.Span] {
	return func(yield func(trace.Ref, history.Span) bool) {
		for ref := (trace.Ref{Rank: r}); ref.Index <= h.Started(r); ref.Index++ {
			span, started := h.Span(ref)
			if !started || h.IsClosing(ref) && span.End == span.Start || !yield(ref, span) {
				return
			}
		}
	}
}

// siteOf is unknown for a closing, which is no call of the program.
func siteOf(h *history.History, ref trace.Ref) trace.Site {
	if h.IsClosing(ref) {
		return trace.Site{}
	}
	return h.Trace().Site(ref)
}
