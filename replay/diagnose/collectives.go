package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
)

// instance names one collective: the nth, from 0, of a communicator.
type instance struct {
	// leader is the lowest rank of a group, or world.
	leader trace.Rank
	nth    int
}

const world trace.Rank = -1

func leaderOf(members []trace.Rank) trace.Rank {
	if members == nil {
		return world
	}
	return members[0]
}

// mismatch is a collective on which ranks disagree.
type mismatch struct {
	instance
	finding *Finding
	// outOfStep is set if from here on the ranks are at different collectives.
	outOfStep bool
	// slip is set if that is because one rank skips or repeats one of a run of like calls.
	slip *slip
}

// slip is a rank with one call too few or too many. From the instance alike on, all calls
// were the same, so the lines cannot tell which.
type slip struct {
	rank  trace.Rank
	extra bool
	alike int
}

// meeting steps through the collectives of one communicator, with the calls of all members
// side by side. Its slices are indexed by member.
type meeting struct {
	x *examination
	instance
	members []trace.Rank
	// refs has the rank's length as its index once a member has no call left.
	refs  []trace.Ref
	calls []trace.Action
	// present lists the members that have a call.
	present []int
}

func (x *examination) newMeeting(members []trace.Rank) *meeting {
	m := &meeting{x: x, instance: instance{leaderOf(members), -1}, members: members}
	if members == nil {
		m.members = slices.Collect(x.ranks())
	}
	m.calls = make([]trace.Action, len(m.members))
	for _, r := range m.members {
		m.refs = append(m.refs, trace.Ref{Rank: r, Index: -1})
	}
	return m
}

// nextCall is a rank's next collective within a communicator, or the end of the rank.
func (x *examination) nextCall(ref trace.Ref, leader trace.Rank) (trace.Ref, bool) {
	length := x.tr.Len(ref.Rank)
	for ref.Index++; ref.Index < length; ref.Index++ {
		if kind := x.tr.Kind(ref); kind.IsCollective() && leaderOf(x.members(ref, kind)) == leader {
			return ref, true
		}
	}
	return trace.Ref{Rank: ref.Rank, Index: length}, false
}

// advance goes to the next collective, and reports whether any member has one.
func (m *meeting) advance() bool {
	m.nth++
	m.present = m.present[:0]
	for i := range m.refs {
		var ok bool
		if m.refs[i], ok = m.x.nextCall(m.refs[i], m.leader); ok {
			m.x.tr.Decode(m.refs[i], &m.calls[i])
			m.present = append(m.present, i)
		}
	}
	return len(m.present) > 0 && !m.x.cancelled()
}

func (m *meeting) has(i int) bool { return m.refs[i].Index < m.x.tr.Len(m.members[i]) }

// place is a member's call, or its last line if it has none.
func (m *meeting) place(i int) trace.Ref {
	if m.has(i) {
		return m.refs[i]
	}
	return m.x.last(m.members[i])
}

// left counts a member's collectives from the present one on.
func (m *meeting) left(i int) (n int) {
	for ref, ok := m.refs[i], m.has(i); ok; ref, ok = m.x.nextCall(ref, m.leader) {
		n++
	}
	return n
}

// vote finds a member with the commonest key, and the members whose key differs from it.
// A tie goes to the member that comes first, or for which prefer holds.
func vote[K comparable](members int, key func(i int) (k K, votes bool), prefer func(i, over int) bool) (usual int, odd []int) {
	var first K
	usual, unanimous := -1, true
	for i := 0; i < members && unanimous; i++ {
		if k, votes := key(i); votes && usual < 0 {
			first, usual = k, i
		} else if votes {
			unanimous = k == first
		}
	}
	if unanimous {
		return usual, nil
	}
	tally := map[K]int{}
	for i := range members {
		if k, votes := key(i); votes {
			tally[k]++
		}
	}
	seen := map[K]bool{first: true}
	for i := range members {
		if k, votes := key(i); votes && !seen[k] {
			if seen[k] = true; tally[k] > tally[first] || tally[k] == tally[first] && prefer != nil && prefer(i, usual) {
				first, usual = k, i
			}
		}
	}
	for i := range members {
		if k, votes := key(i); votes && k != first {
			odd = append(odd, i)
		}
	}
	return usual, odd
}

