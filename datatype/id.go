package datatype

// Bytes is a size or an offset in bytes.
type Bytes int64

// ID is the number by which a trace names a datatype.
type ID int8

// The ids that have a rule of their own.
const (
	Derived ID = -1 // any derived type, and MPI_DATATYPE_NULL
	Double  ID = 0
	Int     ID = 1
	Byte    ID = 6
	Packed  ID = 57
)

// Compatible reports whether data sent as one type may be received as another.
// Untyped data and derived types, whose elements a trace does not record, fit everything.
func Compatible(sent, received ID) bool {
	return sent == received || sent.opaque() || received.opaque()
}

func (id ID) opaque() bool { return id == Byte || id == Packed || id == Derived }
