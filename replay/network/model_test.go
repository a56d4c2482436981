package network

import (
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
	path := filepath.Join(t.TempDir(), "platform.xml")
	xml := `<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-15" speed="1Gf" bw="125MBps" ` +
		attributes + `/></platform>`
	if err := os.WriteFile(path, []byte(xml), 0o666); err != nil {
		t.Fatal(err)
	}
	p, err := platform.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Random traffic must end at the same dates and in the same order with and without the
// shortcuts, and with snapshots restored on the way.
func TestShortcutsEqualTheGeneralSolve(t *testing.T) {
	platforms := []*platform.Platform{
		cluster(t, `lat="50us"`),
		cluster(t, `lat="50us" bb_bw="300MBps" bb_lat="100us"`),
		cluster(t, `lat="50us" bb_bw="600MBps" bb_lat="0" loopback_bw="1GBps" loopback_lat="0"`),
		cluster(t, `lat="0" bb_bw="200MBps" bb_lat="0"`),
		cluster(t, `lat="5ms" bb_bw="100MBps" bb_lat="1ms" bb_sharing_policy="FATPIPE"`),
		cluster(t, `lat="50us" topology="TORUS" topo_parameters="4,4" loopback_bw="1GBps" loopback_lat="1us"`),
	}
	hubs := 0
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := platforms[int(seed)%len(platforms)]
		quick, general := New(p, setting.Default(), Shared), New(p, setting.Default(), Shared)
		general.links.noShortcuts = true
		free := make([]Token, 1+random.IntN(60))
		for i := range free {
			free[i] = Token(i)
		}
		// Few receivers make a hub of a host's own link.
		receivers := []int32{1, 2, hosts}[random.IntN(3)]
		var got, want Batch
		for instant := range 400 {
			for range min(len(free), random.IntN(5)) {
				token := free[len(free)-1]
				free = free[:len(free)-1]
				src, dst := platform.HostID(random.Int32N(hosts)), platform.HostID(random.Int32N(receivers))
				size := []datatype.Bytes{0, 1000, 50_000, 50_000, 400_000}[random.IntN(5)]
				if quick.Transfer(token, src, dst, size) != nil || general.Transfer(token, src, dst, size) != nil {
					t.Fatal("no route")
				}
			}
			if random.IntN(25) == 0 {
				var image flat.Image
				quick.Save(image.Saver())
				quick.Load(image.Loader())
			}
			quick.Advance(&got)
			general.Advance(&want)
			if quick.Now() != general.Now() || !slices.Equal(got.Messages, want.Messages) {
				t.Fatalf("seed %d, instant %d: %v end at %x, want %v at %x",
					seed, instant, got.Messages, quick.now, want.Messages, general.now)
			}
			for f := range general.links.pendingFlows {
				got, want := quick.Progress(f.token), general.Progress(f.token)
				if got.Limit != NoLink && want.Limit != NoLink && p.Link(got.Limit) == p.Link(want.Limit) {
					got.Limit = want.Limit // equal links fill up together
				}
				if got != want {
					t.Fatalf("seed %d, instant %d: the progress is %v, want %v", seed, instant, got, want)
				}
			}
			hubs += count(quick.links.hub.link != nil)
			free = append(free, got.Messages...)
		}
	}
	if hubs < 1000 {
		t.Errorf("only %d instants had a hub, too few to test it", hubs)
	}
}

// Three equal messages into one host get a third of its link each, and a fourth message that
// shares a sender with one of them gets the rest of that sender's link.
func TestSharesAreMaxMin(t *testing.T) {
	settings := setting.Default()
	settings.CrossTraffic, settings.BandwidthFactor = false, nil
	m := New(cluster(t, `lat="0"`), settings, Shared)
	for token, ends := range [][2]platform.HostID{{1, 0}, {2, 0}, {3, 0}, {3, 4}} {
		if err := m.Transfer(Token(token), ends[0], ends[1], 1e9); err != nil {
			t.Fatal(err)
		}
	}
	m.Sleep(0, 0, 1)
	m.Advance(new(Batch))
	for token, want := range []float64{125e6 / 3, 125e6 / 3, 125e6 / 3, 125e6 * 2 / 3} {
		got := m.Progress(Token(token))
		if math.Abs(float64(got.Rate)-want) > 1e-3 || got.Moved != datatype.Bytes(want) {
			t.Errorf("message %d has moved %d bytes at %v, want %.0f at as many per second", token, got.Moved, got.Rate, want)
		}
	}
}
