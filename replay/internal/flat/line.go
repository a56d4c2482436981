package flat

// Line is a first-in, first-out queue of ids, whose links are kept in a Lines. The zero value is empty.
type Line[I ID] struct {
	First, Last I
	Len         int32
}

// Lines threads any number of lines. An id is in at most one of them at a time.
type Lines[I ID] struct{ next []I }

// Admit makes room for an id, and must come before its first Push.
func (l *Lines[I]) Admit(id I) {
	for int(id) >= len(l.next) {
		l.next = append(l.next, 0)
	}
}

// Push puts an id at the end of a line.
func (l *Lines[I]) Push(line *Line[I], id I) {
	l.next[id] = 0
	if line.First == 0 {
		line.First = id
	} else {
		l.next[line.Last] = id
	}
	line.Last = id
	line.Len++
}

// Pop removes the first id of a line that is not empty.
func (l *Lines[I]) Pop(line *Line[I]) {
	line.First = l.next[line.First]
	line.Len--
}

// Move transfers the links.
func (l *Lines[I]) Move(t *Transfer) { Move(t, &l.next) }
