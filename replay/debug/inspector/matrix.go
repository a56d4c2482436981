package inspector

import (
	"slices"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// mostExamples is how many disagreeing pairs are spelled out.
const mostExamples = 8

// HasMatrix reports whether the collective lists counts for all its members.
func (c *Comparison) HasMatrix() bool {
	if _, _, listed := c.Trace.Partners(c.model.action); listed {
		return false
	}
	switch c.model.action.Kind.Blocking() {
	case trace.Gatherv, trace.Scatterv, trace.Allgatherv, trace.Alltoallv:
		return true
	}
	return c.model.action.Recv.Counts != nil
}

// ends lists the members that send and those that receive, if all make the model's call.
func (c *Comparison) ends() (senders, receivers []member) {
	switch a := c.model.action; {
	case c.model.valid && a.Kind.RootSends():
		return c.members[a.Root : a.Root+1], c.members
	case c.model.valid && a.Kind.RootReceives():
		return c.members, c.members[a.Root : a.Root+1]
	}
	return c.members, c.members
}

func (c *Comparison) pair(from, to *member) view.Pair {
	p := view.Pair{From: from.ref.Rank, To: to.ref.Rank}
	if c.follows(from) {
		sent := c.Sent(from.self, to.self)
		p.Sent, p.SentCount = sent.Bytes, copies(sent.Data())
	}
	if c.follows(to) {
		expected := c.Expected(from.self, to.self)
		p.Expected, p.ExpectedCount = expected.Bytes, copies(expected.Data())
	}
	if p.Sent != p.Expected && c.follows(from) && c.follows(to) {
		_, agreed := c.Transfer(from.self, to.self)
		p.Disagrees = !agreed
	}
	return p
}

// copies is the count of some data in its own type, or -1 if the size of that is unknown.
func copies(d datatype.Data) int64 {
	if d.Type() == nil {
		return -1
	}
	return int64(d.Bytes / max(d.Unit(), 1))
}

// comparePairs sums up the whole matrix.
func (c *Comparison) comparePairs() {
	senders, receivers := c.ends()
	for i := range senders {
		for j := range receivers {
			p := c.pair(&senders[i], &receivers[j])
			c.largest, c.largestCount = max(c.largest, p.Sent), max(c.largestCount, p.SentCount)
			c.uncounted = c.uncounted || p.SentCount < 0 || p.ExpectedCount < 0
			if !p.Disagrees {
				continue
			}
			c.disagreements++
			if len(c.examples) < mostExamples {
				c.examples = append(c.examples, p)
			}
		}
	}
}

// Matrix is a window on what each member sends to each other. Either first may be view.Follow,
// which shows the first pair that disagrees, or else the selected rank.
func (c *Comparison) Matrix(selected trace.Rank, firstRow, rows, firstColumn, columns int) view.Matrix {
	focus := view.Pair{From: selected, To: selected}
	if len(c.examples) > 0 {
		focus = c.examples[0]
	}
	cut := func(members []member, focus trace.Rank, first, n int) view.Window[trace.Rank] {
		at := slices.IndexFunc(members, func(m member) bool { return m.ref.Rank == focus })
		return view.Cut(len(members), at, first, n, func(i int) trace.Rank { return members[i].ref.Rank })
	}
	senders, receivers := c.ends()
	m := view.Matrix{
		Senders:   cut(senders, focus.From, firstRow, rows),
		Receivers: cut(receivers, focus.To, firstColumn, columns),
		Largest:   c.largest, LargestCount: c.largestCount, HasCounts: !c.uncounted,
		Disagreements: c.disagreements, Examples: c.examples,
	}
	for i := range m.Senders.Rows {
		row := make([]view.Pair, len(m.Receivers.Rows))
		for j := range row {
			row[j] = c.pair(&senders[m.Senders.First+i], &receivers[m.Receivers.First+j])
		}
		m.Cells = append(m.Cells, row)
	}
	return m
}
