package trace

import (
	"bytes"
	"regexp"
)

// Release 3.17 writes no newline after an allGather, so the next line is glued to its
// receive type: "0 allGather 4 4 1 10 barrier". Such actions share a line number.

var gluedLine = regexp.MustCompile(`^(\d+) allGather \d+ \d+ (-1|\d|) (-?\d+) [A-Za-z]`)

// cutGlued cuts the first action off a line. The rest is nil unless another is glued to it.
func cutGlued(line []byte) (first, rest []byte) {
	if _, name, _ := bytes.Cut(line, []byte(" ")); !bytes.HasPrefix(name, []byte("allGather ")) {
		return line, nil
	}
	match := gluedLine.FindSubmatchIndex(line)
	if match == nil {
		return line, nil
	}
	rank, sendType, joint := line[match[2]:match[3]], line[match[4]:match[5]], line[match[6]:match[7]]
	// MPI_BYTE is written as nothing. The next line is the same rank's, unless the file is merged.
	typeLength := len(joint) - len(rank)
	switch {
	case joint[0] == '-':
		typeLength = min(len("-1"), len(joint))
	case bytes.HasSuffix(joint, rank) && typeLength <= 1:
	default:
		typeLength = min(len(sendType), 1, len(joint)-1)
	}
	return line[:match[6]+typeLength], line[match[6]+typeLength:]
}

// ownPart is the text of the action at ref, given that of its whole line.
func (t *Trace) ownPart(ref Ref, line []byte) []byte {
	for earlier := (Ref{ref.Rank, ref.Index - 1}); ; {
		first, rest := cutGlued(line)
		if rest == nil {
			return first
		}
		if rank, _, _ := splitRank(first); rank == ref.Rank {
			if earlier.Index < 0 || t.entry(earlier).line != t.entry(ref).line {
				return first
			}
			earlier.Index--
		}
		line = rest
	}
}
