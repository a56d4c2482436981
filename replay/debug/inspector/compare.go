package inspector

import (
	"cmp"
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
	agreement.Collective
	comm    *trace.Comm
	members []member // by rank in the communicator
	// culprit is the member that is most to blame, or nil if all agree.
	culprit *member
	// model is the first member whose call has the usual kind and root, or else the first with a call.
	model *member

	// These three sum up the matrix, if there is one.
	largest       datatype.Bytes
	disagreements int
	largestCount  int64
	uncounted     bool
	examples      []view.Pair
	// buffers are those of the member that was last drawn.
	drawn   *member
	buffers []buffer
	// ops is reused for each schedule, since that of a root has an entry for each member.
	ops []collective.Op
}

type member struct {
	// self is its rank in the communicator.
	self int
	// ref has index -1 if it makes no call.
	ref    trace.Ref
	action *trace.Action
	// valid is set if it makes a call whose root and count lists fit the communicator.
	valid bool
	odd   oddity
}

func (m *member) present() bool { return m.ref.Index >= 0 }

// oddity is what sets a member apart from the others, as the table of members words it.
type oddity string

const (
	noCall          oddity = "no such call"
	oddKind         oddity = "call"
	invalidArgument oddity = "invalid argument"
	oddRoot         oddity = "root"
	oddOp           oddity = "operation"
	oddPlacement    oddity = "in place"
	oddNeighbors    oddity = "neighbours"
	oddType         oddity = "type"
	oddCounts       oddity = "counts"
	oddSize         oddity = "size"
)

// Compare takes time in proportion to the text of the collective's lines.
func Compare(tr *trace.Trace, id trace.CollectiveID) *Comparison {
	c := &Comparison{Collective: agreement.Read(tr, id), comm: tr.Comm(id.Comm)}
	c.members = make([]member, c.comm.Size())
	for self, rank := range c.comm.Members() {
		ref, made := tr.Call(id, rank)
		valid := made && replay.CheckArguments(tr, &c.Calls[self]) == nil
		c.members[self] = member{self: self, ref: ref, action: &c.Calls[self], valid: valid}
	}
	differences, alike := c.Collective.Compare()
	c.model = &c.members[c.Present[0]]
	if len(alike) > 0 {
		// On an intercommunicator, the others in the root's group do not name it.
		namesRoot := func(self int) bool { return c.Calls[self].Root != trace.NullPeer }
		c.model = &c.members[alike[max(slices.IndexFunc(alike, namesRoot), 0)]]
	}
	if c.HasMatrix() {
		c.comparePairs()
	}
	c.blame(differences)
	return c
}

// blame marks the odd members. One that makes no call is among them, unless that is what most do.
func (c *Comparison) blame(differences []agreement.Difference) {
	for _, d := range differences {
		for i, self := range d.Odd {
			c.members[self].odd = c.oddity(d, i)
		}
	}
	if len(differences) > 0 {
		d := differences[0]
		c.culprit = &c.members[d.Odd[0]]
		if d.Respect == agreement.InKind && !c.members[d.Usual].present() {
			return
		}
	}
	for self := range c.members {
		if m := &c.members[self]; !m.present() {
			m.odd, c.culprit = noCall, cmp.Or(c.culprit, m)
		}
	}
}

// oddity words how the ith odd member of a difference differs.
func (c *Comparison) oddity(d agreement.Difference, i int) oddity {
	switch {
	case d.Respect == agreement.InKind:
		return oddKind
	case d.Respect == agreement.InValidity:
		return invalidArgument
	case d.Respect == agreement.InRoot:
		return oddRoot
	case d.Respect == agreement.InOp:
		return oddOp
	case d.Respect == agreement.InPlacement:
		return oddPlacement
	case d.Respect == agreement.InNeighbors:
		return oddNeighbors
	case !d.Transfers[i].TypesAgree():
		return oddType
	case c.disagreements > 0:
		return oddCounts
	}
	return oddSize
}

// member finds a member by its world rank.
func (c *Comparison) member(rank trace.Rank) (*member, bool) {
	self, isMember := c.comm.RankOf(rank)
	if !isMember {
		return nil, false
	}
	return &c.members[self], true
}

// worldRanks lists the world ranks of some members, in rising order.
func worldRanks(members []*member) []trace.Rank {
	ranks := make([]trace.Rank, len(members))
	for i, m := range members {
		ranks[i] = m.ref.Rank
	}
	slices.Sort(ranks)
	return ranks
}

// where lists the members for which a test holds.
func (c *Comparison) where(test func(*member) bool) (members []*member) {
	for self := range c.members {
		if m := &c.members[self]; test(m) {
			members = append(members, m)
		}
	}
	return members
}

// follows reports whether a member's call is valid, and has the kind and root of the model.
func (c *Comparison) follows(m *member) bool {
	sameRoot := m.action.Root == c.model.action.Root || m.action.Root == trace.NullPeer
	return m.valid && m.action.Kind == c.model.action.Kind && sameRoot
}

// root is the member that the model names as the root, if it names one.
func (c *Comparison) root() (*member, bool) {
	if a := c.model.action; c.model.valid && a.Kind.IsRooted() && a.Root >= 0 {
		return &c.members[a.Root], true
	}
	return nil, false
}

// problem says in a sentence how the members disagree, or is empty if they do not.
func (c *Comparison) problem() string {
	m := c.culprit
	if m == nil {
		return ""
	}
	who := rankset.Named(worldRanks(c.where(func(other *member) bool { return other.odd == m.odd }))...)
	switch m.odd {
	case noCall:
		return fmt.Sprintf("The trace has no such call for %s.", who)
	case invalidArgument:
		return fmt.Sprintf("An argument is invalid on %s.", who)
	case oddCounts:
		p := c.examples[0]
		return fmt.Sprintf("Rank %d sends %s to rank %d, which expects %s (pairs that disagree: %s).",
			p.From, unit.ExactBytes(p.Sent), p.To, unit.ExactBytes(p.Expected), wording.Count(c.disagreements))
	}
	return fmt.Sprintf("The %s differs on %s: %s.", m.odd, who, c.Trace.CallSummary(m.action, m.ref.Rank))
}
