package network

import (
	"cmp"
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
)

// uncontended is the messages in flight, where each has its route to itself. Their dates never change, so it
// keeps no flows.
type uncontended struct {
	dates  flat.Heap[Token]
	places flat.HeapPlaces
	// started orders the messages, by token.
	started   []stamp
	clock     stamp
	precision float64
	due       []flat.HeapEntry[Token]
}

// trip is how a message with no rival moves: size bytes, at a rate, from a start on.
type trip struct{ size, rate, start float64 }

func (m *Model) tripAlone(src, dst platform.HostID, payload datatype.Bytes, departed float64) (trip, error) {
	r, err := m.routes.lookUp(src, dst)
	if err != nil {
		return trip{}, err
	}
	sizing := r.sizing(payload+Envelope, &m.settings)
	return trip{float64(sizing.size), r.alone * sizing.factor, departed + sizing.delay}, nil
}

func (u *uncontended) add(token Token, date float64) {
	u.places.Admit(int(token))
	for int(token) >= len(u.started) {
		u.started = append(u.started, 0)
	}
	u.clock++
	u.started[token] = u.clock
	u.dates.Set(u.places, token, date)
}

func (u *uncontended) next() float64 {
	if u.dates.Len() == 0 {
		return math.Inf(1)
	}
	return u.dates.Top().Key()
}

// expire appends the tokens of the messages that end now, by date, and equal dates in the order in which they started.
func (u *uncontended) expire(now float64, ended []Token) []Token {
	u.due = u.due[:0]
	for u.next()-now < u.precision {
		u.due = append(u.due, u.dates.Top())
		u.dates.Remove(u.places, u.dates.Top().ID)
	}
	slices.SortFunc(u.due, func(a, b flat.HeapEntry[Token]) int {
		return cmp.Or(cmp.Compare(a.Key(), b.Key()), cmp.Compare(u.started[a.ID], u.started[b.ID]))
	})
	for _, entry := range u.due {
		ended = append(ended, entry.ID)
	}
	if u.dates.Len() == 0 {
		u.started = u.started[:0] // so that a past burst does not weigh on snapshots
	}
	return ended
}

func (u *uncontended) saveOrLoad(t *flat.Transfer) {
	u.dates.SaveOrLoad(t, &u.places)
	flat.SaveOrLoad(t, &u.started)
	flat.SaveOrLoadOne(t, &u.clock)
}
