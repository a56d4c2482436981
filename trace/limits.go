package trace

import "errors"

// Limits on a trace. They lie well above real use, and keep a damaged file from taking
// all memory or overflowing a size.
const (
	MaxRanks = 1 << 20 // ranks in a trace
	// MaxAbsentRanks is how many ranks may have no line, so that one mistyped rank does not make a huge world.
	MaxAbsentRanks = 1 << 14
	MaxBytes       = 1 << 42 // count and size of one side of an action
	MaxAmount      = 1e100   // flops or seconds of one action
	MaxActions     = 1 << 30 // actions in a trace
)

// ErrLimit is wrapped by the errors for input past a limit.
var ErrLimit = errors.New("past a limit")
