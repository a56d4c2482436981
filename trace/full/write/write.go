// Package write writes full traces, as docs/full-traces.md defines them.
//
// The Append functions each add one line to a slice, and allocate only to grow it. They need no loaded trace, so a
// recorder can stream its calls through them. Trace writes a whole one.
package write

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"rankstep/datatype"
	"rankstep/trace"
)

// Names has what the ids in an action stand for. A *trace.Trace is one.
type Names interface {
	// Comm is never asked for the world.
	Comm(trace.CommID) *trace.Comm
	Types() *datatype.Table
	// RequestName is never asked for the null request.
	RequestName(trace.RequestID) string
}

// AppendHeader adds the lines that start a trace of so many ranks.
func AppendHeader(line []byte, ranks int) []byte {
	return append(appendInt(append(line, "# rankstep trace 1\nranks "...), ranks), '\n')
}

// AppendComm adds the declaration of a communicator.
func AppendComm(line []byte, c *trace.Comm) []byte {
	first, second := c.Groups(0)
	line = AppendMembers(append(append(append(line, "comm "...), c.Name()...), ' '), first)
	if c.IsInter() {
		line = AppendMembers(append(line, '/'), second)
	}
	return append(line, '\n')
}

// AppendMembers writes three or more evenly spaced ranks as a range.
func AppendMembers(line []byte, members []trace.Rank) []byte {
	for len(members) > 0 {
		n := 1
		for n < len(members) && members[n]-members[n-1] == members[1]-members[0] {
			n++
		}
		line = appendInt(line, members[0])
		if n < 3 {
			n = 1
		} else {
			line = appendInt(append(line, '-'), members[n-1])
			if step := max(members[1]-members[0], members[0]-members[1]); step > 1 {
				line = appendInt(append(line, ':'), step)
			}
		}
		members = members[n:]
		if len(members) > 0 {
			line = append(line, ',')
		}
	}
	return line
}

// AppendType adds the declaration of a derived type.
func AppendType(line []byte, name, expression string) []byte {
	return append(append(append(append(append(line, "type "...), name...), ' '), expression...), '\n')
}

// AppendLocation adds the source position of the rank's next action. An unknown one needs no line.
// What the line cannot hold of the file's name becomes U+FFFD, and blanks around it are dropped.
// Characters of the file's name that would end the line or act on a terminal become U+FFFD.
func AppendLocation(line []byte, rank trace.Rank, source trace.SourcePosition) []byte {
	file := strings.Trim(source.File, " ")
	if file == "" {
		return line
	}
	line = append(appendInt(line, rank), " location "...)
	for _, r := range file {
		startsComment := r == '#' && line[len(line)-1] == ' '
		if startsComment || !unicode.IsGraphic(r) {
			r = unicode.ReplacementChar
		}
		line = utf8.AppendRune(line, r)
	}
	return append(appendInt(append(line, ' '), source.Line), '\n')
}

// Trace writes a full trace, one rank after the other. Comments are not kept.
func Trace(out io.Writer, t *trace.Trace) error {
	buffered := bufio.NewWriterSize(out, 256<<10)
	line := AppendHeader(nil, t.Ranks())
	for id := trace.World + 1; int(id) < t.Comms(); id++ {
		if c := t.Comm(id); c.Name() != "self" {
			line = AppendComm(line, c)
		}
	}
	for _, declared := range t.Types().All() {
		line = AppendType(line, declared.Name(), declared.String())
	}
	if _, err := buffered.Write(line); err != nil {
		return err
	}
	for rank := range trace.Rank(t.Ranks()) {
		for ref, a := range t.Each(rank, func(trace.Kind) bool { return true }) {
			line = AppendAction(AppendLocation(line[:0], rank, t.Source(ref)), rank, a, a.Details(), t)
			if _, err := buffered.Write(line); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

func appendInt[T ~int | ~int32 | ~int64](line []byte, n T) []byte {
	return strconv.AppendInt(line, int64(n), 10)
}
