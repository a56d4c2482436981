package network

import (
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/internal/flat"
	"rankstep/replay/platform"
)

// uncontended is the messages in flight, where each has its route to itself. Their dates never change, so it
// keeps no flows.
type uncontended struct {
	dates     flat.Agenda[Token]
	precision float64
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

func (u *uncontended) add(token Token, date float64) { u.dates.Add(token, date) }

func (u *uncontended) next() float64 {
	if u.dates.Len() == 0 {
		return math.Inf(1)
	}
	return u.dates.Next()
}

// expire appends the tokens of the messages that end now, by date, and equal dates in the order in which they started.
func (u *uncontended) expire(now float64, ended []Token) []Token {
	ended = slices.Grow(ended, u.dates.Len()) // so that a burst leaves no garbage
	for u.next()-now < u.precision {
		ended = append(ended, u.dates.Take())
	}
	return ended
}

func (u *uncontended) saveOrLoad(t *flat.Transfer) { u.dates.SaveOrLoad(t) }
