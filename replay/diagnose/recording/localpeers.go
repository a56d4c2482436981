package recording

import (
	"rankstep/replay"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// LocalPeers reports whether all calls without a partner pair up once peers are read as ranks
// within blocks, strides, or two parts of the world.
func LocalPeers(p *pass.Pass, all []*balance.Imbalance) bool {
	if p.Trace.Assumes(trace.AssumedAnySource) || p.Trace.Assumes(trace.AssumedNullPeer) {
		return false // releases that write -333 write world ranks
	}
	receives := map[trace.Envelope]int{}
	for _, b := range all {
		if b.Side == replay.Receiver {
			receives[b.Envelope] = b.Excess
		}
	}
	if len(all) == 0 || 2*len(receives) != len(all) {
		return false
	}
	ranks := trace.Rank(p.Trace.Ranks())
	for n := trace.Rank(1); n <= ranks-2; n++ {
		for _, local := range [...]layout{
			func(r trace.Rank) (first, step trace.Rank) { return r / n * n, 1 },
			func(r trace.Rank) (first, step trace.Rank) { return r % n, n },
			func(r trace.Rank) (first, step trace.Rank) { return min(r/n, 1) * n, 1 },
		} {
			if pairsUp(all, receives, local) {
				return true
			}
		}
	}
	return false
}

// layout gives a rank the communicator of first, first + step and so on.
type layout func(trace.Rank) (first, step trace.Rank)

// pairsUp reports whether the spare sends meet the spare receives once peers are read within a layout.
func pairsUp(all []*balance.Imbalance, receives map[trace.Envelope]int, local layout) bool {
	// One wrong peer can pair up by chance, so both ends of some message must be off.
	bothOff := false
	for _, b := range all {
		if b.Side != replay.Sender {
			continue
		}
		first, step := local(b.Source)
		seen := trace.Envelope{Comm: b.Comm, Source: (b.Source - first) / step, Dest: first + b.Dest*step, Tag: b.Tag}
		if other, _ := local(seen.Dest); other != first || receives[seen] != b.Excess {
			return false
		}
		bothOff = bothOff || seen.Source != b.Source && seen.Dest != b.Dest
	}
	return bothOff
}
