package maxmin

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
)

const precision = 1e-9

// traffic is random flows on random links. It keeps its own account of each flow.
type traffic struct {
	*rand.Rand
	capacities []float64
	longest    int
	// spread is the number of decades over which loads differ. With 0 there are many ties.
	spread float64
	flows  map[Flow]*account
	free   []Flow
}

type account struct {
	claims       []Claim
	amount, done float64
}

func newTraffic(seed uint64) *traffic {
	t := &traffic{Rand: rand.New(rand.NewPCG(seed, 1)), flows: map[Flow]*account{}}
	t.longest, t.spread = 1+t.IntN(8), []float64{0, 0, 1, 6}[t.IntN(4)]
	for range 1 + t.IntN([]int{4, 20, 150}[t.IntN(3)]) {
		t.capacities = append(t.capacities, []float64{100, 100, 100, 250, 5000}[t.IntN(5)])
	}
	for id := range Flow(1 + t.IntN(200)) {
		t.free = append(t.free, id)
	}
	return t
}

func (t *traffic) start(solvers ...*Solver) {
	id := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	load := math.Pow(10, t.spread*t.Float64())
	a := &account{amount: float64(1+t.IntN(3)) / load}
	links := t.Perm(len(t.capacities))[:1+t.IntN(min(t.longest, len(t.capacities)))]
	if t.IntN(2) == 0 && !slices.Contains(links, 0) { // link 0 is a backbone
		links[0] = 0
	}
	for _, l := range links {
		a.claims = append(a.claims, Claim{platform.LinkID(l), t.capacities[l], load * []float64{1, 0.05}[t.IntN(2)]})
	}
	if t.IntN(10) == 0 {
		a.claims = append(a.claims, Claim{Private, float64(1+t.IntN(20)) / load, 1})
	}
	t.flows[id] = a
	for _, s := range solvers {
		s.Add(id, a.amount, a.claims)
	}
}

// checkMaxMin tests the three conditions from the claims and the levels alone.
func (t *traffic) checkMaxMin(s *Solver, now float64) error {
	const tolerance = 1e-8
	used, highest := make([]float64, len(t.capacities)), make([]float64, len(t.capacities))
	for id, a := range t.flows {
		level := s.Progress(id, now).Level
		for _, c := range a.claims {
			if c.Link != Private {
				used[c.Link] += c.Load * level
				highest[c.Link] = max(highest[c.Link], level)
			}
		}
	}
	for id, a := range t.flows {
		p, limited := s.Progress(id, now), false
		for _, c := range a.claims {
			use, top := c.Load*p.Level, p.Level
			if c.Link != Private {
				use, top = used[c.Link], highest[c.Link]
			}
			if use > c.Capacity*(1+tolerance) {
				return fmt.Errorf("link %d carries %g of %g", c.Link, use, c.Capacity)
			}
			limited = limited || c.Link == p.Bottleneck && use > c.Capacity*(1-tolerance) && top < p.Level*(1+tolerance)
		}
		if !limited {
			return fmt.Errorf("flow %d could go faster than %+v", id, p)
		}
	}
	return nil
}

func reload(from, to *Solver) {
	var image flat.Image
	from.Save(image.Saver())
	to.Load(image.Loader())
}

// After each solve the levels must be max-min, and each flow must end when it has done its amount. A second
// solver that is interrupted, saved and loaded all the time must give the same dates to the last bit.
func TestRandomTraffic(t *testing.T) {
	var other, spare Solver // used again by each seed, so that what Load leaves behind would show
	for seed := range uint64(300) {
		var s Solver
		other.Clear()
		flows, now := newTraffic(seed), 0.0
		burst := []int{2, 4, 100}[flows.IntN(3)]
		for event := range 120 {
			fail := func(err any) { t.Fatalf("seed %d, event %d: %v", seed, event, err) }
			for range min(len(flows.free), flows.IntN(burst)) {
				flows.start(&s, &other)
			}
			if seed%10 == 0 && event%7 == 0 { // as if relaxing did not end
				s.relaxed, other.relaxed = math.MaxInt32, math.MaxInt32
			}
			s.Solve(now, math.MaxInt)
			for done := false; !done; {
				if flows.IntN(30) == 0 {
					reload(&other, &spare)
					other, spare = spare, other
				}
				_, done = other.Solve(now, 1000)
			}
			if err := flows.checkMaxMin(&s, now); err != nil {
				fail(err)
			}
			if s.Len() == 0 {
				continue
			}
			_, next := s.Next()
			if _, again := other.Next(); again != next {
				fail(fmt.Sprintf("the next date is %x, and %x after a snapshot", next, again))
			}
			if flows.IntN(3) == 0 {
				next = now + (next-now)/2
			}
			levels := map[Flow]float64{}
			for id, a := range flows.flows {
				levels[id] = s.Progress(id, now).Level
				a.done += levels[id] * (next - now)
			}
			now = next
			due := s.TakeDue(now, precision, nil)
			if again := other.TakeDue(now, precision, nil); !slices.Equal(due, again) {
				fail(fmt.Sprintf("%v end, and %v after a snapshot", due, again))
			}
			for id, a := range flows.flows {
				wait := (a.amount - a.done) / levels[id]
				if ends := slices.Contains(due, id); ends && math.Abs(wait) > 2*precision || !ends && wait < precision/2 {
					fail(fmt.Sprintf("flow %d has %g s to go; it ends: %v", id, wait, ends))
				}
			}
			for _, id := range due {
				delete(flows.flows, id)
				flows.free = append(flows.free, id)
			}
		}
	}
}

// In a gather all flows share one link, and each has another to itself. Ten times the flows must not take
// much more than ten times the work.
func TestAGatherTakesLinearWork(t *testing.T) {
	gather := func(senders int) (total Work) {
		var s Solver
		for i := range senders {
			s.Add(Flow(i), 1, []Claim{{0, 1, 1}, {platform.LinkID(i + 1), 1, 1}})
			work, _ := s.Solve(float64(i)*1e-3, math.MaxInt)
			total += work
		}
		for s.Len() > 0 {
			_, now := s.Next()
			s.TakeDue(now, precision, nil)
			work, _ := s.Solve(now, math.MaxInt)
			total += work
		}
		return total
	}
	if small, large := gather(1000), gather(10_000); large > 11*small {
		t.Errorf("the work grows from %d to %d", small, large)
	}
}
