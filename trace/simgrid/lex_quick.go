package simgrid

import (
	"encoding/binary"
	"math"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// Nearly every line of a large trace is a compute, a message or a wait, spelt as the
// recorder spells it. The quick path reads those in one sweep, without splitting them.
// It takes only lines whose numbers call for no rule, and leaves the rest to the parser.

var quickKinds = [...]trace.Kind{
	trace.Compute, trace.Send, trace.Isend, trace.Recv, trace.Irecv, trace.Wait, trace.Test,
}

// quickNames are the names of quickKinds, each with its space, as little-endian words.
var quickNames = func() (names [32]struct {
	text, mask uint64
	length     int
	kind       trace.Kind
	place      uint8 // in quickKinds
}) {
	for i, k := range quickKinds {
		var padded [8]byte
		length := copy(padded[:], k.String()+" ")
		text := binary.LittleEndian.Uint64(padded[:])
		entry := &names[quickSlot(text)]
		entry.text, entry.mask, entry.length = text, math.MaxUint64>>(64-8*length), length
		entry.kind, entry.place = k, uint8(i)
	}
	return names
}()

// quickSlot tells the names apart by their first two letters.
func quickSlot(text uint64) uint64 { return (text + text>>7) & 31 }

// A model is what the parser noted for one line with the same kind and type.
type model struct {
	known, usable bool
	flags         trace.Flags
	notes
}

// quick lexes the line at the start of text and returns its length with the newline, or
// 0 if it must be left to the parser.
func (l *lexer) quick(text []byte, out *lexed) int {
	rank, i := syntax.ScanDigits(text, 0)
	if i == 0 || i+9 > len(text) || text[i] != ' ' || rank >= trace.MaxRanks || text[0] == '0' && i > 1 {
		return 0
	}
	start := i + 1
	head := binary.LittleEndian.Uint64(text[start:])
	name := &quickNames[quickSlot(head)]
	if head&name.mask != name.text || name.length == 0 {
		return 0
	}
	out.rank, i = trace.Rank(rank), start+name.length
	if name.kind == trace.Compute {
		flops, length := syntax.ScanShortReal(text[i:])
		out.word = trace.PackCompute(flops)
		if length == 0 {
			return 0
		}
		return endOfLine(text, i+length)
	}

	isWait := name.kind.IsCompletion()
	var numbers [4]int64
	for n := range numbers {
		from := i
		numbers[n], i = syntax.ScanDigits(text, i)
		if i == from {
			return 0
		}
		if n == 3 || n == 2 && isWait {
			break
		}
		if i == len(text) || text[i] != ' ' {
			return 0
		}
		i++
	}
	end, id := endOfLine(text, i), numbers[3]
	var w trace.Word
	var ok bool
	if isWait {
		key := trace.Key{Src: trace.Rank(numbers[0]), Dst: trace.Rank(numbers[1]), Tag: trace.Tag(numbers[2])}
		if l.parser.options.shiftedKeys {
			key.Src, key.Dst = syntax.Unshift(key.Src), syntax.Unshift(key.Dst)
		}
		w, ok = trace.PackWait(name.kind, key)
	} else if id <= int64(datatype.MaxID) && numbers[2] > 0 {
		w, ok = trace.PackMessage(name.kind, trace.Rank(numbers[0]), trace.Tag(numbers[1]), numbers[2], datatype.ID(id))
	}
	if end == 0 || !ok {
		return 0
	}
	m := &l.models[name.place][id]
	if !m.known {
		// The first such line goes through the parser, which shows whether the reading changes its numbers.
		l.parse(out.rank, text[start:i], out)
		flags := l.parser.action.Flags
		*m = model{true, out.word == w.With(flags) && l.parser.options.dialect != syntax.Untagged, flags, out.notes}
		return end
	}
	if !m.usable {
		return 0
	}
	out.word, out.notes = w.With(m.flags), m.notes
	return end
}

// endOfLine is the position after the line end that stands at i, or 0 if there is none.
func endOfLine(text []byte, i int) int {
	if i < len(text) && text[i] == '\r' {
		i++
	}
	if i < len(text) && text[i] == '\n' {
		return i + 1
	}
	return 0
}
