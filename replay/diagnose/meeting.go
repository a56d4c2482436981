package diagnose

import (
	"rankstep/trace"
)

// meeting steps through the collectives of one communicator, with the calls of all members
// side by side. Its slices are indexed by member.
type meeting struct {
	x       *staticResult
	id      trace.CollectiveID
	members []trace.Rank
	// refs has the index -1 for a member that has no call left.
	refs  []trace.Ref
	calls []trace.Action
	// present lists the members that have a call.
	present []int
}

func (x *staticResult) newMeeting(s trace.Sequence) *meeting {
	members := x.tr.Comm(s.Comm).Members()
	return &meeting{
		x: x, id: trace.CollectiveID{Sequence: s, N: -1}, members: members,
		refs: make([]trace.Ref, len(members)), calls: make([]trace.Action, len(members)),
	}
}

// advance goes to the next collective, and reports whether any member has one.
func (m *meeting) advance() bool {
	m.id.N++
	m.present = m.present[:0]
	for i := range m.refs {
		m.refs[i], _ = m.x.tr.Call(m.id, m.members[i])
		if m.has(i) {
			m.x.tr.Decode(m.refs[i], &m.calls[i])
			m.present = append(m.present, i)
		}
	}
	return len(m.present) > 0 && !m.x.cancelled()
}

func (m *meeting) has(i int) bool { return m.refs[i].Index >= 0 }

// place is a member's call, or its last line if it has none.
func (m *meeting) place(i int) trace.Ref {
	if m.has(i) {
		return m.refs[i]
	}
	return m.x.last(m.members[i])
}

// total counts all the collectives of a member.
func (m *meeting) total(i int) int { return len(m.x.tr.Calls(m.id.Sequence, m.members[i])) }
