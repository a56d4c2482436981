package flat

import (
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"
)

// PackingSaver is Saver for an image that is several times smaller, and slower to save and to load.
func (im *Image) PackingSaver() *Transfer { return &Transfer{image: im, packing: true} }

const (
	fewestPacked = 16 // items
	wordSize     = 4
	// blockWords is about how much is packed at once, so that it stays in the processor's cache.
	blockWords = 16 << 10
)

// blocks cuts words into blocks of whole items, and gives each with a scratch list of its length.
func (t *Transfer) blocks(words []uint32, width int, visit func(block, scratch []uint32)) {
	for block := range slices.Chunk(words, max(blockWords/width, 1)*width) {
		t.scratch = slices.Grow(t.scratch[:0], len(block))[:len(block)]
		visit(block, t.scratch)
	}
}

// pack appends the blocks for items of so many words each. The same field of neighbouring items tends to be equal,
// or to count up, so it takes their differences, one field after the other.
func (t *Transfer) pack(packed [][]byte, words []uint32, width int) [][]byte {
	t.blocks(words, width, func(block, differences []uint32) {
		items := len(block) / width
		for field := range width {
			to, at, previous := differences[field*items:][:items], field, uint32(0)
			for i := range to {
				to[i], previous = block[at]-previous, block[at]
				at += width
			}
		}
		t.encoded = s2.Encode(t.encoded[:cap(t.encoded)], bytesOf(differences))
		packed = append(packed, slices.Clone(t.encoded))
	})
	return packed
}

// unpack fills words from the first blocks, and returns the others.
func (t *Transfer) unpack(packed [][]byte, words []uint32, width int) [][]byte {
	t.blocks(words, width, func(block, differences []uint32) {
		if _, err := s2.Decode(bytesOf(differences), packed[0]); err != nil {
			panic(err) // the bytes never left this process
		}
		packed = packed[1:]
		items := len(block) / width
		for field := range width {
			at, value := field, uint32(0)
			for _, difference := range differences[field*items:][:items] {
				value += difference
				block[at] = value
				at += width
			}
		}
	})
	return packed
}

func widthOf[T any]() int { return int(unsafe.Sizeof(*new(T))) / wordSize }

// wordsOf takes items that are aligned to words.
func wordsOf[T any](items []T) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(items))), len(bytesOf(items))/wordSize)
}
