package full

import (
	"bytes"
	"hash/maphash"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// A lexed line has had the work done that depends on no other line.
type lexed struct {
	text []byte // after the rank, or all of a line that has none
	// value is the word of a plain compute, and otherwise a hash of the shape.
	value   uint64
	shape   []byte
	tags    lineTags
	rank    trace.Rank // as source.SplitRank gives it
	compute bool
}

var seed = maphash.MakeSeed()

func lex(block []byte, lines []lexed) []lexed {
	s := shaper{shapes: make([]byte, 0, len(block)/2)} // they outlive the call, so each block has its own
	for len(block) > 0 {
		line := block
		if end := bytes.IndexByte(block, '\n'); end >= 0 {
			line, block = block[:end], block[end+1:]
		} else {
			block = nil
		}
		if n := len(line); n > 0 && line[n-1] == '\r' {
			line = line[:n-1]
		}
		rank, text, _ := source.SplitRank(line)
		lines = append(lines, lexed{})
		l := &lines[len(lines)-1]
		l.text, l.rank = text, rank
		const compute = "compute "
		if len(text) > len(compute) && string(text[:len(compute)]) == compute {
			flops, length := syntax.ScanShortReal(text[len(compute):])
			l.value, l.compute = uint64(trace.PackCompute(flops)), len(compute)+length == len(text)
		}
		if rank == trace.NoRank {
			l.text = line
		} else if !l.compute {
			l.shape, l.tags = s.shape(text)
			l.value = maphash.Bytes(seed, l.shape)
		}
	}
	return lines
}
