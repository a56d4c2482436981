package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Sum is the time of some actions. They have in common the state, name, site or rank
// that their list is grouped by, which can be read from Worst.
type Sum struct {
	// State is that of a sum of waiting.
	State history.WaitState `json:"state,omitzero"`
	Time  unit.Seconds      `json:"time"`
	Count int               `json:"count"`
	Worst Case              `json:"worst"`
}

// Case is one action's share of a sum, with all that is needed to go there.
type Case struct {
	Ref    trace.Ref   `json:"-"`
	Step   replay.Step `json:"step"`
	Rank   trace.Rank  `json:"rank"`
	Action string      `json:"action"`
	// File and Line of a closing are those of the rank's last action.
	File string `json:"file"`
	Line int    `json:"line"`
	// Source of a computation is that of the call that ends it.
	Source string     `json:"source,omitempty"`
	Site   trace.Site `json:"-"`
	// Where is the site, or else the line of the trace, as people read it.
	Where string            `json:"where"`
	State history.WaitState `json:"state,omitzero"`
	Time  unit.Seconds      `json:"time"`
	// For is the rank that came late, in a case of waiting that ended.
	For *trace.Rank `json:"for,omitempty"`
}

// Place is Where, with the rank if that is needed to find the line.
func (c Case) Place() string {
	if strings.HasPrefix(c.Where, "line ") {
		return fmt.Sprintf("rank %d %s", c.Rank, c.Where)
	}
	return c.Where
}

func (c Case) computes() bool {
	return c.Action == trace.Compute.String() || c.Action == trace.Sleep.String()
}

// Breakdown groups time by where it is spent. Waiting is kept apart by state too.
type Breakdown struct {
	Actions []Sum `json:"by_action"`
	// Sources has a sum for each site. It is empty if the trace has no location lines.
	Sources []Sum `json:"by_source"`
	// Lines has the Listed longest. Each line of a trace runs once, so it is its own worst case.
	Lines []Case `json:"by_line"`
}

// LineSums has each of Lines as a sum of its own.
func (b Breakdown) LineSums() (sums []Sum) {
	for _, c := range b.Lines {
		sums = append(sums, Sum{c.State, c.Time, 1, c})
	}
	return sums
}

// contribution is a Case without its place and name, which are looked up only for those that are listed.
type contribution struct {
	ref   trace.Ref
	state history.WaitState
	time  unit.Seconds
}

func (s contribution) describe(h *history.History) Case {
	c := Case{Ref: s.ref, Rank: s.ref.Rank, Action: report.Name(h, s.ref), State: s.state, Time: s.time}
	c.Step, _ = h.Step(s.ref)
	if h.IsClosing(s.ref) {
		c.Ref.Index--
	}
	if c.Ref.Index >= 0 {
		c.File, c.Line = h.Trace().Line(c.Ref)
		c.Site, c.Where = siteOf(h, s.ref), h.Trace().Where(c.Ref)
		c.Source = cmp.Or(h.Trace().Source(s.ref), c.Site.At).String()
	}
	if wait := h.Wait(s.ref); s.state != history.NoWait && wait.State == s.state {
		c.For = &wait.For.Rank
	}
	return c
}

// partialSum accumulates a Sum.
type partialSum struct {
	time  unit.Seconds
	count int
	worst contribution
}

func (t *partialSum) add(s contribution) {
	t.time += s.time
	t.count++
	if s.time > t.worst.time {
		t.worst = s
	}
}

// sumAt is the partial sum of a key, which it adds if need be.
func sumAt[K comparable](partials map[K]*partialSum, key K) *partialSum {
	sum := partials[key]
	if sum == nil {
		sum = new(partialSum)
		partials[key] = sum
	}
	return sum
}

// sums describes the partial sums that are not empty, the longest first.
func sums(h *history.History, partials []partialSum) []Sum {
	list := []Sum{}
	for _, t := range partials {
		if t.count > 0 {
			list = append(list, Sum{t.worst.state, t.time, t.count, t.worst.describe(h)})
		}
	}
	slices.SortFunc(list, func(a, b Sum) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Worst.Step, b.Worst.Step),
			cmp.Compare(a.Worst.Rank, b.Worst.Rank))
	})
	return list
}

func rankSums(h *history.History, partials []partialSum) []RankSum {
	list := []RankSum{}
	for _, sum := range sums(h, partials) {
		list = append(list, RankSum{sum.Worst.Rank, sum})
	}
	return list
}

// Sums by action are indexed by the kinds of the trace, then closingKind, and then each kind again as an alltoallw.
const (
	closingKind = trace.Kinds
	summedKinds = closingKind + 1 + trace.Kinds
)

func kindOf(h *history.History, ref trace.Ref) int {
	switch {
	case h.IsClosing(ref):
		return closingKind
	case h.Trace().IsAlltoallw(ref):
		return closingKind + 1 + int(h.Trace().Kind(ref))
	}
	return int(h.Trace().Kind(ref))
}

// partialBreakdown accumulates a Breakdown.
type partialBreakdown struct {
	h       *history.History
	kinds   [summedKinds * history.WaitStates]partialSum
	sources map[siteState]*partialSum
	lines   *report.Top[contribution]
}

type siteState struct {
	site  trace.Site
	state history.WaitState
}

func newPartialBreakdown(h *history.History) *partialBreakdown {
	return &partialBreakdown{h: h, sources: map[siteState]*partialSum{}, lines: report.NewTop[contribution](Listed)}
}

func (g *partialBreakdown) add(s contribution) {
	kind := kindOf(g.h, s.ref)
	g.kinds[kind*history.WaitStates+int(s.state)].add(s)
	g.lines.Offer(s, float64(s.time))
	if site := siteOf(g.h, s.ref); site.Known() {
		sumAt(g.sources, siteState{site, s.state}).add(s)
	}
}

func (g *partialBreakdown) breakdown() Breakdown {
	var sources []partialSum
	for _, t := range g.sources {
		sources = append(sources, *t)
	}
	b := Breakdown{sums(g.h, g.kinds[:]), sums(g.h, sources), []Case{}}
	for _, s := range g.lines.Items() {
		b.Lines = append(b.Lines, s.describe(g.h))
	}
	return b
}
