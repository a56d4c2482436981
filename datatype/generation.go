package datatype

import "fmt"

// A Generation is a range of SimGrid releases whose recorders write counts and types in the same way.
type Generation uint8

// The generations, newest first.
const (
	Since329     Generation = iota // every count is in copies of its type
	From320To328                   // a type that is not replayable is counted in bytes
	Until319                       // and it also loses its id
)

// Generations lists every generation, oldest first.
func Generations() []Generation { return []Generation{Until319, From320To328, Since329} }

// String names the generation's releases.
func (g Generation) String() string {
	return [...]string{"3.29 and later", "3.20 to 3.28", "3.12 to 3.19"}[g]
}

// Written is a count and a type as they stand on a trace line.
type Written struct {
	Count int64
	ID    ID
}

func (w Written) String() string { return fmt.Sprintf("%d %d", w.Count, w.ID) }

// CountsBytes reports whether a count written beside id is in bytes, and not in copies of the type.
func (g Generation) CountsBytes(id ID) bool { return g != Since329 && !id.Replayable() }

// Write is how this generation's recorder records copies of a type. The size of one copy is needed only
// for Derived. The error is [ErrOverflow].
func (g Generation) Write(copies int64, id ID, derivedSize Bytes) (Written, error) {
	if !g.CountsBytes(id) {
		return Written{copies, id}, nil
	}
	var c checked
	written := Written{int64(c.times(copies, id.sizeOr(derivedSize))), id}
	if g == Until319 {
		written.ID = Derived
	}
	return written, c.err()
}

func (id ID) sizeOr(derivedSize Bytes) Bytes {
	if id == Derived {
		return derivedSize
	}
	return id.Size()
}

// A Reading is what a written count and type mean.
type Reading struct {
	// InBytes says that the count is in bytes, and not in copies of the type.
	InBytes bool
	// Bytes is the size of the message, if Known.
	Bytes Bytes
	Known bool
	// Why gives the rule that applies, as a sentence without its full stop.
	Why string
}

// Read says what a count and type mean when this generation's recorder wrote them. The definition of
// Derived may be nil. The error is [ErrOverflow].
func (g Generation) Read(w Written, derived *Type) (Reading, error) {
	reading := Reading{InBytes: g.CountsBytes(w.ID), Known: true}
	unit := w.ID.Size()
	switch {
	case reading.InBytes:
		unit = 1
		reading.Why = fmt.Sprintf("the count is in bytes: SimGrid %v converts it for all but the replayable "+
			"types, ids 0 to 6", g)
	case w.ID.Replayable():
		reading.Why = fmt.Sprintf("the count is in elements: %v is one of the replayable types, ids 0 to 6", w.ID)
	case w.ID != Derived:
		reading.Why = fmt.Sprintf("the count is in elements: SimGrid %v never converts it to bytes", g)
	case derived != nil:
		unit = derived.size
		reading.Why = fmt.Sprintf("the count is in copies of the derived type, defined as %v", derived)
	default:
		reading.Known = w.Count == 0
		reading.Why = fmt.Sprintf("the count is in copies of a derived type, whose size SimGrid %v does not record", g)
	}
	var c checked
	reading.Bytes = c.times(w.Count, unit)
	return reading, c.err()
}
