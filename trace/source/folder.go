package source

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/textfile"
)

// A folderSurvey sorts the files of a folder by what they hold.
type folderSurvey struct {
	indexes     []string // one for each set of files that is listed
	listed      map[string]bool
	traces      []string
	others      []otherFile
	rankFolders []string // whose index may be gone
	recorded    []string // the rank files of the newest run, by their names
}

// An otherFile is neither a trace nor an index, by its first lines.
type otherFile struct {
	path  string
	empty bool
	err   error // why it cannot be read
}

// addFolder adds the one trace that a folder holds.
func (l *finder) addFolder(folder string) error {
	s, err := surveyFolder(folder)
	if err != nil {
		return err
	}
	switch {
	case len(s.indexes) == 1:
		return l.addArgument(s.indexes[0], false)
	case len(s.indexes) > 1:
		return fmt.Errorf("%s holds %d index files, such as %s and %s: name the one to open",
			folder, len(s.indexes), filepath.Base(s.indexes[0]), filepath.Base(s.indexes[1]))
	case len(s.recorded) > 0:
		return l.addFiles(s.recorded)
	case len(s.traces) == 0 && len(s.rankFolders) == 1:
		return l.addFolder(s.rankFolders[0])
	case len(s.traces) == 0:
		if i := slices.IndexFunc(s.others, func(o otherFile) bool { return o.err != nil }); i >= 0 {
			return fmt.Errorf("%s holds no trace and no index file; %w", folder, s.others[i].err)
		}
		return fmt.Errorf("%s holds no trace and no index file", folder)
	}
	paths, err := s.rankFiles()
	if err != nil {
		return err
	}
	return l.addFiles(paths)
}

// rankFiles lists the traces and the files that are named like them, so that no rank is lost without a word.
func (s *folderSurvey) rankFiles() ([]string, error) {
	names, patterns, extensions := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, path := range s.traces {
		name, pattern := textfile.TrimSuffix(path), namePattern(path)
		extension := filepath.Ext(pattern)
		names[name], patterns[pattern], extensions[extension] = true, true, extension != ""
	}
	paths := s.traces
	for _, other := range s.others {
		pattern := namePattern(other.path)
		switch {
		case names[textfile.TrimSuffix(other.path)]: // a compressed copy of one that can be read
		case other.err != nil && (patterns[pattern] || extensions[filepath.Ext(pattern)]):
			return nil, other.err
		case patterns[pattern] && other.empty:
			return nil, fmt.Errorf("%s is named like a rank file, but holds no actions: restore or remove it",
				other.path)
		case patterns[pattern]:
			paths = append(paths, other.path) // reading it tells which line is wrong
		}
	}
	return paths, nil
}

var digits = regexp.MustCompile(`\d+`)

// namePattern is equal for files whose names differ only in their numbers and their compression.
func namePattern(path string) string {
	return digits.ReplaceAllString(textfile.TrimSuffix(filepath.Base(path)), "0")
}

// filesOfRun lists the rank files that were recorded together with this one. Of a rank that has
// several, such as a backup or a compressed copy, it takes the one that ends like this one.
func filesOfRun(path string) (run []string) {
	folder, name := filepath.Split(path)
	own := recordedName.FindStringSubmatch(name)
	ending := strings.TrimPrefix(name, own[0])
	listing, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range listing {
		if match := recordedName.FindStringSubmatch(entry.Name()); match != nil && match[1] == own[1] {
			recorded := filepath.Join(folder, match[0])
			file, found := findCompressed(recorded + ending)
			if !found {
				file, _ = findCompressed(recorded)
			}
			run = append(run, file)
		}
	}
	return slices.Compact(run)
}

func (l *finder) addFiles(paths []string) error {
	// Shorter names first, so that rank-2 comes before rank-10.
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	for i, f := range l.openPlain(paths) {
		var err error
		if f == nil {
			f, err = l.openListed(paths[i])
		}
		if err != nil {
			return err
		}
		l.Files = append(l.Files, f)
	}
	return nil
}

func surveyFolder(folder string) (s folderSurvey, err error) {
	listing, err := os.ReadDir(folder)
	if err != nil {
		return s, err
	}
	newest := ""
	s.listed = map[string]bool{}
	for _, entry := range listing {
		path := filepath.Join(folder, entry.Name())
		if match := recordedName.FindStringSubmatch(entry.Name()); match != nil {
			// The listing is sorted, so a later run comes later.
			if match[1] != newest {
				newest, s.recorded = match[1], nil
			}
			s.recorded = append(s.recorded, path)
		} else if entry.IsDir() && strings.HasSuffix(path, filesSuffix) {
			s.rankFolders = append(s.rankFolders, path)
		} else if !isFolder(path) && !strings.HasPrefix(entry.Name(), ".") {
			s.add(path)
		}
	}
	return s, nil
}

func (s *folderSurvey) add(path string) {
	f, holds, err := peek(path)
	listed := ""
	if holds == entries {
		listed = listedTraces(f)
	}
	switch {
	case err != nil:
		s.others = append(s.others, otherFile{path: path, err: err})
	case holds == actions:
		s.traces = append(s.traces, path)
	case holds == nothing && isFolder(path+filesSuffix):
		s.indexes = append(s.indexes, path)
	case listed == "":
		s.others = append(s.others, otherFile{path: path, empty: holds == nothing})
	case !s.listed[listed]:
		s.listed[listed] = true
		s.indexes = append(s.indexes, path)
	}
}

// listedTraces joins the files that the start of an index lists. It is "" unless the first is a trace file,
// or is missing and named like one that is there.
func listedTraces(f *File) string {
	listed, _ := f.indexEntries(probedEntries) // what could be read tells enough
	paths := resolve(f, listed)
	i := slices.IndexFunc(paths, exists)
	if i < 0 || namePattern(paths[i]) != namePattern(paths[0]) {
		return ""
	}
	first, _ := findCompressed(paths[i])
	if _, holds, err := peek(first); err != nil || holds == entries {
		return ""
	}
	return strings.Join(paths, "\n")
}

// peek reads the start of a file's text, past any comments, and tells what it holds.
func peek(path string) (*File, content, error) {
	if err := checkRegular(path); err != nil {
		return nil, nothing, err
	}
	disk, err := os.Open(path)
	if err != nil {
		return nil, nothing, err
	}
	defer disk.Close()
	text, err := textfile.NewReader(disk)
	if err != nil {
		return nil, nothing, fmt.Errorf("%s is %w", path, err)
	}
	defer text.Close()
	var head strings.Builder
	for more := int64(4 * textfile.HeadBytes); ; more *= 2 {
		_, readErr := io.CopyN(&head, text, more) // damage further on is reported when the file is read
		f := &File{File: trace.File{Name: path, Path: path}, size: int64(head.Len())}
		f.copy = strings.NewReader(head.String())
		holds, err := f.sniff()
		if holds != nothing || err != nil || readErr != nil || head.Len() > MaxLineBytes {
			return f, holds, err
		}
	}
}
