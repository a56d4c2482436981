package timeline

import (
	"math"

	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// What a frame may cost, in actions added up. Each takes about ten nanoseconds.
const (
	frameBudget = 300_000
	searchCost  = 16 // to find a rank's action at a time
	readingCost = 8  // of a meter, at the next column
)

// cheapestFill chooses how to fill the rows. Zoomed in, it adds up the few actions in view.
// Zoomed out, it reads meters at the columns' edges, for as many ranks as the budget allows.
func cheapestFill(h *history.History, v View, groups report.Grouping) func(*Row) {
	actions := int(h.StepAt(v.To) - h.StepAt(v.From))
	if actions+groups.Count*searchCost <= min(frameBudget, groups.Count*v.Columns*readingCost) {
		return newSweep(h, v).fill
	}
	ranks := max(1, frameBudget/(groups.Len()*v.Columns*readingCost))
	return newReadings(h, v, ranks).fill
}

// readings fills rows from meters.
type readings struct {
	h     *history.History
	ranks int // at most, in a row
	edges []unit.Seconds
	used  []history.Usage // by column
}

func newReadings(h *history.History, v View, ranks int) *readings {
	r := &readings{h: h, ranks: ranks, edges: make([]unit.Seconds, v.Columns+1), used: make([]history.Usage, v.Columns)}
	for column := range r.edges {
		r.edges[column] = v.Time(column)
	}
	return r
}

func (r *readings) fill(row *Row) {
	clear(r.used)
	row.Measured = min(r.ranks, row.Ranks.Count)
	for i := range row.Measured {
		meter := r.h.Meter(sample(row.Ranks, i, row.Measured))
		before := meter.Until(r.edges[0])
		for column, edge := range r.edges[1:] {
			after := meter.Until(edge)
			r.used[column], before = r.used[column].Plus(after.Minus(before)), after
		}
	}
	for column, used := range r.used {
		if whole := (r.edges[column+1] - r.edges[column]) * unit.Seconds(row.Measured); whole > 0 {
			row.Cells[column] = cell(float64(used.Computing/whole), float64(used.Communicating/whole), float64(used.Waiting/whole))
		}
	}
}

// sample picks a rank from the i-th of n equal parts of a group. Its place in the part follows
// the golden ratio, since a fixed one could meet only even ranks, or only one edge of a grid.
func sample(group report.Ranks, i, n int) trace.Rank {
	low, high := i*group.Count/n, (i+1)*group.Count/n
	_, place := math.Modf(float64(int(group.First)+i) * math.Phi)
	return group.First + trace.Rank(low+int(place*float64(high-low)))
}

// cell keeps rounding from showing as a share.
func cell(computing, communicating, waiting float64) Cell {
	share := func(x float64) float32 {
		if x < 1e-9 {
			return 0
		}
		return float32(min(x, 1))
	}
	return Cell{Computing: share(computing), Communicating: share(communicating), Waiting: share(waiting)}
}

// sweep fills rows from every action in view.
type sweep struct {
	h                                 *history.History
	view                              View
	computing, communicating, waiting cover
}

func newSweep(h *history.History, v View) *sweep {
	return &sweep{h, v, make(cover, v.Columns+2), make(cover, v.Columns+2), make(cover, v.Columns+2)}
}

func (s *sweep) fill(row *Row) {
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

func (s *sweep) addRank(rank trace.Rank) {
	v := &s.view
	for ref := (trace.Ref{Rank: rank, Index: max(0, s.h.IndexAt(rank, v.From))}); ref.Index <= s.h.Closing(rank).Index; ref.Index++ {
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

// cover holds by how much each column is more covered than the one before, so that an interval
// of any width is added in constant time.
type cover []float64

func (c cover) add(v *View, from, to unit.Seconds) {
	if from < to {
		c.rise(v.place(from), 1)
		c.rise(v.place(to), -1)
	}
}

func (c cover) rise(place, by float64) {
	column := int(place)
	late := by * (place - float64(column))
	c[column] += by - late
	c[column+1] += late
}
