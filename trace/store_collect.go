package trace

import (
	"fmt"
	"slices"
)

// A collector adds lexed lines to a trace, in the order of the files.
type collector struct {
	t *Trace
	evidence
	// doubts has, for each kind of collective, the first action that may fit several styles.
	doubts       map[Kind]Ref
	unterminated []Ref // the last lines that have no newline
	emptyFiles   int
	present      int    // ranks that have a line
	highestLine  uint32 // the first line of the highest rank
	problem      *badLine

	// About the file being read.
	line   uint32
	broken bool // by a line without a rank
	empty  bool
	ranks  []Rank
}

type badLine struct {
	file         *file
	line         uint32
	unterminated bool
}

func (c *collector) add(b *block, checksum uint32, lines []lexed) error {
	t, f := c.t, b.file
	if b.offset == 0 {
		f.blocks, c.line, c.broken, c.empty, c.ranks = nil, 0, false, true, c.ranks[:0]
	}
	if int64(c.line)+int64(len(lines)) > MaxLines || t.actions+len(lines) > MaxActions {
		return fmt.Errorf("%s is %w: a trace may have %d actions, and a file %d lines", f.name, ErrLimit, MaxActions, int64(MaxLines))
	}
	f.blocks = append(f.blocks, blockInfo{b.offset, int32(len(b.text)), c.line + 1, checksum})
	unterminated := len(b.text) > 0 && b.text[len(b.text)-1] != '\n'
	if unterminated && c.hasOtherFields(lines) {
		lines[len(lines)-1].signs &^= signUntagged | signUntypedSend // it may have been cut off
	}
	for i := range lines {
		l := &lines[i]
		if !l.glued {
			c.line++
		}
		if uint(l.rank) < uint(len(t.ranks)) && t.ranks[l.rank].file == f && !c.broken {
			c.addToRank(l)
		} else if err := c.addUnusual(f, l); err != nil {
			return err
		}
	}
	if unterminated {
		c.noteUnterminated(f, &lines[len(lines)-1])
	}
	if b.last {
		c.endFile()
	}
	return nil
}

// hasOtherFields reports whether any line but the last of these tells the dialect.
func (c *collector) hasOtherFields(lines []lexed) bool {
	const telling = signTagged | signUntagged | signEitherMessage
	return c.has(telling) || slices.ContainsFunc(lines[:len(lines)-1], func(l lexed) bool { return l.signs&telling != 0 })
}

func (c *collector) noteUnterminated(f *file, l *lexed) {
	if p := c.problem; p != nil && p.file == f && p.line == c.line {
		p.unterminated = true
	} else if l.rank >= 0 && c.t.Len(l.rank) > 0 {
		if ref := (Ref{l.rank, c.t.Len(l.rank) - 1}); c.t.entry(ref).line == c.line {
			c.t.quirks.atAction(QuirkNoLastNewline, ref)
			c.unterminated = append(c.unterminated, ref)
		}
	}
}

// addUnusual handles a line that has no rank, or is its rank's first, or follows a line without a rank.
func (c *collector) addUnusual(f *file, l *lexed) error {
	t := c.t
	switch l.rank {
	case blankLine:
		return nil
	case hugeRank:
		return fmt.Errorf("%s:%d: the rank is %w: a trace may have %d ranks", f.name, c.line, ErrLimit, MaxRanks)
	case NoRank:
		c.broken, c.empty = true, false
		c.reject(f)
		return nil
	}
	c.empty = false
	t.ranks = grown(t.ranks, int(l.rank)+1)
	r := &t.ranks[l.rank]
	if r.file == nil {
		r.file = f
		if c.present++; int(l.rank) == len(t.ranks)-1 {
			c.highestLine = c.line
		}
		c.ranks = append(c.ranks, l.rank)
	}
	if r.file != f {
		c.reject(f)
	}
	r.cut = r.cut || c.broken || r.file != f
	c.addToRank(l)
	return nil
}

func (c *collector) checkAbsentRanks() error {
	highest := len(c.t.ranks) - 1
	if absent := highest + 1 - c.present - c.emptyFiles; absent > MaxAbsentRanks {
		return fmt.Errorf("%s:%d: rank %d is %w: %d of the ranks below it have no line, and at most %d may have none",
			c.t.ranks[highest].file.name, c.highestLine, highest, ErrLimit, absent, MaxAbsentRanks)
	}
	return nil
}

func (c *collector) reject(f *file) {
	if c.problem == nil {
		c.problem = &badLine{file: f, line: c.line}
	}
}

func (c *collector) endFile() {
	if c.empty {
		c.emptyFiles++
	}
	for _, rank := range c.ranks {
		// The line without a rank may have been this rank's.
		r := &c.t.ranks[rank]
		r.cut = r.cut || c.broken && !r.finalized
	}
}

func (c *collector) addToRank(l *lexed) {
	t := c.t
	r := &t.ranks[l.rank]
	c.evidence.add(l.signs)
	if r.cut {
		return
	}
	if !l.word.isCompute() && l.word.form() >= formLocation {
		if r.cut = l.word.form() == formBad; r.cut {
			c.reject(r.file)
		}
		r.nextSource = uint32(l.word.payload())
		return
	}
	ref := Ref{l.rank, r.entries.len}
	r.entries.add(newEntry(l.word, c.line))
	t.actions++
	kind := l.word.kind()
	t.kinds[kind] = true
	r.sources.set(ref.Index, r.nextSource)
	r.nextSource = 0
	if kind <= Finalize || l.assumed != 0 || l.quirks&^t.quirks.seen != 0 || l.signs&signDoubtful != 0 {
		c.note(ref, kind, l)
	}
}

func (c *collector) note(ref Ref, kind Kind, l *lexed) {
	t := c.t
	if kind == Finalize {
		t.ranks[ref.Rank].finalized = true
	}
	if kind == Init && ref.Rank >= c.lastInit {
		c.lastInit, c.doubles = ref.Rank, l.signs&signDoubles != 0
	}
	for assumed := range l.assumed.all() {
		t.marks[assumed].add(ref)
	}
	for quirk := range (l.quirks &^ t.quirks.seen).all() {
		t.quirks.atAction(quirk, ref)
	}
	if l.signs&signDoubtful != 0 {
		if _, known := c.doubts[kind]; !known {
			c.doubts[kind] = ref
		}
	}
}
