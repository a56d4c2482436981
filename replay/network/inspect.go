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

// Progress describes a message in flight, as of the last solve.
func (m *Model) Progress(token Token) Progress {
	if int(token) >= len(m.links.flows) || m.links.flows[token].phase == idle {
		return Progress{Limit: NoLink}
	}
	f := m.links.flows[token]
	p := Progress{Size: datatype.Bytes(f.size), Limit: f.limit}
	if m.now >= f.updated {
		p.Moved = datatype.Bytes(min(f.size, f.size-f.left+f.rate*(m.now-f.updated)))
		p.Rate = unit.Bandwidth(f.rate)
	}
	return p
}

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
