package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"rankstep/trace"
	"rankstep/trace/textfile"
)

// A File is one file of trace lines.
type File struct {
	trace.File
	order int   // among the trace's files
	size  int64 // of its text, or on disk until it is opened
	// copy holds the text if the file on disk does not hold it as it is.
	copy io.ReaderAt
	// blocks are the pieces in which it was read, kept to find and check a line later.
	blocks []blockInfo
}

type blockInfo struct {
	offset    int64
	size      int32
	firstLine uint32
	checksum  uint32
}

// open gives access to the file's text until done is called.
func (f *File) open() (text io.ReaderAt, done func(), err error) {
	if f.copy != nil {
		return newlineReader{f.copy}, func() {}, nil
	}
	disk, err := openRegular(f.Path)
	if err != nil {
		return nil, nil, err
	}
	return newlineReader{disk}, func() { disk.Close() }, nil
}

// openRegular is os.Open for a regular file. The flag does nothing to one, and spares Go four system calls that
// set and clear it.
func openRegular(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// A newlineReader ends every line in LF, wherever in the file one ends in CR alone.
type newlineReader struct{ text io.ReaderAt }

func (r newlineReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.text.ReadAt(p, offset)
	text := p[:n]
	if bytes.HasSuffix(text, []byte("\r")) {
		var next [1]byte
		r.text.ReadAt(next[:], offset+int64(n)) // a failure shows when that byte's turn comes
		if next[0] == '\n' {
			text = text[:n-1]
		}
	}
	textfile.ReplaceCR(text)
	return n, err
}

// hasLoneCR reports whether a line in the start of a file ends in CR alone.
func hasLoneCR(head []byte) bool {
	head = bytes.TrimSuffix(head, []byte("\r"))
	return bytes.Count(head, []byte("\r")) > bytes.Count(head, []byte("\r\n"))
}

// Head is the start of the file's text. If that cannot be read, reading its lines will tell why.
func (f *File) Head() []byte {
	text, done, err := f.open()
	if err != nil {
		return nil
	}
	defer done()
	head, _ := readHead(text)
	return head
}

func longLineError(name string) error {
	return fmt.Errorf("%s is %w: it has a line of more than %d MiB", name, trace.ErrLimit, MaxLineBytes>>20)
}

func readHead(text io.ReaderAt) ([]byte, error) {
	head := make([]byte, textfile.HeadBytes)
	n, err := text.ReadAt(head, 0)
	if err == io.EOF {
		err = nil
	}
	return head[:n], err
}

var recordedName = regexp.MustCompile(`^((\d{9,10})\.\d+)_rank-\d+\.txt`)

// RecordedAt is the Unix time that SimGrid's recorder has put in the file's name, or 0.
func (f *File) RecordedAt() int64 {
	match := recordedName.FindStringSubmatch(filepath.Base(f.Name))
	if match == nil {
		return 0
	}
	seconds, _ := strconv.ParseInt(match[2], 10, 64)
	return seconds
}

// InRankFolder reports whether the file's folder is named as the recorder names that of its rank files.
func (f *File) InRankFolder() bool { return strings.HasSuffix(filepath.Dir(f.Path), filesSuffix) }
