package datatype

import (
	"fmt"
	"math"
	"sort"
	"strings"
)

// Data is an amount of one type: what a send gives, or what a receive has room for.
type Data struct {
	// Bytes is the amount as a replay charges it, which for a predefined type is by SimGrid's size.
	Bytes Bytes
	ID    ID
	// Declared is the type, if it is one that a trace declares.
	Declared *Type
}

// Type describes the type of the data. It is nil for Derived, of which nothing is known.
func (d Data) Type() *Type {
	if d.Declared != nil {
		return d.Declared
	}
	return d.ID.Type()
}

// TypeName is the name of the declared or predefined type.
func (d Data) TypeName() string {
	if d.Declared != nil {
		return d.Declared.name
	}
	return d.ID.String()
}

// Unit is what one copy of the type adds to Bytes, or 0 if that is unknown.
func (d Data) Unit() Bytes {
	if d.Declared != nil {
		return d.Declared.size
	}
	return d.ID.Size()
}

// TrueSize is the amount by the MPI standard's sizes, without the padding that SimGrid counts.
func (d Data) TrueSize() Bytes {
	charged := d.Unit()
	if charged == 0 {
		return d.Bytes
	}
	size := d.Type().size
	return d.Bytes/charged*size + min(d.Bytes%charged, size)
}

// Elements is the number of basic elements in the whole copies of the data, with two for a pair.
func (d Data) Elements() int64 {
	if d.Unit() == 0 {
		return 0
	}
	return int64(d.Bytes/d.Unit()) * d.Type().elements
}

// A Difference is the first place at which two type signatures part.
type Difference struct {
	// Index counts the basic elements that agree before it, and Offset their bytes.
	Index  int64
	Offset Bytes
	// Sent and Expected are the two basic types there.
	Sent, Expected ID
}

// String counts elements from 1: "element 4 is a double, and the receiver expects an int".
func (d Difference) String() string {
	return fmt.Sprintf("element %d is %s, and the receiver expects %s",
		d.Index+1, withArticle(d.Sent), withArticle(d.Expected))
}

// Symmetric is the difference between two equal partners, as in a reduction, with the expected type first.
func (d Difference) Symmetric() string {
	return fmt.Sprintf("element %d is %s in one and %s in the other",
		d.Index+1, withArticle(d.Expected), withArticle(d.Sent))
}

func withArticle(id ID) string {
	name := id.String()
	if strings.ContainsAny(name[:1], "aeio") || strings.HasPrefix(name, "un") {
		return "an " + name
	}
	return "a " + name
}

// Compare finds the first basic element sent that is not the one which the receiver expects, or returns nil.
// Whether the receiver has room is another matter. Derived fits everything, as does whatever follows a
// place where one side has bytes or packed data and the other has not.
//
// No type is expanded, and each pair of types is compared only once. The result must not be changed.
func Compare(sent, expected Data) *Difference {
	if sent.ID == expected.ID || sent.ID.untyped() || expected.ID.untyped() {
		return nil
	}
	if d := sent.Type().differenceFrom(expected.Type()); d != nil && d.Offset < sent.TrueSize() {
		return d
	}
	return nil
}

// Where is a clause, with its colon, that tells where data stops fitting its room. It is empty if the data
// fits, and between predefined types, whose names say enough.
func Where(sent, room Data) string {
	d := Compare(sent, room)
	switch {
	case sent.Declared == nil && room.Declared == nil:
	case d != nil && d.Offset < room.TrueSize():
		return ": " + d.String()
	case sent.TrueSize() > room.TrueSize() && sent.typed() && room.typed():
		return fmt.Sprintf(": the message has %s, and the room ends after %d",
			quantity(sent.Elements(), "element"), room.Elements())
	}
	return ""
}

func (d Data) typed() bool { return d.Type() != nil && !d.Type().hasUntyped }

func (id ID) untyped() bool { return id == Byte || id == Packed || id == Derived }

// differenceFrom keeps its answer in the later type, so that no predefined type keeps a trace's alive.
func (t *Type) differenceFrom(expected *Type) *Difference {
	answers, pair := &t.differences, [2]*Type{t, expected}
	if expected.id > t.id {
		answers = &expected.differences
	}
	d, known := answers.Load(pair)
	if !known {
		d, _ = answers.LoadOrStore(pair, firstDifference(t, expected))
	}
	return d.(*Difference)
}

// firstDifference compares endless arrays of two types.
func firstDifference(sent, expected *Type) *Difference {
	if sent.size == 0 || expected.size == 0 {
		return nil
	}
	// Two periodic sequences that agree for the sum of their periods agree for ever (Fine and Wilf).
	length := sent.elements + min(expected.elements, math.MaxInt64-sent.elements)
	f := newFingerprinter(sent.hasTwoFloats || expected.hasTwoFloats)
	differWithin := func(n int64) bool { return !f.ofFirst(sent, n).equal(f.ofFirst(expected, n)) }
	if !differWithin(length) {
		return nil
	}
	d := Difference{Index: int64(sort.Search(int(length), func(i int) bool { return differWithin(int64(i) + 1) }))}
	var c checked
	d.Sent, d.Offset = sent.elementAt(d.Index, &c)
	d.Expected, _ = expected.elementAt(d.Index, &c)
	if c.overflowed || d.Sent.untyped() || d.Expected.untyped() {
		return nil
	}
	return &d
}

// elementAt is the basic type at an index of an endless array of t, and the bytes of data before it.
func (t *Type) elementAt(index int64, c *checked) (id ID, before Bytes) {
	for {
		before, index = c.add(before, c.times(index/t.elements, t.size)), index%t.elements
		if t.isBasic() {
			return t.id, before
		}
		for _, r := range t.runs {
			if index < r.elements() {
				t = r.of
				break
			}
			before, index = c.add(before, r.size()), index-r.elements()
		}
	}
}
