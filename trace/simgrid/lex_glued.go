package simgrid

import (
	"bytes"
	"iter"
	"regexp"

	"rankstep/trace"
	"rankstep/trace/source"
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
func ownPart(t *trace.Trace, ref trace.Ref, line []byte) []byte {
	for earlier := (trace.Ref{Rank: ref.Rank, Index: ref.Index - 1}); ; {
		first, rest := cutGlued(line)
		if rest == nil {
			return first
		}
		if rank, _, _ := source.SplitRank(first); rank == ref.Rank {
			if earlier.Index < 0 || t.LineNumber(earlier) != t.LineNumber(ref) {
				return first
			}
			earlier.Index--
		}
		line = rest
	}
}

// unglued yields each action of some lines by itself.
func unglued(lines iter.Seq2[uint32, []byte]) iter.Seq2[uint32, []byte] {
	return func(yield func(uint32, []byte) bool) {
		for line, rest := range lines {
			for rest != nil {
				var text []byte
				text, rest = cutGlued(rest)
				if !yield(line, text) {
					return
				}
			}
		}
	}
}
