// Package program reads the source files of a traced program, to quote the calls that a trace names.
package program

import (
	"path/filepath"
	"strings"

	"rankstep/trace"
	"rankstep/trace/textfile"
	"rankstep/trace/wording"
)

// Text is the source of one trace's program. It reads each file once, and is not safe for concurrent use.
type Text struct {
	folder string // of the trace
	files  map[string]File
}

// A File is a source file that was found. The zero value is one that was not.
type File struct {
	// Path opens the file. It is "" for one that is not on disk.
	Path  string
	lines []string
}

// Of gives the source of the program that tr records.
func Of(tr *trace.Trace) *Text {
	t := &Text{files: map[string]File{}}
	if tr.Ranks() > 0 {
		t.folder = filepath.Dir(tr.File(0))
	}
	for name, text := range tr.SourceTexts() {
		t.Provide(name, text)
	}
	return t
}

// Provide gives the text of the file that the trace calls name, in place of any on disk.
func (t *Text) Provide(name, text string) {
	t.files[name] = File{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
}

// File is the file that holds a position, if it is found and has such a line.
func (t *Text) File(at trace.SourcePosition) (File, bool) {
	if at.Line == 0 {
		return File{}, false
	}
	file, known := t.files[at.File]
	if !known {
		file = t.find(at.File)
		t.files[at.File] = file
	}
	if at.Line > file.Len() {
		return File{}, false // if one was found, it is another file of that name, or another version
	}
	return file, true
}

// find looks for a source file where the trace says, and then by its last name. A relative name is tried near the
// trace first, since the working directory may hold another program's file of that name.
func (t *Text) find(name string) File {
	near := func(name string) []string {
		if filepath.IsAbs(name) {
			return []string{name}
		}
		return []string{filepath.Join(t.folder, name), filepath.Join(t.folder, "..", name), name}
	}
	for _, path := range append(near(name), near(filepath.Base(name))...) {
		if lines, err := textfile.ReadLines(path); err == nil {
			return File{path, lines}
		}
	}
	return File{}
}

// Len is the number of lines.
func (f File) Len() int { return len(f.lines) }

// Line is the line with a number from 1 to Len, as printable text.
func (f File) Line(number int) string {
	return wording.Printable(strings.ReplaceAll(f.lines[number-1], "\t", "    "))
}
