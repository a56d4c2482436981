package flat

import (
	"bytes"
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// Image is a copy of some slices whose items hold no pointers. It never changes once it is saved.
type Image struct {
	columns []column
}

// column is the bytes of one slice, as they are or in packed blocks.
type column struct {
	items  int
	data   []byte
	packed [][]byte
}

// Size is the number of bytes that the image holds.
func (im *Image) Size() (size int) {
	for _, c := range im.columns {
		size += len(c.data) + int(unsafe.Sizeof(c))
		for _, block := range c.packed {
			size += len(block)
		}
	}
	return size
}

// Transfer moves slices into an image or back, so that one list of them serves both ways.
type Transfer struct {
	image   *Image
	loading bool
	next    int

	packing bool
	scratch []uint32
	encoded []byte
}

// Saver begins a transfer into an empty image.
func (im *Image) Saver() *Transfer { return &Transfer{image: im} }

// Loader begins a transfer out of an image, which must name the slices in the order in which they were saved.
func (im *Image) Loader() *Transfer { return &Transfer{image: im, loading: true} }

// SaveOrLoad transfers a slice. Loading reuses its memory if that is large enough.
func SaveOrLoad[T any](t *Transfer, items *[]T) {
	if t.loading {
		*items = slices.Grow((*items)[:0], t.nextLen())[:t.nextLen()]
	}
	saveOrLoadPieces(t, [][]T{*items})
}

// nextLen is the number of items of the next slice to be loaded.
func (t *Transfer) nextLen() int { return t.image.columns[t.next].items }

// saveOrLoadPieces transfers slices as if they were one. To be loaded, each must have its saved length.
func saveOrLoadPieces[T any](t *Transfer, pieces [][]T) {
	if t.loading {
		loadPieces(t, pieces)
	} else {
		savePieces(t, pieces)
	}
}

func savePieces[T any](t *Transfer, pieces [][]T) {
	refusePointers(reflect.TypeFor[T]())
	var c column
	plain := make([][]byte, len(pieces))
	for i, piece := range pieces {
		plain[i], c.items = bytesOf(piece), c.items+len(piece)
	}
	if t.packing && c.items >= fewestPacked && unsafe.Alignof(*new(T)) >= wordSize {
		for _, piece := range pieces {
			c.packed = t.pack(c.packed, wordsOf(piece), widthOf[T]())
		}
	} else {
		c.data = bytes.Join(plain, nil)
	}
	t.image.columns = append(t.image.columns, c)
}

func loadPieces[T any](t *Transfer, pieces [][]T) {
	left := t.image.columns[t.next]
	t.next++
	for _, piece := range pieces {
		if left.packed != nil {
			left.packed = t.unpack(left.packed, wordsOf(piece), widthOf[T]())
		} else {
			left.data = left.data[copy(bytesOf(piece), left.data):]
		}
	}
}

// SaveOrLoadOne transfers one value.
func SaveOrLoadOne[T any](t *Transfer, item *T) {
	one := unsafe.Slice(item, 1)
	SaveOrLoad(t, &one)
}

// plainTypes are those that refusePointers has passed.
var plainTypes sync.Map

// refusePointers panics for a type whose bytes would hide a pointer from the garbage collector.
func refusePointers(t reflect.Type) {
	if _, passed := plainTypes.Load(t); passed {
		return
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for field := range t.Fields() {
			refusePointers(field.Type)
		}
	case kind == reflect.Array:
		refusePointers(t.Elem())
	case kind > reflect.Complex128:
		panic("flat: an image cannot hold a " + t.String())
	}
	plainTypes.Store(t, true)
}

func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(*new(T))))
}
