package datatype

// Compatible reports whether so many bytes, sent as one type, may be received as another: the basic
// elements sent must be those that the receiver expects first. Whether it has room is another matter.
// Untyped data and derived types, whose elements a trace does not record, fit everything.
func Compatible(sent ID, size Bytes, received ID) bool {
	if sent == received || size <= 0 || sent.opaque() || received.opaque() {
		return true
	}
	if sent == fortranReal && received == twoFloats || sent == twoFloats && received == fortranReal {
		return true // MPI_2REAL has no id of its own
	}
	// Both sequences repeat after two elements.
	given, expected := sent.firstElements(), received.firstElements()
	single := given[0] == sent && size <= sent.Size()
	return given[0] == expected[0] && (single || given[1] == expected[1])
}

func (id ID) opaque() bool { return id == Byte || id == Packed || id == Derived }

// firstElements are the first two basic elements in an array of the type.
func (id ID) firstElements() [2]ID {
	if id.isPredefined() && predefined[id].shape.isPair {
		return [2]ID{predefined[id].shape.first, predefined[id].shape.second}
	}
	return [2]ID{id, id}
}
