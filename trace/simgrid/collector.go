package simgrid

import (
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/source"
)

// A collector makes a trace from one pass over the files, and gathers the hints and quirks of its lines.
type collector struct {
	*source.Collector
	*format
	evidence
	indexed    bool
	openings   openings
	seenQuirks set[quirk.Kind]
	// doubts has, for each kind of collective, the first action that may fit several styles.
	doubts       map[trace.Kind]trace.Ref
	unterminated []trace.Ref // the last lines that have no newline
}

func (c *collector) addBlock(b *source.Block, lines []lexed) error {
	if err := c.StartBlock(b, len(lines)); err != nil {
		return err
	}
	c.openings.add(b.Head())
	if b.Unterminated() && c.hasOtherFields(lines) {
		lines[len(lines)-1].hints &^= hintUntagged | hintUntypedSend // it may have been cut off
	}
	for i := range lines {
		l := &lines[i]
		if !l.glued {
			c.NextLine()
		}
		added, err := c.Collect(l.rank, l.word)
		if err != nil {
			return err
		}
		c.evidence.add(l.hints)
		hasNews := l.assumed != 0 || l.quirks&^c.seenQuirks != 0 || l.hints&hintDoubtful != 0
		if added && (hasNews || l.word.Kind() == trace.Init) {
			c.note(trace.Ref{Rank: l.rank, Index: c.Len(l.rank) - 1}, l)
		}
	}
	if b.Unterminated() {
		if ref, ok := c.LastAction(lines[len(lines)-1].rank); ok {
			c.quirks.AtAction(quirk.NoLastNewline, ref)
			c.unterminated = append(c.unterminated, ref)
		}
	}
	c.EndBlock(b)
	return nil
}

// hasOtherFields reports whether any line but the last of these tells the dialect.
func (c *collector) hasOtherFields(lines []lexed) bool {
	const telling = hintTagged | hintUntagged | hintEitherMessage
	tells := func(l lexed) bool { return l.hints&telling != 0 }
	return c.has(telling) || slices.ContainsFunc(lines[:len(lines)-1], tells)
}

// note records what the parser noted about the line of an action.
func (c *collector) note(ref trace.Ref, l *lexed) {
	kind := l.word.Kind()
	if kind == trace.Init && ref.Rank >= c.lastInit {
		c.lastInit, c.doubles = ref.Rank, l.hints&hintDoubles != 0
	}
	for assumed := range l.assumed.all() {
		c.Assume(assumed, ref)
	}
	for q := range (l.quirks &^ c.seenQuirks).all() {
		c.seenQuirks.add(q)
		c.quirks.AtAction(q, ref)
	}
	if l.hints&hintDoubtful != 0 {
		if _, known := c.doubts[kind]; !known {
			c.doubts[kind] = ref
		}
	}
}
