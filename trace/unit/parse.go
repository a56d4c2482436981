package unit

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"rankstep/datatype"
)

// ParseSeconds reads a time such as 50us, 50 µs or 1.5s. A bare number is in seconds.
func ParseSeconds(text string) (Seconds, error) {
	value, err := times.parse(text)
	return Seconds(value), err
}

// ParseSpeed reads a speed such as 1Gf, 1gigaflops or 1 Gflop/s. A bare number is in flops per second.
func ParseSpeed(text string) (Speed, error) {
	value, err := speeds.parse(text)
	return Speed(value), err
}

// ParseBandwidth reads a bandwidth such as 125MBps, 125 MB/s or 10Gbps, where B is a byte and b a bit.
// A bare number is in bytes per second.
func ParseBandwidth(text string) (Bandwidth, error) {
	value, err := bandwidths.parse(text)
	return Bandwidth(value), err
}

// ParseBytes reads a whole number of bytes such as 65536, 64KiB or 1.5 MB.
func ParseBytes(text string) (datatype.Bytes, error) {
	// Above 2^53 a float64 would lose the last digits.
	if exact, err := strconv.ParseUint(strings.TrimSpace(text), 10, 63); err == nil {
		return datatype.Bytes(exact), nil
	}
	value, err := sizes.parse(text)
	if err != nil {
		return 0, err
	}
	if value >= math.MaxInt64 {
		return 0, fmt.Errorf("%.80q is too large", text)
	}
	whole := math.Round(value) // 1.1 × 1000 is not quite 1100 in binary
	if math.Abs(value-whole) > 1e-15*whole {
		return 0, fmt.Errorf("%.80q is not a whole number of bytes", text)
	}
	return datatype.Bytes(whole), nil
}

// A quantity is one kind of value, with the worth of each of its units.
type quantity struct {
	name, examples string
	units          units
}

type units map[string]float64

var (
	times = quantity{"time", "50us, 2ms or 1.5s", units{
		"": 1, "s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ns": 1e-9, "ps": 1e-12,
		"m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800,
	}}
	speeds = quantity{"speed", "1Gf or 2.5Gflop/s", units{"": 1}.
		add(decimal, 1, "f", "F", "flop", "flops", "flop/s", "Flops", "Flop/s", "FLOPS", "FLOP/s").
		add(spelled, 1, "flops")}
	bandwidths = quantity{"bandwidth", "125MBps, 1GiB/s or 10Gbps", units{"": 1}.
			add(decimal, 1, "Bps", "B/s").add(decimal, 0.125, "bps", "b/s", "bit/s").
			add(binary, 1, "Bps", "B/s").add(binary, 0.125, "bps", "b/s", "bit/s")}
	sizes = quantity{"size", "4096, 64KiB or 1MB", units{"": 1}.add(decimal, 1, "B").add(binary, 1, "B")}
)

// A series lists the spellings of prefixes that are each step times the one before.
type series struct {
	step     float64
	prefixes []string
}

var (
	decimal = series{1000, []string{"k K", "M", "G", "T", "P", "E", "Z", "Y"}}
	binary  = series{1024, []string{"Ki ki", "Mi", "Gi", "Ti", "Pi", "Ei", "Zi", "Yi"}}
	spelled = series{1000, []string{"kilo", "mega", "giga", "tera", "peta", "exa", "zeta zetta", "yotta"}}
)

// add defines each symbol with every prefix. It multiplies step by step, to round as SimGrid does.
func (u units) add(s series, base float64, symbols ...string) units {
	for _, symbol := range symbols {
		worth := base
		u[symbol] = worth
		for _, spellings := range s.prefixes {
			worth *= s.step
			for prefix := range strings.FieldsSeq(spellings) {
				u[prefix+symbol] = worth
			}
		}
	}
	return u
}

var leadingNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

// parse returns the number times its unit, which is finite and not negative.
func (q quantity) parse(text string) (float64, error) {
	trimmed := strings.TrimSpace(text)
	digits := leadingNumber.FindString(trimmed)
	worth, known := q.units[strings.TrimSpace(trimmed[len(digits):])]
	if digits == "" || !known {
		return 0, fmt.Errorf("%.80q is not a %s such as %s", text, q.name, q.examples)
	}
	number, err := strconv.ParseFloat(digits, 64)
	value := number * worth
	switch {
	case value < 0:
		return 0, fmt.Errorf("%.80q is negative", text)
	case err != nil || math.IsInf(value, 0):
		return 0, fmt.Errorf("%.80q is too large", text)
	}
	return math.Abs(value), nil // "-0" is 0
}
