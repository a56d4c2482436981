package trace

import (
	"bytes"
	"context"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"
)

// blockBytes is how much text is read at a time: small enough to stay in the processor's
// cache and to read back for one line, large enough that the goroutines seldom have to wake each other.
const blockBytes = 256 << 10

// A block is a run of whole lines of one file.
type block struct {
	file   *file
	offset int64
	text   []byte
	last   bool // of its file
}

// A blockReader cuts a trace's files into blocks. It keeps one file open.
type blockReader struct {
	files  []*file
	text   io.ReaderAt
	done   func()
	offset int64
}

func (r *blockReader) close() {
	if r.text != nil {
		r.done()
		r.text, r.offset = nil, 0
	}
}

// next reads the next block into b, whose buffer it reuses. It returns io.EOF after the last.
func (r *blockReader) next(b *block) (err error) {
	if len(r.files) == 0 {
		return io.EOF
	}
	f := r.files[0]
	if r.text == nil {
		if r.text, r.done, err = f.open(); err != nil {
			return err
		}
	}
	b.file, b.offset, b.text = f, r.offset, b.text[:0]
	for want := int(min(blockBytes, max(f.size-r.offset, 0)+1)); ; want = min(2*want, MaxLineBytes) {
		have := len(b.text)
		b.text = slices.Grow(b.text, want-have+keyBytes+1)
		n, err := r.text.ReadAt(b.text[have:want], r.offset+int64(have))
		b.text, b.last = b.text[:have+n], err == io.EOF
		if err != nil && !b.last {
			return err
		}
		if r.offset == 0 && bytes.IndexByte(b.text[:min(len(b.text), headBytes)], 0) >= 0 {
			return notTextError(f.name)
		}
		if b.last {
			r.close()
			r.files = r.files[1:]
			return nil
		}
		if end := bytes.LastIndexByte(b.text[have:], '\n'); end >= 0 {
			b.text = b.text[:have+end+1]
			r.offset += int64(len(b.text))
			return nil
		}
		if want == MaxLineBytes {
			return longLineError(f.name)
		}
	}
}

// A scan reads all files once. Each goroutine reads a block, lexes it while others do the
// same, and hands the lines to the collector when the blocks before it have been.
type scan struct {
	ctx       context.Context
	collector *collector
	progress  func(read int64)
	limit     int64 // stop after this many bytes, if not 0

	readMu sync.Mutex
	reader blockReader
	read   int64
	turn   chan error // gets the outcome of the block last read, once it is collected
}

func (s *scan) run(textBytes int64, newLexer func() *lexer) error {
	defer s.reader.close()
	s.turn = make(chan error, 1)
	s.turn <- nil
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 4, 1+int(textBytes/blockBytes)) {
		workers.Go(func() { s.work(newLexer()) })
	}
	workers.Wait()
	if err := <-s.turn; err != io.EOF {
		return err
	}
	return nil
}

func (s *scan) work(l *lexer) {
	var b block
	for {
		previous, mine, read, err := s.take(&b)
		var lines []lexed
		var checksum uint32
		if err == nil {
			lines, checksum = l.lex(b.text), crc32.Checksum(b.text, checksums)
		}
		if earlier := <-previous; earlier != nil {
			err = earlier
		} else if err == nil {
			err = s.collector.add(&b, checksum, lines)
			s.progress(read)
		}
		if mine <- err; err != nil {
			return
		}
	}
}

// take reads the next block, and gets its place in the queue for the collector.
func (s *scan) take(b *block) (previous, mine chan error, read int64, err error) {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	previous, mine = s.turn, make(chan error, 1)
	s.turn = mine
	if err = s.ctx.Err(); err != nil {
		return previous, mine, s.read, err
	}
	if s.limit > 0 && s.read >= s.limit {
		return previous, mine, s.read, io.EOF
	}
	if err = s.reader.next(b); err != nil {
		s.reader.close()
		s.reader.files = nil
	}
	s.read += int64(len(b.text))
	return previous, mine, s.read, err
}
