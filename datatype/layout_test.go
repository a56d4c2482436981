package datatype

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// scattered is an indexed type whose blocks, of one to three ints, are in no order.
func scattered(t testing.TB, blocks int) *Type {
	var lengths, displacements []string
	for i, place := range rand.New(rand.NewPCG(1, 2)).Perm(blocks) {
		lengths, displacements = append(lengths, fmt.Sprint(1+i%3)), append(displacements, fmt.Sprint(4*place))
	}
	text := fmt.Sprintf("indexed([%s],[%s],int)", strings.Join(lengths, ","), strings.Join(displacements, ","))
	typ, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestLayoutOfManyBlocksCountsEachByte(t *testing.T) {
	typ := scattered(t, 3000)
	received := typ.Size() / 8 * 4
	layout, err := typ.Layout(1, received, 7)
	if err != nil {
		t.Fatal(err)
	}
	want := make([]Cell, len(layout.Cells))
	var seen Bytes
	for element := range typ.Elements() {
		for offset := element.Offset; offset < element.Offset+4; offset, seen = offset+1, seen+1 {
			cell := &want[offset/layout.Cells[0].Span.Len()]
			cell.Data++
			if seen < received {
				cell.Received++
			}
		}
	}
	for i, got := range layout.Cells {
		if got.Data != want[i].Data || got.Received != want[i].Received {
			t.Errorf("cell %d is %+v, want %+v", i, got, want[i])
		}
	}
}

// BenchmarkDescribe describes a type of 50,000 blocks as the Types view does.
func BenchmarkDescribe(b *testing.B) {
	typ := scattered(b, 50_000)
	for b.Loop() {
		d := Description{ID: typ.id, Received: new(typ.Size())}
		d.measure(typ)
		d.Rows(120)
	}
}
