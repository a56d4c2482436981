package agreement

import (
	"slices"
	"strings"

	"rankstep/trace"
)

var predefinedOps = strings.Fields("max min sum prod land band lor bor lxor bxor maxloc minloc replace no_op")

// compareOps takes the program's own operations to be alike, since their names are each rank's own.
func (c Collective) compareOps() Difference {
	return differenceIn(c, InOp, func(a *trace.Action) (string, bool) {
		op := strings.ToLower(a.Details().Op)
		if op == "" || a.Kind.IsRooted() && a.Root == trace.NullPeer {
			return "", false
		}
		if !slices.Contains(predefinedOps, op) {
			op = ""
		}
		return op, true
	})
}

// compareInPlace looks at the collectives in which MPI has all members pass MPI_IN_PLACE, or none.
func (c Collective) compareInPlace() Difference {
	switch c.first().Kind.Blocking() {
	case trace.Allreduce, trace.Allgather, trace.Allgatherv, trace.Alltoall, trace.Alltoallv:
		return differenceIn(c, InPlacement, func(a *trace.Action) (bool, bool) { return a.Details().InPlace, true })
	}
	return Difference{}
}

// differenceIn blames the members whose calls have another key than most.
func differenceIn[K comparable](c Collective, r Respect, key func(*trace.Action) (k K, votes bool)) Difference {
	usual, odd := vote(len(c.Present), func(i int) (K, bool) { return key(&c.Calls[c.Present[i]]) }, nil)
	if odd == nil {
		return Difference{}
	}
	for i := range odd {
		odd[i] = c.Present[odd[i]]
	}
	return Difference{Respect: r, Odd: odd, Usual: c.Present[usual]}
}
