package datatype

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// An expansion is a type worked out the slow way, copy by copy, as the reference for the fast one.
type expansion struct {
	text      string
	elements  []Element
	bounds    Span
	explicit  bool
	alignment Bytes
}

type placement struct {
	of     expansion
	offset Bytes
}

func sizeOf(e Element) Bytes { return predefined[e.ID].shape.size }

func expand(text string, copies []placement) expansion {
	e := expansion{text: text, alignment: 1}
	e.explicit = slices.ContainsFunc(copies, func(c placement) bool { return c.of.explicit })
	var starts, ends []Bytes
	for _, c := range copies {
		e.alignment = max(e.alignment, c.of.alignment)
		for _, element := range c.of.elements {
			e.elements = append(e.elements, Element{element.ID, element.Offset + c.offset})
		}
		if c.of.explicit == e.explicit {
			starts, ends = append(starts, c.offset+c.of.bounds.Start), append(ends, c.offset+c.of.bounds.End)
		}
	}
	if len(copies) > 0 {
		e.bounds = Span{slices.Min(starts), slices.Max(ends)}
	}
	for !e.explicit && e.bounds.Len()%e.alignment != 0 {
		e.bounds.End++
	}
	return e
}

func (e expansion) copies(n int, offset Bytes) (copies []placement) {
	for j := range n {
		copies = append(copies, placement{e, offset + Bytes(j)*e.bounds.Len()})
	}
	return copies
}

func listOf[T any](items []T) string { return strings.ReplaceAll(fmt.Sprint(items), " ", ",") }

func randomType(r *rand.Rand, depth int) expansion {
	if depth == 0 {
		return []expansion{
			{"char", []Element{{Char, 0}}, Span{0, 1}, false, 1},
			{"int", []Element{{Int, 0}}, Span{0, 4}, false, 4},
			{"c_float_complex", []Element{{25, 0}}, Span{0, 8}, false, 4},
			{"short_int", []Element{{Short, 0}, {Int, 4}}, Span{0, 8}, false, 4},
			{"double_int", []Element{{Double, 0}, {Int, 8}}, Span{0, 16}, false, 8},
		}[r.IntN(5)]
	}
	t := randomType(r, r.IntN(depth))
	count, length, shift := r.IntN(4), r.IntN(4), Bytes(r.IntN(41)-20)
	name := []string{"contiguous", "vector", "hvector", "indexed", "hindexed", "indexed_block", "struct", "subarray", "resized", "dup"}[r.IntN(10)]
	scale := t.bounds.Len()
	if name[0] == 'h' || name == "struct" {
		scale = 1
	}
	var copies []placement
	switch name {
	case "contiguous":
		return expand(fmt.Sprintf("contiguous(%d,%s)", count, t.text), t.copies(count, 0))
	case "dup":
		return expand("dup("+t.text+")", t.copies(1, 0))
	case "resized":
		extent := Bytes(r.IntN(30) - 5)
		t.text, t.bounds, t.explicit = fmt.Sprintf("resized(%d,%d,%s)", shift, extent, t.text), Span{shift, shift + extent}, true
		return t
	case "subarray":
		return randomSubarray(r, t)
	case "vector", "hvector":
		for i := range count {
			copies = append(copies, t.copies(length, Bytes(i)*shift*scale)...)
		}
		return expand(fmt.Sprintf("%s(%d,%d,%d,%s)", name, count, length, shift, t.text), copies)
	}
	var lengths, displacements []int
	var types []string
	for range count {
		if name != "indexed_block" {
			length = r.IntN(4)
		}
		if name == "struct" {
			t = randomType(r, r.IntN(depth))
		}
		displacement := r.IntN(41) - 20
		lengths, displacements, types = append(lengths, length), append(displacements, displacement), append(types, t.text)
		copies = append(copies, t.copies(length, Bytes(displacement)*scale)...)
	}
	first, last := listOf(lengths), t.text
	switch name {
	case "indexed_block":
		first = fmt.Sprint(length)
	case "struct":
		last = listOf(types)
	}
	return expand(fmt.Sprintf("%s(%s,%s,%s)", name, first, listOf(displacements), last), copies)
}

