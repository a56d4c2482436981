package static

import (
	"fmt"
	"iter"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// This file has what only the communicators of a full trace can tell of a mismatch.

// reportStray is the finding for a member that made a call on another communicator than the usual one did, or nil.
// Such a call upsets both communicators, and the second gets the finding of the first.
func (cur *cursor) reportStray(m Mismatch) *diagnose.Cause {
	res := cur.result
	if cause := res.strays[cur.ID.Comm]; cause != nil || !cur.Trace.Full() || cur.balanced(cur.ID.Comm) {
		return cause
	}
	if len(res.Mismatches) >= 2*diagnose.MaxListed {
		return nil // each search reads two ranks again
	}
	own, theirs, found := cur.firstParting(cur.members[m.odd()[0]], cur.members[m.difference.Usual])
	if !found {
		return nil
	}
	ownComm, theirComm := cur.Trace.CommOf(own), cur.Trace.CommOf(theirs)
	cause := res.Add(diagnose.CollectiveMismatch, diagnose.Error, own, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d calls %v on %s where rank %d calls it on %s",
			own.Rank, cur.Trace.CallName(own),
			cur.Trace.Comm(ownComm).Name(), theirs.Rank, cur.Trace.Comm(theirComm).Name())
		f.Hint = "Calls on different communicators never meet, even if these have the same ranks. Pass the same one."
		f.Also(theirs, "disagrees with it")
	})
	res.strays[ownComm], res.strays[theirComm] = cause, cause
	return cause
}

// balanced reports whether all members of a communicator call as many collectives on it.
func (cur *cursor) balanced(comm trace.CommID) bool {
	s := trace.Sequence{Comm: comm}
	most := int(cur.Trace.Collectives(s))
	return !slices.ContainsFunc(cur.Trace.Comm(comm).Members(), func(r trace.Rank) bool {
		return len(cur.Trace.Calls(s, r)) < most
	})
}

// firstParting follows two ranks for as long as they call the same kinds of collective. It finds the first calls of
// which one is on the present communicator, and the other on one that lacks or has a call too many as well.
func (cur *cursor) firstParting(a, b trace.Rank) (own, theirs trace.Ref, found bool) {
	next, stop := iter.Pull2(cur.result.Actions(b, trace.Kind.IsCollective))
	defer stop()
	for own, call := range cur.result.Actions(a, trace.Kind.IsCollective) {
		theirs, other, ok := next()
		if !ok || call.Kind != other.Kind {
			break
		}
		if (call.Comm == cur.ID.Comm) == (other.Comm == cur.ID.Comm) {
			continue
		}
		elsewhere := call.Comm + other.Comm - cur.ID.Comm
		return own, theirs, !cur.balanced(elsewhere)
	}
	return own, theirs, false
}

// skipsUnseen reports whether the odd member skipped the usual call, where a run that ended early leaves no way to
// count their calls: the usual member makes the odd call next, or waits for the odd one as its root.
func (cur *cursor) skipsUnseen(d agreement.Difference) bool {
	odd := d.Odd[0]
	if !cur.Trace.Full() || !cur.has(odd) || !cur.has(d.Usual) ||
		!cur.result.EndsEarly(cur.members[odd]) && !cur.result.EndsEarly(cur.members[d.Usual]) {
		return false
	}
	usual := &cur.Calls[d.Usual]
	return ShapeOf(usual) != ShapeOf(&cur.Calls[odd]) && cur.realigns(d.Usual, odd) ||
		d.Respect == agreement.InKind && usual.Kind.RootSends() && int(usual.Root) == odd
}

// leadsWithUsual reports whether a finding is best placed on the usual call: one that some members skip, or that
// as many make as do not. A line that is missing has no place in the program.
func (cur *cursor) leadsWithUsual(m Mismatch) bool {
	return cur.Trace.Full() && cur.has(m.difference.Usual) && (m.surplus < 0 ||
		m.difference.Respect == agreement.InKind && m.surplus == 0 && len(m.odd()) > 1 &&
			len(m.odd()) == len(cur.likeUsual(m)))
}

// teamHint ends a hint if the members that make a call are just those of another communicator.
func (cur *cursor) teamHint(callers []int) string {
	for id := range trace.CommID(cur.Trace.Comms()) {
		comm := cur.Trace.Comm(id)
		outside := func(member int) bool {
			_, isMember := comm.RankOf(cur.members[member])
			return !isMember
		}
		if cur.Trace.Full() && len(callers) > 1 && comm.Size() == len(callers) &&
			!slices.ContainsFunc(callers, outside) {
			return fmt.Sprintf(" If it is meant only for %s, call it on %s.",
				rankset.Named(comm.Members()...), comm.Name())
		}
	}
	return ""
}

// MismatchBy is the finding for the last mismatch of a communicator that is in a collective, or that leaves its
// ranks out of step before it. It is nil if there is none.
func (res *Result) MismatchBy(id trace.CollectiveID) *diagnose.Cause {
	for _, m := range slices.Backward(res.Mismatches) {
		if m.ID == id || m.ID.Sequence == id.Sequence && m.ID.N < id.N && m.OutOfStep {
			return m.Cause
		}
	}
	return nil
}
