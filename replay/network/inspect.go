package network

import (
	"rankstep/datatype"
	"rankstep/replay/platform"
	"rankstep/trace/unit"
)

// NoLink is the Limit of a message that no link limits.
const NoLink platform.LinkID = -1

// Progress is how far a message in flight has come.
type Progress struct {
	// Size is the payload and the envelope, of which Moved have crossed.
	Size, Moved datatype.Bytes
	// Rate is 0 while the message is still crossing the latency of its route.
	Rate unit.Bandwidth
	// Limit is the link that set the rate. It is NoLink if there is no rate yet, or if
	// the TCP window did.
	Limit platform.LinkID
}

// Progress describes a message that Transfer started at the time departed, as of the last solve.
func (m *Model) Progress(token Token, src, dst platform.HostID, payload datatype.Bytes, departed unit.Seconds) Progress {
	p := Progress{Size: payload + Envelope, Limit: NoLink}
	left, rate := float64(p.Size), 0.0
	switch m.mode {
	case Shared:
		if f := m.links.flowOf(token); f.phase == active {
			left, rate, p.Limit = m.links.solver.progress(f, m.now)
		}
	case Uncontended:
		if trip, _ := m.tripAlone(src, dst, payload, float64(departed)); m.now >= trip.start {
			left, rate = left-trip.rate*(m.now-trip.start), trip.rate
		}
	}
	p.Moved, p.Rate = datatype.Bytes(float64(p.Size)-min(max(left, 0), float64(p.Size))), unit.Bandwidth(rate)
	return p
}

// Competing is the number of messages in flight that share links, or will after their delay.
func (m *Model) Competing() int { return m.links.pending }

// Cost is the arithmetic of one message with no rival: it takes
// Latency × LatencyFactor + Size / (Share × BandwidthFactor).
type Cost struct {
	Size                           datatype.Bytes // the payload and the envelope
	Latency                        unit.Seconds
	Share                          unit.Bandwidth
	LatencyFactor, BandwidthFactor float64
}

// Cost tells what a message costs with its route to itself.
func (m *Model) Cost(src, dst platform.HostID, payload datatype.Bytes) (Cost, error) {
	r, err := m.routes.between(src, dst)
	if err != nil {
		return Cost{}, err
	}
	size := payload + Envelope
	return Cost{
		Size: size, Latency: unit.Seconds(r.latency), Share: unit.Bandwidth(r.alone),
		LatencyFactor: m.settings.LatencyFactor.At(size), BandwidthFactor: m.settings.BandwidthFactor.At(size),
	}, nil
}
