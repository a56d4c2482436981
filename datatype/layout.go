package datatype

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A Layout is a buffer cut into cells of equal size, from which to draw it.
type Layout struct {
	// Span covers the buffer's bounds and all its data.
	Span  Span
	Cells []Cell
	// LastCell holds the last byte received, and End is the offset just after that byte.
	// LastCell is -1 if nothing was received.
	LastCell int
	End      Bytes
	// Estimated says that copies interleave so finely that some cells show an average.
	Estimated bool
}

// A Cell says how many of its bytes hold data, and how many of those were received.
// Bytes that several copies overlap count several times.
type Cell struct {
	Span           Span
	Data, Received Bytes
}

// Layout cuts a buffer of copies of t into at most width cells, after a message of the given size has
// been received into it. Its cost depends on the width and the expression, and not on any count.
func (t *Type) Layout(copies int64, received Bytes, width int) (Layout, error) {
	var b builder
	buffer := b.group(block(max(copies, 0), t, 0))
	span := Span{min(buffer.bounds.Start, buffer.bounds.End), max(buffer.bounds.Start, buffer.bounds.End)}
	if buffer.size > 0 {
		span = span.union(buffer.data)
	}
	b.checkLength(span)
	layout := Layout{Span: span, LastCell: -1}
	if b.overflowed || span.Len() == 0 || width <= 0 {
		return layout, b.err()
	}

	cellSize := (span.Len()-1)/Bytes(width) + 1
	received = max(0, min(received, buffer.size))
	filled := b.prefix(buffer, received)
	if received > 0 {
		last := buffer.offsetOfByte(received - 1)
		layout.LastCell, layout.End = int((last-span.Start)/cellSize), last+1
	}
	batches := map[*Type][]runBatch{}
	count := func(t *Type, window Span) Bytes {
		c := byteCounter{window: window, visits: max(visitsPerLayout/width, minVisitsPerCell), batches: batches}
		bytes := c.ofCopy(t, 0)
		layout.Estimated = layout.Estimated || c.estimated
		return bytes
	}
	for start := span.Start; start < span.End; {
		window := Span{start, start + min(cellSize, span.End-start)}
		data := count(buffer, window)
		layout.Cells = append(layout.Cells, Cell{window, data, min(data, count(filled, window))})
		start = window.End
	}
	return layout, nil
}

// prefix is the type that holds just the first n bytes of t's data.
func (b *builder) prefix(t *Type, n Bytes) *Type {
	switch {
	case n == t.size:
		return t
	case n == 0 || t.isBasic():
		return basic(n)
	}
	whole, partial, rest := t.cut(n)
	partial.of = b.prefix(partial.of, rest)
	return b.group(append(whole, partial)...)
}

// offsetOfByte is where byte n of a message goes.
func (t *Type) offsetOfByte(n Bytes) Bytes {
	if t.isBasic() {
		return n
	}
	_, partial, rest := t.cut(n)
	return partial.offset + partial.of.offsetOfByte(rest)
}

// Counting interleaved copies exactly is as hard as subset sum, so the work has a budget.
const (
	visitsPerLayout  = 1 << 17
	minVisitsPerCell = 4 * MaxNesting
)

// A byteCounter counts the bytes of data in a window. It looks inside only the copies that cross its edge.
type byteCounter struct {
	window    Span
	visits    int // how many more copies it may look inside
	estimated bool
	batches   map[*Type][]runBatch
}

func (c *byteCounter) ofCopy(t *Type, origin Bytes) Bytes {
	overlap := c.overlap(Span{origin + t.data.Start, origin + t.data.End})
	switch {
	case overlap == t.data.Len():
		return t.size
	case overlap == 0 || t.isBasic():
		return overlap
	}
	var bytes Bytes
	if c.batches[t] == nil {
		c.batches[t] = batchesOf(t.runs)
	}
	for _, batch := range c.batches[t] {
		switch c.overlap(Span{origin + batch.data.Start, origin + batch.data.End}) {
		case 0:
		case batch.data.Len():
			bytes += batch.size
		default:
			for _, r := range batch.runs {
				r.offset += origin
				bytes += c.ofRun(r)
			}
		}
	}
	return bytes
}

// A runBatch is some runs that lie close together, so that most windows hold all of them or none.
type runBatch struct {
	runs []run
	data Span
	size Bytes
}

func batchesOf(runs []run) (batches []runBatch) {
	const runsPerBatch = 128
	runs = slices.Clone(runs)
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.offset, b.offset) })
	var b builder // nothing overflows, since the runs have made a type
	for part := range slices.Chunk(runs, runsPerBatch) {
		batch := runBatch{runs: part, data: b.sweep(part[0], part[0].of.data)}
		for _, r := range part {
			batch.data, batch.size = batch.data.union(b.sweep(r, r.of.data)), batch.size+r.size()
		}
		batches = append(batches, batch)
	}
	return batches
}

func (c *byteCounter) ofRun(r run) Bytes {
	if r.stride < 0 {
		r.offset, r.stride = r.offsetOf(r.count-1), -r.stride
	}
	// first is the first copy in which the given offset lies at or after limit.
	first := func(offset, limit Bytes) int64 {
		return int64(sort.Search(int(r.count), func(i int) bool { return r.offsetOf(int64(i))+offset >= limit }))
	}
	data := r.of.data
	from, to := first(data.End-1, c.window.Start), first(data.Start, c.window.End)
	insideFrom := min(first(data.Start, c.window.Start), to)
	insideTo := max(first(data.End-1, c.window.End), insideFrom)

	crossing := (insideFrom - from) + (to - insideTo)
	if crossing > int64(c.visits) {
		return c.estimate(r)
	}
	c.visits -= int(crossing)
	bytes := Bytes(insideTo-insideFrom) * r.of.size
	for _, edge := range [][2]int64{{from, insideFrom}, {insideTo, to}} {
		for i := edge[0]; i < edge[1]; i++ {
			bytes += c.ofCopy(r.of, r.offsetOf(i))
		}
	}
	return bytes
}

// estimate spreads the data of a rising run evenly over the bytes that it spans.
func (c *byteCounter) estimate(r run) Bytes {
	c.estimated = true
	span := Span{r.offset + r.of.data.Start, r.offsetOf(r.count-1) + r.of.data.End}
	share := float64(r.size()) / float64(span.Len()) * float64(c.overlap(span))
	if share >= float64(r.size()) {
		return r.size()
	}
	return max(1, Bytes(share))
}

func (c *byteCounter) overlap(s Span) Bytes {
	start, end := max(s.Start, c.window.Start), min(s.End, c.window.End)
	return max(start, end) - start
}

// Legend explains the characters of [Cell.Glyph].
const Legend = "█ data  ▄ data and gaps  ░ not received  · gap"

// Glyph draws the cell as one character.
func (c Cell) Glyph() rune {
	switch {
	case c.Data == 0:
		return '·'
	case c.Received == 0:
		return '░'
	case c.Received < c.Span.Len():
		return '▄'
	}
	return '█'
}

// String draws the layout with one character for each cell.
func (l Layout) String() string {
	var picture strings.Builder
	for _, cell := range l.Cells {
		picture.WriteRune(cell.Glyph())
	}
	return picture.String()
}
