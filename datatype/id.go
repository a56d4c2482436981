package datatype

import (
	"strconv"
	"strings"
)

// Bytes is a size or an offset in bytes.
type Bytes int64

// ID is the number by which a trace names a datatype. Those above MaxID belong to a Table.
type ID int32

// The ids that have a rule of their own.
const (
	Derived ID = -1 // any derived type, and MPI_DATATYPE_NULL
	Double  ID = 0
	Int     ID = 1
	Char    ID = 2
	Short   ID = 3
	Long    ID = 4
	Float   ID = 5
	Byte    ID = 6
	Packed  ID = 57

	// MaxID is the highest id of a predefined type.
	MaxID = ID(len(predefined) - 1)

	longDouble  ID = 14
	twoFloats   ID = 35
	fortranReal ID = 38
	upperBound  ID = 55
	lowerBound  ID = 56
)

// Valid reports whether SimGrid ever writes id: Derived, or 0 to MaxID.
func (id ID) Valid() bool { return id >= Derived && id <= MaxID }

func (id ID) isPredefined() bool { return id >= 0 && id <= MaxID }

// Size is the size of one element as SimGrid counts it, which gives a trace's messages their sizes.
// It is 0 for Derived, whose size a trace does not record, and for an id that is not valid.
func (id ID) Size() Bytes {
	if !id.isPredefined() {
		return 0
	}
	return predefined[id].simGrid
}

// String is the type's MPI name in lower case and without "MPI_", or "derived".
func (id ID) String() string {
	switch {
	case id == Derived:
		return "derived"
	case id.isPredefined():
		return predefined[id].name
	}
	return "type " + strconv.Itoa(int(id))
}

// Lookup finds a type by its name or an alias, in any letter case and with or without "MPI_".
func Lookup(name string) (ID, bool) {
	name = strings.TrimPrefix(strings.ToLower(name), "mpi_")
	for id := range predefined {
		if predefined[id].name == name {
			return ID(id), true
		}
	}
	for _, alias := range aliases {
		if alias.name == name {
			return alias.id, true
		}
	}
	return 0, false
}

// Replayable reports whether id is one of the seven types whose count every SimGrid release writes
// in elements. Up to 3.28, the recorder writes the count of any other type in bytes.
func (id ID) Replayable() bool { return id >= Double && id <= Byte }

// FromOldNumbering translates an id written by SimGrid 3.20 to 3.26. Those releases lack the four
// C++ types, so their last five ids are four lower. It reports false for an id that they never write.
func FromOldNumbering(old ID) (ID, bool) {
	const firstCxx, cxxTypes = 51, 4
	switch {
	case old < Derived || old > MaxID-cxxTypes:
		return old, false
	case old >= firstCxx:
		return old + cxxTypes, true
	}
	return old, true
}