func (x *examination) compareCollectives() {
	x.newMeeting(nil).compare()
	for _, members := range x.communicators {
		x.newMeeting(members).compare()
	}
}

// compare stops where a rank is out of step, since all later calls then differ too.
func (m *meeting) compare() {
	var run shape
	alike, inStep := 0, map[[2]int]bool{}
	for m.advance() {
		d := m.disagreement()
		if d == nil {
			if s := shapeOf(&m.calls[m.present[0]]); s != run {
				run, alike = s, m.nth
			}
			continue
		}
		odd, usual := d.odd[0], d.usual
		var surplus int
		if pair := [2]int{odd, usual}; !inStep[pair] && m.x.byRank[m.members[odd]].finalizes && m.x.byRank[m.members[usual]].finalizes {
			surplus = m.left(odd) - m.left(usual)
			inStep[pair] = true
		}
		found := mismatch{instance: m.instance, outOfStep: surplus != 0}
		if surplus != 0 && (d.inKind || m.outOfStep(odd, usual, surplus)) {
			d.message, d.hint = m.stepMessage(d, surplus), stepHint
			longer := usual
			if surplus > 0 {
				longer = odd
			}
			if len(d.odd) == 1 && shapeOf(&m.calls[longer]) == run {
				found.slip = &slip{m.members[odd], surplus > 0, alike}
			}
		}
		found.finding = m.report(d)
		if m.x.mismatches = append(m.x.mismatches, found); surplus != 0 {
			return
		}
	}
}

const stepHint = "Every rank must call the same collectives in the same order: look for a condition that only some ranks pass. " +
	"If this call is on a sub-communicator, which a trace does not record, name its ranks with --groups."

// outOfStep reports whether the two members agree again once the one with more calls drops one.
func (m *meeting) outOfStep(odd, usual, surplus int) bool {
	longer, shorter := odd, usual
	if surplus < 0 {
		longer, shorter = usual, odd
	}
	next, ok := m.x.nextCall(m.refs[longer], m.leader)
	return ok && shapeOf(m.x.action(next)) == shapeOf(&m.calls[shorter])
}

// disagreement is how the calls of one collective differ.
type disagreement struct {
	// odd lists the members at fault, and usual is one that they disagree with.
	odd           []int
	usual         int
	inKind        bool
	message, hint string
}

// disagreement compares the present calls by kind, root and type signature, in that order.
func (m *meeting) disagreement() *disagreement {
	if d := m.compareKinds(); d != nil {
		return d
	}
	for _, i := range m.present {
		if replay.CheckArguments(&m.calls[i], len(m.members), 0) != nil {
			return nil // it has a finding of its own
		}
	}
	if d := m.compareRoots(); d != nil {
		return d
	}
	return m.compareSignatures()
}

func (m *meeting) compareKinds() *disagreement {
	usual, odd := vote(len(m.members), func(i int) (trace.Kind, bool) {
		if m.has(i) {
			return m.calls[i].Kind, true
		}
		// A record that ends early says nothing of the calls that would have followed.
		return trace.Finalize, m.x.byRank[m.members[i]].finalizes
	}, func(i, over int) bool { return m.left(i) > m.left(over) })
	if odd == nil {
		return nil
	}
	d := &disagreement{odd: odd, usual: usual, inKind: true, hint: stepHint}
	d.odd = slices.DeleteFunc(d.odd, func(i int) bool { return m.kind(i) != m.kind(odd[0]) })
	d.message = fmt.Sprintf("%s %s %v where %s %v", m.names(d.odd), agree(len(d.odd), "calls", "call"), m.kind(d.odd[0]),
		m.likeUsual(d, "calls", "call"), m.kind(usual))
	return d
}

func (m *meeting) kind(i int) trace.Kind {
	if m.has(i) {
		return m.calls[i].Kind
	}
	return trace.Finalize
}

