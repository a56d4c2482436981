package datatype

import (
	"cmp"
	"sync"
)

// A Type is a predefined or derived datatype. It never changes once built.
type Type struct {
	expression string
	id         ID
	name       string // that a trace declares it under
	runs       []run  // its data, in the order of the element list; none for a basic type

	size      Bytes
	elements  int64
	data      Span // the true bounds
	bounds    Span
	explicit  bool // the bounds were set by resized or subarray
	alignment Bytes

	hasTwoFloats bool     // it is or contains 2float
	hasUntyped   bool     // it is or contains byte or packed
	differences  sync.Map // from a sent and an expected type, of which it is one, to their *Difference
}

// A run is evenly spaced copies of a type. Every constructor reduces to runs, nested if need be.
type run struct {
	of             *Type
	count          int64
	offset, stride Bytes
}

func (r run) size() Bytes            { return Bytes(r.count) * r.of.size }
func (r run) elements() int64        { return r.count * r.of.elements }
func (r run) offsetOf(i int64) Bytes { return r.offset + Bytes(i)*r.stride }

// A Span is the byte offsets from Start up to, and not including, End.
type Span struct{ Start, End Bytes }

// Len is the number of bytes in the span.
func (s Span) Len() Bytes { return s.End - s.Start }

func (s Span) union(other Span) Span {
	return Span{min(s.Start, other.Start), max(s.End, other.End)}
}

// Type describes a predefined type with the MPI standard's sizes. It is nil for any other id.
func (id ID) Type() *Type {
	if !id.isPredefined() {
		return nil
	}
	return predefinedTypes[id]
}

var predefinedTypes = func() (types [MaxID + 1]*Type) {
	for id := range types {
		types[id] = ID(id).build()
	}
	return types
}()

func (id ID) build() *Type {
	var t *Type
	if shape := predefined[id].shape; shape.isPair {
		first, second := shape.first.build(), shape.second.build()
		var b builder
		t = b.padded(b.group(single(first, 0), single(second, max(first.size, second.alignment))))
	} else {
		t = basic(shape.size)
		t.alignment = shape.alignment
	}
	t.id, t.expression = id, id.String()
	t.hasTwoFloats, t.hasUntyped = id == twoFloats, id.untyped()
	return t
}

func basic(size Bytes) *Type {
	whole := Span{0, size}
	return &Type{size: size, elements: int64(min(size, 1)), data: whole, bounds: whole, alignment: 1}
}

func (t *Type) isBasic() bool { return len(t.runs) == 0 }

// String is the type's expression, without spaces.
func (t *Type) String() string { return t.expression }

// Name is the name that a trace declares the type under, or else its expression.
func (t *Type) Name() string { return cmp.Or(t.name, t.expression) }

// ID is the id by which a current trace names the type.
func (t *Type) ID() ID { return t.id }

// Size is the number of bytes of data in one copy, as MPI_Type_size gives it.
func (t *Type) Size() Bytes { return t.size }

// Bounds starts at the type's lower bound and has the length of its extent, which is the distance
// from one copy to the next.
func (t *Type) Bounds() Span { return t.bounds }

// TrueBounds reaches from the lowest byte of data to the end of the highest.
func (t *Type) TrueBounds() Span { return t.data }

// ElementCount is the number of basic elements in one copy.
func (t *Type) ElementCount() int64 { return t.elements }
