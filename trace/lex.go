package trace

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"

	"rankstep/datatype"
)

// What splitRank finds in place of a rank.
const (
	blankLine Rank = -2
	hugeRank  Rank = -3
)

// splitRank cuts a line into its rank and what follows the blanks after it. The rank is
// NoRank, blankLine or hugeRank if there is no valid one. Plain says that it is spelt
// as SimGrid expects.
func splitRank(line []byte) (rank Rank, rest []byte, plain bool) {
	i := 0
	for i < len(line) && isBlank(line[i]) {
		i++
	}
	start, n := i, 0
	for ; i < len(line) && line[i]-'0' <= 9; i++ {
		n = min(n*10+int(line[i]-'0'), MaxRanks)
	}
	switch {
	case i == start && (i == len(line) || line[i] == '#'):
		return blankLine, nil, true
	case i == start || i < len(line) && !isBlank(line[i]):
		return NoRank, nil, true
	case n == MaxRanks:
		return hugeRank, nil, true
	}
	plain = line[start] != '0' || i == start+1
	for i < len(line) && isBlank(line[i]) {
		i++
	}
	return Rank(n), line[i:], plain
}

// A lexed line is ready to be added to its rank.
type lexed struct {
	word word
	rank Rank
	notes
	glued bool // to the line before
}

// A lexer turns blocks of text into lexed lines. Each goroutine of a load has its own.
type lexer struct {
	parser  *lineParser
	sources *sourceTable
	// seen remembers recent lines by their text after the rank. Programs loop, so most
	// lines have been seen before and need no parsing.
	seen      []seenLine
	locations map[string]lexed
	models    [formTest + 1][datatype.MaxID + 1]model // for the quick path, by form and type
}

// A lineKey is a short text, padded with zeros, and its length in the last byte.
type lineKey [5]uint64

const keyBytes = 8*len(lineKey{}) - 1

type seenLine struct {
	key  lineKey
	word word
	notes
}

// newLexer sizes the lexer for a trace of about this many bytes.
func newLexer(parser *lineParser, sources *sourceTable, textBytes int64) *lexer {
	slots := 64
	for slots < 1<<12 && int64(slots)*64 < textBytes {
		slots *= 2
	}
	return &lexer{parser: parser, sources: sources, seen: make([]seenLine, slots), locations: map[string]lexed{}}
}

// lex appends the lines of a block. The block's capacity must reach keyBytes past its end.
func (l *lexer) lex(block []byte, lines []lexed) []lexed {
	lines = slices.Grow(lines, bytes.Count(block, []byte("\n"))+1)
	quick := !slices.ContainsFunc(l.parser.reading.skip, isKnownName)
	for len(block) > 0 {
		lines = append(lines, lexed{})
		out := &lines[len(lines)-1]
		if quick {
			if length := l.quick(block, out); length > 0 {
				block = block[length:]
				continue
			}
		}
		line := block
		if end := bytes.IndexByte(block, '\n'); end >= 0 {
			line, block = block[:end], block[end+1:]
		} else {
			block = nil
		}
		if n := len(line); n > 0 && line[n-1] == '\r' {
			line = line[:n-1]
		}
		for line, glued := cutGlued(line); ; line, glued = cutGlued(glued) {
			if l.lexLine(line, &lines[len(lines)-1]); glued == nil {
				break
			}
			lines = append(lines, lexed{glued: true})
		}
	}
	return lines
}

func isKnownName(name string) bool {
	_, known := ParseKind(name)
	return known
}

func (l *lexer) lexLine(line []byte, out *lexed) {
	rank, rest, plain := splitRank(line)
	out.rank = rank
	if rank < 0 {
		return
	}
	if len(rest) > keyBytes || len(rest) == 0 {
		l.parseLong(rank, rest, out)
	} else {
		var key lineKey
		slot := &l.seen[key.set(rest)&uint64(len(l.seen)-1)]
		if slot.key.equal(&key) {
			out.word, out.notes = slot.word, slot.notes
		} else if l.parse(rank, rest, out); !l.parser.ownRank {
			*slot = seenLine{key, out.word, out.notes}
		}
	}
	if !plain {
		out.quirks.add(QuirkRankSpelling)
	}
}

// parseLong remembers only source positions, whose paths make them long, and which repeat.
func (l *lexer) parseLong(rank Rank, rest []byte, out *lexed) {
	if !bytes.HasPrefix(rest, []byte("location")) {
		l.parse(rank, rest, out)
	} else if known, ok := l.locations[string(rest)]; ok {
		out.word, out.notes = known.word, known.notes
	} else {
		l.parse(rank, rest, out)
		l.locations[string(rest)] = *out
	}
}

// set copies a short text into an empty key, eight bytes at a time, and returns its hash.
func (k *lineKey) set(text []byte) (hash uint64) {
	n := len(text)
	padded := text[:keyBytes+1]
	for i := 0; i*8 < n; i++ {
		w := binary.LittleEndian.Uint64(padded[i*8:])
		if left := n - i*8; left < 8 {
			w &= 1<<(8*left) - 1
		}
		k[i] = w
		hash = (hash ^ w) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	k[len(k)-1] |= uint64(n) << 56
	return hash * 0x9e3779b97f4a7c15 >> 40
}

func (k *lineKey) equal(o *lineKey) bool {
	return (k[0]^o[0])|(k[1]^o[1])|(k[2]^o[2])|(k[3]^o[3])|(k[4]^o[4]) == 0
}

func (l *lexer) parse(rank Rank, rest []byte, out *lexed) {
	p := l.parser
	switch {
	case !p.parse(rank, rest):
		out.word = newWord(formBad, 0, 0)
	case p.location:
		out.word = newWord(formLocation, 0, uint64(l.sources.intern(p.source)))
	default:
		if p.assumed != 0 {
			p.action.Flags |= Assumed
		}
		out.word = p.codec.pack(&p.action)
	}
	out.notes = p.notes
}

// A sourceTable numbers the source positions of a trace from 1. The unknown position is 0.
type sourceTable struct {
	mu      sync.Mutex
	numbers map[SourcePosition]uint32
	list    []SourcePosition
}

func (t *sourceTable) intern(s SourcePosition) uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.numbers[s] == 0 && s.File != "" {
		t.list = append(t.list, s)
		t.numbers[s] = uint32(len(t.list))
	}
	return t.numbers[s]
}
