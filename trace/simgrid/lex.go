package simgrid

import (
	"bytes"
	"encoding/binary"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// A lexed line is ready to be added to its rank.
type lexed struct {
	word trace.Word
	rank trace.Rank
	notes
	glued bool // to the line before
}

// A lexer turns blocks of text into lexed lines. Each goroutine of a load has its own.
type lexer struct {
	parser  *lineParser
	builder *trace.Builder
	// seen remembers recent lines by their text after the rank. Programs loop, so most
	// lines have been seen before and need no parsing.
	seen []seenLine
	// seenLong does so for source positions and count lists, and is emptied at longBudget bytes of text.
	seenLong  map[string]lexed
	longBytes int
	models    [len(quickKinds)][datatype.MaxID + 1]model // for the quick path, by kind and type
}

// A lineKey is a short text, padded with zeros, and its length in the last byte.
type lineKey [source.Padding / 8]uint64

const keyBytes = 8*len(lineKey{}) - 1

type seenLine struct {
	key  lineKey
	word trace.Word
	notes
}

// newLexer sizes the lexer for a trace of about this many bytes.
func newLexer(r *parseOptions, builder *trace.Builder, textBytes int64) *lexer {
	slots := 64
	for slots < 1<<12 && int64(slots)*64 < textBytes {
		slots *= 2
	}
	return &lexer{parser: newParser(r), builder: builder, seen: make([]seenLine, slots), seenLong: map[string]lexed{}}
}

// lex appends the lines of a block. The block's capacity must reach source.Padding past its end.
func (l *lexer) lex(block []byte, lines []lexed) []lexed {
	lines = slices.Grow(lines, bytes.Count(block, []byte("\n"))+1)
	quick := !slices.ContainsFunc(l.parser.options.skip, isKnownName)
	for len(block) > 0 {
		lines = append(lines, lexed{})
		out := &lines[len(lines)-1]
		if quick {
			if length := l.quick(block, out); length > 0 {
				block = block[length:]
				continue
			}
		}
		var line []byte
		line, block = source.CutLine(block)
		for line, glued := cutGlued(line); ; line, glued = cutGlued(glued) {
			l.lexLine(line, &lines[len(lines)-1])
			if glued == nil {
				break
			}
			lines = append(lines, lexed{glued: true})
		}
	}
	return lines
}

func isKnownName(name string) bool {
	_, known := syntax.KindNamed(name)
	return known
}

func (l *lexer) lexLine(line []byte, out *lexed) {
	rank, rest, plain := source.SplitRank(line)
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
		} else {
			l.parse(rank, rest, out)
			if !l.parser.ownRank {
				*slot = seenLine{key, out.word, out.notes}
			}
		}
	}
	if !plain {
		out.quirks.add(quirk.RankSpelling)
	}
}

const longBudget = 4 << 20

func (l *lexer) parseLong(rank trace.Rank, rest []byte, out *lexed) {
	if known, ok := l.seenLong[string(rest)]; ok {
		out.word, out.notes = known.word, known.notes
		return
	}
	l.parse(rank, rest, out)
	if l.longBytes += len(rest); l.longBytes > longBudget {
		clear(l.seenLong)
		l.longBytes = 0
	}
	if !l.parser.ownRank {
		l.seenLong[string(rest)] = *out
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

func (l *lexer) parse(rank trace.Rank, rest []byte, out *lexed) {
	p := l.parser
	switch {
	case !p.parse(rank, rest):
		out.word = trace.Unreadable
	case p.location:
		out.word = l.builder.PackSource(p.source)
	default:
		if p.assumed != 0 {
			p.action.Flags |= trace.Assumed
		}
		out.word = l.builder.Pack(&p.action)
	}
	out.notes = p.notes
}
