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
	// The shape is nil for a plain compute, which has its word, and for a line without a rank.
	*shape
	word trace.Word
	rank trace.Rank // as source.SplitRank gives it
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
		if rank == trace.NoRank {
			l.text = line
			continue
		}
		const compute = "compute "
		if len(text) > len(compute) && string(text[:len(compute)]) == compute {
			if flops, length := syntax.ScanShortReal(text[len(compute):]); len(compute)+length == len(text) {
				l.word = trace.PackCompute(flops)
				continue
			}
		}
		hash := maphash.Bytes(seed, text)
		place := &latest[hash%uint64(len(latest))]
		if *place > 0 && bytes.Equal(lines[*place-1].text, text) {
			l.shape = lines[*place-1].shape
		} else {
			l.shape = s.shapeOf(text, hash)
		}
		*place = int32(len(lines))
	}
	return lines
}
