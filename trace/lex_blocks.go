package trace

import (
	"bytes"
	"context"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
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

// A scan reads all files once. Each goroutine reads a block and lexes it while others do the
// same. The collector needs the blocks in order, so one that is early waits in a queue, and
// its goroutine goes on to the next: waking a goroutine takes as long as lexing a small file.
type scan struct {
	ctx       context.Context
	collector *collector
	progress  func(read int64)
	limit     int64 // stop after this many bytes, if not 0

	// spare holds the batches that are not in use, and so bounds how far a goroutine gets ahead.
	spare chan *batch

	readMu sync.Mutex
	reader blockReader
	read   int64
	taken  int // batches

	collectMu  sync.Mutex
	lexed      map[int]*batch // by number
	collected  int
	collecting bool
	err        error // the first, in the order of the files
	failed     atomic.Bool
}

// A batch is a block on its way to the collector.
type batch struct {
	block
	number   int
	read     int64 // of all files, up to its end
	lines    []lexed
	checksum uint32
	err      error
}

func (s *scan) run(textBytes int64, newLexer func() *lexer) error {
	defer s.reader.close()
	count := min(runtime.GOMAXPROCS(0), 4, 1+int(textBytes/blockBytes))
	s.spare, s.lexed = make(chan *batch, 2*count-1), map[int]*batch{}
	for range cap(s.spare) {
		s.spare <- &batch{}
	}
	var workers sync.WaitGroup
	for range count - 1 {
		workers.Go(func() { s.work(newLexer()) })
	}
	s.work(newLexer())
	workers.Wait()
	if s.err != io.EOF {
		return s.err
	}
	return nil
}

func (s *scan) work(l *lexer) {
	for going := true; going && !s.failed.Load(); {
		b := <-s.spare
		s.take(b)
		if going = b.err == nil; going {
			b.lines, b.checksum = l.lex(b.text, b.lines[:0]), crc32.Checksum(b.text, checksums)
		}
		s.deliver(b)
	}
}

// take reads the next block into a batch.
func (s *scan) take(b *batch) {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	b.number, b.err = s.taken, s.ctx.Err()
	s.taken++
	if b.err == nil && s.limit > 0 && s.read >= s.limit {
		b.err = io.EOF
	}
	if b.err != nil {
		return
	}
	if b.err = s.reader.next(&b.block); b.err != nil {
		s.reader.close()
		s.reader.files = nil
	}
	s.read += int64(len(b.text))
	b.read = s.read
}

// deliver queues a batch, and collects those whose turn has come, unless another goroutine is doing so.
func (s *scan) deliver(b *batch) {
	s.collectMu.Lock()
	defer s.collectMu.Unlock()
	s.lexed[b.number] = b
	if s.collecting {
		return
	}
	s.collecting = true
	for b = s.lexed[s.collected]; b != nil; b = s.lexed[s.collected] {
		delete(s.lexed, s.collected)
		s.collected++
		s.collectMu.Unlock()
		s.collect(b)
		s.spare <- b
		s.collectMu.Lock()
	}
	s.collecting = false
}

func (s *scan) collect(b *batch) {
	if s.err != nil {
		return
	}
	if s.err = b.err; s.err == nil {
		s.err = s.collector.add(&b.block, b.checksum, b.lines)
		s.progress(b.read)
	}
	s.failed.Store(s.err != nil)
}
