package trace

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const stdinPath = "-"

// locate finds the files that hold the trace's lines.
func (l *loader) locate(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no trace was given")
	}
	l.name = paths[0]
	if len(paths) > 1 {
		l.name = fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
	}
	for _, path := range paths {
		if err := l.addArgument(path, len(paths) == 1); err != nil {
			return err
		}
	}
	// An index may list one merged file once for each rank.
	seen := map[string]bool{}
	l.files = slices.DeleteFunc(l.files, func(f *file) bool {
		again := seen[f.path]
		seen[f.path] = f.path != ""
		return again
	})
	for i, f := range l.files {
		f.order = i
	}
	if l.index == "" && l.files[0].path != "" {
		l.quirks.inFile(QuirkNoIndex, l.files[0].name, 1, "")
	}
	return nil
}

func (l *loader) addArgument(path string, alone bool) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != stdinPath {
		return l.addFolder(path)
	}
	if alone && recordedName.MatchString(filepath.Base(path)) {
		// One rank's file stands for its recording, since the rank alone could only look stuck.
		if run := filesOfRun(path); len(run) > 1 && slices.Contains(run, filepath.Clean(path)) {
			return l.addFiles(run)
		}
	}
	f, err := l.openArgument(path)
	if err != nil {
		return err
	}
	if alone {
		l.name = f.name
	}
	switch holds, err := f.sniff(); {
	case err != nil:
		return err
	case holds == entries:
		return l.addIndex(f)
	case holds == nothing && isFolder(path+filesSuffix):
		// A run that aborts leaves its index empty.
		l.index = f.path
		return l.addFolder(path + filesSuffix)
	}
	l.files = append(l.files, f)
	return nil
}

// filesSuffix makes the name of the folder of rank files from that of their index.
const filesSuffix = "_files"

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *loader) openArgument(path string) (*file, error) {
	stream := l.Stdin
	if name, isExample := strings.CutPrefix(path, ExamplePrefix); isExample {
		example, err := findExample(name)
		if err != nil {
			return nil, err
		}
		stream = namedText{path, strings.NewReader(example.Text)}
	} else if path != stdinPath {
		return l.openFile(path)
	}
	f := &file{name: "stdin"}
	if text, ok := stream.(namedText); ok {
		f.name, f.size = text.name, text.Size()
		if head, _ := readHead(text); isPlain(head) {
			f.copy = text
			return f, nil
		}
	} else if stream == nil {
		return nil, errors.New("standard input is not available here")
	}
	return f, l.spool.add(l.Context, f, stream, func(read int64) { l.Progress(read, 0) })
}

func readHead(text io.ReaderAt) ([]byte, error) {
	head := make([]byte, headBytes)
	n, err := text.ReadAt(head, 0)
	if err == io.EOF {
		err = nil
	}
	return head[:n], err
}

// openFile makes a file on disk ready to be read, by a copy if it is encoded or is a pipe.
func (l *loader) openFile(path string) (*file, error) {
	if err := l.Context.Err(); err != nil {
		return nil, err
	}
	l.Progress(0, 0)
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer disk.Close()
	info, err := disk.Stat()
	if err != nil {
		return nil, err
	}
	f := &file{name: path, size: info.Size()}
	if f.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		if head, err := readHead(disk); err != nil || isPlain(head) {
			return f, err
		}
		l.quirks.inFile(QuirkEncoding, path, 1, "")
	}
	return f, l.spool.add(l.Context, f, disk, func(read int64) { l.Progress(read, info.Size()) })
}

// A content is what a file holds.
type content uint8

const (
	nothing content = iota
	actions
	brokenActions // lines that name actions, but not after a rank
	entries       // of an index, or anything else
)

// significantLines yields the lines that are neither blank nor comments, with their numbers.
func (f *file) significantLines(yield func(number int, raw, trimmed string) bool) error {
	text, done, err := f.open()
	if err != nil {
		return err
	}
	defer done()
	lines := bufio.NewReader(io.NewSectionReader(text, 0, f.size))
	for number := 1; ; number++ {
		line, err := lines.ReadSlice('\n')
		if bytes.IndexByte(line, 0) >= 0 {
			return notTextError(f.name)
		}
		raw := strings.TrimSuffix(string(line), "\n")
		if trimmed := strings.TrimSpace(raw); trimmed != "" && trimmed[0] != '#' && !yield(number, raw, trimmed) {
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
func (f *file) sniff() (holds content, err error) {
	looked := 0
	err = f.significantLines(func(_ int, _, line string) bool {
		holds = cmp.Or(holds, entries)
		rank, rest, _ := splitRank([]byte(line))
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' })
		namesAction := slices.ContainsFunc(words[:min(len(words), 2)], func(w string) bool { _, ok := ParseKind(w); return ok })
		switch {
		case rank == hugeRank && len(words) > 1, rank >= 0 && len(rest) > 0 && unicode.IsLetter(rune(rest[0])):
			holds = actions
		case namesAction && len(words) > 1:
			holds = brokenActions
		}
		looked++
		return holds != actions && looked < 5
	})
	return holds, err
}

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
