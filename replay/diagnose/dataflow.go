package diagnose

import "rankstep/trace"

// hearing is whose data a member's result needs.
type hearing uint8

const (
	hearsNobody hearing = iota
	hearsAll            // that contribute
	hearsLower
	hearsListed // with a count in its receive list
)

// hasData reports whether a side's block for a member is, or may be, more than empty.
func hasData(s *trace.Side, member int) bool {
	if s.Counts != nil && member >= len(s.Counts) {
		return true // the list has a finding of its own
	}
	return s.CountFor(member) != 0 && (!s.Sized() || s.BytesFor(member) > 0)
}

// dataFlow tells whether a call contributes data to its collective, and whose it needs.
func dataFlow(a *trace.Action) (contributes bool, hears hearing) {
	place := int(a.Self)
	when := func(needed bool, h hearing) hearing {
		if needed {
			return h
		}
		return hearsNobody
	}
	switch kind := a.Kind.Blocking(); {
	case kind == trace.Barrier, kind == trace.WinFence:
		return true, hearsAll
	case kind.RootSends():
		return a.IsRoot(), when(hasData(&a.Recv, place), hearsAll)
	case kind.RootReceives():
		return hasData(&a.Send, place), when(a.IsRoot(), hearsAll)
	case kind == trace.Scan, kind == trace.Exscan:
		return true, when(hasData(&a.Recv, place), hearsLower)
	case kind == trace.Allgatherv:
		return hasData(&a.Recv, place), hearsAll // in place, the send count is arbitrary
	case kind == trace.Alltoallv:
		return true, hearsListed
	default:
		return true, when(hasData(&a.Recv, place), hearsAll)
	}
}

// synchronises reports whether a call shows that no rank can leave its collective before all have entered it.
func synchronises(a *trace.Action) bool {
	_, hears := dataFlow(a)
	return hears == hearsAll && !a.Kind.IsRooted() && a.Recv.Counts == nil
}
