package network

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rankstep/datatype"
	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
)

type transfer struct {
	src, dst platform.HostID
	size     datatype.Bytes
}

func randomTransfer(random *rand.Rand, receivers int32) transfer {
	return transfer{platform.HostID(random.Int32N(hosts)), platform.HostID(random.Int32N(receivers)),
		[]datatype.Bytes{50_000, 50_000, 0, 1000, 400_000}[random.IntN(5)]}
}

func (x transfer) start(t *testing.T, m *Model, token Token) {
	t.Helper()
	if err := m.Transfer(token, x.src, x.dst, x.size); err != nil {
		t.Fatal(err)
	}
}

// Each token sends three messages in turn. With the incremental solver they must end when they do by SimGrid's
// rules, once those overbook no link. SimGrid also closes a link a little before it is full.
func TestIncrementalDatesAreThoseOfTheRules(t *testing.T) {
	platforms := platforms(t)
	for seed := range uint64(90) {
		random := rand.New(rand.NewPCG(seed, 2))
		p := platforms[int(seed)%len(platforms)]
		model, rules := New(p, setting.Default(), Shared), newReference(p, setting.Default())
		model.links.thresholds, rules.neverOverbooks = thresholds{}, true
		plans, receivers := make([][3]transfer, 1+random.IntN(40)), []int32{2, hosts}[random.IntN(2)]
		for token := range plans {
			for turn := range plans[token] {
				plans[token][turn] = randomTransfer(random, receivers)
			}
		}
		run := func(start func(Token, transfer), advance func() ([]Token, float64)) [][]float64 {
			dates := make([][]float64, len(plans))
			for token, plan := range plans {
				start(Token(token), plan[0])
			}
			for left := 3 * len(plans); left > 0; {
				ended, now := advance()
				for _, token := range ended {
					dates[token], left = append(dates[token], now), left-1
					if turn := len(dates[token]); turn < 3 {
						start(token, plans[token][turn])
					}
				}
			}
			return dates
		}
		got := run(func(token Token, x transfer) { x.start(t, model, token) }, func() ([]Token, float64) {
			var batch Batch
			model.Advance(&batch)
			return batch.Messages, model.now
		})
		want := run(func(token Token, x transfer) { rules.transfer(token, x.src, x.dst, x.size) },
			func() ([]Token, float64) { return rules.advance(), rules.now })
		for token := range want {
			if !slices.EqualFunc(got[token], want[token], func(a, b float64) bool { return math.Abs(a-b) < 1e-8+1e-5*b }) {
				t.Fatalf("seed %d: token %d ends at %v, want %v", seed, token, got[token], want[token])
			}
		}
	}
}

// Traffic that swells and ebbs goes from one solver to the other. A model that is saved and loaded on the way must
// do the same to the last bit, and no handover may lose or gain bytes.
func TestSnapshotsHoldAcrossHandovers(t *testing.T) {
	platforms, handovers := platforms(t), 0
	for seed := range uint64(90) {
		random := rand.New(rand.NewPCG(seed, 3))
		var models [3]*Model
		for i := range models {
			models[i] = New(platforms[int(seed)%len(platforms)], setting.Default(), Shared)
			models[i].links.thresholds = thresholds{many: 16, budget: 50}
		}
		model, twin, spare := models[0], models[1], models[2]
		moved, flying := map[Token]float64{}, map[Token]transfer{}
		for instant := range 400 {
			for token := range Token(60) {
				if _, busy := flying[token]; !busy && (instant%100 == 0 || random.IntN(300) == 0) {
					flying[token], moved[token] = randomTransfer(random, hosts), 0
					flying[token].start(t, model, token)
					flying[token].start(t, twin, token)
				}
			}
			if random.IntN(5) == 0 {
				var image flat.Image
				twin.Save(image.Saver())
				spare.Load(image.Loader())
				twin, spare = spare, twin
			}
			before, since := model.links.inCharge, model.now
			work, _ := model.solve()
			model.solve() // which hands over if the first has spent the budget
			rates := map[Token]float64{}
			for token, x := range flying {
				rates[token] = float64(model.Progress(token, x.src, x.dst, x.size, 0).Rate)
			}
			var got, again Batch
			model.Advance(&got)
			twinWork, _ := twin.solve()
			twin.Advance(&again)
			if model.now != twin.now || work != twinWork || !slices.Equal(got.Messages, again.Messages) {
				t.Fatalf("seed %d, instant %d: %v end at %x for %d work, but after a snapshot %v at %x for %d",
					seed, instant, got.Messages, model.now, work, again.Messages, twin.now, twinWork)
			}
			for token, rate := range rates {
				moved[token] += rate * (model.now - since)
			}
			for _, token := range got.Messages {
				if size := float64(flying[token].size + Envelope); math.Abs(moved[token]-size) > 1e-3+2e-9*rates[token] {
					t.Fatalf("seed %d, instant %d: %g of %g bytes have moved", seed, instant, moved[token], size)
				}
				delete(flying, token)
			}
			handovers += flat.Count(model.links.inCharge != before)
		}
	}
	if handovers < 200 {
		t.Errorf("only %d handovers were tested", handovers)
	}
}

// The incremental solver takes over only if more than many messages move, and the budget is spent on so many.
func TestWhenTheSolverChanges(t *testing.T) {
	for _, c := range []struct {
		messages  int
		budget    Work
		stayExact bool
		want      Solver
	}{
		{messages: 32, want: Exact},
		{messages: 33, want: Incremental},
		{messages: 33, budget: 1, want: Exact}, // it is spent only when no more than 32 are left
		{messages: 34, budget: 1, want: Incremental},
		{messages: 64, budget: 1e6, want: Exact},
		{messages: 64, stayExact: true, want: Exact},
	} {
		settings := setting.Default()
		settings.BandwidthFactor = nil
		m := New(cluster(t, `lat="0"`), settings, Shared)
		m.links.thresholds = thresholds{many: 32, budget: c.budget}
		if c.stayExact {
			m.StayExact()
		}
		total := 0.0
		for i := range c.messages {
			size := datatype.Bytes(1000 * (i + 1))
			transfer{platform.HostID(1 + i%15), 0, size}.start(t, m, Token(i))
			total += float64(size + Envelope)
		}
		for m.Pending() > 0 {
			m.Advance(new(Batch))
		}
		// The receiver's link is always full.
		if got, _ := m.Solver(); got != c.want || math.Abs(m.now-total/125e6) > 1e-9 {
			t.Errorf("%+v: the %v solver ends at %g, want %g", c, got, m.now, total/125e6)
		}
	}
}

// Equal messages end together, which is little work. They stay with the exact solver even after a phase that did not.
func TestACheapPhaseStaysExact(t *testing.T) {
	m := New(cluster(t, `lat="0"`), setting.Default(), Shared)
	m.links.thresholds = thresholds{many: 32, budget: 6400}
	for _, phase := range []struct {
		messages, step int
		switches       bool
	}{{400, 1000, true}, {40, 0, false}, {400, 1000, true}} {
		for i := range phase.messages {
			transfer{platform.HostID(1 + i%15), 0, datatype.Bytes(100_000 + phase.step*i)}.start(t, m, Token(i))
		}
		switched := false
		for m.Pending() > 0 {
			m.Advance(new(Batch))
			switched = switched || m.links.inCharge == Incremental
		}
		if switched != phase.switches {
			t.Errorf("%+v: switched is %t", phase, switched)
		}
	}
}