func randomSubarray(r *rand.Rand, t expansion) expansion {
	var sizes, subsizes, starts [2]int
	for i := range sizes {
		subsizes[i], starts[i] = 1+r.IntN(2), r.IntN(2)
		sizes[i] = starts[i] + subsizes[i] + r.IntN(2)
	}
	fast := r.IntN(2)
	var copies []placement
	for row := range subsizes[1-fast] {
		cell := (starts[1-fast]+row)*sizes[fast] + starts[fast]
		copies = append(copies, t.copies(subsizes[fast], Bytes(cell)*t.bounds.Len())...)
	}
	order := []string{"fortran", "c"}[fast]
	e := expand(fmt.Sprintf("subarray(%s,%s,%s,%s,%s)", listOf(sizes[:]), listOf(subsizes[:]), listOf(starts[:]), order, t.text), copies)
	e.bounds, e.explicit = Span{0, Bytes(sizes[0]*sizes[1]) * t.bounds.Len()}, true
	return e
}

// offsets is where each byte of a message goes.
func (e expansion) offsets() (offsets []Bytes) {
	for _, element := range e.elements {
		for i := range sizeOf(element) {
			offsets = append(offsets, element.Offset+i)
		}
	}
	return offsets
}

func (e expansion) elementsIn(received Bytes) Count {
	for n := 0; ; n++ {
		if received == 0 || len(e.elements) == 0 {
			return Count(n)
		}
		received -= sizeOf(e.elements[n%len(e.elements)])
		if received < 0 {
			return Undefined
		}
	}
}

func TestAgreesWithExpansion(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		want := randomType(r, 4)
		got, err := Parse(want.text)
		if err != nil {
			t.Fatalf("%s: %v", want.text, err)
		}
		offsets, data := want.offsets(), Span{}
		if len(offsets) > 0 {
			data = Span{slices.Min(offsets), slices.Max(offsets) + 1}
		}
		if got.Size() != Bytes(len(offsets)) || got.Bounds() != want.bounds || got.TrueBounds() != data {
			t.Fatalf("%s: got %d, %v, %v; want %d, %v, %v", want.text, got.Size(), got.Bounds(), got.TrueBounds(), len(offsets), want.bounds, data)
		}
		if elements := slices.Collect(got.Elements()); !slices.Equal(elements, want.elements) || got.ElementCount() != int64(len(elements)) {
			t.Fatalf("%s: got the elements %v, want %v", want.text, elements, want.elements)
		}
		received := Bytes(r.IntN(2*len(offsets) + 1))
		if got.GetElements(received) != want.elementsIn(received) {
			t.Fatalf("%s: %d bytes are %v elements, want %v", want.text, received, got.GetElements(received), want.elementsIn(received))
		}
		checkLayout(t, got, expand("", want.copies(2, 0)).offsets(), received, 1+r.IntN(60))
	}
}

func checkLayout(t *testing.T, got *Type, offsets []Bytes, received Bytes, width int) {
	t.Helper()
	layout, err := got.Layout(2, received, width)
	if err != nil || layout.Estimated || len(layout.Cells) > width {
		t.Fatalf("%v in %d cells: %+v, %v", got, width, layout, err)
	}
	want := make([]Cell, len(layout.Cells))
	for i, cell := range layout.Cells {
		want[i].Span = cell.Span
	}
	lastCell, end := -1, Bytes(0)
	for n, offset := range offsets {
		i := slices.IndexFunc(want, func(c Cell) bool { return c.Span.Start <= offset && offset < c.Span.End })
		want[i].Data++
		if Bytes(n) < received {
			want[i].Received++
			lastCell, end = i, offset+1
		}
	}
	if !slices.Equal(layout.Cells, want) || layout.LastCell != lastCell || layout.End != end {
		t.Fatalf("%v with %d bytes:\n got %+v\nwant %+v, ending at %d in cell %d", got, received, layout, want, end, lastCell)
	}
}
