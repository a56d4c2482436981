package source

import (
	"bytes"
	"hash/crc32"
	"slices"
	"sort"
	"sync"

	"rankstep/trace"
)

var checksums = crc32.MakeTable(crc32.Castagnoli)

// A textBlock is a block of a file, read back.
type textBlock struct {
	text      []byte // nil if the file has changed
	starts    []int32
	firstLine uint32
}

func (b *textBlock) holds(line uint32) bool { return line-b.firstLine < uint32(len(b.starts)) }

func (b *textBlock) line(line uint32) []byte {
	if !b.holds(line) {
		return []byte(trace.ChangedText)
	}
	text, _, _ := bytes.Cut(b.text[b.starts[line-b.firstLine]:], []byte("\n"))
	return bytes.TrimSuffix(text, []byte("\r"))
}

func (f *File) blockOf(line uint32) int {
	return sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].firstLine > line }) - 1
}

// readBack reads the i-th block again into b, and leaves b empty unless it is as it was.
func (f *File) readBack(i int, b *textBlock) {
	info := f.blocks[i]
	b.firstLine, b.starts = info.firstLine, b.starts[:0]
	text, done, err := f.open()
	if err != nil {
		return
	}
	defer done()
	b.text = slices.Grow(b.text[:0], int(info.size))[:info.size]
	n, _ := text.ReadAt(b.text, info.offset)
	if n < len(b.text) || crc32.Checksum(b.text, checksums) != info.checksum {
		return
	}
	for start := 0; start < len(b.text); {
		b.starts = append(b.starts, int32(start))
		length := bytes.IndexByte(b.text[start:], '\n')
		if length < 0 {
			break
		}
		start += length + 1
	}
}

// A Cache keeps the blocks last read, which is enough for a screen of lines from many places.
type Cache struct {
	mu     sync.Mutex
	blocks [128]struct {
		file *File
		textBlock
	}
}

// Line is a line as it stands in the file, with its blanks, or trace.ChangedText.
func (c *Cache) Line(f *File, line uint32) []byte {
	i := f.blockOf(line)
	c.mu.Lock()
	defer c.mu.Unlock()
	cached := &c.blocks[(f.order*37+i)%len(c.blocks)]
	if cached.file != f || !cached.holds(line) {
		cached.file = f
		f.readBack(i, &cached.textBlock)
	}
	return bytes.Clone(cached.line(line))
}

// Lines reads the file again, and yields the lines of every block that has not changed.
// The text is valid only until the next is yielded.
func (f *File) Lines(yield func(line uint32, text []byte) bool) {
	var b textBlock
	for i := range f.blocks {
		f.readBack(i, &b)
		for line := b.firstLine; b.holds(line); line++ {
			if !yield(line, b.line(line)) {
				return
			}
		}
	}
}
