package platform

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rankstep/replay/unit"
)

// Error is a fault in a platform file or a host file.
type Error struct {
	File string
	Line int // from 1, or 0 for the file as a whole
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// readText returns a file's content, decoded as its byte order mark says if it has one.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := &Error{File: path, Err: fmt.Errorf("the file is past the limit of %s", unit.RoundBytes(MaxFileBytes))}
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	}
	limited := &io.LimitedReader{R: file, N: MaxFileBytes + 1} // a pipe has no size
	text, err := bufio.NewReader(transform.NewReader(limited, unicode.BOMOverride(transform.Nop))).ReadBytes(0)
	switch {
	case err == nil: // it has a NUL
		return nil, &Error{File: path, Err: errors.New("this is a binary file, not text")}
	case err != io.EOF:
		return nil, err
	case limited.N == 0:
		return nil, tooLarge
	}
	return text, nil
}
