package inspector

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// A buffer is the side of one call that has a block for each peer. It is measured in extents of its type,
// or in bytes where each block has a type of its own.
type buffer struct {
	owner     trace.Rank
	receives  bool
	unit      string
	blocks    []block // by displacement
	low, high int64
	// interleaves is set if the blocks have derived types of their own, so that their ends are not where they seem.
	interleaves    bool
	gaps, overlaps []span
}

type span struct{ from, to int64 }

type block struct {
	span
	peer trace.Rank
	// gap is the space before the block. Its first shared elements lie in the block of the rank other, too.
	gap, shared int64
	other       trace.Rank
}

// buffersOf lists the buffers of the root, or in a call without one those of the selected rank.
func (c *Comparison) buffersOf(selected trace.Rank) []buffer {
	m, isMember := c.member(selected)
	if !isMember || !m.valid {
		m = c.model
	}
	if root, ok := c.root(); ok {
		m = root
	}
	if m == c.drawn {
		return c.buffers
	}
	c.drawn, c.buffers = m, nil
	if !c.Trace.Full() || !m.valid || !m.action.Kind.ListsCounts() {
		return nil
	}
	a, d := m.action, m.action.Details()
	dests, sources, listed := c.Trace.Partners(a)
	if !listed {
		dests, sources = c.comm.Members(), c.comm.Members()
	}
	send, recv := c.Trace.Sides(a)
	if a.Kind.Blocking() == trace.ReduceScatter {
		dests, _ = c.comm.Groups(a.Self)
		c.buffers = []buffer{newBuffer(m.ref.Rank, &a.Recv, dests, nil, nil)}
		return c.buffers
	}
	if send != nil && send.Counts != nil && !(d.InPlace && a.Kind.Blocking() == trace.Alltoallv) {
		c.buffers = append(c.buffers, newBuffer(m.ref.Rank, send, dests, d.SendDispls, d.SendTypes))
	}
	if recv != nil && recv.Counts != nil {
		b := newBuffer(m.ref.Rank, recv, sources, d.RecvDispls, d.RecvTypes)
		b.receives = true
		c.buffers = append(c.buffers, b)
	}
	return c.buffers
}

func newBuffer(owner trace.Rank, side *trace.Side, peers []trace.Rank, displs []int64, types []datatype.ID) buffer {
	b := buffer{owner: owner, unit: side.TypeName()}
	if types != nil {
		b.unit = "bytes"
		b.interleaves = slices.ContainsFunc(types, func(id datatype.ID) bool { return id.Size() == 0 })
	}
	var at int64
	for i, peer := range peers {
		if displs != nil {
			at = displs[i]
		}
		end := at + min(max(side.CountFor(i), 0), math.MaxInt64-max(at, 0))
		if peer != trace.NullPeer { // nothing moves to or from its block
			b.blocks = append(b.blocks, block{span: span{at, end}, peer: peer})
		}
		at = end
	}
	slices.SortStableFunc(b.blocks, func(x, y block) int { return cmp.Compare(x.from, y.from) })
	b.measure()
	return b
}

// measure finds the buffer's ends, gaps and overlaps. An empty block takes no part in them.
func (b *buffer) measure() {
	var furthest *block
	for i := range b.blocks {
		next := &b.blocks[i]
		if next.from == next.to {
			continue
		}
		if furthest == nil {
			b.low = min(next.from, 0)
			b.high = b.low
		}
		switch {
		case b.interleaves:
		case next.from > b.high:
			next.gap, b.gaps = next.from-b.high, append(b.gaps, span{b.high, next.from})
		case next.from < b.high:
			shared := span{next.from, min(next.to, b.high)}
			next.shared, next.other, b.overlaps = shared.to-shared.from, furthest.peer, append(b.overlaps, shared)
		}
		if next.to > b.high {
			b.high, furthest = next.to, next
		}
	}
}

