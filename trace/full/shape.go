package full

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// A shape is the text of a line with each positive tag counted from the first, and without its polls and numbered
// requests. In many programs these change all the time, so that no line repeats. Lines of one shape are parsed once,
// and then shifted.
type shape struct {
	pattern []byte
	hash    uint64 // of the pattern
	variables
}

// variables are what the shape of a line leaves out. Each is zero if it leaves out none.
type variables struct {
	firstTag   trace.Tag
	tags       int32 // how many
	polls      int32
	start, end int32 // of the list of requests in the text
}

func (v *variables) names(text []byte) []byte { return text[v.start:v.end] }

// gap stands in a shape for a variable. No line holds one.
const gap = '\n'

// A shaper makes the shapes of the lines of one block.
type shaper struct {
	// Room for more. Earlier ones stay where they are.
	shapes   []shape
	patterns []byte
	verbs    [64]*verb // met lately, by a hash of their names
	// About the present line.
	text   []byte
	copied int // bytes of the text
	*variables
}

// shapeOf takes a text and its hash.
func (s *shaper) shapeOf(text []byte, hash uint64) *shape {
	if len(s.shapes) == 0 {
		s.shapes = make([]shape, 128)
	}
	made := &s.shapes[0]
	s.shapes, made.pattern, made.hash = s.shapes[1:], text, hash
	if pattern := s.pattern(text, &made.variables); pattern != nil {
		made.pattern, made.hash = pattern, maphash.Bytes(seed, pattern)
	}
	return made
}

// pattern takes the variables out of a text, or returns nil if it has none. It never takes for a variable what is none
// in a valid line, and misses those that are written oddly, such as 1e3.
func (s *shaper) pattern(text []byte, into *variables) []byte {
	if _, isLocation := cutLocation(text); isLocation || len(text) == 0 {
		return nil
	}
	end := endOfWord(text, 0)
	v := s.verb(text[:end])
	if v == nil || bytes.IndexByte(text, '#') >= 0 {
		return nil
	}
	if cap(s.patterns)-len(s.patterns) < len(text) {
		s.patterns = make([]byte, 0, len(text)+4<<10)
	}
	start := len(s.patterns)
	s.text, s.copied, s.variables = text, 0, into
	if roles := v.layout.Roles; len(roles) > 1 && roles[1] == syntax.RoleTag {
		end = s.takeTag(startOfWord(text, endOfWord(text, startOfWord(text, end))))
	}
	for i := bytes.IndexByte(text[end:], '='); i >= 0; i = bytes.IndexByte(text[end:], '=') {
		end = s.takeValue(end + i + 1)
	}
	if s.copied == 0 {
		return nil
	}
	s.patterns = append(s.patterns, text[s.copied:]...)
	return s.patterns[start:]
}

func (s *shaper) verb(name []byte) *verb {
	recent := &s.verbs[(len(name)+int(name[0])+int(name[len(name)/2]))%len(s.verbs)]
	if *recent == nil || (*recent).name != string(name) {
		*recent = verbs[string(name)]
	}
	return *recent
}

// takeValue leaves the value of a key out of the shape if it is a variable. It returns how far it has read.
func (s *shaper) takeValue(start int) (end int) {
	switch key := s.text[:start]; {
	case bytes.HasSuffix(key, []byte("tag=")): // or stag= or rtag=
		for end = s.takeTag(start); end < len(s.text) && s.text[end] == ','; {
			end = s.takeTag(end + 1)
		}
		return end
	case bytes.HasSuffix(key, []byte("polls=")):
		s.polls, end = s.positive(start)
		if s.polls > 0 {
			s.leaveOut(start, end)
		}
		return end
	case bytes.HasSuffix(key, []byte("req=")):
		return s.takeNames(start)
	}
	return start
}

