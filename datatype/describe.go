package datatype

import (
	"cmp"
	"errors"
	"strings"
)

// A Query asks about a type.
type Query struct {
	// Type is what [Parse] takes, or -1 or "derived" for a derived type with no definition.
	Type string
	// Received is the size of a message received as the type, if there is one.
	Received *Bytes
	// Count is the number of copies in the buffer and on a trace line, if it is given.
	Count *int64
	// Declared has the names that Type may use. It may be nil.
	Declared *Table
}

// A Description is all that is known of a type. In JSON, what is undefined or unknown is null.
type Description struct {
	Expression string `json:"expression"`
	ID         ID     `json:"id"`
	Replayable bool   `json:"replayable"`

	Size       *Bytes `json:"size"`
	LowerBound *Bytes `json:"lb"`
	Extent     *Bytes `json:"extent"`
	TrueLower  *Bytes `json:"true_lb"`
	TrueExtent *Bytes `json:"true_extent"`
	// SimGridSize is the size of a predefined type in a trace. It is not always the standard's.
	SimGridSize *Bytes `json:"simgrid_size"`
	Elements    Count  `json:"elements"`
	Signature   string `json:"signature,omitempty"`

	Received    *Bytes `json:"bytes"`
	GetCount    Count  `json:"get_count"`
	GetElements Count  `json:"get_elements"`

	Count   *int64    `json:"count,omitempty"`
	Tracers []Tracing `json:"tracers,omitempty"`

	typ *Type // nil for a derived type with no definition
}

// A Tracing applies the replayable rule of one generation to a count, both ways.
type Tracing struct {
	Releases string `json:"releases"`
	// Written is the count and id that it writes for that many copies, or empty if that depends on an unknown size.
	Written string `json:"written,omitempty"`
	// Bytes is what it means by that count beside the type's id.
	Bytes *Bytes `json:"read_as_bytes"`
	// unused says that it never writes this id.
	unused bool
}

// Describe answers a query. A mistake in the expression is a [*SyntaxError].
func Describe(q Query) (Description, error) {
	d := Description{
		Expression: Derived.String(), ID: Derived, Received: q.Received, Count: q.Count,
		Elements: Undefined, GetCount: Undefined, GetElements: Undefined,
	}
	if q.Received != nil && *q.Received < 0 || q.Count != nil && *q.Count < 0 {
		return d, errors.New("a number of bytes or copies cannot be negative")
	}
	declared := cmp.Or(q.Declared, &Table{})
	if name := strings.TrimSpace(q.Type); declared.Named(name) != nil || !namesDerived(name) {
		t, err := parse(q.Type, declared)
		if err != nil {
			return d, err
		}
		d.measure(t)
	}
	if q.Count == nil || d.ID > MaxID {
		return d, nil
	}
	for _, g := range Generations() {
		tracing, err := d.tracing(g, *q.Count)
		if err != nil {
			return d, err
		}
		d.Tracers = append(d.Tracers, tracing)
	}
	return d, nil
}

func namesDerived(name string) bool {
	id, known := Lookup(name)
	return name == "-1" || known && id == Derived
}

func (d *Description) measure(t *Type) {
	d.typ, d.Expression, d.ID, d.Replayable = t, t.String(), t.id, t.id.Replayable()
	d.Size, d.Elements, d.Signature = new(t.size), Count(t.elements), t.Signature()
	d.LowerBound, d.Extent = new(t.bounds.Start), new(t.bounds.Len())
	d.TrueLower, d.TrueExtent = new(t.data.Start), new(t.data.Len())
	if t.id.isPredefined() {
		d.SimGridSize = new(t.id.Size())
	}
	if d.Received != nil {
		d.GetCount, d.GetElements = t.GetCount(*d.Received), t.GetElements(*d.Received)
	}
}

func (d *Description) tracing(g Generation, count int64) (Tracing, error) {
	tracing := Tracing{Releases: g.String()}
	var size Bytes
	if d.typ != nil {
		size = d.typ.size
	}
	written, err := g.Write(count, d.ID, size)
	if err != nil {
		return tracing, err
	}
	if d.typ != nil || !g.CountsBytes(d.ID) {
		tracing.Written = written.String()
	}
	tracing.unused = written.ID != d.ID
	reading, err := g.Read(Written{count, d.ID}, d.typ)
	if reading.Known && !tracing.unused {
		tracing.Bytes = &reading.Bytes
	}
	return tracing, err
}
