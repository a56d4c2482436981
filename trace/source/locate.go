package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/examples"
	"rankstep/trace/textfile"
)

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// locate finds the files that hold the trace's lines.
func (l *finder) locate(paths []string) error {
	if len(paths) == 0 {
		return errors.New("no trace was given")
	}
	l.Name = paths[0]
	if len(paths) > 1 {
		l.Name = fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
	}
	for _, path := range paths {
		if err := l.addArgument(path, len(paths) == 1); err != nil {
			return err
		}
	}
	// An index may list one merged file once for each rank.
	seen := map[string]bool{}
	l.Files = slices.DeleteFunc(l.Files, func(f *File) bool {
		again := seen[f.Path]
		seen[f.Path] = f.Path != ""
		return again
	})
	for i, f := range l.Files {
		f.order = i
	}
	return nil
}

func (l *finder) addArgument(path string, alone bool) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != StdinPath {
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
		l.Name = f.Name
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
	l.Files = append(l.Files, f)
	return nil
}

// filesSuffix makes the name of the folder of rank files from that of their index.
const filesSuffix = "_files"

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *finder) openArgument(path string) (*File, error) {
	stream := l.stdin
	if name, isExample := strings.CutPrefix(path, examples.Prefix); isExample {
		example, err := examples.Find(name)
		if err != nil {
			return nil, notFoundError(err.Error())
		}
		stream = NamedText(path, example.Text)
	} else if path != StdinPath {
		return l.openFile(path)
	}
	f := &File{File: trace.File{Name: "stdin"}}
	if text, ok := stream.(namedText); ok {
		f.Name, f.size = text.name, text.Size()
		if head, _ := readHead(text); textfile.IsPlain(head) {
			f.copy = text
			return f, nil
		}
	} else if named, ok := stream.(namedStream); ok {
		f.Name = named.name
	} else if stream == nil {
		return nil, errors.New("standard input is not available here")
	}
	return f, l.spool.add(l.ctx, f, stream, func(read int64) { l.progress(read, 0) })
}

// openListed is openFile for a file that an index or a folder lists, which must be regular.
func (l *finder) openListed(path string) (*File, error) {
	if err := checkRegular(path); err != nil {
		return nil, err
	}
	return l.openFile(path)
}

// openFile makes a file on disk ready to be read, by a copy if it is encoded or is a pipe.
func (l *finder) openFile(path string) (*File, error) {
	if err := l.ctx.Err(); err != nil {
		return nil, err
	}
	l.progress(0, 0)
	disk, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer disk.Close()
	info, err := disk.Stat()
	if err != nil {
		return nil, err
	}
	f := &File{File: trace.File{Name: path}, size: info.Size()}
	f.Path, err = filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		head, err := readHead(disk)
		if err != nil {
			return nil, err
		}
		plain := textfile.IsPlain(head)
		if !plain || hasLoneCR(head) {
			l.noteRepair(Decoded, path, 1, "")
		}
		if plain {
			return f, nil
		}
	}
	return f, l.spool.add(l.ctx, f, disk, func(read int64) { l.progress(read, info.Size()) })
}
