package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rankstep/trace"
	"rankstep/trace/wording"
)

// An indexEntry is a line of an index.
type indexEntry struct {
	line      int
	raw, text string // with and without the blanks around it
}

// indexEntries reads an index, up to the given number of entries.
func (f *File) indexEntries(limit int) (entries []indexEntry, err error) {
	err = f.significantLines(func(number int, raw, text string) bool {
		entries = append(entries, indexEntry{number, raw, text})
		return len(entries) < limit
	})
	return entries, err
}

// IndexEntries lists the paths in an index file, as they are written there. The files need not exist.
func IndexEntries(ctx context.Context, path string) (paths []string, err error) {
	l := finder{Set: &Set{progress: func(_, _ int64) {}}, ctx: ctx}
	index, err := l.openListed(path)
	if err != nil {
		return nil, err
	}
	entries, err := index.indexEntries(trace.MaxRanks)
	for _, entry := range entries {
		paths = append(paths, entry.text)
	}
	return paths, err
}

// addIndex adds the files that an index lists.
func (l *finder) addIndex(index *File) error {
	l.noteIndex(index)
	entries, err := index.indexEntries(trace.MaxRanks + 1)
	if err != nil {
		return err
	}
	paths := resolve(index, entries)
	for i, plain := range l.openPlain(paths) {
		err := l.addEntry(index, entries[i], paths[i], plain)
		if l.ctx.Err() != nil {
			return l.ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", index.Name, entries[i].line, err)
		}
	}
	return nil
}

func (l *finder) noteIndex(index *File) {
	if index.Path != "" {
		l.Indexes = append(l.Indexes, index.Path)
	}
}

// addEntry adds the file at a path, which is f if that is not nil.
func (l *finder) addEntry(index *File, entry indexEntry, path string, f *File) (err error) {
	if len(l.Files) == trace.MaxRanks {
		return fmt.Errorf("the index is %w: a trace may have %d ranks", trace.ErrLimit, trace.MaxRanks)
	}
	if f == nil {
		var found bool
		path, found = findCompressed(path)
		if !found {
			return missingEntryError(entry.text, path, len(l.Files) == 0)
		}
	}
	if entry.raw != entry.text {
		l.noteRepair(Trimmed, index.Name, entry.line, entry.text)
	}
	if entry.text != path && filepath.Join(filepath.Dir(index.Name), entry.text) != path {
		if _, err := os.Stat(entry.text); err != nil {
			l.noteRepair(Redirected, index.Name, entry.line, entry.text)
		}
	}
	if f == nil {
		f, err = l.openListed(path)
	}
	if err != nil {
		return err
	}
	if f.Path == index.Path {
		return errors.New("the index lists itself")
	}
	l.Files = append(l.Files, f)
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
