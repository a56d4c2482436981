package source

import (
	"bytes"
	"context"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"rankstep/trace/textfile"
)

// BlockBytes is how much text is read at a time: small enough to stay in the processor's
// cache and to read back for one line, large enough that the goroutines seldom have to wake each other.
const BlockBytes = 256 << 10

// Padding is how far the capacity of a block's text reaches past its end, so that a lexer can read whole words.
const Padding = 40

// A Block is a run of whole lines of one file.
type Block struct {
	file     *File
	offset   int64
	text     []byte
	last     bool // of its file
	checksum uint32
}

// Unterminated reports whether the block ends its file in a line without a newline.
func (b *Block) Unterminated() bool { return len(b.text) > 0 && b.text[len(b.text)-1] != '\n' }

// Head is what File.Head gives, for the first block of a file. For a later block it is empty.
func (b *Block) Head() []byte {
	if b.offset > 0 {
		return nil
	}
	return b.text[:min(len(b.text), textfile.HeadBytes)]
}

// A blockReader cuts a trace's files into blocks. It keeps one file open.
type blockReader struct {
	files  []*File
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
func (r *blockReader) next(b *Block) (err error) {
	if len(r.files) == 0 {
		return io.EOF
	}
	f := r.files[0]
	if r.text == nil {
		r.text, r.done, err = f.open()
		if err != nil {
			return err
		}
	}
	b.file, b.offset, b.text = f, r.offset, b.text[:0]
	for want := int(min(BlockBytes, max(f.size-r.offset, 0)+1)); ; want = min(2*want, MaxLineBytes) {
		have := len(b.text)
		b.text = slices.Grow(b.text, want-have+Padding)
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
			return longLineError(f.Name)
		}
	}
}

// A scan reads all files once. Each goroutine reads a block and lexes it while others do the
// same. The collector needs the blocks in order, so one that is early waits in a queue, and
// its goroutine goes on to the next: waking a goroutine takes as long as lexing a small file.
type scan[L any] struct {
	ctx      context.Context
	add      func(*Block, []L) error
	progress func(read int64)
	limit    int64 // stop after this many bytes, if not 0

	// spare holds the batches that are not in use, and so bounds how far a goroutine gets ahead.
	spare chan *batch[L]

	readMu sync.Mutex
	reader blockReader
	read   int64
	taken  int // batches

	collectMu  sync.Mutex
	lexed      map[int]*batch[L] // by number
	collected  int
	collecting bool
	err        error // the first, in the order of the files
	failed     atomic.Bool
}

// A batch is a block on its way to the collector.
type batch[L any] struct {
	Block
	number int
	read   int64 // of all files, up to its end
	lines  []L
	err    error
}

// A Lexer appends the lines of a block's text, in whatever form L its format needs.
type Lexer[L any] func(text []byte, lines []L) []L

// Scan reads the files once, or their first bytes if limit is not 0. Each of its goroutines has a lexer of its own.
// It calls add for one block at a time, in the order of the files, and stops at the first error.
func Scan[L any](
	ctx context.Context, set *Set, limit int64, newLexer func() Lexer[L], add func(*Block, []L) error,
) error {
	size := set.Size()
	s := scan[L]{ctx: ctx, add: add, limit: limit, reader: blockReader{files: set.Files}, lexed: map[int]*batch[L]{}}
	s.progress = func(read int64) { set.progress(min(read, size), size) }
	defer s.reader.close()
	count := min(runtime.GOMAXPROCS(0), mostWorkers, 1+int(size/BlockBytes))
	s.spare = make(chan *batch[L], 2*count-1)
	for range cap(s.spare) {
		s.spare <- &batch[L]{}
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

func (s *scan[L]) work(lex Lexer[L]) {
	for going := true; going && !s.failed.Load(); {
		b := <-s.spare
		s.take(b)
		going = b.err == nil
		if going {
			b.lines, b.checksum = lex(b.text, b.lines[:0]), crc32.Checksum(b.text, checksums)
		}
		s.deliver(b)
	}
}

// take reads the next block into a batch.
func (s *scan[L]) take(b *batch[L]) {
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
	b.err = s.reader.next(&b.Block)
	if b.err != nil {
		s.reader.close()
		s.reader.files = nil
	}
	s.read += int64(len(b.text))
	b.read = s.read
}

// deliver queues a batch, and collects those whose turn has come, unless another goroutine is doing so.
func (s *scan[L]) deliver(b *batch[L]) {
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

func (s *scan[L]) collect(b *batch[L]) {
	if s.err != nil {
		return
	}
	s.err = b.err
	if s.err == nil {
		s.err = s.add(&b.Block, b.lines)
		s.progress(b.read)
	}
	s.failed.Store(s.err != nil)
}
