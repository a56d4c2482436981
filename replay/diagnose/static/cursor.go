package static

import (
	"rankstep/trace"
)

// cursor steps through the collectives of one communicator, with the calls of all members
// side by side. Its slices are indexed by member.
type cursor struct {
	result  *Result
	id      trace.CollectiveID
	members []trace.Rank
	// refs has the index -1 for a member that has no call left.
	refs  []trace.Ref
	calls []trace.Action
	// present lists the members that have a call.
	present []int
}

func (res *Result) newCursor(s trace.Sequence) *cursor {
	members := res.Trace.Comm(s.Comm).Members()
	return &cursor{
		result: res, id: trace.CollectiveID{Sequence: s, N: -1}, members: members,
		refs: make([]trace.Ref, len(members)), calls: make([]trace.Action, len(members)),
	}
}

// advance goes to the next collective, and reports whether any member has one.
func (cur *cursor) advance() bool {
	cur.id.N++
	cur.present = cur.present[:0]
	for i := range cur.refs {
		cur.refs[i], _ = cur.result.Trace.Call(cur.id, cur.members[i])
		if cur.has(i) {
			cur.result.Trace.Decode(cur.refs[i], &cur.calls[i])
			cur.present = append(cur.present, i)
		}
	}
	return len(cur.present) > 0 && !cur.result.Cancelled()
}

func (cur *cursor) has(i int) bool { return cur.refs[i].Index >= 0 }

// place is a member's call, or its last line if it has none.
func (cur *cursor) place(i int) trace.Ref {
	if cur.has(i) {
		return cur.refs[i]
	}
	return cur.result.Last(cur.members[i])
}

// total counts all the collectives of a member.
func (cur *cursor) total(i int) int {
	return len(cur.result.Trace.Calls(cur.id.Sequence, cur.members[i]))
}
