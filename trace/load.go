package trace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"rankstep/datatype"
)

// Options say how to read a trace. The zero value works it all out.
type Options struct {
	// Dialect overrides the detection.
	Dialect Dialect
	// Skip names custom actions, which then take no time and are no error.
	Skip []string
	// Derived is the size of the derived datatype, which traces write as -1, or 0 if it is unknown.
	Derived datatype.Bytes
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress is called often with the bytes read so far and their total, which is 0 while
	// it is not known. Calls do not overlap. The count starts over when the text is read again.
	Progress func(read, total int64)
	// Context cancels the load.
	Context context.Context
}

// Load reads a trace. Paths name an index file, a merged trace, rank files, a folder,
// "-" for Options.Stdin, or "example:NAME". Files may be compressed with gzip, zstd or bzip2.
//
// A line that cannot be read is not an error: the trace keeps what came before it, and
// tells through Problem and Cut.
func Load(paths []string, opts Options) (*Trace, error) {
	l := newLoader(opts)
	if err := l.locate(paths); err != nil {
		return nil, err
	}
	return l.load()
}

// Parse reads a merged trace from memory, as Load does with no options.
func Parse(name, text string) (*Trace, error) {
	return Load([]string{stdinPath}, Options{Stdin: namedText{name, strings.NewReader(text)}})
}

// namedText is a stream that can be read again, and so needs no copy.
type namedText struct {
	name string
	*strings.Reader
}

// A loader holds what is known of a trace before its lines are read.
type loader struct {
	Options
	name    string
	indexes []string
	files   []*file
	quirks  quirkLog
	spool   spool
}

func newLoader(opts Options) *loader {
	if opts.Context == nil {
		opts.Context = context.Background()
	}
	if opts.Progress == nil {
		opts.Progress = func(int64, int64) {}
	}
	return &loader{Options: opts}
}

const (
	// probeBytes is how much of a large trace is read first, to guess its dialect.
	probeBytes = 2 * blockBytes
	// maxReadings bounds the search for a reading. Each settles more: the dialect, the
	// number of ranks, the keys of waits, and the styles of collectives.
	maxReadings = 10
)

func (l *loader) load() (*Trace, error) {
	r, err := l.firstReading()
	if err != nil {
		return nil, err
	}
	for readings, lookedPast := 1, false; ; readings++ {
		c, err := l.read(r, 0)
		if err != nil {
			return nil, err
		}
		if err := c.checkAbsentRanks(); err != nil {
			return nil, err
		}
		next, settled := c.revise(l.Dialect)
		if settled && c.problem != nil && c.has(signListed) && !lookedPast {
			// The bad line may be a list in an older style, and hide the lines that show it.
			// A reading that does not know the number of ranks takes any list.
			next.world, settled, lookedPast = 0, false, true
		}
		if settled {
			c.t.reading = next
		}
		if settled || readings == maxReadings {
			return l.complete(c)
		}
		r = next
	}
}

// firstReading guesses from the files' names and their first lines, so that most traces are read only once.
func (l *loader) firstReading() (reading, error) {
	head := l.files[0].head()
	r := reading{time: timeInName(l.files[0].name), sixDecimals: sixDecimals.Match(head), derived: l.Derived, skip: slices.Clone(l.Skip)}
	if l.Dialect != Current && l.Dialect != EarlyTagged && bytes.HasPrefix(head, []byte(untaggedHeader)) {
		l.Dialect, r.declared = Untagged, true
	}
	r = r.revised(&evidence{}, l.Dialect)
	if l.textBytes() > 8*probeBytes {
		c, err := l.read(r, probeBytes)
		if err != nil {
			return r, err
		}
		r = c.revisedDialect(l.Dialect)
	}
	if len(l.files) > 1 {
		r.world = len(l.files)
	}
	return r, nil
}

func (l *loader) textBytes() (total int64) {
	for _, f := range l.files {
		total += f.size
	}
	return total
}

// read goes through the files once, or through their first bytes if limit is not 0.
func (l *loader) read(r reading, limit int64) (*collector, error) {
	t := &Trace{name: l.name, indexes: l.indexes, files: l.files, reading: r, codec: &codec{}, text: &textCache{}}
	t.quirks = quirkLog{l.quirks.seen, slices.Clone(l.quirks.first)}
	t.codec.units, t.codec.pooled = r.units(), map[uint64]Index{}
	c := &collector{t: t, doubts: map[Kind]Ref{}}
	sources := &sourceTable{numbers: map[SourcePosition]uint32{}}
	total := l.textBytes()
	s := scan{ctx: l.Context, collector: c, limit: limit, reader: blockReader{files: l.files}}
	s.progress = func(read int64) { l.Progress(min(read, total), total) }
	if err := s.run(total, func() *lexer { return newLexer(t.newParser(&t.reading), sources, total) }); err != nil {
		return nil, err
	}
	t.sources = sources.list
	if c.emptyFiles > 0 && len(l.files) > 1 {
		// A run that aborts leaves the files of some ranks empty.
		t.ranks = grown(t.ranks, min(len(l.files), MaxRanks))
	}
	return c, nil
}

// complete infers what the lines leave open, and makes the trace ready for use.
func (l *loader) complete(c *collector) (*Trace, error) {
	t := c.t
	if c.problem != nil {
		t.problem = t.explain(c.problem.file, c.problem.line, c.problem.unterminated)
	} else if t.actions == 0 && t.reading.time != 0 {
		return nil, fmt.Errorf("%s holds no actions: the recorded run aborted before SimGrid wrote its buffers. "+
			"If an MPI error ended it, record again with --cfg=smpi/errors-are-fatal:no", l.name)
	} else if t.actions == 0 {
		return nil, fmt.Errorf("%s holds no actions", l.name)
	}
	if len(t.ranks) == 0 {
		t.ranks = []rankData{{cut: true}}
	}
	if len(l.indexes) > 0 && len(l.files) > 1 {
		t.checkIndexOrder()
	}
	if l.Dialect == Detect && t.reading.undecidable(&c.evidence) {
		t.assumeDialect()
	}
	t.origin = t.findOrigin(&c.evidence)
	t.reading.recorded = t.origin != typed
	for _, ref := range c.unterminated {
		// The recorder ends every line, and a line that lost its last digits is still valid.
		if t.reading.recorded && t.Kind(ref) != Finalize {
			t.assume(AssumedWholeLine, ref)
		}
	}
	if err := t.infer(l.Context, &c.evidence); err != nil {
		return nil, err
	}
	t.listAssumptions()
	t.setComms(nil, nil)
	t.codec.pooled = nil
	return t, nil
}

func (t *Trace) checkIndexOrder() {
	for rank := range Rank(len(t.ranks)) {
		if t.Len(rank) > 0 && t.ranks[rank].file.order != int(rank) {
			t.quirks.atAction(QuirkIndexOrder, Ref{rank, 0})
			return
		}
	}
}

// assumeDialect marks the messages that would be read otherwise without tags.
func (t *Trace) assumeDialect() {
	for ref, a := range t.messages {
		if !isSendRecv(a.Kind) {
			t.assume(AssumedDialect, ref)
		}
	}
}
