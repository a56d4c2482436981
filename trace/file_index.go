package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rankstep/trace/wording"
)

// An indexEntry is a line of an index.
type indexEntry struct {
	line      int
	raw, text string // with and without the blanks around it
}

// indexEntries reads an index, up to the given number of entries.
func (f *file) indexEntries(limit int) (entries []indexEntry, err error) {
	err = f.significantLines(func(number int, raw, text string) bool {
		entries = append(entries, indexEntry{number, raw, text})
		return len(entries) < limit
	})
	return entries, err
}

// addIndex adds the files that an index lists.
func (l *loader) addIndex(index *file) error {
	l.noteIndex(index)
	entries, err := index.indexEntries(MaxRanks + 1)
	if err != nil {
		return err
	}
	for i, path := range resolve(index, entries) {
		if err := l.addEntry(index, entries[i], path); l.Context.Err() != nil {
			return l.Context.Err()
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", index.name, entries[i].line, err)
		}
	}
	return nil
}

func (l *loader) noteIndex(index *file) {
	if index.path != "" {
		l.indexes = append(l.indexes, index.path)
	}
}

func (l *loader) addEntry(index *file, entry indexEntry, path string) error {
	if len(l.files) == MaxRanks {
		return fmt.Errorf("the index is %w: a trace may have %d ranks", ErrLimit, MaxRanks)
	}
	path, found := findCompressed(path)
	if !found {
		return missingEntryError(entry.text, path, len(l.files) == 0)
	}
	if entry.raw != entry.text {
		l.quirks.inFile(QuirkIndexSyntax, index.name, entry.line, entry.text)
	}
	if _, err := os.Stat(entry.text); err != nil && filepath.Join(filepath.Dir(index.name), entry.text) != path {
		l.quirks.inFile(QuirkIndexPath, index.name, entry.line, entry.text)
	}
	if err := checkRegular(path); err != nil {
		return err
	}
	f, err := l.openFile(path)
	if err != nil {
		return err
	}
	if f.path == index.path {
		return errors.New("the index lists itself")
	}
	l.files = append(l.files, f)
	return nil
}

func missingEntryError(entry, path string, first bool) error {
	what := fmt.Sprintf("the index lists %q, which does not exist", wording.Shorten([]byte(entry), 200))
	if path != filepath.Clean(entry) {
		what += " in the trace's folder, " + filepath.Dir(path)
	} else if first && strings.ContainsAny(entry, " \t<{") {
		what = fmt.Sprintf(`%q is neither a trace line ("RANK ACTION FIELDS") nor the path of a trace file`,
			wording.Shorten([]byte(entry), 200))
	}
	return notFoundError(what)
}

type notFoundError string

func (e notFoundError) Error() string { return string(e) }
func (e notFoundError) Unwrap() error { return fs.ErrNotExist }
