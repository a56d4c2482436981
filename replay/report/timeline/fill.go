package timeline

import (
	"iter"
	"math"

	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// What a frame may cost, in actions read. Each takes about twenty nanoseconds.
const (
	frameBudget = 120_000
	searchCost  = 12 // to find a rank's action at a time
)

// cheapestFill chooses how to fill the rows. Zoomed in, it adds up the few actions in view.
// Zoomed out, it reads meters at the columns' edges.
func cheapestFill(h *history.History, v View, groups report.Grouping) func(*Row) {
	if actions := int(h.StepAt(v.To) - h.StepAt(v.From)); actions+groups.Count*searchCost <= frameBudget {
		return newActionFiller(h, v).fill
	}
	return newMeterFiller(h, v, frameBudget/groups.Len(), slackColumns(groups.Size)).fill
}

// slackColumns is how many columns of short actions a meter may interpolate across. That leaves time
// for more ranks, which matters more in a larger group. A single rank is always exact.
func slackColumns(ranks int) float64 {
	if ranks == 1 {
		return 0
	}
	return max(0.5, min(2, float64(ranks)/8))
}

// meterFiller fills rows from meters, of as many ranks as the budget allows.
type meterFiller struct {
	h      *history.History
	budget int // of a row
	slack  unit.Seconds
	edges  []unit.Seconds
	used   []history.Usage // by column
}

func newMeterFiller(h *history.History, v View, budget int, slackColumns float64) *meterFiller {
	r := &meterFiller{h: h, budget: budget, edges: make([]unit.Seconds, v.Columns+1),
		used: make([]history.Usage, v.Columns)}
	for column := range r.edges {
		r.edges[column] = v.Time(column)
	}
	r.slack = (r.edges[1] - r.edges[0]) * unit.Seconds(slackColumns)
	return r
}

func (r *meterFiller) fill(row *Row) {
	clear(r.used)
	spent := 0
	for rank := range sampleOrder(row.Ranks) {
		meter := r.h.Meter(rank)
		meter.Slack = r.slack
		before := meter.Until(r.edges[0])
		for column, edge := range r.edges[1:] {
			after := meter.Until(edge)
			r.used[column], before = r.used[column].Plus(after.Minus(before)), after
		}
		row.Measured++
		spent += len(r.edges) + meter.Read
		if spent+spent/row.Measured/2 > r.budget {
			break // the next rank would fit less than half
		}
	}
	for column, used := range r.used {
		if whole := (r.edges[column+1] - r.edges[column]) * unit.Seconds(row.Measured); whole > 0 {
			row.Cells[column] = cell(float64(used.Computing/whole),
				float64(used.Communicating/whole), float64(used.Waiting/whole))
		}
	}
}

// sampleOrder yields all ranks of a group, in an order in which every prefix is a fair sample. Its
// stride is the golden section of the group, and shares no factor with its size, so that it does
// not meet only even ranks, or only one edge of a grid.
func sampleOrder(group report.Ranks) iter.Seq[trace.Rank] {
	return func(yield func(trace.Rank) bool) {
		stride := int(float64(group.Count) / math.Phi)
		for gcd(stride, group.Count) != 1 {
			stride++
		}
		for i := range group.Count {
			if !yield(group.First + trace.Rank((i+1)*stride%group.Count)) {
				return
			}
		}
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// cell makes a Cell, and drops shares that are only rounding error.
func cell(computing, communicating, waiting float64) Cell {
	share := func(x float64) float32 {
		if x < 1e-9 {
			return 0
		}
		return float32(min(x, 1))
	}
	return Cell{Computing: share(computing), Communicating: share(communicating), Waiting: share(waiting)}
}

// actionFiller fills rows from every action in view.
type actionFiller struct {
	h                                 *history.History
	view                              View
	computing, communicating, waiting coverage
}

func newActionFiller(h *history.History, v View) *actionFiller {
	return &actionFiller{h, v, make(coverage, v.Columns+2), make(coverage, v.Columns+2), make(coverage, v.Columns+2)}
}

func (s *actionFiller) fill(row *Row) {
	clear(s.computing)
	clear(s.communicating)
	clear(s.waiting)
	for rank := row.Ranks.First; rank < row.Ranks.End(); rank++ {
		s.addRank(rank)
	}
	row.Measured = row.Ranks.Count
	var computing, communicating, waiting float64
	ranks := float64(row.Measured)
	for column := range row.Cells {
		computing += s.computing[column]
		communicating += s.communicating[column]
		waiting += s.waiting[column]
		row.Cells[column] = cell(computing/ranks, communicating/ranks, waiting/ranks)
	}
}

func (s *actionFiller) addRank(rank trace.Rank) {
	v := &s.view
	first := trace.Ref{Rank: rank, Index: max(0, s.h.IndexAt(rank, v.From))}
	for ref := first; ref.Index <= s.h.Closing(rank).Index; ref.Index++ {
		span, started := s.h.Span(ref)
		if ref.Index == 0 {
			s.communicating.add(v, 0, span.Start) // in MPI_Init
		}
		if !started || span.Start >= v.To {
			return
		}
		s.waiting.add(v, span.Start, span.Met)
		s.communicating.add(v, span.Met, span.Local)
		s.computing.add(v, span.Local, span.End)
	}
}

// coverage holds by how much each column is more covered than the one before, so that an interval
// of any width is added in constant time.
type coverage []float64

func (c coverage) add(v *View, from, to unit.Seconds) {
	if from < to {
		c.rise(v.place(from), 1)
		c.rise(v.place(to), -1)
	}
}

func (c coverage) rise(place, by float64) {
	column := int(place)
	late := by * (place - float64(column))
	c[column] += by - late
	c[column+1] += late
}
