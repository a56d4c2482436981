package trace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/trace/textfile"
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
	if len(l.indexes) == 0 && l.files[0].path != "" {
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
		l.noteIndex(f)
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
		if head, _ := readHead(text); textfile.IsPlain(head) {
			f.copy = text
			return f, nil
		}
	} else if stream == nil {
		return nil, errors.New("standard input is not available here")
	}
	return f, l.spool.add(l.Context, f, stream, func(read int64) { l.Progress(read, 0) })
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
		head, err := readHead(disk)
		if err != nil {
			return nil, err
		}
		plain := textfile.IsPlain(head)
		if !plain || hasLoneCR(head) {
			l.quirks.inFile(QuirkEncoding, path, 1, "")
		}
		if plain {
			return f, nil
		}
	}
	return f, l.spool.add(l.Context, f, disk, func(read int64) { l.Progress(read, info.Size()) })
}
