// Package unit names the physical quantities of a replay, and reads and prints them.
package unit

import "strconv"

// Seconds is a simulated time or duration.
type Seconds float64

// String prints the time as SimGrid does, with six decimals and no unit.
func (s Seconds) String() string { return strconv.FormatFloat(float64(s), 'f', 6, 64) }

// Bandwidth is a rate in bytes per second.
type Bandwidth float64

// Speed is a rate in flops per second.
type Speed float64
