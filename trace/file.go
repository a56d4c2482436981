package trace

import (
	"fmt"
	"io"
	"os"
)

// A file is one file of trace lines.
type file struct {
	name  string // as shown to people
	path  string // absolute; "" for a stream or text in memory
	order int    // among the trace's files
	size  int64  // of its text, or on disk until it is opened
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
func (f *file) open() (text io.ReaderAt, done func(), err error) {
	if f.copy != nil {
		return f.copy, func() {}, nil
	}
	disk, err := os.Open(f.path)
	if err != nil {
		return nil, nil, err
	}
	return disk, func() { disk.Close() }, nil
}

// head is the start of the file's text. If that cannot be read, reading its lines will tell why.
func (f *file) head() []byte {
	text, done, err := f.open()
	if err != nil {
		return nil
	}
	defer done()
	head, _ := readHead(text)
	return head
}

func notTextError(name string) error {
	return fmt.Errorf("%s is a binary file, not a trace (text in UTF-16 needs its byte order mark)", name)
}

func longLineError(name string) error {
	return fmt.Errorf("%s is %w: it has a line of more than %d MiB", name, ErrLimit, MaxLineBytes>>20)
}

// headBytes is how much of a file is looked at to tell what it holds.
const headBytes = 4096

func readHead(text io.ReaderAt) ([]byte, error) {
	head := make([]byte, headBytes)
	n, err := text.ReadAt(head, 0)
	if err == io.EOF {
		err = nil
	}
	return head[:n], err
}
