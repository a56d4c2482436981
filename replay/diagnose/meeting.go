package diagnose

import (
	"slices"

	"rankstep/trace"
)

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
	totals  map[int]int
}

func (x *examination) newMeeting(members []trace.Rank) *meeting {
	m := &meeting{x: x, instance: instance{leaderOf(members), -1}, members: members, totals: map[int]int{}}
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

// total counts all the collectives of a member.
func (m *meeting) total(i int) int {
	if _, known := m.totals[i]; !known {
		n := 0
		for ref, ok := m.x.nextCall(trace.Ref{Rank: m.members[i], Index: -1}, m.leader); ok; ref, ok = m.x.nextCall(ref, m.leader) {
			n++
		}
		m.totals[i] = n
	}
	return m.totals[i]
}
