package full

import (
	"bytes"
	"fmt"

	"rankstep/trace"
	"rankstep/trace/source"
	"rankstep/trace/wording"
)

// A collector makes a trace from one pass over the files.
type collector struct {
	*source.Collector
	parser *parser
	files  []*source.File
	cache  *source.Cache
	// seen remembers lines that have come twice, by the hash of their shape. Hashes has that of the
	// last line for each place, so that a line that never repeats costs little and displaces none.
	seen     []line
	hashes   []uint32
	fresh    line
	states   []rankState
	messages map[message]trace.Index // where each was probed
	unnamed  bool                    // some wait or test has no req
	// guess is a line that an earlier pass could read only by a guess. Its rank is NoRank if there is none.
	guess trace.Ref
	// worldPlace is the declaration that last made the world larger.
	worldPlace string
}

// A line is what the parser made of a text.
type line struct {
	pattern []byte
	// Its variables.
	firstTag trace.Tag
	polls    int32
	names    []byte

	shifts bool       // it holds for other lines of its shape, once it is shifted
	only   trace.Rank // the one rank for which it holds, or NoRank
	step
	kind             trace.Kind
	location         bool
	outcome          trace.Outcome
	threaded         bool
	plain            bool // its details hold nothing but its requests
	made             trace.CommID
	message          trace.RequestID
	requests         []trace.RequestID
	statuses         []observation
	persistentAction step // what a start of its request does
}

// A step is an action as the trace stores it.
type step struct {
	word    trace.Word
	comm    trace.CommID
	details trace.DetailsID
}

func (c *collector) addBlock(b *source.Block, lines []lexed) error {
	if err := c.StartBlock(b, len(lines)); err != nil {
		return err
	}
	for i := range lines {
		c.NextLine()
		if err := c.addLine(&lines[i]); err != nil {
			return err
		}
		if c.Bad != nil && c.Problem() == nil {
			c.SetProblem(c.explain(&lines[i]))
		}
	}
	c.EndBlock(b)
	switch {
	case c.parser.requests.list.Len() > MaxRequestNames:
		return pastLimit(c.Position(), MaxRequestNames, "names of requests")
	case c.DetailBytes() > MaxDetailBytes:
		return pastLimit(c.Position(), MaxDetailBytes, "bytes of distinct arguments and results")
	}
	return nil
}

func (c *collector) addLine(l *lexed) error {
	p := c.parser
	p.fault = nil
	switch {
	case l.rank == trace.NoRank:
		return c.declare(l.text)
	case l.rank < 0:
		_, err := c.Collect(l.rank, 0)
		return err
	case p.declaredWorld && int(l.rank) >= p.world:
		p.fail("rank", p.worldRanks(), fmt.Append(nil, l.rank), `The line "ranks N" gives its size.`)
		_, err := c.Collect(trace.NoRank, 0)
		return err
	case int(l.rank) >= len(c.states):
		c.states = append(c.states, make([]rankState, int(l.rank)+1-len(c.states))...)
	}
	state := &c.states[l.rank]
	switch {
	case p.listsWorld || state.cut: // only the rank counts, for the size of the world
		c.add(l.rank, step{word: trace.Unreadable})
	case l.shape == nil && state.ended == running:
		c.add(l.rank, step{word: l.word})
	default:
		if l.shape == nil { // a compute after the rank's end, which is parsed for the message
			l.shape = &shape{pattern: l.text}
		}
		known := c.lookUp(l)
		if p.fault == nil {
			c.link(l.rank, known)
		}
		if p.fault != nil {
			c.add(l.rank, step{word: trace.Unreadable})
		}
	}
	return nil
}

func (c *collector) declare(text []byte) error {
	p := c.parser
	before := max(p.world, p.leastWorld)
	if err := p.declare(text); err != nil {
		return fmt.Errorf("%s: %w", c.Position(), err)
	}
	if max(p.world, p.leastWorld) > before {
		c.worldPlace = c.Position()
	}
	if p.fault != nil {
		_, err := c.Collect(trace.NoRank, 0)
		return err
	}
	return nil
}

