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

// column is the bytes of one slice.
type column struct {
	data        []byte
	items, each int
	packed      bool
}

// Size is the number of bytes that the image holds.
func (im *Image) Size() (size int) {
	for _, c := range im.columns {
		size += len(c.data) + int(unsafe.Sizeof(c))
	}
	return size
}

// Transfer moves slices into an image or back, so that one list of them serves both ways.
type Transfer struct {
	image   *Image
	loading bool
	next    int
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

// saveOrLoadPieces transfers slices as if they were one. To be loaded, they must have the right length.
func saveOrLoadPieces[T any](t *Transfer, pieces [][]T) {
	if !t.loading {
		refusePointers(reflect.TypeFor[T]())
		saved, data := column{each: int(unsafe.Sizeof(*new(T)))}, make([][]byte, len(pieces))
		for i, piece := range pieces {
			data[i] = bytesOf(piece)
			saved.items += len(piece)
		}
		saved.data = bytes.Join(data, nil)
		t.image.columns = append(t.image.columns, saved)
		return
	}
	c := &t.image.columns[t.next]
	t.next++
	data := c.data
	if c.packed {
		data = make([]byte, c.items*c.each)
		c.unpack(data)
	}
	for _, piece := range pieces {
		data = data[copy(bytesOf(piece), data):]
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
