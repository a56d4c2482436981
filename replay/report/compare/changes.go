package compare

import (
	"cmp"
	"math"
	"slices"

	"rankstep/replay/history"
	"rankstep/replay/report/stats"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// A Profile is how a replay spent its time. It is far smaller than the history.
type Profile struct {
	ranks []history.Usage
	// sites lists, in order, the ranks that come to each site.
	sites map[trace.Site][]visit
}

// A visit is all the time of one rank at one site.
type visit struct {
	rank  trace.Rank
	usage history.Usage
}

// ProfileOf sums a finished history.
func ProfileOf(h *history.History) *Profile {
	p := &Profile{ranks: stats.ByRank(h), sites: map[trace.Site][]visit{}}
	if len(h.Trace().Sources()) == 0 {
		return p
	}
	for rank := range trace.Rank(len(p.ranks)) {
		for site, usage := range stats.BySite(h, rank) {
			p.sites[site] = append(p.sites[site], visit{rank, usage})
		}
	}
	delete(p.sites, trace.Site{})
	return p
}

// Usages is how some time was spent in each of two runs.
type Usages [2]history.Usage

// Changes is how the time of a second run differs from that of a first. Each list has the largest change first, and
// leaves out what did not change.
type Changes struct {
	Ranks []RankChange `json:"by_rank"`
	// Lines is empty unless both traces have location lines.
	Lines []LineChange `json:"by_source"`
	// alone is set if neither run has a second rank.
	alone bool
}

// A RankChange is how a rank that both runs have spent its time in each.
type RankChange struct {
	Rank  trace.Rank `json:"rank"`
	Usage Usages     `json:"usage"`
}

// A LineChange is the time that all ranks together spent at one place in the program, in each run.
type LineChange struct {
	// Source is the place as the second run has it, if it does. Was is the first run's name for it, if that is another.
	Source string `json:"source"`
	Was    string `json:"was,omitempty"`
	Usage  Usages `json:"usage"`
	// Most is the rank whose time there changed most. Lines are ranked by it, since a sum hides time that only moved
	// between ranks. It is nil if only ranks that one run lacks made the change.
	Most *RankChange `json:"most,omitempty"`
	// Site is what Source names.
	Site   trace.Site `json:"-"`
	visits [2][]visit
}

// of is how one rank spent its time at the place.
func (l *LineChange) of(rank trace.Rank) (u Usages) {
	byRank := func(v visit, rank trace.Rank) int { return cmp.Compare(v.rank, rank) }
	for run, visits := range l.visits {
		if i, found := slices.BinarySearchFunc(visits, rank, byRank); found {
			u[run] = visits[i].usage
		}
	}
	return u
}

// measure sets Usage and Most from the visits, given the number of ranks that both runs have.
func (l *LineChange) measure(ranks int) {
	for run, visits := range l.visits {
		for _, v := range visits {
			l.Usage[run] = l.Usage[run].Plus(v.usage)
			if u := l.of(v.rank); int(v.rank) < ranks && delta(unit.Seconds(l.size()), unit.Seconds(u.size())) > 0 {
				l.Most = &RankChange{v.rank, u}
			}
		}
	}
}

func (l *LineChange) size() float64 {
	if l.Most == nil {
		return 0
	}
	return l.Most.Usage.size()
}

// Between compares two replays of one trace.
func Between(before, after *Profile) Changes {
	return changes(before, after, func(site trace.Site) (trace.Site, bool) { return site, true })
}

// changes takes a function that finds a site of the first run in the second.
func changes(before, after *Profile, translate func(trace.Site) (trace.Site, bool)) Changes {
	c := Changes{[]RankChange{}, []LineChange{}, max(len(before.ranks), len(after.ranks)) == 1}
	ranks := min(len(before.ranks), len(after.ranks))
	for rank := range ranks {
		change := RankChange{trace.Rank(rank), Usages{before.ranks[rank], after.ranks[rank]}}
		if change.Usage.size() > 0 {
			c.Ranks = append(c.Ranks, change)
		}
	}
	slices.SortStableFunc(c.Ranks, func(a, b RankChange) int { return cmp.Compare(b.Usage.size(), a.Usage.size()) })
	if len(before.sites) == 0 || len(after.sites) == 0 {
		return c
	}

	paired := map[trace.Site]bool{}
	for site, was := range before.sites {
		line := LineChange{Source: site.String(), Site: site, visits: [2][]visit{was}}
		moved, translated := translate(site)
		if now, found := after.sites[moved]; translated && found {
			paired[moved], line.visits[1], line.Site = true, now, moved
			if moved.String() != line.Source {
				line.Source, line.Was = moved.String(), line.Source
			}
		}
		c.Lines = append(c.Lines, line)
	}
	for site, now := range after.sites {
		if !paired[site] {
			c.Lines = append(c.Lines, LineChange{Source: site.String(), Site: site, visits: [2][]visit{1: now}})
		}
	}
	for i := range c.Lines {
		c.Lines[i].measure(ranks)
	}
	c.Lines = slices.DeleteFunc(c.Lines, func(l LineChange) bool { return l.Most == nil && l.Usage.size() == 0 })
	slices.SortFunc(c.Lines, func(a, b LineChange) int {
		return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(b.Usage.size(), a.Usage.size()),
			cmp.Compare(a.Source, b.Source))
	})
	return c
}

// delta is the change from one time to another, or 0 if rounding can explain it.
func delta(before, after unit.Seconds) unit.Seconds {
	if math.Abs(float64(after-before)) <= 1e-9*float64(max(before, after)) {
		return 0
	}
	return after - before
}

func distance(before, after unit.Seconds) float64 { return math.Abs(float64(delta(before, after))) }

func (u Usages) computing() unit.Seconds { return delta(u[0].Computing, u[1].Computing) }

// size counts waiting by half, since it is the effect of a change elsewhere.
func (u Usages) size() float64 {
	a, b := u[0], u[1]
	return distance(a.Computing, b.Computing) + distance(a.Communicating, b.Communicating) +
		distance(a.Waiting, b.Waiting)/2
}

// linePairs has the lines of source that make matching calls in two runs. No line is in two pairs.
type linePairs struct {
	second map[trace.SourcePosition]trace.SourcePosition
	taken  map[trace.SourcePosition]bool
}

func newLinePairs() linePairs {
	return linePairs{map[trace.SourcePosition]trace.SourcePosition{}, map[trace.SourcePosition]bool{}}
}

func (p linePairs) add(first, second trace.SourcePosition) {
	if first.File == "" || second.File == "" {
		return
	}
	if _, paired := p.second[first]; !paired && !p.taken[second] {
		p.second[first], p.taken[second] = second, true
	}
}

// translate finds a site of the first run in the second. A line without a pair stays where it is, if that is free.
func (p linePairs) translate(site trace.Site) (trace.Site, bool) {
	for _, line := range []*trace.SourcePosition{&site.After, &site.At} {
		if moved, paired := p.second[*line]; paired {
			*line = moved
		} else if p.taken[*line] {
			return site, false
		}
	}
	return site, true
}
