package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// addIndex adds the files that an index lists.
func (l *loader) addIndex(index *file) error {
	l.index = index.path
	var failure error
	err := index.significantLines(func(number int, raw, entry string) bool {
		if raw != entry {
			l.quirks.inFile(QuirkIndexSyntax, index.name, number, entry)
		}
		if failure = l.addEntry(index, number, entry); failure != nil && l.Context.Err() == nil {
			failure = fmt.Errorf("%s:%d: %w", index.name, number, failure)
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

func (l *loader) addEntry(index *file, number int, entry string) error {
	if len(l.files) == MaxRanks {
		return fmt.Errorf("the index is %w: a trace may have %d ranks", ErrLimit, MaxRanks)
	}
	path, found := resolve(index.name, entry)
	if !found {
		what := "the index lists %q, which does not exist"
		if len(l.files) == 0 && strings.ContainsAny(entry, " \t<{") {
			what = `%q is neither a trace line ("RANK ACTION FIELDS") nor the path of a trace file`
		}
		return notFoundError(fmt.Sprintf(what, shorten([]byte(entry), 200)))
	}
	if _, err := os.Stat(entry); err != nil && filepath.Join(filepath.Dir(index.name), entry) != path {
		l.quirks.inFile(QuirkIndexPath, index.name, number, entry)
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

type notFoundError string

func (e notFoundError) Error() string { return string(e) }
func (e notFoundError) Unwrap() error { return fs.ErrNotExist }

// resolve finds the file that an index entry means. The entry holds a path as it was
// typed when the trace was recorded, and the trace may have been moved or compressed since.
func resolve(index, entry string) (path string, found bool) {
	folder := filepath.Dir(index)
	uncommented, _, _ := strings.Cut(strings.ReplaceAll(entry, "\t#", " #"), " #")
	for _, entry := range []string{entry, strings.ReplaceAll(strings.Trim(uncommented, " \t\""), `\`, "/")} {
		base := filepath.Base(entry)
		moved := filepath.Join(folder, filepath.Base(filepath.Dir(entry)), base)
		candidates := []string{entry, moved, filepath.Join(index+filesSuffix, base), filepath.Join(folder, base)}
		if !filepath.IsAbs(entry) {
			candidates = slices.Insert(candidates, 0, filepath.Join(folder, entry))
		}
		for _, suffix := range []string{"", ".gz", ".zst"} {
			for _, candidate := range candidates {
				if info, err := os.Stat(candidate + suffix); err == nil && info.Mode().IsRegular() {
					return filepath.Clean(candidate + suffix), true
				}
			}
		}
	}
	return "", false
}
