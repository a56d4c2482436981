package race

import (
	"rankstep/trace"
)

// dependency is whose data a member's result needs. That is all the order that a collective promises: a
// member leaves after another has entered only if it needs that other's data. An empty block orders nothing.
type dependency uint8

const (
	needsNobody dependency = iota
	needsAll               // that contribute
	needsLower
	needsListed // with a count in its receive list
)

// hasData reports whether a side's block for a member is, or may be, more than empty.
func hasData(s *trace.Side, member int) bool {
	if s.Counts != nil && member >= len(s.Counts) {
		return true // the list has a finding of its own
	}
	return s.CountFor(member) != 0 && (!s.Sized() || s.BytesFor(member) > 0)
}

// dataFlow tells whether a call contributes data to its collective, and whose it needs.
func dataFlow(a *trace.Action) (contributes bool, needs dependency) {
	place := int(a.Self)
	when := func(needed bool, h dependency) dependency {
		if needed {
			return h
		}
		return needsNobody
	}
	switch kind := a.Kind.Blocking(); {
	case kind == trace.Barrier, kind == trace.WinFence:
		return true, needsAll
	case kind.RootSends():
		return a.IsRoot(), when(hasData(&a.Recv, place), needsAll)
	case kind.RootReceives():
		return hasData(&a.Send, place), when(a.IsRoot(), needsAll)
	case kind == trace.Scan, kind == trace.Exscan:
		return true, when(hasData(&a.Recv, place), needsLower)
	case kind == trace.Allgatherv:
		return hasData(&a.Recv, place), needsAll // in place, the send count is arbitrary
	case kind == trace.Alltoallv:
		return true, needsListed
	default:
		return true, when(hasData(&a.Recv, place), needsAll)
	}
}

// Synchronises reports whether a call shows that no rank can leave its collective before all have entered it.
func Synchronises(a *trace.Action) bool {
	_, needs := dataFlow(a)
	return needs == needsAll && !a.Kind.IsRooted() && a.Recv.Counts == nil
}
