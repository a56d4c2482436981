package diagnose

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// InferGroups returns the groups that the collectives of a trace point to, or nil if the ranks
// agree, or do not fall into groups of two or more.
func InferGroups(tr *trace.Trace) *Groups {
	x := newExamination(context.Background(), tr, replay.Config{})
	x.survey()
	x.compareCollectives()
	return x.inferGroups()
}

// inferGroups tries the ranks with equal sequences of collectives, and then, where count lists
// give the size of a communicator, blocks and strides of that size.
func (x *examination) inferGroups() *Groups {
	if !slices.ContainsFunc(x.list, suggestsGroups) {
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
		if lone := slices.DeleteFunc(slices.Clone(g.sets), func(set []trace.Rank) bool { return len(set) > 1 }); len(lone) > 0 && x.shortList == nil {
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
func (x *examination) agreeWithin(g *Groups, odd trace.Rank) bool {
	within := x.within(g)
	within.survey()
	within.compareCollectives()
	return !slices.ContainsFunc(within.byRank, func(r rankFacts) bool { return r.invalidCollective != nil }) &&
		!slices.ContainsFunc(within.mismatches, func(m mismatch) bool { return m.finding.culprit().Rank != odd })
}

// oneCallApart reports whether adding, dropping or changing one collective makes two ranks agree.
func (x *examination) oneCallApart(a, b trace.Rank) bool {
	var calls [2][]shape
	for i, r := range [...]trace.Rank{a, b} {
		for _, call := range x.actions(r, trace.Kind.IsCollective) {
			calls[i] = append(calls[i], shapeOf(call))
		}
	}
	p, q := calls[0], calls[1]
	for len(p) > 0 && len(q) > 0 && p[0] == q[0] {
		p, q = p[1:], q[1:]
	}
	for len(p) > 0 && len(q) > 0 && p[len(p)-1] == q[len(q)-1] {
		p, q = p[:len(p)-1], q[:len(q)-1]
	}
	return len(p) <= 1 && len(q) <= 1
}

func suggestsGroups(f *Finding) bool { return f.Kind == CollectiveMismatch && f.Severity == Unsure }

func (x *examination) within(g *Groups) *examination {
	return newExamination(x.ctx, g.Apply(), x.config)
}

// considerGroups names the groups behind an unsure mismatch, and reports what is wrong even
// within them.
func (x *examination) considerGroups() {
	if x.tr.Comms() > 1 {
		return
	}
	if x.groups = x.inferGroups(); x.groups == nil {
		return
	}
	within := x.within(x.groups)
	within.examine()

	var sets []string
	for _, set := range x.groups.sets[:min(shown/2, len(x.groups.sets))] {
		sets = append(sets, rankList(set))
	}
	if more := len(x.groups.sets) - len(sets); more > 0 {
		sets = append(sets, wording.Counted(more, "more group"))
	}
	cause := x.list[slices.IndexFunc(x.list, suggestsGroups)]
	cause.Message += ": the calls agree within " + strings.Join(sets, " and within ")
	if len(within.mismatches) > 0 {
		cause.Message += ", but for " + rankset.Named(within.mismatches[0].finding.culprit().Rank)
	}
	if within.completed && len(within.mismatches) == 0 {
		cause.Message += ", and the replay then finishes"
	}
	cause.Hint = "Add --groups " + x.groups.option() + " to replay the collectives within these groups. " + recordOneCommunicator

	for _, f := range within.list {
		// The groups are a guess, so a wait in a collective may be of our own making.
		guessed := slices.ContainsFunc(f.Cycle, func(w Wait) bool { return x.tr.Kind(w.Ref).IsCollective() })
		known := slices.ContainsFunc(x.list, func(g *Finding) bool { return g.Kind == f.Kind && g.Severity == Error })
		if f.Severity == Error && !guessed && !known {
			f.Stops, f.Behind = false, nil
			x.list = append(x.list, f)
		}
	}
}

// option is the shortest value of --groups that gives inferred groups.
func (g *Groups) option() string {
	const longest = 60
	if text := g.String(); len(text) <= longest {
		return text
	}
	return "inferred"
}
