package trace

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// isPlain reports whether a file that starts with head can be read as it is.
func isPlain(head []byte) bool {
	return len(head) == 0 || head[0] < 0xef && !bytes.HasPrefix(head, gzipMagic) && !bytes.HasPrefix(head, zstdMagic) && !endsLinesWithCR(head)
}

func endsLinesWithCR(head []byte) bool {
	return bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head[:max(len(head)-1, 0)], '\r') >= 0
}

// decode turns a file's bytes into text with newlines. The caller must call done.
func decode(raw io.Reader) (text io.Reader, done func(), err error) {
	buffered := bufio.NewReaderSize(raw, headBytes)
	head, _ := buffered.Peek(len(zstdMagic))
	text, done = buffered, func() {}
	switch {
	case bytes.HasPrefix(head, gzipMagic):
		if text, err = gzip.NewReader(buffered); err != nil {
			return nil, nil, err
		}
	case bytes.HasPrefix(head, zstdMagic):
		decoder, err := zstd.NewReader(buffered)
		if err != nil {
			return nil, nil, err
		}
		text, done = decoder, decoder.Close
	}
	buffered = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), headBytes)
	if head, _ = buffered.Peek(headBytes); endsLinesWithCR(head) {
		return transform.NewReader(buffered, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		})), done, nil
	}
	return buffered, done, nil
}

// A spool is a temporary file that holds the text of streams and of encoded files, so
// that their lines can be read again. It has no name, and goes when the trace does.
type spool struct {
	file *os.File
	size int64
}

// add decodes raw and makes the text f's copy.
func (s *spool) add(ctx context.Context, f *file, raw io.Reader, progress func(read int64)) error {
	if s.file == nil {
		temp, err := os.CreateTemp("", "rankstep-*")
		if err != nil {
			return fmt.Errorf("keeping a copy of %s: %w", f.name, err)
		}
		os.Remove(temp.Name())
		s.file = temp
	}
	counted := &countingReader{Reader: raw}
	text, done, err := decode(counted)
	if err != nil {
		return fmt.Errorf("%s: %w", f.name, err)
	}
	defer done()
	start, lineLength := s.size, 0
	buffer := make([]byte, blockBytes)
	for {
		n, readErr := text.Read(buffer)
		chunk := buffer[:n]
		if i := bytes.LastIndexByte(chunk, '\n'); i >= 0 {
			lineLength = -i - 1
		}
		lineLength += n
		switch inflated := s.size - start; {
		case ctx.Err() != nil:
			return ctx.Err()
		case inflated < headBytes && bytes.IndexByte(chunk[:min(n, headBytes)], 0) >= 0:
			return notTextError(f.name)
		case lineLength > MaxLineBytes:
			return longLineError(f.name)
		case s.size > MaxTextBytes, inflated > 1<<30 && inflated > MaxInflation*counted.n.Load():
			return fmt.Errorf("%s is %w: it unpacks to more than %d GiB, or to over %d times its size", f.name, ErrLimit, MaxTextBytes>>30, MaxInflation)
		}
		if _, err := s.file.Write(chunk); err != nil {
			return fmt.Errorf("keeping a copy of %s: %w", f.name, err)
		}
		s.size += int64(n)
		progress(counted.n.Load())
		if readErr == io.EOF {
			f.size = s.size - start
			f.copy = io.NewSectionReader(s.file, start, f.size)
			return nil
		} else if readErr != nil {
			return fmt.Errorf("%s is damaged or cut off: %w", f.name, readErr)
		}
	}
}

type countingReader struct {
	io.Reader
	n atomic.Int64 // a decompressor may read ahead in a goroutine of its own
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n.Add(int64(n))
	return n, err
}
