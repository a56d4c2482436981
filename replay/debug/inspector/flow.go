package inspector

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// A flow is all that a member sends to one peer in one round, or all that it receives from one.
type flow struct {
	round int
	// peer is a rank of the communicator.
	peer           trace.Rank
	sends          bool
	messages       int
	total, largest datatype.Bytes
}

// segments words the messages of a flow: "128 × 8 KiB", or "3 × ≤8 KiB" if some are shorter.
func (f flow) segments() string {
	bound := ""
	if f.total < datatype.Bytes(f.messages)*f.largest {
		bound = "≤"
	}
	return fmt.Sprintf("%d × %s%s", f.messages, bound, unit.RoundBytes(f.largest))
}

// flowsOf folds a schedule into flows, in the order of their rounds.
func flowsOf(ops []collective.Op) (flows []flow) {
	type key struct {
		round, way int32 // way is twice the peer, and one more for sends
	}
	places := map[key]int{}
	for _, op := range ops {
		if op.Verb.IsWait() {
			continue
		}
		sends := op.Verb.IsSend()
		k := key{op.Round, 2 * int32(op.Peer)}
		if sends {
			k.way++
		}
		place, seen := places[k]
		if !seen {
			place = len(flows)
			places[k], flows = place, append(flows, flow{round: int(op.Round), peer: op.Peer, sends: sends})
		}
		f := &flows[place]
		f.messages, f.total, f.largest = f.messages+1, f.total+op.Bytes, max(f.largest, op.Bytes)
	}
	slices.SortStableFunc(flows, func(a, b flow) int { return cmp.Compare(a.round, b.round) })
	return flows
}
