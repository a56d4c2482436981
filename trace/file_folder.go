package trace

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A folderSurvey sorts the files of a folder by what they hold.
type folderSurvey struct {
	indexes     []string // one for each set of files that is listed
	listed      map[string]bool
	traces      []string
	rankFolders []string // whose index may be gone
	recorded    []string // the rank files of the newest run, by their names
}

// addFolder adds the one trace that a folder holds.
func (l *loader) addFolder(folder string) error {
	s, err := surveyFolder(folder)
	if err != nil {
		return err
	}
	paths := s.traces
	switch {
	case len(s.indexes) == 1:
		return l.addArgument(s.indexes[0], false)
	case len(s.indexes) > 1:
		return fmt.Errorf("%s holds %d index files, such as %s and %s: name the one to open",
			folder, len(s.indexes), filepath.Base(s.indexes[0]), filepath.Base(s.indexes[1]))
	case len(s.recorded) > 0:
		paths = s.recorded
	case len(paths) == 0 && len(s.rankFolders) == 1:
		return l.addFolder(s.rankFolders[0])
	case len(paths) == 0:
		return fmt.Errorf("%s holds no trace and no index file", folder)
	}
	return l.addFiles(paths)
}

// filesOfRun lists the rank files that were recorded together with this one.
func filesOfRun(path string) (run []string) {
	stamp, _, _ := strings.Cut(filepath.Base(path), "_")
	listing, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range listing {
		if match := recordedName.FindStringSubmatch(entry.Name()); match != nil && match[1] == stamp && filepath.Ext(entry.Name()) == filepath.Ext(path) {
			run = append(run, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return run
}

func (l *loader) addFiles(paths []string) error {
	// Shorter names first, so that rank-2 comes before rank-10.
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	for _, path := range paths {
		f, err := l.openFile(path)
		if err != nil {
			return err
		}
		l.files = append(l.files, f)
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
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			s.add(path)
		}
	}
	return s, nil
}

func (s *folderSurvey) add(path string) {
	f := peek(path)
	switch holds, err := f.sniff(); {
	case err != nil:
	case holds == actions:
		s.traces = append(s.traces, path)
	case holds == nothing && isFolder(path+filesSuffix):
		s.indexes = append(s.indexes, path)
	case holds == entries:
		if files := listedTraces(f); files != "" && !s.listed[files] {
			s.listed[files] = true
			s.indexes = append(s.indexes, path)
		}
	}
}

// listedTraces joins the files that the start of an index lists. It is "" unless the first is a trace file.
func listedTraces(f *file) string {
	var paths []string
	f.significantLines(func(_ int, _, entry string) bool {
		path, found := resolve(f.name, entry)
		if found {
			paths = append(paths, path)
		}
		return found
	})
	if len(paths) == 0 {
		return ""
	}
	if holds, err := peek(paths[0]).sniff(); err != nil || holds == entries {
		return ""
	}
	return strings.Join(paths, "\n")
}

// peek is the start of a file's text, or an empty file if it cannot be read.
func peek(path string) *file {
	var head strings.Builder
	if disk, err := os.Open(path); err == nil {
		defer disk.Close()
		if text, done, err := decode(disk); err == nil {
			defer done()
			io.CopyN(&head, text, 4*headBytes)
		}
	}
	return &file{name: path, size: int64(head.Len()), copy: strings.NewReader(head.String())}
}
