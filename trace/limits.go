package trace

import "errors"

// Limits on a trace. They lie well above real use, and keep a damaged file from taking
// all memory or overflowing a size.
const (
	MaxRanks = 1 << 20 // ranks in a trace
	// MaxAbsentRanks is how many ranks may have no line, so that one mistyped rank does not make a huge world.
	MaxAbsentRanks = 1 << 14
	MaxLineBytes   = 1 << 27 // length of one line; the zeros of a block reduce-scatter fill megabytes
	MaxBytes       = 1 << 42 // count and size of one side of an action
	MaxAmount      = 1e100   // flops or seconds of one action
	MaxActions     = 1 << 30 // actions in a trace
	MaxLines       = 1 << 31 // lines in a file
	MaxTextBytes   = 1 << 35 // text that comes out of compressed files and streams
	// MaxInflation is how many times larger than its file a compressed text may be, past its first gigabyte.
	MaxInflation = 1 << 9
)

// ErrLimit is wrapped by the errors that Load returns for input past a limit.
var ErrLimit = errors.New("past a limit")
