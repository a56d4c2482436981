package groups

import (
	"context"
	"fmt"
	"strings"

	"rankstep/replay"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// Groups divides the ranks into sets that stand in for sub-communicators. A collective runs
// within the set of its caller, unless its root or its counts only make sense among all ranks.
type Groups struct {
	tr    *trace.Trace
	Sets  [][]trace.Rank
	setOf []int // by rank
	// worldwide has the rooted calls that cannot be within a set.
	worldwide map[rooted]bool
}

type rooted struct {
	kind trace.Kind
	root trace.Rank
}

// Parse reads groups written as "0-4/5-7" or "0,2/1,3". The ranks left out form one more.
func Parse(tr *trace.Trace, text string) (*Groups, error) {
	labels := make([]int, tr.Ranks())
	for i, set := range strings.Split(text, "/") {
		ranks, err := parseGroup(set, tr.Ranks())
		if err != nil {
			return nil, fmt.Errorf("%w; a / separates groups", err)
		}
		for _, r := range ranks {
			if labels[r] != 0 {
				return nil, fmt.Errorf("rank %d is named twice", r)
			}
			labels[r] = i + 1
		}
	}
	p := pass.New(context.Background(), tr, replay.Config{})
	return groupBy(p, func(r trace.Rank) uint64 { return uint64(labels[r]) }), nil
}

func parseGroup(text string, ranks int) ([]trace.Rank, error) {
	set, err := rankset.Parse(text)
	if err != nil {
		return nil, err
	}
	return set.Ranks(ranks)
}

// String is the groups as --groups takes them.
func (g *Groups) String() string {
	var sets []string
	for _, set := range g.Sets {
		sets = append(sets, strings.Join(rankset.Spans(set), ","))
	}
	return strings.Join(sets, "/")
}

// Apply returns the trace with a communicator for each group.
func (g *Groups) Apply() *trace.Trace {
	if len(g.Sets) == 1 {
		return g.tr
	}
	var comms []*trace.Comm
	for _, set := range g.Sets {
		comms = append(comms, trace.NewComm(strings.Join(rankset.Spans(set), ","), set))
	}
	return g.tr.WithComms(comms, func(call trace.Ref, a *trace.Action) trace.CommID {
		listsAll := max(len(a.Send.Counts), len(a.Recv.Counts)) == len(g.setOf)
		if listsAll || a.Kind.IsRooted() && g.worldwide[rooted{a.Kind, a.Root}] {
			return trace.World
		}
		return trace.CommID(g.setOf[call.Rank] + 1)
	})
}

// groupBy puts ranks with equal labels together.
func groupBy(p *pass.Pass, label func(trace.Rank) uint64) *Groups {
	g := &Groups{tr: p.Trace, worldwide: map[rooted]bool{}}
	index := map[uint64]int{}
	for r := range p.Ranks() {
		key := label(r)
		i, seen := index[key]
		if !seen {
			i, index[key], g.Sets = len(g.Sets), len(g.Sets), append(g.Sets, nil)
		}
		g.Sets[i], g.setOf = append(g.Sets[i], r), append(g.setOf, i)
	}
	for r := range p.Ranks() {
		set := g.Sets[g.setOf[r]]
		for _, a := range p.Actions(r, trace.Kind.IsRooted) {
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
