package network

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rankstep/datatype"
	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
)

const hosts = 16

func cluster(t *testing.T, attributes string) *platform.Platform {
	t.Helper()
	return load(t, `<cluster id="c" prefix="n" suffix="" radical="0-15" speed="1Gf" bw="125MBps" `+attributes+`/>`)
}

// twoClusters has messages with no delay, and others that take the same links after one.
const twoClusters = `<zone id="world" routing="Full">
	<cluster id="a" prefix="a" suffix="" radical="0-7" speed="1Gf" bw="125MBps" lat="0" router_id="ra"/>
	<cluster id="b" prefix="b" suffix="" radical="0-7" speed="1Gf" bw="125MBps" lat="0" router_id="rb"/>
	<link id="between" bandwidth="250MBps" latency="100us"/>
	<zoneRoute src="a" dst="b" gw_src="ra" gw_dst="rb"><link_ctn id="between"/></zoneRoute>
</zone>`

func load(t testing.TB, elements string) *platform.Platform {
	t.Helper()
	path := filepath.Join(t.TempDir(), "platform.xml")
	xml := `<platform version="4.1">` + elements + `</platform>`
	if err := os.WriteFile(path, []byte(xml), 0o666); err != nil {
		t.Fatal(err)
	}
	p, err := platform.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func platforms(t *testing.T) []*platform.Platform {
	return []*platform.Platform{
		cluster(t, `lat="50us"`),
		cluster(t, `lat="50us" bb_bw="300MBps" bb_lat="100us"`),
		cluster(t, `lat="50us" bb_bw="600MBps" bb_lat="0" loopback_bw="1GBps" loopback_lat="0"`),
		cluster(t, `lat="0" bb_bw="200MBps" bb_lat="0"`),
		cluster(t, `lat="0"`),
		load(t, twoClusters),
		cluster(t, `lat="5ms" bb_bw="100MBps" bb_lat="1ms" bb_sharing_policy="FATPIPE"`),
		cluster(t, `lat="50us" topology="TORUS" topo_parameters="4,4" loopback_bw="1GBps" loopback_lat="1us"`),
		cluster(t, `lat="50us" topology="FAT_TREE" topo_parameters="2;4,4;1,2;1,2" limiter_link="200MBps"`),
	}
}

var seeds = flag.Uint64("seeds", 270, "how many runs of random traffic to compare with the reference")

// Random traffic must move at the same rates as by the rules alone, and end at the same dates and
// in the same order, all to the last bit. That holds with the model saved and loaded on the way.
func TestModelEqualsTheReference(t *testing.T) {
	platforms := platforms(t)
	var met struct{ bottleneck, crowd, group int }
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		p := platforms[int(seed)%len(platforms)]
		model, rules := New(p, setting.Default(), Shared), newReference(p, setting.Default())
		free := make([]Token, 1+random.IntN(1+random.IntN(120)))
		for i := range free {
			free[i] = Token(i)
		}
		// Few receivers make a bottleneck of a host's own link, and bursts of one size make ties.
		receivers, burst := []int32{1, 2, hosts}[random.IntN(3)], []int{3, 5, 60}[random.IntN(3)]
		sizes := []datatype.Bytes{50_000, 50_000, 0, 1000, 400_000}[:1+random.IntN(5)]
		var got Batch
		for instant := range 200 {
			for range min(len(free), random.IntN(burst)) {
				token := free[len(free)-1]
				free = free[:len(free)-1]
				src, dst := platform.HostID(random.Int32N(hosts)), platform.HostID(random.Int32N(receivers))
				size := sizes[random.IntN(len(sizes))]
				if err := model.Transfer(token, src, dst, size); err != nil {
					t.Fatal(err)
				}
				rules.transfer(token, src, dst, size)
			}
			if random.IntN(25) == 0 {
				var image flat.Image
				model.Save(image.Saver())
				model.Load(image.Loader())
			}
			model.Advance(&got)
			if want := rules.advance(); model.now != rules.now || !slices.Equal(got.Messages, want) {
				t.Fatalf("seed %d, instant %d: %v end at %x, want %v at %x", seed, instant, got.Messages, model.now, want, rules.now)
			}
			for _, want := range rules.pending {
				f := model.links.flows[want.token]
				if f.rate != want.rate || f.left != want.left {
					t.Fatalf("seed %d, instant %d: %x bytes are left at %x, want %x at %x", seed, instant, f.left, f.rate, want.left, want.rate)
				}
				met.crowd += flat.Count(len(f.links[0].members) > crowd)
				met.group += flat.Count(f.group != nil)
			}
			met.bottleneck += flat.Count(model.links.exact.bottleneck.link != nil)
			free = append(free, got.Messages...)
		}
	}
	if min(met.bottleneck, met.crowd, met.group) < 500 {
		t.Errorf("the traffic met a shortcut too seldom to test it: %+v", met)
	}
}

// Three equal messages into one host get a third of its link each, and a fourth message that
// shares a sender with one of them gets the rest of that sender's link.
func TestSharesAreMaxMin(t *testing.T) {
	settings := setting.Default()
	settings.CrossTraffic, settings.BandwidthFactor = false, nil
	m := New(cluster(t, `lat="0"`), settings, Shared)
	routes := [][2]platform.HostID{{1, 0}, {2, 0}, {3, 0}, {3, 4}}
	for token, ends := range routes {
		if err := m.Transfer(Token(token), ends[0], ends[1], 1e9); err != nil {
			t.Fatal(err)
		}
	}
	m.Sleep(0, 0, 1)
	m.Advance(new(Batch))
	for token, want := range []float64{125e6 / 3, 125e6 / 3, 125e6 / 3, 125e6 * 2 / 3} {
		got := m.Progress(Token(token), routes[token][0], routes[token][1], 1e9, 0)
		if math.Abs(float64(got.Rate)-want) > 1e-3 || got.Moved != datatype.Bytes(want) {
			t.Errorf("message %d has moved %d bytes at %v, want %.0f at as many per second", token, got.Moved, got.Rate, want)
		}
	}
}

// BenchmarkLongRoute sends one message half way round a ring. Its time per host must not grow.
func BenchmarkLongRoute(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			ring := load(b, fmt.Sprintf(`<cluster id="c" prefix="n" suffix="" radical="1-%d" speed="1Gf" bw="1GBps" lat="1us"
				topology="TORUS" topo_parameters="%[1]d"/>`, size))
			for b.Loop() {
				m := New(ring, setting.Default(), Shared)
				if err := m.Transfer(1, 0, platform.HostID(size/2), 1000); err != nil {
					b.Fatal(err)
				}
				for m.Pending() > 0 {
					m.Advance(new(Batch))
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/host")
		})
	}
}