// bufferRows is the length of the list that Buffers shows.
func (c *Comparison) bufferRows(selected trace.Rank) (n int) {
	for _, b := range c.buffersOf(selected) {
		n += 1 + len(b.blocks)
	}
	return n
}

// Buffers is a window on the blocks of a collective with counts by rank, drawn in bars of at most this width.
func (c *Comparison) Buffers(selected trace.Rank, first, n, width int) view.Window[view.BufferRow] {
	return view.Cut(c.bufferRows(selected), -1, first, n, func(i int) view.BufferRow {
		b := &c.buffers[0]
		if i > len(b.blocks) {
			b, i = &c.buffers[1], i-1-len(b.blocks)
		}
		if i == 0 {
			return c.wholeRow(b, width)
		}
		return c.blockRow(b, i-1, width)
	})
}

func (c *Comparison) wholeRow(b *buffer, width int) view.BufferRow {
	bar := b.newBar(width)
	for i, block := range b.blocks {
		if len(b.blocks) > width {
			i = 0 // single blocks cannot be told apart
		}
		b.paint(bar, block.span, blockMark(i))
	}
	// Where a cell stands for many elements, the faults are what must stay in sight.
	for _, gap := range b.gaps {
		b.paint(bar, gap, view.GapMark)
	}
	for _, overlap := range b.overlaps {
		b.paint(bar, overlap, view.OverlapMark)
	}
	row := view.BufferRow{
		Label: c.Trace.MemberName(c.ID.Comm, b.owner) + " sends", Whole: true, At: b.low, Count: b.high - b.low,
		Bar: string(bar), Note: "in " + b.unit, Faulty: b.receives && b.overlaps != nil,
	}
	if b.receives {
		row.Label = c.Trace.MemberName(c.ID.Comm, b.owner) + " receives"
	}
	if b.overlaps != nil {
		row.Note += ", " + wording.Counted(len(b.overlaps), "overlap")
	}
	if b.gaps != nil {
		row.Note += ", " + wording.Counted(len(b.gaps), "gap")
	}
	if b.interleaves {
		row.Note += ", without the types' holes"
	}
	return row
}

func (c *Comparison) blockRow(b *buffer, i, width int) view.BufferRow {
	block, bar := b.blocks[i], b.newBar(width)
	b.paint(bar, span{block.from - block.gap, block.from}, view.GapMark)
	b.paint(bar, block.span, blockMark(i))
	b.paint(bar, span{block.from, block.from + block.shared}, view.OverlapMark)
	row := view.BufferRow{At: block.from, Count: block.to - block.from, Bar: string(bar)}
	row.Label, row.Faulty = "  to ", b.receives && block.shared > 0
	if b.receives {
		row.Label = "  from "
	}
	row.Label += c.Trace.MemberName(c.ID.Comm, block.peer)
	if block.gap > 0 {
		row.Note = "after a gap of " + wording.Count(block.gap)
	} else if block.shared > 0 {
		other := c.Trace.MemberName(c.ID.Comm, block.other)
		row.Note = fmt.Sprintf("overlaps %s by %s", other, wording.Count(block.shared))
	}
	return row
}

func blockMark(i int) rune { return [...]rune{view.BlockMark, view.OtherBlockMark}[i%2] }

// newBar gives each element the same number of cells, if the width has room for that.
func (b *buffer) newBar(width int) []rune {
	if length := b.high - b.low; length > 0 && length < int64(width) {
		width -= width % int(length)
	}
	return slices.Repeat([]rune{' '}, width)
}

// paint marks each cell of a bar that a span touches.
func (b *buffer) paint(bar []rune, s span, mark rune) {
	if s.from == s.to {
		return
	}
	cell := func(at int64) float64 {
		return (float64(at) - float64(b.low)) * float64(len(bar)) / (float64(b.high) - float64(b.low))
	}
	for i := max(int(cell(s.from)), 0); i < min(int(math.Ceil(cell(s.to))), len(bar)); i++ {
		bar[i] = mark
	}
}
