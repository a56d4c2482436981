package textfile

import (
	"bufio"
	"compress/bzip2"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compression is a format that is known, and can be read or written if it has the function for that.
type compression struct {
	name, suffix string
	magics       []string
	newReader    func(*bufio.Reader) (io.ReadCloser, error)
	newWriter    func(io.Writer) (io.WriteCloser, error)
}

var compressions = []compression{
	{"gzip", ".gz", []string{"\x1f\x8b"}, newGzipReader, newGzipWriter},
	// pzstd starts with a skippable frame.
	{"zstd", ".zst", []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}, newZstdReader, newZstdWriter},
	{"bzip2", ".bz2", []string{"BZh"}, newBzip2Reader, nil},
	{"xz", ".xz", []string{"\xfd7zXZ"}, nil, nil},
	{"lz4", ".lz4", []string{"\x04\x22\x4d\x18"}, nil, nil},
}

func compressionOf(head []byte) *compression {
	for i, c := range compressions {
		if startsWithAny(head, c.magics...) {
			return &compressions[i]
		}
	}
	return nil
}

// Suffixes are what compressors add to the name of a file.
func Suffixes() (suffixes []string) {
	for _, c := range compressions {
		suffixes = append(suffixes, c.suffix)
	}
	return suffixes
}

// TrimSuffix is the name that a file had before it was compressed.
func TrimSuffix(name string) string {
	if c := compressionNamed(name); c != nil {
		return strings.TrimSuffix(name, c.suffix)
	}
	return name
}

func compressionNamed(name string) *compression {
	for i, c := range compressions {
		if filepath.Ext(name) == c.suffix {
			return &compressions[i]
		}
	}
	return nil
}

// NewWriter compresses as the name of the file says, if at all. Closing it leaves w open.
func NewWriter(w io.Writer, name string) (io.WriteCloser, error) {
	switch c := compressionNamed(name); {
	case c == nil:
		return plainWriter{w}, nil
	case c.newWriter == nil:
		return nil, fmt.Errorf("%s is not written; end the name in .gz or .zst", c.name)
	default:
		return c.newWriter(w)
	}
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }

func newGzipWriter(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }
func newZstdWriter(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) }

func newBzip2Reader(packed *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(packed)), nil
}

// A gzipReader reads member after member, past the zeros with which tapes and dd pad them.
type gzipReader struct {
	member *gzip.Reader
	packed *bufio.Reader
}

func newGzipReader(packed *bufio.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(packed)
	return gzipReader{member, packed}, err
}

func (g gzipReader) Read(p []byte) (int, error) {
	g.member.Multistream(false)
	n, err := g.member.Read(p)
	if err != io.EOF {
		return n, err
	}
	for {
		next, err := g.packed.Peek(1)
		if err != nil {
			return n, err
		}
		if next[0] != 0 {
			return n, g.member.Reset(g.packed)
		}
		g.packed.Discard(1)
	}
}

func (g gzipReader) Close() error { return g.member.Close() }

// maxZstdWindow is what zstd --long=31, its most, asks for when it does not know the size of its input.
const maxZstdWindow = 1 << 31

// zstdDecoders lets the files of a trace share one window.
var zstdDecoders = sync.Pool{New: func() any {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxWindow(maxZstdWindow)) // the option is valid
	return decoder
}}

type zstdReader struct{ *zstd.Decoder }

func newZstdReader(packed *bufio.Reader) (io.ReadCloser, error) {
	decoder := zstdDecoders.Get().(*zstd.Decoder)
	return zstdReader{decoder}, decoder.Reset(packed)
}

func (z zstdReader) Close() error {
	defer zstdDecoders.Put(z.Decoder)
	return z.Reset(nil)
}
