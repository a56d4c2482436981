package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"
)

// largestText is the limit on a file that is read whole, and on one line.
const largestText = 16 << 20

// NewScanner reads lines in any encoding that a byte order mark names, with any kind of line end.
// Unlike [NewReader], it gives each line as soon as that has arrived.
func NewScanner(text io.Reader) *bufio.Scanner {
	buffered := bufio.NewReader(text)
	text = buffered
	// The decoder waits for three bytes, which would hold back a typed "c".
	if first, err := buffered.Peek(1); err == nil && first[0] >= utf8.RuneSelf {
		text = Decode(text)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, largestText)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data, "\r\n")
		if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
			return end + 1, data[:end], nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}

// ReadLines reads a small, regular text file, such as a script or source code.
func ReadLines(path string) (all []string, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > largestText {
		return nil, fmt.Errorf("%s is not a text file of at most %d MiB", path, largestText>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := NewScanner(file)
	for lines.Scan() {
		all = append(all, lines.Text())
	}
	return all, lines.Err()
}
