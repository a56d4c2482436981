package setting

import (
	"fmt"
	"math"
)

// Validate reports a value with which no replay can run, such as those of the zero Settings.
func (s *Settings) Validate() error {
	type quantity struct {
		name      string
		value     float64
		mayBeZero bool
	}
	quantities := []quantity{
		{"TimingPrecision", float64(s.TimingPrecision), false},
		{"WorkPrecision", s.WorkPrecision, false},
		{"LoopbackBandwidth", float64(s.LoopbackBandwidth), false},
		{"LoopbackLatency", float64(s.LoopbackLatency), true},
		{"TCPGamma", s.TCPGamma, true},
		{"WeightS", s.WeightS, true},
	}
	for _, factor := range s.BandwidthFactor {
		quantities = append(quantities, quantity{"BandwidthFactor", factor.Value, false})
	}
	for _, factor := range s.LatencyFactor {
		quantities = append(quantities, quantity{"LatencyFactor", factor.Value, true})
	}
	for _, q := range quantities {
		if !(q.value > 0 || q.value == 0 && q.mayBeZero) || math.IsInf(q.value, 0) {
			return fmt.Errorf("the setting %s cannot be %v: start from setting.Default", q.name, q.value)
		}
	}
	return nil
}
