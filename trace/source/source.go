// Package source finds the files of a trace, unpacks them, and reads their lines. It serves every format whose
// lines start with a rank.
//
// [Find] leads from the user's arguments, through an index or a folder, to a [Set] of files. One that is compressed
// or is not UTF-8 is unpacked into a temporary file. [Scan] has a format's lexer read the files in blocks on several
// goroutines, and a [Collector] adds the lexed lines to a trace in order. A [Cache] reads single lines back later.
package source

import (
	"context"
	"io"
	"slices"
	"strings"

	"rankstep/trace"
)

// Limits on the text of a trace. The errors for input past them wrap trace.ErrLimit.
const (
	MaxLineBytes = 1 << 27 // length of one line; the zeros of a block reduce-scatter fill megabytes
	MaxLines     = 1 << 31 // lines in a file
	MaxTextBytes = 1 << 35 // text that comes out of compressed files and streams
	// MaxInflation is how many times larger than its file a compressed text may be, past its first gigabyte.
	MaxInflation = 1 << 9
)

// A Set is the files of one trace.
type Set struct {
	Name    string // what to call the trace
	Files   []*File
	Indexes []string // the paths of the index files on disk
	// Repairs has the first place for each kind of repair that reading the files took.
	Repairs []Repair

	progress func(read, total int64)
}

// A Repair is a place where a file could not be taken as it stands.
type Repair struct {
	Kind  RepairKind
	Place trace.Place
}

// RepairKind is what was done to read a file.
type RepairKind uint8

// The kinds of repair.
const (
	Decoded    RepairKind = iota // it was compressed, or had a byte order mark or CR line ends
	Trimmed                      // an entry of an index had blanks around it
	Redirected                   // an entry of an index was found in another place than it names
)

// A finder fills a Set.
type finder struct {
	*Set
	ctx   context.Context
	stdin io.Reader
	spool spool
}

// Find locates the files that the paths stand for. Progress is called here and by Scan, with the bytes
// read so far and their total, which is 0 while it is not known.
func Find(ctx context.Context, paths []string, stdin io.Reader, progress func(read, total int64)) (*Set, error) {
	l := finder{Set: &Set{progress: progress}, ctx: ctx, stdin: stdin}
	if err := l.locate(paths); err != nil {
		return nil, err
	}
	return l.Set, nil
}

func (s *Set) noteRepair(kind RepairKind, file string, line int, text string) {
	if !slices.ContainsFunc(s.Repairs, func(r Repair) bool { return r.Kind == kind }) {
		s.Repairs = append(s.Repairs, Repair{kind, trace.Place{Rank: trace.NoRank, File: file, Line: line, Text: text}})
	}
}

// Size is the length of the text of all files.
func (s *Set) Size() (bytes int64) {
	for _, f := range s.Files {
		bytes += f.size
	}
	return bytes
}

// NamedText is text in memory, to give to Find as its standard input. It is read in place, and shown under this name.
func NamedText(name, text string) io.Reader { return namedText{name, strings.NewReader(text)} }

// NamedStream is a stream to give to Find as its standard input, and to show under this name.
func NamedStream(name string, text io.Reader) io.Reader { return namedStream{name, text} }

type namedStream struct {
	name string
	io.Reader
}

type namedText struct {
	name string
	*strings.Reader
}
