// Package setting holds the SimGrid settings that change a replay's clocks.
package setting

import (
	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/trace/unit"
)

// Settings are the parameters of the timing model. Copies share their tables, which never change.
type Settings struct {
	// TimingPrecision is the gap below which two dates are one instant.
	TimingPrecision unit.Seconds
	// WorkPrecision is the relative amount below which the solver sees nothing.
	WorkPrecision float64

	// The factors scale a message's latency and its rate, by its size on the wire.
	LatencyFactor, BandwidthFactor Factors
	// TCPGamma is the TCP window in bytes, or 0 for no limit.
	TCPGamma float64
	// WeightS makes slow links count towards a flow's penalty.
	WeightS float64
	// CrossTraffic loads the way back with acknowledgements.
	CrossTraffic bool
	// The default loopback joins a host to itself where the platform declares no such route.
	LoopbackBandwidth unit.Bandwidth
	LoopbackLatency   unit.Seconds

	// EagerLimit is the payload from which a send waits for its message to arrive.
	EagerLimit datatype.Bytes
	// AsyncLimit is the payload from which a message waits for its receive before it travels.
	AsyncLimit datatype.Bytes
	// The overheads are slept around a blocking send, a non-blocking one, and a receive.
	SendOverhead, IsendOverhead, RecvOverhead Overheads

	// TestTime and ProbeTime are the cost of one poll, which grows with each failure if GrowPolls is set.
	TestTime, ProbeTime unit.Seconds
	GrowPolls           bool
	// InitTime is slept before a rank's first action.
	InitTime unit.Seconds
	// FinalBarrier makes the ranks meet after their last action.
	FinalBarrier bool
	// SkipCompute makes compute actions free.
	SkipCompute bool

	Algorithms collective.Choice

	// Notes tell the user of settings that were given but may not do what they expect.
	Notes []string
}

// Factor is a value that holds for sizes above a threshold.
type Factor struct {
	Above datatype.Bytes
	Value float64
}

// Factors is a step function of size, in rising order of threshold.
type Factors []Factor

// At is the value for the largest threshold strictly below size, or 1 if there is none.
func (f Factors) At(size datatype.Bytes) float64 {
	value := 1.0
	for _, step := range f {
		if step.Above >= size {
			break
		}
		value = step.Value
	}
	return value
}

// Overhead is a cost that holds for payloads above a threshold.
type Overhead struct {
	Above          datatype.Bytes
	Fixed, PerByte unit.Seconds
}

// Overheads is a piecewise linear function of size, in rising order of threshold.
type Overheads []Overhead

// At is the cost for the largest threshold strictly below payload, or else for the first.
func (o Overheads) At(payload datatype.Bytes) unit.Seconds {
	if len(o) == 0 {
		return 0
	}
	piece := o[0]
	for _, next := range o[1:] {
		if next.Above < payload {
			piece = next
		}
	}
	return piece.Fixed + unit.Seconds(piece.PerByte*unit.Seconds(payload))
}

// Default is what smpirun uses when it is given no setting.
func Default() Settings {
	return Settings{
		TimingPrecision: 1e-9,
		WorkPrecision:   1e-5,
		LatencyFactor: Factors{
			{0, 2.01467}, {257, 1.95341}, {732, 1.9503}, {1426, 1.61075}, {3484, 1.88101},
			{5776, 2.18796}, {9376, 2.59299}, {15424, 3.48845}, {65472, 11.6436},
		},
		BandwidthFactor: Factors{
			{0, 0.812084}, {257, 0.338112}, {732, 0.341987}, {1426, 0.608902}, {3484, 0.77493},
			{5776, 1.08739}, {9376, 0.58729}, {15424, 0.697866}, {65472, 0.940694},
		},
		TCPGamma:          4194304,
		WeightS:           8775,
		CrossTraffic:      true,
		LoopbackBandwidth: 1e10,
		EagerLimit:        65536,
		TestTime:          1e-4,
		ProbeTime:         1e-4,
		GrowPolls:         true,
	}
}
