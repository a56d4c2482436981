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
	value uint64
	shape []byte
	variables
	rank    trace.Rank // as source.SplitRank gives it
	compute bool
}

var seed = maphash.MakeSeed()

func lex(block []byte, lines []lexed) []lexed {
	var s shaper
	var latest [1 << 11]int32 // by a hash of their text, places in lines plus one
	for len(block) > 0 {
		var line []byte
		line, block = source.CutLine(block)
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
			l.value = maphash.Bytes(seed, text)
			place := &latest[l.value%uint64(len(latest))]
			if *place > 0 && bytes.Equal(lines[*place-1].text, text) {
				same := &lines[*place-1]
				l.value, l.shape, l.variables = same.value, same.shape, same.variables
			} else {
				l.setShape(&s)
			}
			*place = int32(len(lines))
		}
	}
	return lines
}

// setShape works out the shape of a line whose value is the hash of its text.
func (l *lexed) setShape(s *shaper) {
	l.shape, l.variables = s.shape(l.text)
	if l.variables != (variables{}) {
		l.value = maphash.Bytes(seed, l.shape)
	}
}
