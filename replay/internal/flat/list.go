package flat

import "iter"

// List is a doubly linked list of ids, whose links are kept in a Links. The zero value is empty.
type List[I ID] struct{ First, Last I }

// Links threads any number of lists. An id is in at most one of them at a time.
type Links[I ID] struct{ nodes Pages[I, node[I]] }

type node[I ID] struct{ previous, next I }

// Append puts an id at the end of a list.
func (l *Links[I]) Append(list *List[I], id I) {
	l.nodes.Admit(id)
	*l.nodes.At(id) = node[I]{previous: list.Last}
	if list.Last == 0 {
		list.First = id
	} else {
		l.nodes.At(list.Last).next = id
	}
	list.Last = id
}

// Prepend puts an id at the start of a list.
func (l *Links[I]) Prepend(list *List[I], id I) {
	l.nodes.Admit(id)
	*l.nodes.At(id) = node[I]{next: list.First}
	if list.First == 0 {
		list.Last = id
	} else {
		l.nodes.At(list.First).previous = id
	}
	list.First = id
}

// Remove takes an id out of the list that holds it.
func (l *Links[I]) Remove(list *List[I], id I) {
	n := *l.nodes.At(id)
	if n.previous == 0 {
		list.First = n.next
	} else {
		l.nodes.At(n.previous).next = n.next
	}
	if n.next == 0 {
		list.Last = n.previous
	} else {
		l.nodes.At(n.next).previous = n.previous
	}
}

// All yields the ids of a list in order. The one just yielded may be removed.
func (l *Links[I]) All(list List[I]) iter.Seq[I] {
	return func(yield func(I) bool) {
		for id := list.First; id != 0; {
			next := l.nodes.At(id).next
			if !yield(id) {
				return
			}
			id = next
		}
	}
}

// SaveOrLoad transfers the links of the ids up to last, and forgets the others.
func (l *Links[I]) SaveOrLoad(t *Transfer, last I) { l.nodes.SaveOrLoad(t, last) }

// Previous is the id before one in its list, or 0.
func (l *Links[I]) Previous(id I) I { return l.nodes.At(id).previous }
