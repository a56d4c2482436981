package source

import (
	"bytes"

	"rankstep/trace"
)

// CutLine cuts the first line from a block, and drops its LF or CRLF.
func CutLine(block []byte) (line, rest []byte) {
	line = block
	if end := bytes.IndexByte(block, '\n'); end >= 0 {
		line, rest = block[:end], block[end+1:]
	}
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	return line, rest
}

// What SplitRank finds in place of a rank.
const (
	blankLine trace.Rank = -2
	hugeRank  trace.Rank = -3
)

// SplitRank cuts a line into its rank and what follows the blanks after it. The rank is
// NoRank, blankLine or hugeRank if there is no valid one. Plain says that it is spelt
// as SimGrid expects.
func SplitRank(line []byte) (rank trace.Rank, rest []byte, plain bool) {
	i := 0
	for i < len(line) && IsBlank(line[i]) {
		i++
	}
	start, n := i, 0
	for ; i < len(line) && line[i]-'0' <= 9; i++ {
		n = min(n*10+int(line[i]-'0'), trace.MaxRanks)
	}
	switch {
	case i == start && (i == len(line) || line[i] == '#'):
		return blankLine, nil, true
	case i == start || i < len(line) && !IsBlank(line[i]):
		return trace.NoRank, nil, true
	case n == trace.MaxRanks:
		return hugeRank, nil, true
	}
	plain = line[start] != '0' || i == start+1
	for i < len(line) && IsBlank(line[i]) {
		i++
	}
	return trace.Rank(n), line[i:], plain
}

// IsBlank reports whether a byte separates the fields of a line.
func IsBlank(c byte) bool { return c == ' ' || c == '\t' }
