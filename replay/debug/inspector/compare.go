package inspector

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Comparison is the arguments of all members of a collective, side by side. It does not depend
// on how far the replay has come.
type Comparison struct {
	Instance
	trace   *trace.Trace
	members []member
	// compared has the members that follow the model.
	compared agreement.Collective
	// model is the call of the first member that has the kind and root of most.
	model *member

	largest       datatype.Bytes
	disagreements int
	examples      []view.Pair
	// ops is room for a schedule, which at a root is as long as the members.
	ops []collective.Op
}

type member struct {
	place  int
	ref    trace.Ref
	action *trace.Action
	// valid is set if it makes a call whose root and count lists fit the members.
	valid bool
	odd   string
}

func (m *member) present() bool { return m.ref.Index >= 0 }

// mostExamples is how many disagreeing pairs are spelled out.
const mostExamples = 8

// Compare takes time in proportion to the text of the collective's lines.
func Compare(tr *trace.Trace, instance Instance) *Comparison {
	c := &Comparison{Instance: instance, trace: tr, members: make([]member, len(instance.Members()))}
	c.compared.Recorded = tr.Recorded()
	c.compared.Calls = make([]trace.Action, len(c.members))
	var callers []*member
	for place := range c.members {
		m := &c.members[place]
		m.place, m.action = place, &c.compared.Calls[place]
		if m.ref, _ = instance.Call(place); !m.present() {
			m.odd = "no such call"
			continue
		}
		tr.Decode(m.ref, m.action)
		m.valid = replay.CheckArguments(tr, m.action) == nil
		callers = append(callers, m)
	}
	callers = keepUsual(callers, "call", func(m *member) trace.Kind { return m.action.Kind })
	if callers[0].action.Kind.IsRooted() {
		callers = keepUsual(callers, "root", func(m *member) trace.Rank { return m.action.Root })
	}
	c.model = callers[0]
	for _, m := range callers {
		if m.valid {
			c.compared.Present = append(c.compared.Present, m.place)
		} else {
			m.odd = "invalid argument"
		}
	}
	if c.HasMatrix() {
		c.comparePairs()
	}
	if len(c.compared.Present) > 0 {
		for _, culprit := range c.compared.Culprits() {
			c.members[culprit.Member].odd = c.respect(culprit.Transfer)
		}
	}
	return c
}

// respect names what the ends of a transfer disagree on.
func (c *Comparison) respect(t agreement.Transfer) string {
	switch {
	case !t.TypesAgree():
		return "type"
	case c.disagreements > 0:
		return "counts"
	}
	return "size"
}

// keepUsual marks the members that differ from most in some respect, and returns the others.
func keepUsual[T comparable](members []*member, respect string, of func(*member) T) []*member {
	_, odd := agreement.Vote(len(members), func(i int) (T, bool) { return of(members[i]), true }, nil)
	for _, i := range odd {
		members[i].odd = respect
	}
	return slices.DeleteFunc(members, func(m *member) bool { return m.odd != "" })
}

// sides are both nil for a member that makes no call.
func (m *member) sides() [2]*trace.Side {
	send, recv := m.action.Sides()
	return [...]*trace.Side{replay.Sender: send, replay.Receiver: recv}
}

// HasMatrix reports whether the collective lists counts by rank.
func (c *Comparison) HasMatrix() bool {
	switch c.model.action.Kind.Blocking() {
	case trace.Gatherv, trace.Scatterv, trace.Allgatherv, trace.Alltoallv:
		return true
	}
	return c.model.action.Recv.Counts != nil
}

// senders and receivers are the members that have that side, if all do as the model does.
func (c *Comparison) senders() []member {
	return c.rootOrAll(c.model.action.Kind.RootSends())
}
func (c *Comparison) receivers() []member {
	return c.rootOrAll(c.model.action.Kind.RootReceives())
}

func (c *Comparison) rootOrAll(onlyRoot bool) []member {
	if a := c.model.action; c.model.valid && onlyRoot {
		return c.members[a.Root : a.Root+1]
	}
	return c.members
}

func (c *Comparison) follows(m *member) bool {
	return m.valid && m.action.Kind == c.model.action.Kind && m.action.Root == c.model.action.Root
}

func (c *Comparison) pair(from, to *member) view.Pair {
	p := view.Pair{From: from.ref.Rank, To: to.ref.Rank}
	if c.follows(from) {
		p.Sent = c.compared.Sent(from.place, to.place).Bytes
	}
	if c.follows(to) {
		p.Expected = c.compared.Expected(from.place, to.place).Bytes
	}
	if p.Sent != p.Expected && c.follows(from) && c.follows(to) {
		_, agreed := c.compared.Transfer(from.place, to.place)
		p.Disagrees = !agreed
	}
	return p
}

func (c *Comparison) comparePairs() {
	senders, receivers := c.senders(), c.receivers()
	for i := range senders {
		for j := range receivers {
			p := c.pair(&senders[i], &receivers[j])
			if c.largest = max(c.largest, p.Sent); !p.Disagrees {
				continue
			}
			if c.disagreements++; len(c.examples) < mostExamples {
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
	senders, receivers := c.senders(), c.receivers()
	m := view.Matrix{
		Senders: cut(senders, focus.From, firstRow, rows), Receivers: cut(receivers, focus.To, firstColumn, columns),
		Largest: c.largest, Disagreements: c.disagreements, Examples: c.examples,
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

// problem says in a sentence how the members disagree, or is empty if they do not.
func (c *Comparison) problem() string {
	first := slices.IndexFunc(c.members, func(m member) bool { return m.odd != "" })
	if first < 0 {
		return ""
	}
	odd := &c.members[first]
	var ranks []trace.Rank
	for i := range c.members {
		if c.members[i].odd == odd.odd {
			ranks = append(ranks, c.members[i].ref.Rank)
		}
	}
	who := rankset.Named(ranks...)
	switch odd.odd {
	case "no such call":
		return fmt.Sprintf("The trace has no such call for %s.", who)
	case "invalid argument":
		return fmt.Sprintf("An argument is invalid on %s.", who)
	case "counts":
		p := c.examples[0]
		return fmt.Sprintf("Rank %d sends %s to rank %d, which expects %s (pairs that disagree: %s).",
			p.From, unit.ExactBytes(p.Sent), p.To, unit.ExactBytes(p.Expected), wording.Count(c.disagreements))
	}
	return fmt.Sprintf("The %s differs on %s: %s.", odd.odd, who, odd.action.Summary(odd.ref.Rank))
}
