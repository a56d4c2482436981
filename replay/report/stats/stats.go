// Package stats sums up where the time of a replay went: by rank, by wait state, along the
// critical path, and in traffic.
package stats

import (
	"cmp"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/traffic"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Listed is the length of the lists that rank lines, pairs and links.
const Listed = 20

// Stats is the summary of one replay. Its times are in seconds.
type Stats struct {
	// Time is the simulation time, or that of the failure.
	Time      unit.Seconds `json:"time"`
	Completed bool         `json:"completed"`
	// Estimate is left for the caller to fill in, as the history cannot tell.
	Estimate diagnose.Estimate `json:"-"`
	// Conclusion is nil until Conclude finds one.
	Conclusion *Conclusion `json:"conclusion,omitempty"`
	// Actions counts those that started.
	Actions int `json:"actions"`
	// Total is the sum over all ranks.
	Total history.Usage `json:"total"`
	Efficiency
	Ranks    []Rank   `json:"by_rank"`
	Kinds    []Kind   `json:"by_action"`
	Waits    Waits    `json:"wait_states"`
	Critical Critical `json:"critical_path"`
	Traffic  Traffic  `json:"traffic"`

	work work
}

// Efficiency has the POP metrics, from 0 to 1. They are nil if no rank computes.
type Efficiency struct {
	// LoadBalance is the mean computing time of the ranks over the greatest.
	LoadBalance *float64 `json:"load_balance"`
	// Communication is the greatest computing time over the simulation time.
	Communication *float64 `json:"communication_efficiency"`
	// Parallel is the product of the two.
	Parallel *float64 `json:"parallel_efficiency"`
}

// Rank is the time of one rank. The parts of its Usage add up to its Clock.
type Rank struct {
	Rank trace.Rank `json:"rank"`
	// Clock is when the rank ended, or the time of the failure if it did not.
	Clock unit.Seconds `json:"clock"`
	history.Usage
	// Critical is its part of the critical path.
	Critical unit.Seconds   `json:"critical_path"`
	Sent     traffic.Volume `json:"sent"`
	Received traffic.Volume `json:"received"`
}

// Kind is the time of all actions of one name.
type Kind struct {
	Action string `json:"action"`
	Count  int    `json:"count"`
	history.Usage
}

// Waits is the waiting of all ranks, grouped in five ways. Each list has the longest first.
type Waits struct {
	States []Sum     `json:"by_state"`
	Ranks  []RankSum `json:"by_rank"`
	Breakdown
}

// Critical is the critical path, summed. Each list has the longest first.
type Critical struct {
	Length unit.Seconds `json:"length"`
	// Computing and Communicating add up to the length. Where a rank waits, the path is with the late one.
	Computing     unit.Seconds `json:"computing"`
	Communicating unit.Seconds `json:"communicating"`
	Ranks         []RankSum    `json:"by_rank"`
	Breakdown
}

// RankSum is a Sum over one rank.
type RankSum struct {
	Rank trace.Rank `json:"rank"`
	Sum
}

// Traffic is all messages, those of collectives included.
type Traffic struct {
	traffic.Volume
	// PointToPoint leaves out those of collectives.
	PointToPoint traffic.Volume    `json:"without_collectives"`
	Sizes        traffic.Histogram `json:"sizes"`
	Pairs        []traffic.Pair    `json:"busiest_pairs"`
	Links        []traffic.Link    `json:"busiest_links"`
}

// Of sums up a replay that is done, in one pass over its actions and one over its messages.
func Of(h *history.History, path *critical.Path) *Stats {
	s := &Stats{Time: h.Now(), Completed: h.Failure() == nil, Actions: int(h.Steps()),
		Ranks: make([]Rank, h.Trace().Ranks())}
	s.addActions(h)
	s.addEfficiency()
	s.addPath(h, path)
	s.addTraffic(h)
	return s
}

func (s *Stats) addActions(h *history.History) {
	var kinds [summedKinds]Kind
	var states [history.WaitStates]partialSum
	ranks, waits := make([]partialSum, len(s.Ranks)*history.WaitStates), newPartialBreakdown(h)
	usage := ByRank(h)
	var action trace.Action
	for r := range trace.Rank(len(s.Ranks)) {
		own := ranks[int(r)*history.WaitStates:]
		rank := Rank{Rank: r, Clock: s.Time, Usage: usage[r]}
		if end, ended := h.End(h.Closing(r)); ended {
			rank.Clock = end
		}
		for ref, span := range spans(h, r) {
			kind, used := kindOf(h, ref), span.Usage()
			if kinds[kind].Count == 0 {
				kinds[kind].Action = report.Name(h, ref)
			}
			kinds[kind].Count++
			kinds[kind].Usage = kinds[kind].Plus(used)
			if kind == int(trace.Sleep) {
				s.work.asleep += used.Computing
			} else if used.Computing > 0 && kind != closingKind {
				h.Trace().Decode(ref, &action)
				s.work.flops += action.Amount
			}
			if used.Waiting > 0 {
				c := contribution{ref, span.State, used.Waiting}
				own[span.State].add(c)
				states[span.State].add(c)
				waits.add(c)
			}
		}
		s.Ranks[r], s.Total = rank, s.Total.Plus(rank.Usage)
	}
	s.Waits = Waits{sums(h, states[:]), rankSums(h, ranks), waits.breakdown()}
	s.Kinds = []Kind{}
	for _, k := range kinds {
		if k.Count > 0 {
			s.Kinds = append(s.Kinds, k)
		}
	}
	slices.SortStableFunc(s.Kinds, func(a, b Kind) int { return cmp.Compare(b.Total(), a.Total()) })
}

func (s *Stats) addEfficiency() {
	if most := s.mostComputing(); most > 0 {
		balance := min(1, float64(s.Total.Computing/most)/float64(len(s.Ranks)))
		communication := min(1, float64(most/s.Time))
		s.Efficiency = Efficiency{&balance, &communication, new(balance * communication)}
	}
}

func (s *Stats) addPath(h *history.History, path *critical.Path) {
	c := &s.Critical
	ranks, parts := make([]partialSum, len(s.Ranks)), newPartialBreakdown(h)
	for segment := range path.All() {
		if segment.To == segment.From {
			continue
		}
		span, _ := h.Span(segment.Action)
		c.Computing += segment.To - span.Local
		c.Communicating += span.Local - segment.From
		part := contribution{ref: segment.Action, time: segment.To - segment.From}
		ranks[part.ref.Rank].add(part)
		parts.add(part)
	}
	c.Length, c.Breakdown, c.Ranks = path.Length(), parts.breakdown(), rankSums(h, ranks)
	for _, sum := range c.Ranks {
		s.Ranks[sum.Rank].Critical = sum.Time
	}
}

func (s *Stats) addTraffic(h *history.History) {
	t := traffic.New(h)
	t.Seek(replay.Last)
	s.Traffic = Traffic{t.Total(true), t.Total(false), t.Sizes(true), t.Pairs(true, Listed), t.Links(true, Listed)}
	sent, received := t.ByRank(true)
	for r := range s.Ranks {
		s.Ranks[r].Sent, s.Ranks[r].Received = sent[r], received[r]
	}
}
