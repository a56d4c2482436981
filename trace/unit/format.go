package unit

import (
	"math"
	"strconv"

	"rankstep/datatype"
	"rankstep/trace/wording"
)

// Short prints a duration with four digits and a fitting unit: 218.8 µs, 1.5 ms, 3600 s.
func (s Seconds) Short() string {
	if s == 0 {
		return "0 s"
	}
	return scaled(float64(s)*1e9, 1000, timeUnits, "")
}

// Unit is the unit in which [Seconds.Short] prints a duration other than zero.
func (s Seconds) Unit() string {
	_, unit := scale(float64(s)*1e9, 1000, timeUnits)
	return unit
}

// String prints the rate with four digits: 125 MB/s.
func (b Bandwidth) String() string { return scaled(float64(b), 1000, decimalPrefixes, "B/s") }

// String prints the rate with four digits: 1 Gflop/s.
func (s Speed) String() string { return scaled(float64(s), 1000, decimalPrefixes, "flop/s") }

// Flops prints an amount of computation with four digits: 686.2 kflop.
func Flops(flops float64) string { return scaled(flops, 1000, decimalPrefixes, "flop") }

// ExactBytes prints every digit of a size, for sizes that are compared: 65,537 B.
func ExactBytes(n datatype.Bytes) string { return wording.Count(n) + " B" }

// RoundBytes prints a size with four digits: 64 KiB, 1.526 MiB.
func RoundBytes(n datatype.Bytes) string { return scaled(float64(n), 1024, binaryPrefixes, "B") }

var (
	timeUnits       = []string{"ns", "µs", "ms", "s"}
	decimalPrefixes = []string{"", "k", "M", "G", "T", "P", "E"}
	binaryPrefixes  = []string{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"}
)

// scaled picks the first prefix under which the rounded value stays below step.
func scaled(value, step float64, prefixes []string, symbol string) string {
	value, prefix := scale(value, step, prefixes)
	return fourDigits(value) + " " + prefix + symbol
}

// scale divides a value by step until it is below it, and returns the prefix that then applies.
func scale(value, step float64, prefixes []string) (float64, string) {
	for len(prefixes) > 1 && math.Abs(value) >= step-0.05 {
		value /= step
		prefixes = prefixes[1:]
	}
	return value, prefixes[0]
}

// fourDigits rounds away decimals only, and uses an exponent only for absurd values.
func fourDigits(value float64) string {
	if size := math.Abs(value); size >= 1000 && size < 1e9 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}