// takeTag passes over the item at start, and returns its end. A positive number goes into the shape as its distance
// from the first.
func (s *shaper) takeTag(start int) (end int) {
	n, end := s.positive(start)
	if n == 0 {
		return end
	}
	s.firstTag = cmp.Or(s.firstTag, trace.Tag(n))
	s.tags++
	s.leaveOut(start, end)
	s.patterns = binary.AppendVarint(s.patterns, int64(n)-int64(s.firstTag))
	return end
}

// takeNames leaves out a list of requests that ends in three digits. A program that reuses its names has few such.
// If the results name requests too, the rest of the line stays as it is.
func (s *shaper) takeNames(start int) (end int) {
	end = endOfWord(s.text, start)
	if _, digitsEnd := syntax.ScanDigits(s.text, end-3); digitsEnd < end {
		return end
	}
	if rest := s.text[end:]; bytes.Contains(rest, []byte("req=")) || bytes.Contains(rest, []byte("cancelled=")) {
		return len(s.text)
	}
	if !bytes.Contains(s.text[:start], []byte("=>")) {
		s.start, s.end = int32(start), int32(end)
		s.leaveOut(start, end)
	}
	return end
}

// positive reads the item at start as a number, which is 0 if it is anything but digits, and returns its end.
func (s *shaper) positive(start int) (n int32, end int) {
	value, end := syntax.ScanDigits(s.text, start)
	for ; end < len(s.text) && s.text[end] != ',' && !source.IsBlank(s.text[end]); end++ {
		value = 0
	}
	return int32(value), end
}

func (s *shaper) leaveOut(start, end int) {
	s.patterns, s.copied = append(append(s.patterns, s.text[s.copied:start]...), gap), end
}

func startOfWord(text []byte, i int) int {
	for i < len(text) && source.IsBlank(text[i]) {
		i++
	}
	return i
}

func endOfWord(text []byte, i int) int {
	for i < len(text) && !source.IsBlank(text[i]) {
		i++
	}
	return i
}

// shift turns a line that was parsed before into another of its shape, and reports whether it could.
func (c *collector) shift(known *line, l *lexed) bool {
	by := trace.Shift{Tag: l.firstTag - known.firstTag, Polls: int64(l.polls - known.polls)}
	names := l.names(l.text)
	if len(names) > 0 && !bytes.Equal(names, known.names) {
		by.Request = c.distance(known.requests, names)
		if by.Request == 0 {
			return false
		}
	}
	if by == (trace.Shift{}) {
		return true
	}
	if !known.shifts {
		return false
	}
	known.firstTag, known.polls, known.names = l.firstTag, l.polls, append(known.names[:0], names...)
	known.details = c.ShiftDetails(known.details, by)
	if by.Tag != 0 {
		known.word = c.ShiftTags(known.word, by.Tag)
	}
	for i := range known.requests {
		known.requests[i] += by.Request
	}
	for i := range known.statuses {
		c.shiftObservation(&known.statuses[i], by)
	}
	return true
}

// distance is how far the ids of all names in a list lie from those of the requests. It is 0 if that differs from one
// to another, or if any is null or invalid.
func (c *collector) distance(requests []trace.RequestID, names []byte) (by trace.RequestID) {
	more := true
	for _, old := range requests {
		var name []byte
		name, names, more = bytes.Cut(names, []byte(","))
		if len(name) == 0 {
			return 0
		}
		id := c.parser.request(keyReq, name)
		if old == trace.NullRequest || id == trace.NullRequest || id == old || by != 0 && id-old != by {
			return 0
		}
		by = id - old
	}
	if more {
		return 0
	}
	return by
}

func (c *collector) shiftObservation(o *observation, by trace.Shift) {
	if o.Tag <= 0 {
		by.Tag = 0
	}
	o.Tag, o.Request = o.Tag+by.Tag, o.Request+by.Request
	if by.Request == 0 || o.before == onlyName {
		o.after = c.ShiftDetails(o.after, by)
	} else {
		o.before, o.after = 0, 0
	}
}
