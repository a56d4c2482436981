package network

import (
	"cmp"
	"math"
	"slices"

	"rankstep/replay/network/maxmin"
	"rankstep/replay/platform"
)

// incremental has package maxmin share the links. A flow's share is its level there, divided by its penalty.
// Of the active flows, only the next to end is in the calendar.
type incremental struct {
	*schedule
	shares maxmin.Solver
	// joining has active flows that shares does not know yet, from added on.
	joining []Token
	incrementalState

	claims []maxmin.Claim
	due    []maxmin.Flow
}

type incrementalState struct {
	added int
	// stale is set from a change until it is solved.
	stale bool
	// next is the flow in the calendar, if filed is set.
	next  Token
	filed bool
}

// Slice is the work after which a solve is interrupted, if it can be, so that the replay can pause.
const Slice Work = 1 << 15

// stepsPerUnit is how much of maxmin's work makes a unit of ours.
const stepsPerUnit = 8

func (s *incremental) active() int { return s.shares.Len() + len(s.joining) - s.added }

func (s *incremental) delay(*flow) {}

func (s *incremental) start(f *flow) {
	s.activate(f, f.updated)
	s.join(f)
}

func (s *incremental) join(f *flow) {
	f.order = 0 // it has no date
	s.joining, s.stale = append(s.joining, f.token), true
}

func (s *incremental) adopt(flows []*flow) {
	for _, f := range flows {
		s.join(f)
	}
}

func (s *incremental) clear() {
	s.shares.Clear()
	s.joining, s.incrementalState = s.joining[:0], incrementalState{}
}

func (s *incremental) expire(now float64, ended []Token) []Token {
	for _, f := range s.takeDue(now) {
		if f.phase == delayed {
			s.activate(f, now)
			s.join(f)
		}
	}
	s.due = s.shares.TakeDue(now, s.precision, s.due[:0])
	// Newest first is the order that comes closest to SimGrid's.
	slices.SortFunc(s.due, func(a, b maxmin.Flow) int { return cmp.Compare(s.flows[b].joined, s.flows[a].joined) })
	for _, id := range s.due {
		ended, s.stale = s.end(s.flows[id], ended), true
	}
	s.unfileNext()
	return ended
}

func (s *incremental) unfileNext() {
	if s.filed {
		s.unfile(s.flows[s.next])
		s.flows[s.next].order, s.filed = 0, false
	}
}

func (s *incremental) solve(now float64) (work Work, done bool) {
	if !s.stale {
		return 0, true
	}
	s.unfileNext()
	for ; s.added < len(s.joining); s.added++ {
		if work >= Slice {
			return work, false
		}
		f := s.flows[s.joining[s.added]]
		s.shares.Add(maxmin.Flow(f.token), f.left*f.penalty/f.factor, s.claimsOf(f))
		work += Work(len(f.links))
	}
	s.joining, s.added = s.joining[:0], 0
	steps, done := s.shares.Solve(now, stepsPerUnit*maxmin.Work(Slice))
	s.stale = !done
	if done && s.shares.Len() > 0 {
		id, date := s.shares.Next()
		f := s.flows[id]
		f.date, s.next, s.filed = date, f.token, true
		s.setDate(f)
	}
	return work + Work(steps/stepsPerUnit), done
}

// claimsOf lists what a flow asks of its links, until the next call. Its bound and its fat pipes limit it alone, and
// make one private claim, unless a shared link limits it as much.
func (s *incremental) claimsOf(f *flow) []maxmin.Claim {
	claims, private, shared := s.claims[:0], f.ceiling, math.Inf(1)
	for i, l := range f.links {
		if load := f.claims[i].load; l.fatPipe {
			private = min(private, l.capacity/load)
		} else {
			shared = min(shared, l.capacity/load)
			claims = append(claims, maxmin.Claim{Link: l.id, Capacity: l.capacity, Load: load})
		}
	}
	if private*sameLevel < shared {
		claims = append(claims, maxmin.Claim{Link: maxmin.Private, Capacity: private, Load: 1})
	}
	s.claims = claims
	return claims
}

func (s *incremental) progress(f *flow, now float64) (left, rate float64, limit platform.LinkID) {
	if !s.shares.Has(maxmin.Flow(f.token)) {
		return f.left, 0, NoLink
	}
	p := s.shares.Progress(maxmin.Flow(f.token), now)
	switch {
	case p.Level == 0:
		limit = NoLink
	case p.Bottleneck == maxmin.Private:
		limit = f.route.limit // what limits it when it is alone
	default:
		limit = p.Bottleneck
	}
	return p.Left * f.factor / f.penalty, p.Level * f.factor / f.penalty, limit
}
