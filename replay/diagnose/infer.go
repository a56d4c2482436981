package diagnose

import (
	"context"
	"hash/maphash"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// InferGroups returns the groups that the collectives of a trace point to, or nil if the ranks
// agree, or do not fall into groups of two or more.
func InferGroups(tr *trace.Trace) *Groups {
	return checkStatic(newPass(context.Background(), tr, replay.Config{})).inferGroups()
}

// inferGroups tries the ranks with equal sequences of collectives, and then, where count lists
// give the size of a communicator, blocks and strides of that size.
func (x *staticResult) inferGroups() *Groups {
	if x.first(suggestsGroups) == nil {
		return nil
	}
	seed := maphash.MakeSeed()
	labels := []func(trace.Rank) uint64{func(r trace.Rank) uint64 {
		var h maphash.Hash
		h.SetSeed(seed)
		for _, a := range x.actions(r, trace.Kind.IsCollective) {
			maphash.WriteComparable(&h, shapeOf(a))
		}
		return h.Sum64()
	}}
	if x.shortList != nil {
		size := uint64(x.shortList.length)
		labels = append(labels,
			func(r trace.Rank) uint64 { return uint64(r) / size },
			func(r trace.Rank) uint64 { return uint64(r) % (uint64(x.tr.Ranks()) / size) })
	}
	for _, label := range labels {
		g := x.groupBy(label)
		odd := trace.NoRank
		lone := slices.DeleteFunc(slices.Clone(g.sets), func(set []trace.Rank) bool { return len(set) > 1 })
		if len(lone) > 0 && x.shortList == nil {
			// One rank that is a single call away from a group is at fault within it.
			odd = lone[0][0]
			home := slices.IndexFunc(g.sets, func(set []trace.Rank) bool { return len(set) > 1 && x.oneCallApart(odd, set[0]) })
			if len(lone) > 1 || home < 0 {
				continue
			}
			setOf := g.setOf
			setOf[odd] = home
			g = x.groupBy(func(r trace.Rank) uint64 { return uint64(setOf[r]) })
		}
		if len(g.sets) > 1 && x.agreeWithin(g, odd) {
			return g
		}
	}
	return nil
}

// agreeWithin reports whether all ranks but the odd one agree with their groups.
func (x *pass) agreeWithin(g *Groups, odd trace.Rank) bool {
	within := checkStatic(newPass(x.ctx, g.Apply(), x.config))
	return !slices.ContainsFunc(within.invalid, func(r invalidCalls) bool { return r.collective != nil }) &&
		!slices.ContainsFunc(within.mismatches, func(m mismatch) bool { return m.finding.culprit().Rank != odd })
}

// oneCallApart reports whether adding, dropping or changing one collective makes two ranks agree.
func (x *pass) oneCallApart(a, b trace.Rank) bool {
	var calls [2][]shape
	for i, r := range [...]trace.Rank{a, b} {
		for _, call := range x.actions(r, trace.Kind.IsCollective) {
			calls[i] = append(calls[i], shapeOf(call))
		}
	}
	own, theirs := calls[0], calls[1]
	for len(own) > 0 && len(theirs) > 0 && own[0] == theirs[0] {
		own, theirs = own[1:], theirs[1:]
	}
	for len(own) > 0 && len(theirs) > 0 && own[len(own)-1] == theirs[len(theirs)-1] {
		own, theirs = own[:len(own)-1], theirs[:len(theirs)-1]
	}
	return len(own) <= 1 && len(theirs) <= 1
}

// option is the shortest value of --groups that gives inferred groups.
func (g *Groups) option() string {
	const longest = 60
	if text := g.String(); len(text) <= longest {
		return text
	}
	return "inferred"
}
