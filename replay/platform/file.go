package platform

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"rankstep/trace/textfile"
	"rankstep/trace/unit"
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

// readText returns a file's text, unpacked and decoded, with every line ending in LF.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := &Error{File: path, Err: fmt.Errorf("the file is past the limit of %s", unit.RoundBytes(MaxFileBytes))}
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge
	} else if err == nil && info.IsDir() {
		return nil, &Error{File: path, Err: errors.New("this is a folder, not a file")}
	}
	text, err := decodeText(file)
	switch {
	case err != nil:
		return nil, &Error{File: path, Err: fmt.Errorf("this is %w", err)}
	case len(text) > MaxFileBytes:
		return nil, tooLarge
	}
	textfile.ReplaceCR(text)
	return text, nil
}

// decodeText reads no more than shows that a text is too large, since a pipe or a compressed file does not tell.
func decodeText(file io.Reader) ([]byte, error) {
	decoded, err := textfile.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer decoded.Close()
	text, err := io.ReadAll(io.LimitReader(decoded, MaxFileBytes+1))
	if err == nil && bytes.IndexByte(text, 0) >= 0 {
		err = textfile.ErrBinary
	}
	return text, err
}
