package full

import (
	"bytes"
	"encoding/binary"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// Many programs put the number of the iteration in their tags, so that no line repeats. The shape of a line is its
// text with each positive tag counted from the first. Lines of one shape are parsed once, and then have their
// tags shifted.

// lineTags sums up the tags that the shape of a line counts from the first.
type lineTags struct {
	first trace.Tag
	count int32
}

// A shaper makes the shapes of the lines of one block.
type shaper struct {
	shapes []byte
	// About the present line.
	text   []byte
	copied int // bytes of the text
	tags   lineTags
}

// shape never takes for a tag what is none in a valid line. It misses those that are written oddly, such as 1e3.
func (s *shaper) shape(text []byte) ([]byte, lineTags) {
	if _, isLocation := cutLocation(text); isLocation {
		return text, lineTags{}
	}
	end := endOfWord(text, 0)
	v := verbs[string(text[:end])]
	if v == nil {
		return text, lineTags{}
	}
	if cap(s.shapes)-len(s.shapes) < len(text) { // earlier shapes stay where they are
		s.shapes = make([]byte, 0, len(text)+4<<10)
	}
	start := len(s.shapes)
	s.text, s.copied, s.tags = text, 0, lineTags{}
	if roles := v.layout.Roles; len(roles) > 1 && roles[1] == syntax.RoleTag {
		end = s.takeTag(startOfWord(text, endOfWord(text, startOfWord(text, end))))
	}
	for v.keys.has(resultTag) && end < len(text) {
		const key = "tag=" // or the end of stag= or rtag=
		i := bytes.Index(text[end:], []byte(key))
		if i < 0 || bytes.IndexByte(text[:end+i], '#') >= 0 {
			break
		}
		end = s.takeTag(end + i + len(key))
		for end < len(text) && text[end] == ',' {
			end = s.takeTag(end + 1)
		}
	}
	if s.tags.count == 0 {
		return text, lineTags{}
	}
	s.shapes = append(s.shapes, text[s.copied:]...)
	return s.shapes[start:], s.tags
}

// takeTag passes over the item at start, and returns its end. A positive number goes into the shape as a newline,
// which no line holds, and its distance from the first.
func (s *shaper) takeTag(start int) (end int) {
	n, digitsEnd := syntax.ScanDigits(s.text, start)
	end = digitsEnd
	for end < len(s.text) && s.text[end] != ',' && !source.IsBlank(s.text[end]) {
		end++
	}
	if n == 0 || end > digitsEnd {
		return end
	}
	if s.tags.count == 0 {
		s.tags.first = trace.Tag(n)
	}
	s.tags.count++
	s.shapes = append(append(s.shapes, s.text[s.copied:start]...), '\n')
	s.shapes = binary.AppendVarint(s.shapes, n-int64(s.tags.first))
	s.copied = end
	return end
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

// shiftTags turns a line into the one of the same shape that has this first tag.
func (c *collector) shiftTags(l *line, first trace.Tag) {
	by := first - l.firstTag
	l.firstTag = first
	l.word, l.details = c.ShiftTags(l.word, by), c.ShiftObservedTags(l.details, by)
	for i := range l.statuses {
		if o := &l.statuses[i]; o.Tag > 0 {
			o.Tag, o.after = o.Tag+by, c.ShiftObservedTags(o.after, by)
		}
	}
}
