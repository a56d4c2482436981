package source

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rankstep/trace"
	"rankstep/trace/textfile"
)

// A content is what a file holds.
type content uint8

const (
	nothing content = iota
	actions
	brokenActions // lines that name actions, but not after a rank
	entries       // of an index, or anything else
)

// significantLines yields the lines that are neither blank nor comments, with their numbers.
func (f *File) significantLines(yield func(number int, raw, trimmed string) bool) error {
	text, done, err := f.open()
	if err != nil {
		return err
	}
	defer done()
	lines := bufio.NewReader(io.NewSectionReader(text, 0, f.size))
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		if bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("%s is %w", f.Name, textfile.ErrBinary)
		}
		raw := strings.TrimSuffix(string(line), "\n")
		trimmed := strings.TrimSpace(raw)
		if trimmed != "" && trimmed[0] != '#' && !yield(number, raw, trimmed) {
			return nil
		}
		for err == bufio.ErrBufferFull { // the start of a long line tells enough
			_, err = lines.ReadSlice('\n')
		}
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// sniff tells a trace from an index by its first lines.
func (f *File) sniff() (holds content, err error) {
	if f.IsFull() {
		return actions, nil
	}
	looked := 0
	err = f.significantLines(func(_ int, _, line string) bool {
		holds = cmp.Or(holds, entries)
		rank, rest, _ := SplitRank([]byte(line))
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
		namesAction := slices.ContainsFunc(words[:min(len(words), 2)], isActionName)
		switch {
		case rank == hugeRank && len(words) > 1, rank >= 0 && len(rest) > 0 && unicode.IsLetter(rune(rest[0])):
			holds = actions
		case namesAction && len(words) > 1:
			holds = brokenActions
		}
		if !IsDeclaration([]byte(line)) {
			looked++
		}
		return holds != actions && looked < 5
	})
	return holds, err
}

func isActionName(word string) bool {
	_, known := trace.ParseKind(word)
	return known
}

var (
	fullHeader  = regexp.MustCompile(`(?i)^\s*#[ \t]*rankstep[ \t]+trace[ \t]+(\d\S*)`)
	declaration = regexp.MustCompile(`^[ \t]*(ranks|comm|type)[ \t]`)
)

// IsFull reports whether the file starts as a full trace does.
func (f *File) IsFull() bool { return f.FullVersion() != "" }

// FullVersion is the version in the first line of a full trace, or "" for any other file.
func (f *File) FullVersion() string {
	if match := fullHeader.FindSubmatch(f.Head()); match != nil {
		return string(match[1])
	}
	return ""
}

// IsDeclaration reports whether a line starts as a declaration of a full trace does.
func IsDeclaration(line []byte) bool { return declaration.Match(line) }
