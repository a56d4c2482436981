package flat

// FIFO is a first-in, first-out queue of ids, whose links are kept in a FIFOLinks. The zero value is empty.
type FIFO[I ID] struct {
	First, Last I
	Len         int32
}

// FIFOLinks threads any number of queues. An id is in at most one of them at a time.
type FIFOLinks[I ID] struct{ next []I }

// Admit makes room for an id, and must come before its first Push.
func (l *FIFOLinks[I]) Admit(id I) {
	for int(id) >= len(l.next) {
		l.next = append(l.next, 0)
	}
}

// Push puts an id at the end of a queue.
func (l *FIFOLinks[I]) Push(queue *FIFO[I], id I) {
	l.next[id] = 0
	if queue.First == 0 {
		queue.First = id
	} else {
		l.next[queue.Last] = id
	}
	queue.Last = id
	queue.Len++
}

// Pop removes the first id of a queue that is not empty.
func (l *FIFOLinks[I]) Pop(queue *FIFO[I]) {
	queue.First = l.next[queue.First]
	queue.Len--
}

// SaveOrLoad transfers the links.
func (l *FIFOLinks[I]) SaveOrLoad(t *Transfer) { SaveOrLoad(t, &l.next) }
