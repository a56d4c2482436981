package why

import (
	"cmp"
	"context"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Hop is one message of a chain. From Departed to Arrived it takes Latency + Transfer + Contention.
type Hop struct {
	From, To trace.Rank
	Bytes    datatype.Bytes
	// Stage and Round place it in a collective's algorithm, as in replay.Message.
	Stage                         trace.Kind
	Round                         int32
	Departed, Arrived             unit.Seconds
	Cost                          network.Cost
	Latency, Transfer, Contention unit.Seconds
	// Sharing is set for the few hops of a chain that lose most to contention.
	Sharing *Sharing
}

// Alone is the rate that the message would get with its route to itself.
func (h Hop) Alone() unit.Bandwidth { return h.Cost.Share * unit.Bandwidth(h.Cost.BandwidthFactor) }

// Rate is the mean rate that it got.
func (h Hop) Rate() unit.Bandwidth {
	return unit.Bandwidth(float64(h.Cost.Size) / float64(h.Transfer+h.Contention))
}

// sharingHops is how many hops are searched for rivals, which means routing all messages under way.
const sharingHops = 8

// communication explains the time from when the waiting ended to when the action's own flops began.
func (x *explainer) communication(ctx context.Context, engineAt EngineAt) error {
	t, err := findChain(ctx, x.h, x.Action, engineAt)
	if err != nil {
		return err
	}
	var events []*chainEvent
	for l := t.chain; l != nil && l.end > x.busy; l = l.before {
		if l.end <= x.Span.Local {
			events = append(events, l)
		}
	}
	var polling, overhead, flops unit.Seconds
	var reduction float64
	since := x.busy
	for _, l := range slices.Backward(events) {
		switch l.kind {
		case Transfer:
			if err := x.addHop(t.engine, l.message); err != nil {
				return err
			}
		case Computing:
			flops, reduction = flops+l.end-since, l.flops
		case Polling:
			polling += l.end - since
		default:
			overhead += l.end - since
		}
		since = l.end
	}
	x.findRivals(t)
	x.add(Polling, polling, "%s", x.pollDetail())
	x.add(Overhead, overhead, "what smpi/os, smpi/ois and smpi/or charge around sends and receives")
	x.addChainParts()
	x.add(Computing, flops, "what was left of the %s of the non-blocking collective", unit.Flops(reduction))
	return nil
}

func (x *explainer) addHop(e *replay.Engine, m *replay.Message) error {
	send := m.Send()
	cost, err := e.Cost(send.Action.Rank, send.Peer, send.Bytes)
	if err != nil {
		return err
	}
	h := Hop{
		From: send.Action.Rank, To: send.Peer, Bytes: send.Bytes, Stage: m.Stage, Round: m.Round,
		Departed: m.Departed, Arrived: m.Arrived, Cost: cost, Latency: latencyOf(cost),
	}
	h.Transfer, h.Contention = x.splitExcess(h.Arrived-h.Departed-h.Latency,
		unit.Seconds(float64(cost.Size)/float64(h.Alone())))
	x.Chain = append(x.Chain, h)
	return nil
}

func latencyOf(c network.Cost) unit.Seconds { return c.Latency * unit.Seconds(c.LatencyFactor) }

// worstHops lists the hops that lose most to contention, the worst first.
func (x *explainer) worstHops() []*Hop {
	var worst []*Hop
	for i := range x.Chain {
		if x.Chain[i].Contention > 0 {
			worst = append(worst, &x.Chain[i])
		}
	}
	slices.SortStableFunc(worst, func(a, b *Hop) int { return cmp.Compare(b.Contention, a.Contention) })
	return worst[:min(len(worst), sharingHops)]
}

func (x *explainer) findRivals(t *chainFinder) {
	for _, h := range x.worstHops() {
		h.Sharing = findSharing(t.engine, h, t.flights)
	}
}

func (x *explainer) addChainParts() {
	if len(x.Chain) == 0 {
		return
	}
	var latency, transfer, contention unit.Seconds
	var size datatype.Bytes
	for _, h := range x.Chain {
		latency, transfer, contention = latency+h.Latency, transfer+h.Transfer, contention+h.Contention
		size += h.Cost.Size
	}
	first := x.Chain[0]
	if len(x.Chain) == 1 {
		x.add(Latency, latency, "%s from rank %d to rank %d × factor %g", first.Cost.Latency.Short(),
			first.From, first.To, first.Cost.LatencyFactor)
		x.add(Transfer, transfer, "(%s + %s envelope) / (%v × factor %g)",
			unit.ExactBytes(first.Bytes), unit.ExactBytes(network.Envelope),
			first.Cost.Share, first.Cost.BandwidthFactor)
	} else {
		x.add(Latency, latency, "of %s, one after another", wording.Counted(len(x.Chain), "message"))
		x.add(Transfer, transfer, "of their %s with envelopes, each as if alone", unit.ExactBytes(size))
	}
	x.add(Contention, contention, "%s", x.contentionDetail())
	if early := x.busy - first.Departed; early > 0 {
		x.add(Overlap, -early, "the message from rank %d had been under way since %v", first.From, first.Departed)
	}
}
