package compare

import (
	"cmp"
	"math"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// A Difference is where one rank does something else in each of two runs.
type Difference struct {
	Rank trace.Rank `json:"rank"`
	// What is an argument, such as "tag", or one of the constants below.
	What string `json:"what"`
	// Values has what each run has there, in words.
	Values [2]string `json:"values"`
	// Places has the call in each run. For a rank that stops it has the last call, and for one with none only the rank.
	Places [2]Place `json:"places"`
	// Alike lists the other ranks whose first difference is of the same kind, and at the same lines of source.
	Alike []trace.Rank `json:"alike,omitempty"`
}

// What differs, other than an argument.
const (
	OtherCall = "call"       // the two calls are of different kinds
	ExtraCall = "extra call" // one run lacks a call, and its place is the call that comes next
	Stop      = "stop"       // the rank goes no further in one run
	OtherSize = "ranks"      // one run lacks the rank
	Choice    = "choice"     // the call is the same, and took another message or request
	Race      = "race"       // a Choice that changed later calls, and may explain all that differs after it
)

// A Place is a call in one of the runs.
type Place struct {
	trace.Place
	Call string `json:"call"`
	// where is the short name of the place for people, and line that of its line in the trace.
	where, line string
}

// A candidate is a Difference whose places have not been looked up.
type candidate struct {
	refs [2]trace.Ref
	mismatch
	role role
}

// A role is how likely a difference is to be the cause of the others. The most likely comes first.
type role uint8

const (
	ownDoing            role = iota
	stoppedBetweenCalls      // the rank may have died, or loop for ever
	stoppedByOthers          // it waits in a call, or dies after another
)

// A mismatch is what differs between two calls. The zero value means that nothing does.
type mismatch struct {
	what   string
	values [2]string
}

// firstDifference picks, from the first difference of each rank, the one that can have caused the others.
func (m *matcher) firstDifference() (first, choice, afterRace *Difference) {
	ranks := trace.Rank(min(m.traces[0].Ranks(), m.traces[1].Ranks()))
	differences, races := make([]*candidate, ranks), make([]*candidate, ranks)
	wildcards, lastChoices := make([]*candidate, ranks), make([]*candidate, ranks)
	for rank := range ranks {
		w := m.walk(rank)
		lastChoices[rank] = w.lastChoice
		differences[rank], wildcards[rank], races[rank] = w.difference, w.firstWildcard, w.race
	}
	earliest, wildcard, race := m.earliest(differences), m.earliest(wildcards), m.earliest(races)
	if race != nil && (earliest == nil || earliest.role != ownDoing || m.before(race, earliest)) {
		// From the race on, calls that are paired in order differ by chance.
		unexplained := m.novelties(race, lastChoices)
		for _, d := range differences {
			if d != nil && (m.before(d, race) || d.role == ownDoing && slices.Contains(m.blamed, d.refs[m.failing])) {
				unexplained = append(unexplained, d)
			}
		}
		if cause := m.earliest(unexplained); cause != nil && cause.role != stoppedByOthers {
			if m.before(cause, race) {
				race = nil
			}
			return m.describeAmong(cause, unexplained), m.describe(race), nil
		}
		first = m.describe(race)
		first.What = Race
		return first, nil, m.describeAmong(earliest, differences)
	}
	if earliest == nil {
		return m.describe(m.extraRank(ranks)), m.describe(wildcard), nil
	}
	first = m.describeAmong(earliest, differences)
	if wildcard != nil && m.order(wildcard, earliest) > 0 {
		wildcard = nil
	}
	if earliest.role != ownDoing { // the order in which a rank took its requests does not make it hang
		return first, m.describe(wildcard), nil
	}
	return first, m.describe(cmp.Or(lastChoices[first.Rank], wildcard)), nil
}

// earliest is the first in order of those that are not nil, or nil.
func (m *matcher) earliest(list []*candidate) (first *candidate) {
	for _, c := range list {
		if c != nil && (first == nil || m.order(c, first) < 0) {
			first = c
		}
	}
	return first
}

// order has the likeliest cause first.
func (m *matcher) order(a, b *candidate) int {
	return cmp.Or(cmp.Compare(a.role, b.role), m.bySteps(a, b))
}

func (m *matcher) before(a, b *candidate) bool { return m.bySteps(a, b) < 0 }

// bySteps goes by the steps of the failing replay, in which a cause always comes before its effects. Calls that this
// replay never reaches go by the steps of the other.
func (m *matcher) bySteps(a, b *candidate) int {
	return cmp.Or(cmp.Compare(m.step(a, m.failing), m.step(b, m.failing)),
		cmp.Compare(m.step(a, 1-m.failing), m.step(b, 1-m.failing)))
}

func (m *matcher) step(c *candidate, run int) int64 {
	var step replay.Step
	started := c.refs[run].Index >= 0
	if started {
		step, started = m.histories[run].Step(c.refs[run])
	}
	if !started {
		return math.MaxInt64
	}
	return int64(step)
}

func (m *matcher) alike(a, b *candidate) bool {
	for run, tr := range m.traces {
		if a.refs[run].Index < 0 || b.refs[run].Index < 0 || !tr.Site(a.refs[run]).Known() ||
			tr.Site(a.refs[run]) != tr.Site(b.refs[run]) {
			return false
		}
	}
	return a.what == b.what
}

// extraRank is the first rank that only one run has, or nil.
func (m *matcher) extraRank(rank trace.Rank) *candidate {
	if !m.resized {
		return nil
	}
	c := &candidate{mismatch: differ(OtherSize, m.traces[0].Ranks(), m.traces[1].Ranks(), number)}
	for run, tr := range m.traces {
		c.refs[run] = trace.Ref{Rank: rank, Index: -1}
		if tr.IsRank(rank) && tr.Len(rank) > 0 {
			c.refs[run].Index = 0
		}
	}
	return c
}

// describeAmong also lists the ranks whose differences are alike.
func (m *matcher) describeAmong(c *candidate, all []*candidate) *Difference {
	d := m.describe(c)
	for _, other := range all {
		if other != nil && other.refs[0].Rank != d.Rank && m.alike(other, c) {
			d.Alike = append(d.Alike, other.refs[0].Rank)
		}
	}
	return d
}

func (m *matcher) describe(c *candidate) *Difference {
	if c == nil {
		return nil
	}
	d := &Difference{Rank: c.refs[0].Rank, What: c.what, Values: c.values}
	for run, ref := range c.refs {
		d.Places[run].Rank = ref.Rank
		if tr := m.traces[run]; ref.Index >= 0 {
			d.Places[run] = Place{tr.Place(ref), tr.Summary(ref), tr.Where(ref), ""}
			if tr.Site(ref).Known() {
				d.Places[run].line = "trace line " + number(tr.LineNumber(ref))
			}
		}
	}
	return d
}
