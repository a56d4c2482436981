package datatype

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A Count is a result of MPI_Get_count or MPI_Get_elements: a number, or Undefined.
type Count int64

// Undefined is MPI_UNDEFINED.
const Undefined Count = -1

func (c Count) String() string {
	if c == Undefined {
		return "undefined"
	}
	return fmt.Sprint(int64(c))
}

// MarshalJSON writes Undefined as null.
func (c Count) MarshalJSON() ([]byte, error) {
	if c == Undefined {
		return []byte("null"), nil
	}
	return []byte(c.String()), nil
}

// GetCount is what MPI_Get_count says of a message with this many bytes, by SimGrid's size.
// For a predefined type, MPI_Get_elements says the same. It is Undefined for Derived.
func (id ID) GetCount(received Bytes) Count {
	if !id.isPredefined() {
		return Undefined
	}
	return wholeCopies(received, id.Size())
}

// GetCount is what MPI_Get_count says of a message with this many bytes: the number of copies,
// unless the last one is partial.
func (t *Type) GetCount(received Bytes) Count { return wholeCopies(received, t.size) }

func wholeCopies(received, size Bytes) Count {
	switch {
	case size == 0:
		return 0
	case received < 0 || received%size != 0:
		return Undefined
	}
	return Count(received / size)
}

// GetElements is what MPI_Get_elements says of a message with this many bytes: the number of basic
// elements, unless the last one is partial. As in Open MPI, a pair type such as double_int is one
// element by itself, and two inside any constructor.
func (t *Type) GetElements(received Bytes) Count {
	if t.id.isPredefined() || t.size == 0 || received < 0 {
		return t.GetCount(received)
	}
	elements := int64(received/t.size) * t.elements
	for rest := received % t.size; rest > 0; {
		if t.isBasic() {
			return Undefined
		}
		var whole []run
		var partial run
		whole, partial, rest = t.cut(rest)
		for _, r := range whole {
			elements += r.elements()
		}
		t = partial.of
	}
	return Count(elements)
}

// cut finds where the first n bytes of data end, for n less than the size. They fill the whole
// runs, and rest bytes of the single copy that follows.
func (t *Type) cut(n Bytes) (whole []run, partial run, rest Bytes) {
	i := 0
	for ; n >= t.runs[i].size(); i++ {
		n -= t.runs[i].size()
	}
	last := t.runs[i]
	last.count = int64(n / last.of.size)
	return append(slices.Clip(t.runs[:i]), last), single(last.of, last.offsetOf(last.count)), n % last.of.size
}

// An Element is one value of a basic type, and its place in a buffer.
type Element struct {
	ID     ID
	Offset Bytes
}

// Elements yields the element list of one copy: in the order that a message carries it, which need
// not be that of the offsets.
func (t *Type) Elements() iter.Seq[Element] {
	return func(yield func(Element) bool) { t.walk(0, yield) }
}

func (t *Type) walk(origin Bytes, yield func(Element) bool) bool {
	if t.isBasic() {
		return t.size == 0 || yield(Element{t.id, origin})
	}
	for _, r := range t.runs {
		for i := range r.count {
			if !r.of.walk(origin+r.offsetOf(i), yield) {
				return false
			}
		}
	}
	return true
}

// Signature is the element list in short, such as "3 × (double, 2 × int)". A very long list ends in "…".
func (t *Type) Signature() string {
	if t.size == 0 {
		return "none"
	}
	return t.signature(map[*Type]term{}).String()
}

// A term is a number of repeats of one element, or of a list of terms.
type term struct {
	count  int64
	unit   string
	isList bool
	// cutFrom is the type whose list this is, if some of that is left out.
	cutFrom *Type
}

// maxSignature is the length at which a list is cut. Types that name earlier types can double it with each.
const maxSignature = 2000

func (t term) String() string {
	switch {
	case t.count == 1:
		return t.unit
	case t.isList:
		return fmt.Sprintf("%d × (%s)", t.count, t.unit)
	}
	return fmt.Sprintf("%d × %s", t.count, t.unit)
}

func (t *Type) signature(known map[*Type]term) term {
	if t.isBasic() {
		return term{count: 1, unit: t.id.String()}
	}
	var terms []term
	for _, r := range t.runs {
		one, seen := known[r.of]
		if !seen {
			one = r.of.signature(known)
			known[r.of] = one
		}
		one.count *= r.count
		if last := len(terms) - 1; last >= 0 && terms[last].unit == one.unit && terms[last].cutFrom == one.cutFrom {
			terms[last].count += one.count
		} else {
			terms = append(terms, one)
		}
	}
	if len(terms) == 1 {
		return terms[0]
	}
	var parts []string
	list, length := term{count: 1, isList: true}, 0
	for _, term := range terms {
		part := term.String()
		parts, length = append(parts, part), length+len(part)
		if term.cutFrom != nil || length > maxSignature {
			list.cutFrom = t
			break
		}
	}
	list.unit = strings.Join(parts, ", ")
	if list.cutFrom != nil {
		list.unit = fmt.Sprintf("%.*s…", maxSignature, strings.TrimSuffix(list.unit, "…"))
	}
	return list
}
