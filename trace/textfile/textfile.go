// Package textfile reads text files as people save them: compressed, or with a byte order mark.
// Of a file that holds no text, it tells what it is.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// HeadBytes is how much of a file is looked at to tell what it holds.
const HeadBytes = 4096

// IsPlain reports whether a file that starts with head is text as it stands, and so needs no [NewReader].
func IsPlain(head []byte) bool {
	const lowestMark = 0xef // no byte order mark starts with less
	return len(head) == 0 || head[0] < lowestMark && compressionOf(head) == nil && checkText(head) == nil
}

// Decode gives text as UTF-8, without the byte order mark that may name another encoding.
func Decode(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// NewReader gives the text of a file as UTF-8. Closing it leaves raw open.
// Its errors, and those of reading, complete the sentence "FILE is …".
func NewReader(raw io.Reader) (io.ReadCloser, error) {
	packed := bufio.NewReaderSize(raw, HeadBytes)
	head, _ := packed.Peek(HeadBytes)
	unpacked := io.NopCloser(packed)
	if c := compressionOf(head); c != nil {
		if c.newReader == nil {
			return nil, fmt.Errorf("compressed with %s: unpack it, or use gzip, zstd or bzip2", c.name)
		}
		var err error
		unpacked, err = c.newReader(packed)
		if err != nil {
			return nil, damaged(err)
		}
	}
	text := bufio.NewReaderSize(Decode(unpacked), HeadBytes)
	head, err := text.Peek(HeadBytes)
	if err == nil || err == io.EOF {
		err = checkText(head)
	} else {
		err = damaged(err)
	}
	if err != nil {
		unpacked.Close()
		return nil, err
	}
	return reader{text, unpacked}, nil
}

type reader struct {
	text io.Reader
	io.Closer
}

func (r reader) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	if err != nil && err != io.EOF {
		err = damaged(err)
	}
	return n, err
}

func damaged(err error) error { return fmt.Errorf("damaged or cut off: %w", err) }

// What a file is, if it is not text.
var (
	ErrBinary   = errors.New("a binary file, not text")
	ErrCompiled = errors.New("a binary file (a compiled program or library), not text")
)

func checkText(head []byte) error {
	const tarMagicOffset = 257
	switch {
	case bytes.IndexByte(head, 0) < 0:
		return nil
	case startsWithAny(head, "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"):
		return ErrCompiled
	case startsWithAny(head[min(len(head), tarMagicOffset):], "ustar"):
		return errors.New("a tar archive: unpack it first")
	case startsWithAny(head, "PK\x03\x04"):
		return errors.New("a zip archive: unpack it first")
	case startsWithAny(head, "7z\xbc\xaf"):
		return errors.New("a 7z archive: unpack it first")
	case bytes.Count(head, []byte{0}) == len(head)/2 && !bytes.Contains(head, []byte{0, 0}):
		return errors.New("UTF-16 without a byte order mark: save it as UTF-8")
	}
	return ErrBinary
}

func startsWithAny(head []byte, magics ...string) bool {
	for _, magic := range magics {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	return false
}

// ReplaceCR turns each CR that ends a line by itself into LF. It leaves CRLF, so that offsets stay as they are.
func ReplaceCR(text []byte) {
	for i := bytes.IndexByte(text, '\r'); i >= 0; i = bytes.IndexByte(text, '\r') {
		if i+1 == len(text) || text[i+1] != '\n' {
			text[i] = '\n'
		}
		text = text[i+1:]
	}
}