func (m *meeting) compareRoots() *disagreement {
	kind := m.calls[m.present[0]].Kind
	if !kind.IsRooted() {
		return nil
	}
	usual, odd := vote(len(m.members), func(i int) (trace.Rank, bool) { return m.calls[i].Root, m.has(i) }, nil)
	if odd == nil {
		return nil
	}
	root := m.calls[odd[0]].Root
	d := &disagreement{usual: usual, hint: "All ranks must pass the same root, and not their own rank or a value that only the root has set."}
	d.odd = slices.DeleteFunc(odd, func(i int) bool { return m.calls[i].Root != root })
	d.message = fmt.Sprintf("%s %s root %d in %s where %s root %d", m.names(d.odd), agree(len(d.odd), "names", "name"), root, an(kind),
		m.likeUsual(d, "names", "name"), m.calls[usual].Root)
	return d
}

func (m *meeting) stepMessage(d *disagreement, surplus int) string {
	odd, n := d.odd[0], len(d.odd)
	if surplus < 0 {
		return fmt.Sprintf("%s %s the %v that %s, and %s on to %v", m.names(d.odd), agree(n, "skips", "skip"), m.kind(d.usual),
			m.likeUsual(d, "calls", "call"), agree(n, "goes", "go"), m.kind(odd))
	}
	return fmt.Sprintf("%s %s an extra %v where %s on to %v", m.names(d.odd), agree(n, "calls", "call"), m.kind(odd),
		m.likeUsual(d, "goes", "go"), m.kind(d.usual))
}

func (m *meeting) names(members []int) string {
	ranks := make([]trace.Rank, len(members))
	for i, member := range members {
		ranks[i] = m.members[member]
	}
	return rankList(ranks)
}

// likeUsual names the members whose call has the usual kind and root, with a verb.
func (m *meeting) likeUsual(d *disagreement, one, many string) string {
	var like []int
	for i := range m.members {
		if m.kind(i) == m.kind(d.usual) && !slices.Contains(d.odd[:min(shown, len(d.odd))], i) &&
			(!m.kind(i).IsRooted() || m.calls[i].Root == m.calls[d.usual].Root) && (m.has(i) || m.x.byRank[m.members[i]].finalizes) {
			like = append(like, i)
		}
	}
	return m.names(like) + " " + agree(len(like), one, many)
}

func (m *meeting) report(d *disagreement) *Finding {
	culprit := m.place(d.odd[0])
	var e *excuse
	if m.x.shortList != nil {
		e = m.x.subcommunicator(m.x.shortList.calls[0])
	} else if m.splits() {
		e = m.x.subcommunicator(culprit)
	}
	return m.x.addError(CollectiveMismatch, e, culprit, func(f *Finding) {
		f.Message, f.Hint = d.message, d.hint
		f.also(m.place(d.usual), "disagrees with it")
		for _, i := range d.odd[:min(shown/2, len(d.odd))] {
			f.also(m.place(i), "likewise")
		}
	})
}

// splits reports whether the members fall into several sets of two or more, within each of
// which the present calls look alike.
func (m *meeting) splits() bool {
	sets := map[shape]int{}
	for i, r := range m.members {
		if m.has(i) {
			sets[shapeOf(&m.calls[i])]++
		} else if m.x.byRank[r].finalizes {
			sets[shape{kind: trace.Finalize}]++
		}
	}
	if slices.Contains(slices.Collect(maps.Values(sets)), 1) {
		// Beside a lone rank, types that may rightly differ are too little to go on.
		bySize := map[shape]int{}
		for s, size := range sets {
			if s.block.id != datatype.Derived {
				s.block = signature{bytes: s.block.bytes}
				bySize[s] += size
			}
		}
		sets = bySize
	}
	maps.DeleteFunc(sets, func(_ shape, size int) bool { return size < 2 })
	return len(sets) > 1 && !m.hung()
}

// hung reports whether the recorded run itself never left these calls. Calls that agree
// within sub-communicators would have returned.
func (m *meeting) hung() bool {
	return !slices.ContainsFunc(m.present, func(i int) bool { return m.refs[i] != m.x.last(m.members[i]) }) &&
		(m.x.finalized > 0 || m.x.tr.Kind(trace.Ref{Rank: m.members[m.present[0]]}) == trace.Init)
}