// add appends a step to a rank, and gives its place, or -1 if it is no action or the rank has been cut off.
func (c *collector) add(rank trace.Rank, s step) trace.Index {
	state := &c.states[rank]
	if added, _ := c.Collect(rank, s.word); !added { // only a rank past the limit is an error
		state.cut = c.Cut(rank)
		return -1
	}
	state.location = 0
	ref := trace.Ref{Rank: rank, Index: c.Len(rank) - 1}
	if s.comm != trace.World {
		c.SetComm(ref, s.comm)
	}
	if s.details != 0 {
		c.SetDetails(ref, s.details)
	}
	return ref.Index
}

// lookUp finds a line among those seen lately, or else parses it.
func (c *collector) lookUp(l *lexed) *line {
	slot, hash := l.hash&uint64(len(c.seen)-1), uint32(l.hash>>32)
	known, p := &c.seen[slot], c.parser
	if c.hashes[slot] != hash {
		c.hashes[slot], known = hash, &c.fresh
	} else if c.holds(known, l) && c.shift(known, l) {
		return known
	}
	*known = line{
		pattern: known.pattern[:0], names: known.names[:0], requests: known.requests[:0], statuses: known.statuses[:0],
	}
	known.only, known.firstTag, known.polls = trace.NoRank, l.firstTag, l.polls
	if position, isLocation := cutLocation(l.text); isLocation {
		known.location, known.word = true, c.PackSource(p.parseLocation(position))
	} else if p.parse(l.rank, l.text) {
		c.pack(known)
		known.shifts = p.positiveTags == l.tags && !isInit(known.kind)
	}
	const longestKept = 1 << 12
	if p.fault == nil && known != &c.fresh && len(l.text) <= longestKept {
		known.pattern, known.names = append(known.pattern, l.pattern...), append(known.names, l.names(l.text)...)
	}
	return known
}

// holds reports whether a line that was parsed before has the shape of another, and its meaning but for the variables.
func (c *collector) holds(known *line, l *lexed) bool {
	return len(known.pattern) > 0 && bytes.Equal(known.pattern, l.pattern) &&
		(known.only == trace.NoRank || known.only == l.rank) &&
		c.parser.isMember(known.comm, l.rank) && c.parser.isMember(known.made, l.rank)
}

func cutLocation(text []byte) (position []byte, isLocation bool) {
	const name = "location"
	if len(text) < len(name) || text[0]|' ' != 'l' ||
		string(text[:len(name)]) != name && !bytes.EqualFold(text[:len(name)], []byte(name)) {
		return nil, false
	}
	return text[len(name):], len(text) == len(name) || source.IsBlank(text[len(name)])
}

// pack stores what the parser has just read.
func (c *collector) pack(l *line) {
	p := c.parser
	a, d := &p.action, &p.details
	l.kind, l.outcome, l.threaded, l.made, l.message = a.Kind, d.Outcome, d.Thread != 0, d.New, d.Message
	l.plain = p.given&^(1<<keyReq|1<<keyComm|1<<keyType) == 0 && len(d.Bad) == 0
	if p.ownRank || a.Kind == trace.CommCreateGroup || a.Kind == trace.IntercommCreate {
		l.only = p.rank
	}
	l.requests = append(l.requests, d.Requests...)
	for _, s := range d.Statuses {
		if a.Kind.IsCompletion() {
			l.statuses = append(l.statuses, observation{Status: s})
		}
	}
	l.step = step{c.Pack(a), a.Comm, c.PackDetails(d)}
	if isInit(a.Kind) {
		a.Kind = trace.Start
		start := trace.Details{Requests: d.Requests, Mode: d.Mode}
		start.SendAddress, start.RecvAddress = d.SendAddress, d.RecvAddress
		l.persistentAction = step{c.Pack(a), a.Comm, c.PackDetails(&start)}
	}
	c.unnamed = c.unnamed || a.Kind.IsCompletion() && len(d.Requests) == 0
}

// explain says what is wrong with the line that has just been refused.
func (c *collector) explain(l *lexed) *trace.LineError {
	e := c.parser.fault
	if e == nil {
		e = &trace.LineError{Field: "rank", Found: fmt.Sprint(l.rank)}
		e.Expected = "all lines of this rank in one file"
	}
	text := wording.Shorten(bytes.TrimSpace(c.cache.Line(c.Bad.File, c.Bad.Line)), 200)
	e.Place = trace.Place{Rank: l.rank, File: c.Bad.File.Name, Line: int(c.Bad.Line), Text: text}
	if !c.IsRank(l.rank) {
		e.Rank = trace.NoRank
	}
	return e
}
