package diagnose

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"rankstep/replay"
	"rankstep/trace"
)

// Groups divides the ranks into sets that stand in for sub-communicators. A collective runs
// within the set of its caller, unless its root or its counts only make sense among all ranks.
type Groups struct {
	tr    *trace.Trace
	sets  [][]trace.Rank
	setOf []int // by rank
	// worldwide has the rooted calls that cannot be within a set.
	worldwide map[rooted]bool
}

type rooted struct {
	kind trace.Kind
	root trace.Rank
}

// InferGroups returns the groups that the collectives of a trace point to, or nil if the ranks
// agree, or do not fall into groups of two or more.
func InferGroups(tr *trace.Trace) *Groups {
	x := newExamination(context.Background(), tr, replay.Config{})
	x.survey()
	x.compareCollectives()
	return x.inferGroups()
}

// NameGroups reads groups written as "0-4/5-7" or "0,2/1,3". The ranks left out form one more.
func NameGroups(tr *trace.Trace, text string) (*Groups, error) {
	labels := make([]int, tr.Ranks())
	for i, set := range strings.Split(text, "/") {
		for span := range strings.SplitSeq(set, ",") {
			first, last, err := parseSpan(span, tr.Ranks())
			if err != nil {
				return nil, err
			}
			for r := first; r <= last; r++ {
				if labels[r] != 0 {
					return nil, fmt.Errorf("groups: rank %d is named twice", r)
				}
				labels[r] = i + 1
			}
		}
	}
	return newExamination(context.Background(), tr, replay.Config{}).groupBy(func(r trace.Rank) uint64 { return uint64(labels[r]) }), nil
}

func parseSpan(span string, ranks int) (first, last int, err error) {
	from, to, isRange := strings.Cut(span, "-")
	if !isRange {
		to = from
	}
	if first, err = strconv.Atoi(strings.TrimSpace(from)); err == nil {
		last, err = strconv.Atoi(strings.TrimSpace(to))
	}
	switch {
	case err != nil || first > last:
		return 0, 0, fmt.Errorf("groups: %q is not a rank or a range; write groups as 0-4/5-7 or 0,2/1,3", span)
	case last >= ranks:
		return 0, 0, fmt.Errorf("groups: there is no rank %d; ranks go from 0 to %d", last, ranks-1)
	}
	return first, last, nil
}

// Sets lists the groups in the order of their lowest ranks. They must not be changed.
func (g *Groups) Sets() [][]trace.Rank { return g.sets }

// String is the text that NameGroups reads.
func (g *Groups) String() string {
	var sets []string
	for _, set := range g.sets {
		sets = append(sets, strings.Join(spans(set), ","))
	}
	return strings.Join(sets, "/")
}

// MarshalJSON writes the sets as lists of ranks.
func (g *Groups) MarshalJSON() ([]byte, error) { return json.Marshal(g.sets) }

// Members lists the ranks that take part in a collective, or is nil for all ranks.
func (g *Groups) Members(call trace.Ref) []trace.Rank {
	if g == nil || len(g.sets) == 1 {
		return nil
	}
	var a trace.Action
	g.tr.Decode(call, &a)
	if max(len(a.Send.Counts), len(a.Recv.Counts)) == len(g.setOf) || a.Kind.IsRooted() && g.worldwide[rooted{a.Kind, a.Root}] {
		return nil
	}
	return g.sets[g.setOf[call.Rank]]
}

// groupBy puts ranks with equal labels together.
func (x *examination) groupBy(label func(trace.Rank) uint64) *Groups {
	g := &Groups{tr: x.tr, worldwide: map[rooted]bool{}}
	index := map[uint64]int{}
	for r := range x.ranks() {
		key := label(r)
		i, seen := index[key]
		if !seen {
			i, index[key], g.sets = len(g.sets), len(g.sets), append(g.sets, nil)
		}
		g.sets[i], g.setOf = append(g.sets[i], r), append(g.setOf, i)
	}
	for r := range x.ranks() {
		set := g.sets[g.setOf[r]]
		for _, a := range x.actions(r, trace.Kind.IsRooted) {
			if a.Root < 0 || int(a.Root) >= len(set) || set[a.Root] == r && lacksRootSide(a) {
				g.worldwide[rooted{a.Kind, a.Root}] = true
			}
		}
	}
	return g
}

// lacksRootSide reports whether a gather or scatter has no buffer on the side that a root uses.
func lacksRootSide(a *trace.Action) bool {
	switch a.Kind.Blocking() {
	case trace.Gather:
		return a.Recv.Count <= 0 && a.Send.Count > 0
	case trace.Scatter:
		return a.Send.Count <= 0 && a.Recv.Count > 0
	}
	return false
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
	config := x.config
	config.Groups = g
	return newExamination(x.ctx, x.tr, config)
}

// considerGroups names the groups behind an unsure mismatch, and reports what is wrong even
// within them.
func (x *examination) considerGroups() {
	if x.config.Groups != nil {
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
		sets = append(sets, counted(more, "more group"))
	}
	cause := x.list[slices.IndexFunc(x.list, suggestsGroups)]
	cause.Message += ": the calls agree within " + strings.Join(sets, " and within ")
	if len(within.mismatches) > 0 {
		cause.Message += ", but for " + rankName(within.mismatches[0].finding.culprit().Rank)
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
