package trace

import (
	"encoding/binary"
	"math"

	"rankstep/datatype"
)

// Nearly every line of a large trace is a compute, a message or a wait, spelt as the
// recorder spells it. The quick path reads those in one sweep, without splitting them.
// It takes only lines whose numbers call for no rule, and leaves the rest to the parser.

// quickNames are the names that it knows, each with its space, as little-endian words.
var quickNames = func() (names [32]struct {
	text, mask uint64
	length     int
	kind       Kind
}) {
	for _, k := range []Kind{Compute, Send, Isend, Recv, Irecv, Wait, Test} {
		var padded [8]byte
		length := copy(padded[:], k.String()+" ")
		text := binary.LittleEndian.Uint64(padded[:])
		entry := &names[quickSlot(text)]
		entry.text, entry.mask, entry.length, entry.kind = text, math.MaxUint64>>(64-8*length), length, k
	}
	return names
}()

// quickSlot tells the names apart by their first two letters.
func quickSlot(text uint64) uint64 { return (text + text>>7) & 31 }

// A model is what the parser noted for one line with the same form and type.
type model struct {
	known, usable bool
	flags         Flags
	notes
}

// quick lexes the line at the start of text and returns its length with the newline, or
// 0 if it must be left to the parser.
func (l *lexer) quick(text []byte, out *lexed) int {
	rank, i := quickNumber(text, 0)
	if i == 0 || i+9 > len(text) || text[i] != ' ' || rank >= MaxRanks || text[0] == '0' && i > 1 {
		return 0
	}
	start := i + 1
	head := binary.LittleEndian.Uint64(text[start:])
	name := &quickNames[quickSlot(head)]
	if head&name.mask != name.text || name.length == 0 {
		return 0
	}
	out.rank, i = Rank(rank), start+name.length
	if name.kind == Compute {
		flops, length := scanShortReal(text[i:])
		out.word = word(math.Float64bits(flops))
		if length == 0 {
			return 0
		}
		return endOfLine(text, i+length)
	}

	f := kindForms[name.kind]
	var numbers [4]int64
	for n := range numbers {
		from := i
		if numbers[n], i = quickNumber(text, i); i == from {
			return 0
		}
		if n == 3 || n == 2 && f >= formWait {
			break
		}
		if i == len(text) || text[i] != ' ' {
			return 0
		}
		i++
	}
	end, id := endOfLine(text, i), numbers[3]
	var payload uint64
	var ok bool
	if f >= formWait {
		key := Key{Rank(numbers[0]), Rank(numbers[1]), Tag(numbers[2])}
		if l.parser.reading.shiftedKeys {
			key.Src, key.Dst = unshift(key.Src), unshift(key.Dst)
		}
		payload, ok = inlineKey(key)
	} else if id <= int64(datatype.MaxID) && numbers[2] > 0 {
		payload, ok = inlineMessage(Rank(numbers[0]), Tag(numbers[1]), numbers[2], datatype.ID(id))
	}
	if end == 0 || !ok {
		return 0
	}
	m := &l.models[f][id]
	if !m.known {
		// The first such line goes through the parser, which shows whether the reading changes its numbers.
		l.parse(out.rank, text[start:i], out)
		flags := out.word.flags()
		*m = model{true, out.word == newWord(f, flags, payload) && l.parser.reading.dialect != Untagged, flags, out.notes}
		return end
	}
	if !m.usable {
		return 0
	}
	out.word, out.notes = newWord(f, m.flags, payload), m.notes
	return end
}

// quickNumber reads up to nine digits at i, and returns the position after them.
func quickNumber(text []byte, i int) (n int64, end int) {
	for limit := min(len(text), i+9); i < limit && text[i]-'0' <= 9; i++ {
		n = n*10 + int64(text[i]-'0')
	}
	return n, i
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
