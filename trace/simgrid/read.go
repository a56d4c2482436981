package simgrid

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/infer"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// Options are what the user knows about a trace. The zero value works it all out.
type Options struct {
	Dialect syntax.Dialect // overrides the detection
	Skip    []string       // custom actions to pass over
	Derived datatype.Bytes // the size of type -1, or 0 if it is unknown
}

const (
	// probeBytes is how much of a large trace is read first, to guess its dialect.
	probeBytes = 2 * source.BlockBytes
	// maxPasses bounds the search for the parse options. Each pass settles more: the dialect, the
	// number of ranks, the keys of waits, and the styles of collectives.
	maxPasses = 10
)

var repairQuirks = [...]quirk.Kind{
	source.Decoded:    quirk.Encoding,
	source.Trimmed:    quirk.IndexSyntax,
	source.Redirected: quirk.IndexPath,
}

// A reader holds what is known of a trace before its lines are read.
type reader struct {
	Options
	*source.Set
	ctx context.Context
}

// Read makes a trace from its files. A line that cannot be read becomes the trace's Problem.
func Read(ctx context.Context, files *source.Set, opts Options) (*trace.Trace, error) {
	l := &reader{opts, files, ctx}
	r, err := l.guessOptions()
	if err != nil {
		return nil, err
	}
	for passes, lookedPast := 1, false; ; passes++ {
		c, err := l.pass(r, 0)
		if err != nil {
			return nil, err
		}
		if err := c.CheckAbsentRanks(); err != nil {
			return nil, err
		}
		next, settled := c.revise(l.Dialect)
		if settled && c.Bad != nil && c.has(hintListed) && !lookedPast {
			// The bad line may be a list in an older style, and hide the lines that show it.
			// While the number of ranks is unknown, the parser takes any list.
			next.world, settled, lookedPast = 0, false, true
		}
		if settled {
			c.options = next
		}
		if settled || passes == maxPasses {
			return l.complete(c)
		}
		r = next
	}
}

// guessOptions goes by the files' names and their first lines, so that most traces are read only once.
func (l *reader) guessOptions() (parseOptions, error) {
	head := l.Files[0].Head()
	r := parseOptions{
		time:        unixTime(l.Files[0].RecordedAt()),
		sixDecimals: sixDecimals.Match(head),
		derived:     l.Derived,
		skip:        slices.Clone(l.Skip),
	}
	if l.Dialect != syntax.Current && l.Dialect != syntax.EarlyTagged &&
		bytes.HasPrefix(head, []byte(syntax.UntaggedHeader)) {
		l.Dialect, r.declared = syntax.Untagged, true
	}
	r = r.revised(&evidence{}, l.Dialect)
	if l.Size() > 8*probeBytes {
		c, err := l.pass(r, probeBytes)
		if err != nil {
			return r, err
		}
		r = c.revisedDialect(l.Dialect)
	}
	if len(l.Files) > 1 {
		r.world = len(l.Files)
	}
	return r, nil
}

// pass goes through the files once, or through their first bytes if limit is not 0.
func (l *reader) pass(r parseOptions, limit int64) (*collector, error) {
	c := &collector{
		Collector: source.NewCollector(l.Set, r.units()),
		format:    &format{files: l.Files, cache: &source.Cache{}, options: r},
		indexed:   len(l.Indexes) > 0,
		doubts:    map[trace.Kind]trace.Ref{},
	}
	for _, repair := range l.Repairs {
		c.quirks.InFile(repairQuirks[repair.Kind], repair.Place)
	}
	size := l.Size()
	lexers := func() source.Lexer[lexed] { return newLexer(&c.options, c.Builder, size).lex }
	if err := source.Scan(l.ctx, l.Set, limit, lexers, c.addBlock); err != nil {
		return nil, err
	}
	c.AddEmptyRanks()
	return c, nil
}

// complete infers what the lines leave open, and makes the trace ready for use.
func (l *reader) complete(c *collector) (*trace.Trace, error) {
	switch {
	case c.Bad != nil:
		c.SetProblem(c.explain(c.Bad))
	case c.Actions() == 0 && c.options.time != 0:
		return nil, fmt.Errorf("%s holds no actions: the recorded run aborted before SimGrid wrote its buffers. "+
			"To keep the calls of such a run, use rankstep record", l.Name)
	case c.Actions() == 0:
		return nil, fmt.Errorf("%s holds no actions", l.Name)
	}
	if c.Ranks() == 0 {
		c.Grow(1)
		c.CutOff(0)
	}
	if c.indexed && len(l.Files) > 1 {
		c.checkIndexOrder()
	}
	if l.Dialect == syntax.Detect && c.options.undecidable(&c.evidence) {
		c.assumeDialect()
	}
	if c.options.dialect == syntax.Untagged {
		c.SetUntagged()
	}
	c.SetOrigin(c.findOrigin())
	c.options.recorded = c.Recorded()
	for _, ref := range c.unterminated {
		// The recorder ends every line, and a line that lost its last digits is still valid.
		if c.Recorded() && c.Kind(ref) != trace.Finalize {
			c.Assume(trace.AssumedWholeLine, ref)
		}
	}
	facts := infer.Facts{
		Dialect:        c.options.dialect,
		LateUntagged:   c.options.late,
		UndefinedPeers: c.has(hintUndefinedPeer),
		UnpairedWaits:  c.has(hintUnpaired),
	}
	if err := infer.Run(l.ctx, c.Builder, facts, &c.quirks); err != nil {
		return nil, err
	}
	return c.Finish(c.format), nil
}

func (c *collector) checkIndexOrder() {
	for rank := range trace.Rank(c.Ranks()) {
		if c.Len(rank) > 0 && c.FileIndex(rank) != int(rank) {
			c.quirks.AtAction(quirk.IndexOrder, trace.Ref{Rank: rank})
			return
		}
	}
}

// assumeDialect marks the messages that would be read otherwise without tags.
func (c *collector) assumeDialect() {
	for ref, a := range c.Messages {
		if !a.Kind.IsSendRecv() {
			c.Assume(trace.AssumedDialect, ref)
		}
	}
}
