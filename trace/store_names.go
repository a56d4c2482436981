package trace

// A NameList has the names of requests, in a few bytes each, since a long run may have millions that differ only in
// their last digits. The zero value is empty.
type NameList struct {
	// data has, for each name, the length of the start that it shares with the one before, and the length and text of
	// the rest. The first of each block shares nothing.
	data   []byte
	blocks []int // where each starts in data
	last   []byte
	// first has the first names whole, which are all that most traces have.
	first  []string
	length int
}

const namesInBlock, wholeNames = 32, 1 << 10

// Len is the number of names.
func (l *NameList) Len() int { return l.length }

// Add appends a name of up to 255 bytes, and returns its id.
func (l *NameList) Add(name []byte) RequestID {
	if l.length%namesInBlock == 0 {
		l.blocks, l.last = append(l.blocks, len(l.data)), l.last[:0]
	}
	shared := 0
	for shared < min(len(name), len(l.last)) && name[shared] == l.last[shared] {
		shared++
	}
	l.data = append(append(l.data, byte(shared), byte(len(name)-shared)), name[shared:]...)
	l.last = append(l.last[:0], name...)
	if l.length < wholeNames {
		l.first = append(l.first, string(name))
	}
	l.length++
	return RequestID(l.length)
}

// Name is the name with this id.
func (l *NameList) Name(id RequestID) string {
	if int(id) <= len(l.first) {
		return l.first[id-1]
	}
	name := make([]byte, 0, 64)
	data := l.data[l.blocks[(id-1)/namesInBlock]:]
	for range (id-1)%namesInBlock + 1 {
		end := 2 + int(data[1])
		name, data = append(name[:data[0]], data[2:end]...), data[end:]
	}
	return string(name)
}
