package groups

import (
	"context"
	"hash/maphash"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

// Infer returns the groups that the collectives of a trace point to, or nil if the ranks
// agree, or do not fall into groups of two or more.
func Infer(tr *trace.Trace) *Groups {
	return FromEvidence(static.Check(pass.New(context.Background(), tr, replay.Config{})))
}

// FromEvidence tries the ranks with equal sequences of collectives, and then, where count lists
// give the size of a communicator, blocks and strides of that size.
func FromEvidence(res *static.Result) *Groups {
	if res.First(static.SuggestsGroups) == nil {
		return nil
	}
	seed := maphash.MakeSeed()
	labels := []func(trace.Rank) uint64{func(r trace.Rank) uint64 {
		var h maphash.Hash
		h.SetSeed(seed)
		for _, a := range res.Actions(r, trace.Kind.IsCollective) {
			maphash.WriteComparable(&h, static.ShapeOf(a))
		}
		return h.Sum64()
	}}
	if res.ShortList != nil {
		size := uint64(res.ShortList.Length)
		labels = append(labels,
			func(r trace.Rank) uint64 { return uint64(r) / size },
			func(r trace.Rank) uint64 { return uint64(r) % (uint64(res.Trace.Ranks()) / size) })
	}
	for _, label := range labels {
		g := groupBy(res.Pass, label)
		odd := trace.NoRank
		lone := slices.DeleteFunc(slices.Clone(g.Sets), func(set []trace.Rank) bool { return len(set) > 1 })
		if len(lone) > 0 && res.ShortList == nil {
			// One rank that is a single call away from a group is at fault within it.
			odd = lone[0][0]
			home := slices.IndexFunc(g.Sets, func(set []trace.Rank) bool {
				return len(set) > 1 && oneCallApart(res.Pass, odd, set[0])
			})
			if len(lone) > 1 || home < 0 {
				continue
			}
			setOf := g.setOf
			setOf[odd] = home
			g = groupBy(res.Pass, func(r trace.Rank) uint64 { return uint64(setOf[r]) })
		}
		if len(g.Sets) > 1 && agreeWithin(res.Pass, g, odd) {
			return g
		}
	}
	return nil
}

// agreeWithin reports whether all ranks but the odd one agree with their groups.
func agreeWithin(p *pass.Pass, g *Groups, odd trace.Rank) bool {
	within := static.Check(pass.New(p.Context, g.Apply(), p.Config))
	return !slices.ContainsFunc(within.Invalid, func(r static.InvalidCalls) bool { return r.Collective != nil }) &&
		!slices.ContainsFunc(within.Mismatches, func(m static.Mismatch) bool { return m.Cause.Culprit().Rank != odd })
}

// oneCallApart reports whether adding, dropping or changing one collective makes two ranks agree.
func oneCallApart(p *pass.Pass, a, b trace.Rank) bool {
	var calls [2][]static.Shape
	for i, r := range [...]trace.Rank{a, b} {
		for _, call := range p.Actions(r, trace.Kind.IsCollective) {
			calls[i] = append(calls[i], static.ShapeOf(call))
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

// Option is the shortest value of --groups that gives inferred groups.
func (g *Groups) Option() string {
	const longest = 60
	if text := g.String(); len(text) <= longest {
		return text
	}
	return "inferred"
}
