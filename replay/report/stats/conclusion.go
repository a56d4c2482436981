package stats

import (
	"cmp"
	"context"
	"slices"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Conclusion is what limits a replay that finishes, where, and what could be gained.
type Conclusion struct {
	Limit Limit `json:"limit"`
	// SlowRanks compute clearly more than most ranks, and LightRanks clearly less. Each list has its busiest rank first.
	SlowRanks  []trace.Rank `json:"slow_ranks"`
	LightRanks []trace.Rank `json:"light_ranks"`
	// Place is where the limit shows most. Under Imbalance with a slow rank, a place in the source has the time that the
	// slowest computes there beyond the mean. Any other has its time on the critical path.
	Place Sum `json:"place"`
	// BalanceGain is the most that any sharing of the same work among the ranks could take off the time.
	BalanceGain unit.Seconds `json:"balance_gain"`
	// NetworkGain is what a network that takes no time takes off. It is nil if the replay does not finish there.
	NetworkGain *unit.Seconds `json:"network_gain"`
}

// Limit is what keeps a run from being shorter.
type Limit string

const (
	Communication Limit = "communication" // most of the critical path is not computation
	Imbalance     Limit = "imbalance"     // some ranks compute more than the others
	Dependencies  Limit = "dependencies"  // the ranks compute in turn
	Computation   Limit = "computation"   // none of those
)

const (
	// slowFactor is how many times another a computing time must be to stand out, and noticeable the share of the run
	// that its excess must reach.
	slowFactor, noticeable = 1.1, 0.02
	// inTurnShare is the share of the run that the critical path must compute beyond the busiest rank, for
	// Dependencies.
	inTurnShare = 0.2
)

// OnPerfectNetwork is the time of a replay in which messages take no time, or nil if that does not finish.
// The configuration must be valid.
func OnPerfectNetwork(ctx context.Context, tr *trace.Trace, config replay.Config) *unit.Seconds {
	config.Network = network.Perfect
	e := replay.MustNew(tr, config)
	if e.Run(ctx) != nil {
		return nil
	}
	return new(e.Now())
}

// Conclude sets the Conclusion, if the replay finished and took any time. Only then does it call perfect, for the
// result of OnPerfectNetwork.
func (s *Stats) Conclude(h *history.History, perfect func() *unit.Seconds) {
	if !s.Completed || len(s.Critical.Lines) == 0 {
		return
	}
	c := &Conclusion{BalanceGain: max(0, s.Time-s.work.leastTime(h))}
	c.SlowRanks, c.LightRanks = s.outliers()
	most := s.mostComputing()
	excess, inTurn := most-s.meanComputing(), s.Critical.Computing-most
	switch {
	case s.Critical.Communicating > s.Critical.Computing:
		c.Limit = Communication
	case inTurn > max(excess, inTurnShare*s.Time):
		c.Limit = Dependencies
	case len(c.SlowRanks)+len(c.LightRanks) > 0:
		c.Limit = Imbalance
	default:
		c.Limit = Computation
	}
	c.Place = s.Critical.largestPlace(c.Limit != Communication)
	if c.blamesSlowRank() && c.Place.Worst.Site.Known() {
		c.Place = largestExcess(h, c.SlowRanks[0])
	}
	if time := perfect(); time != nil {
		c.NetworkGain = new(max(0, s.Time-*time))
	}
	s.Conclusion = c
}

func (c *Conclusion) blamesSlowRank() bool { return c.Limit == Imbalance && len(c.SlowRanks) > 0 }

func (s *Stats) meanComputing() unit.Seconds { return s.Total.Computing / unit.Seconds(len(s.Ranks)) }

func (s *Stats) mostComputing() (most unit.Seconds) {
	for _, r := range s.Ranks {
		most = max(most, r.Computing)
	}
	return most
}

// byComputing has the ranks, from the one that computes most.
func (s *Stats) byComputing() []Rank {
	return slices.SortedStableFunc(slices.Values(s.Ranks),
		func(a, b Rank) int { return cmp.Compare(b.Computing, a.Computing) })
}

// outliers are the ranks that make the load uneven. A few ranks with little to do pull the mean below all the others,
// so a slow rank must stand out from the median too.
func (s *Stats) outliers() (slow, light []trace.Rank) {
	slow, light = []trace.Rank{}, []trace.Rank{}
	standsOut := func(time, from unit.Seconds) bool { return time >= max(slowFactor*from, from+noticeable*s.Time) }
	ranks, mean := s.byComputing(), s.meanComputing()
	most, median, least := ranks[0].Computing, ranks[len(ranks)/2].Computing, ranks[len(ranks)-1].Computing
	usual := max(mean, median)
	hasLight := standsOut(median, mean) || standsOut(most, mean) && !standsOut(most, usual)
	for _, r := range ranks {
		if standsOut(r.Computing, usual) && r.Computing >= (usual+most)/2 {
			slow = append(slow, r.Rank)
		} else if hasLight && r.Computing <= (mean+least)/2 {
			light = append(light, r.Rank)
		}
	}
	return slow, light
}

// largestPlace is the site with most of the path's computation, or of its communication. Without a site it is the
// longest such action, and if none is listed, the longest of all. The path must take time.
func (c *Critical) largestPlace(computing bool) Sum {
	places := slices.Concat(c.Sources, c.LineSums())
	slices.SortStableFunc(places, func(a, b Sum) int { return cmp.Compare(b.Time, a.Time) })
	return places[max(0, slices.IndexFunc(places, func(s Sum) bool { return s.Worst.computes() == computing }))]
}

// largestExcess is the site at which a slow rank computes most beyond the mean of all ranks.
func largestExcess(h *history.History, slow trace.Rank) Sum {
	own, all := map[trace.Site]*partialSum{}, map[trace.Site]*partialSum{}
	for r := range trace.Rank(h.Trace().Ranks()) {
		for ref, span := range spans(h, r) {
			if c := (contribution{ref: ref, time: span.Usage().Computing}); c.time > 0 {
				site := siteOf(h, ref)
				sumAt(all, site).add(c)
				if r == slow {
					sumAt(own, site).add(c)
				}
			}
		}
	}
	var excesses []partialSum
	for site, sum := range own {
		sum.time -= all[site].time / unit.Seconds(h.Trace().Ranks())
		excesses = append(excesses, *sum)
	}
	return sums(h, excesses)[0]
}

// work is what all ranks have to compute, wherever that is done.
type work struct {
	flops  float64
	asleep unit.Seconds
}

// leastTime is a time that no sharing of the work can beat. The cores in use cannot do the flops sooner, and the ranks
// cannot get through flops and sleeps sooner even if each has the fastest core.
func (w work) leastTime(h *history.History) unit.Seconds {
	config, ranks := h.Config(), h.Trace().Ranks()
	var fastest, together float64
	placed := map[platform.HostID]int{}
	for _, id := range config.Hosts[:ranks] {
		host := config.Platform.Host(id)
		placed[id]++
		if placed[id] <= host.Cores {
			together += float64(host.Speed)
		}
		fastest = max(fastest, float64(host.Speed))
	}
	return max(unit.Seconds(w.flops/together), (unit.Seconds(w.flops/fastest)+w.asleep)/unit.Seconds(ranks))
}
