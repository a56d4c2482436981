package flat

import "iter"

// List is a doubly linked list of ids, whose links are kept in a Links. The zero value is empty.
type List[I ID] struct{ First, Last I }

// Links threads any number of lists. An id is in at most one of them at a time.
type Links[I ID] struct{ nodes []node[I] }

type node[I ID] struct{ previous, next I }

// Append puts an id at the end of a list.
func (l *Links[I]) Append(list *List[I], id I) {
	l.insert(list, id, node[I]{previous: list.Last})
}

// Prepend puts an id at the start of a list.
func (l *Links[I]) Prepend(list *List[I], id I) {
	l.insert(list, id, node[I]{next: list.First})
}

func (l *Links[I]) insert(list *List[I], id I, n node[I]) {
	for int(id) >= len(l.nodes) {
		l.nodes = append(l.nodes, node[I]{})
	}
	l.nodes[id] = n
	l.connect(list, n, id, id)
}

// Remove takes an id out of the list that holds it.
func (l *Links[I]) Remove(list *List[I], id I) {
	n := l.nodes[id]
	l.connect(list, n, n.next, n.previous)
}

// connect gives the neighbours of n their new neighbours.
func (l *Links[I]) connect(list *List[I], n node[I], afterPrevious, beforeNext I) {
	if n.previous == 0 {
		list.First = afterPrevious
	} else {
		l.nodes[n.previous].next = afterPrevious
	}
	if n.next == 0 {
		list.Last = beforeNext
	} else {
		l.nodes[n.next].previous = beforeNext
	}
}

// All yields the ids of a list in order. The one just yielded may be removed.
func (l *Links[I]) All(list List[I]) iter.Seq[I] {
	return func(yield func(I) bool) {
		for id := list.First; id != 0; {
			next := l.nodes[id].next
			if !yield(id) {
				return
			}
			id = next
		}
	}
}

// SaveOrLoad transfers the links of the ids up to last, and forgets the others.
func (l *Links[I]) SaveOrLoad(t *Transfer, last I) {
	l.nodes = l.nodes[:min(int(last)+1, len(l.nodes))]
	SaveOrLoad(t, &l.nodes)
}
