// Package output writes a command's files so that they appear whole or not at all, and never in
// place of one of its inputs.
package output

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"rankstep/trace/textfile"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

// A Set is the files of one command. Each is written under a temporary name until all are complete.
type Set struct {
	inputs map[fingerprint][]fs.FileInfo

	pending []rename
	dropped map[string]bool
	folders []string // those that the set created
}

type rename struct{ from, to string }

// A fingerprint narrows the search for a file among thousands of inputs.
type fingerprint struct{ size, modified int64 }

func fingerprintOf(info fs.FileInfo) fingerprint {
	return fingerprint{info.Size(), info.ModTime().UnixNano()}
}

// Write calls fill, and gives the files that it creates their names only if it succeeds.
// None of them may be one of the inputs, or the file on standard input, by any path.
func Write(inputs []string, fill func(*Set) error) error {
	s := newSet(inputs)
	return s.conclude(fill(s))
}

func newSet(inputs []string) *Set {
	s := &Set{inputs: map[fingerprint][]fs.FileInfo{}, dropped: map[string]bool{}}
	s.protect(os.Stdin.Stat())
	for _, path := range inputs {
		s.protect(os.Stat(path))
	}
	return s
}

// Replace gives one file a new text, or leaves it as it was. Unlike Write it never compresses,
// and takes "-" for a name like any other.
func Replace(inputs []string, path, text string) error {
	if path == Stdout {
		path = "./" + path
	}
	s := newSet(inputs)
	return s.conclude(s.plainFile(path, Text(text)))
}

// conclude gives the files their names, unless there was an error in writing them.
func (s *Set) conclude(err error) error {
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.sets, s)
	if err == nil {
		err = s.commit()
	}
	if err != nil {
		s.discard()
	}
	return err
}

// Print sends what write gives to standard output. A full disk is an error, whatever write makes of it.
// A closed pipe ends the process quietly, by SIGPIPE.
func Print(write func(io.Writer) error) error { return new(Set).plainFile(Stdout, write) }

// Text writes a content that is already at hand.
func Text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func (s *Set) protect(info fs.FileInfo, err error) {
	if err == nil {
		key := fingerprintOf(info)
		s.inputs[key] = append(s.inputs[key], info)
	}
}

var errInput = errors.New("it is one of the inputs, which are never overwritten")

func (s *Set) isInput(info fs.FileInfo) bool {
	same := func(input fs.FileInfo) bool { return os.SameFile(info, input) }
	return info.Mode().IsRegular() && slices.ContainsFunc(s.inputs[fingerprintOf(info)], same)
}

// Drop removes an older file once the set is complete, unless File is then given the same path.
func (s *Set) Drop(path string) error {
	if old, err := os.Stat(path); err == nil && s.isInput(old) {
		return cannotWrite(path, errInput)
	}
	s.dropped[path] = true
	return nil
}

// Folder makes sure that a folder exists. One that it creates is removed again on failure.
func (s *Set) Folder(path string) error {
	unfinished.Lock()
	defer unfinished.Unlock()
	switch err := os.Mkdir(path, 0o777); {
	case err == nil:
		s.folders = append(s.folders, path)
		unfinished.sets[s] = true
	case !errors.Is(err, fs.ErrExist):
		return cannotWrite(path, err)
	}
	return nil
}

// File adds a file with the content that write gives it, compressed if its name says so.
func (s *Set) File(path string, write func(io.Writer) error) error {
	return s.plainFile(path, func(file io.Writer) error {
		w, err := textfile.NewWriter(file, path)
		if err != nil {
			return cannotWrite(path, err)
		}
		return errors.Join(write(w), w.Close())
	})
}

func (s *Set) plainFile(path string, write func(io.Writer) error) error {
	delete(s.dropped, path)
	file, err := s.open(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	err = write(buffer)
	// The buffer keeps the first failure of the file, which explains any that write reports.
	fileErr := buffer.Flush()
	if file != os.Stdout {
		if closeErr := file.Close(); fileErr == nil {
			fileErr = closeErr
		}
	}
	if fileErr != nil {
		return cannotWrite(path, fileErr)
	}
	return err
}

func (s *Set) open(path string) (*os.File, error) {
	if path == Stdout {
		return os.Stdout, nil
	}
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return s.temporary(path)
	}
	if err != nil {
		return nil, err
	}
	if s.isInput(old) {
		return nil, errInput
	}
	if stdout, err := os.Stdout.Stat(); err == nil && os.SameFile(old, stdout) {
		return os.Stdout, nil
	}
	// Opening respects a read-only file, which a rename would not.
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil || !old.Mode().IsRegular() {
		return file, err // a device or a pipe cannot be replaced
	}
	file.Close()
	file, err = s.temporary(path)
	if err != nil {
		return nil, err
	}
	_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions to keep
	return file, nil
}

// followLinks is the path at the end of a chain of symbolic links, whether or not a file is there.
// The chain must be no loop, which os.Stat tells.
func followLinks(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
		target = folder + target // not cleaned, since the folder may be a link itself
	}
	return followLinks(target)
}

func (s *Set) temporary(path string) (*os.File, error) {
	path = followLinks(path)
	unfinished.Lock()
	defer unfinished.Unlock()
	folder, _ := filepath.Split(path)
	name := fmt.Sprintf("%s.rankstep-%x", folder, rand.Uint64())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		s.pending = append(s.pending, rename{name, path})
		unfinished.sets[s] = true
	}
	return file, err
}

func (s *Set) commit() error {
	for _, r := range s.pending {
		if err := os.Rename(r.from, r.to); err != nil {
			return cannotWrite(r.to, err)
		}
	}
	s.pending, s.folders = nil, nil
	for path := range s.dropped {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) discard() {
	for _, r := range s.pending {
		os.Remove(r.from)
	}
	for _, folder := range s.folders {
		os.Remove(folder)
	}
}

// cannotWrite names the file as the user did, and not by its temporary name.
func cannotWrite(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if path == Stdout {
		path = "standard output"
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
