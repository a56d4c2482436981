package flat

// Agenda gives ids back by their dates, and those with equal dates in the order in which they came. Unlike a Heap
// it cannot change a date, so it takes just 16 bytes an id, in pages. The zero value is empty.
type Agenda[I ID] struct {
	// entries is a heap from 1 on, in which the children of i are 2i and 2i + 1.
	entries Pages[I, appointment[I]]
	agendaCounters[I]
}

type agendaCounters[I ID] struct {
	size I
	// added may wrap around, since only differences count.
	added int32
}

type appointment[I ID] struct {
	date  float64
	order int32
	id    I
}

func (a *appointment[I]) before(b *appointment[I]) bool {
	return a.date < b.date || a.date == b.date && a.order-b.order < 0
}

// Len is the number of ids.
func (a *Agenda[I]) Len() int { return int(a.size) }

// Next is the earliest date. The agenda must not be empty.
func (a *Agenda[I]) Next() float64 { return a.entries.At(1).date }

// Add notes an id for a date.
func (a *Agenda[I]) Add(id I, date float64) {
	a.size++
	a.added++
	a.entries.Admit(a.size)
	a.rise(a.size, appointment[I]{date, a.added, id})
}

// rise puts an entry at a vacant place or above.
func (a *Agenda[I]) rise(place I, entry appointment[I]) {
	for ; place > 1 && entry.before(a.entries.At(place/2)); place /= 2 {
		*a.entries.At(place) = *a.entries.At(place / 2)
	}
	*a.entries.At(place) = entry
}

// Take removes the id that comes first. The agenda must not be empty.
func (a *Agenda[I]) Take() I {
	first, last := a.entries.At(1).id, *a.entries.At(a.size)
	a.size--
	place := I(1)
	for child := 2 * place; child <= a.size; child = 2 * place {
		if child < a.size && a.entries.At(child+1).before(a.entries.At(child)) {
			child++
		}
		*a.entries.At(place), place = *a.entries.At(child), child
	}
	a.rise(place, last)
	return first
}

// SaveOrLoad transfers the agenda.
func (a *Agenda[I]) SaveOrLoad(t *Transfer) {
	SaveOrLoadOne(t, &a.agendaCounters)
	a.entries.SaveOrLoad(t, a.size)
}
