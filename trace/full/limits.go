package full

// Limits on a full trace, beside those on any trace.
const (
	MaxNameBytes    = 255     // length of a name
	MaxComms        = 1 << 20 // declared communicators
	MaxMembers      = 1 << 24 // their members, in all
	MaxTypes        = 1 << 18 // declared types
	MaxRequestNames = 1 << 26 // distinct names of requests and messages
	MaxDetailBytes  = 1 << 31 // arguments and results, as they are stored
	maxWords        = 1 << 22 // words in a line, or items in a list
)
