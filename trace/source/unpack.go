package source

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"rankstep/trace"
	"rankstep/trace/textfile"
)

// A spool is a temporary file that holds the text of streams and of encoded files, so
// that their lines can be read again. It has no name, and goes when the trace does.
type spool struct {
	file *os.File
	size int64
}

// add decodes raw and makes the text f's copy.
func (s *spool) add(ctx context.Context, f *File, raw io.Reader, progress func(read int64)) error {
	if s.file == nil {
		temp, err := os.CreateTemp("", "rankstep-*")
		if err != nil {
			return fmt.Errorf("keeping a copy of %s: %w", f.Name, err)
		}
		os.Remove(temp.Name())
		s.file = temp
	}
	counted := &countingReader{Reader: raw}
	text, err := textfile.NewReader(counted)
	if err != nil {
		return fmt.Errorf("%s is %w", f.Name, err)
	}
	defer text.Close()
	start, lineLength := s.size, 0
	buffer := make([]byte, BlockBytes)
	for {
		n, readErr := text.Read(buffer)
		chunk := buffer[:n]
		if i := bytes.LastIndexAny(chunk, "\r\n"); i >= 0 {
			lineLength = -i - 1
		}
		lineLength += n
		switch inflated := s.size - start; {
		case ctx.Err() != nil:
			return ctx.Err()
		case lineLength > MaxLineBytes:
			return longLineError(f.Name)
		case s.size > MaxTextBytes, inflated > 1<<30 && inflated > MaxInflation*counted.n.Load():
			return fmt.Errorf("%s is %w: it unpacks to more than %d GiB, or to over %d times its size",
				f.Name, trace.ErrLimit, MaxTextBytes>>30, MaxInflation)
		}
		if _, err := s.file.Write(chunk); err != nil {
			return fmt.Errorf("keeping a copy of %s: %w", f.Name, err)
		}
		s.size += int64(n)
		progress(counted.n.Load())
		if readErr == io.EOF {
			f.size = s.size - start
			f.copy = io.NewSectionReader(s.file, start, f.size)
			return nil
		} else if readErr != nil {
			return fmt.Errorf("%s is %w", f.Name, readErr)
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
