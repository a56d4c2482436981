package trace

import (
	"bytes"
	"hash/crc32"
	"iter"
	"sort"
	"sync"
)

var checksums = crc32.MakeTable(crc32.Castagnoli)

// ChangedText stands for the text of a line whose file has changed since it was read.
const ChangedText = "(the file has changed on disk)"

// A textBlock is a block of a file, read back.
type textBlock struct {
	text      []byte // nil if the file has changed
	starts    []int32
	firstLine uint32
}

func (b *textBlock) holds(line uint32) bool { return line-b.firstLine < uint32(len(b.starts)) }

func (b *textBlock) line(line uint32) []byte {
	if !b.holds(line) {
		return []byte(ChangedText)
	}
	text, _, _ := bytes.Cut(b.text[b.starts[line-b.firstLine]:], []byte("\n"))
	return bytes.TrimSuffix(text, []byte("\r"))
}

func (f *file) blockOf(line uint32) int {
	return sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].firstLine > line }) - 1
}

// readBack reads the i-th block again into b, and leaves b empty unless it is as it was.
func (f *file) readBack(i int, b *textBlock) {
	info := f.blocks[i]
	b.firstLine, b.starts = info.firstLine, b.starts[:0]
	text, done, err := f.open()
	if err != nil {
		return
	}
	defer done()
	b.text = grown(b.text[:0], int(info.size))
	if n, _ := text.ReadAt(b.text, info.offset); n < len(b.text) || crc32.Checksum(b.text, checksums) != info.checksum {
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

// A textCache keeps the blocks last read, which is enough for a screen of lines from many places.
type textCache struct {
	mu     sync.Mutex
	blocks [128]struct {
		file *file
		textBlock
	}
}

// withLine calls use with the text of a line, which is valid only during the call.
func (c *textCache) withLine(f *file, line uint32, use func([]byte)) {
	i := f.blockOf(line)
	c.mu.Lock()
	defer c.mu.Unlock()
	cached := &c.blocks[(f.order*37+i)%len(c.blocks)]
	if cached.file != f || !cached.holds(line) {
		cached.file = f
		f.readBack(i, &cached.textBlock)
	}
	use(cached.line(line))
}

// rawLine is a line as it stands in the file, with its blanks.
func (t *Trace) rawLine(f *file, line uint32) (text []byte) {
	t.text.withLine(f, line, func(b []byte) { text = bytes.Clone(b) })
	return text
}

// rawText is the text of an action as it stands in the file, with its blanks.
func (t *Trace) rawText(ref Ref) []byte {
	return t.ownPart(ref, t.rawLine(t.ranks[ref.Rank].file, t.entry(ref).line))
}

// Text is the action's line as it stands in the file, without the blanks around it, or
// ChangedText. It may hold control characters: see Printable.
func (t *Trace) Text(ref Ref) (text string) {
	t.text.withLine(t.ranks[ref.Rank].file, t.entry(ref).line, func(b []byte) { text = string(bytes.TrimSpace(t.ownPart(ref, b))) })
	return text
}

// Texts yields the text of every action in the order of the files, reading each file
// once. It is the fast way to search a trace. The text is valid only until the next is yielded.
func (t *Trace) Texts() iter.Seq2[Ref, []byte] {
	return func(yield func(Ref, []byte) bool) {
		next := make([]Index, len(t.ranks))
		for _, f := range t.files {
			for line, text := range f.linesBack {
				rank, _, _ := splitRank(text)
				if !t.isRank(rank) || t.ranks[rank].file != f {
					continue
				}
				for next[rank] < t.Len(rank) && t.entry(Ref{rank, next[rank]}).line < line {
					next[rank]++
				}
				if ref := (Ref{rank, next[rank]}); ref.Index < t.Len(rank) && t.entry(ref).line == line {
					if next[rank]++; !yield(ref, bytes.TrimSpace(text)) {
						return
					}
				}
			}
		}
	}
}

// linesBack yields the lines of every block that has not changed, with glued actions apart.
func (f *file) linesBack(yield func(line uint32, text []byte) bool) {
	var b textBlock
	for i := range f.blocks {
		f.readBack(i, &b)
		for line := b.firstLine; b.holds(line); line++ {
			for rest := b.line(line); rest != nil; {
				var text []byte
				if text, rest = cutGlued(rest); !yield(line, text) {
					return
				}
			}
		}
	}
}
