package network

import (
	"cmp"
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
)

// reference times messages by the rules alone, with no shortcut and no thought of speed. It takes
// only its routes from the model's code.
type reference struct {
	settings setting.Settings
	routes   routeCache
	now      float64
	pending  []*message // in the order in which their dates were set
	members  map[*link][]*message
	users    map[*link]int
	marked   []*link
	// neverOverbooks has every solve see all links.
	neverOverbooks bool
}

type message struct {
	*route
	token                             Token
	active                            bool
	left, updated, rate, factor, date float64
}

func (m *message) claimOn(l *link) claim { return m.claims[slices.Index(m.links, l)] }

func newReference(p *platform.Platform, s setting.Settings) *reference {
	r := &reference{settings: s, members: map[*link][]*message{}, users: map[*link]int{}}
	r.routes.init(p, &r.settings)
	return r
}

func (r *reference) transfer(token Token, src, dst platform.HostID, payload datatype.Bytes) {
	route, _ := r.routes.between(src, dst)
	size := payload + Envelope
	delay := float64(route.latency * r.settings.LatencyFactor.At(size))
	m := &message{route: route, token: token, left: float64(size), factor: r.settings.BandwidthFactor.At(size), date: r.now + delay}
	r.pending = append(r.pending, m)
	if delay == 0 {
		r.join(m)
	}
	for _, l := range m.links {
		r.users[l]++
		r.mark(l)
	}
}

func (r *reference) join(m *message) {
	m.active, m.updated = true, r.now
	for _, l := range m.links {
		r.members[l] = append(r.members[l], m)
	}
}

func (r *reference) mark(l *link) {
	if slices.Contains(r.marked, l) {
		return
	}
	r.marked = append(r.marked, l)
	for _, m := range slices.Backward(r.members[l]) {
		for _, next := range m.links {
			r.mark(next)
		}
	}
}

// advance is Model.Advance.
func (r *reference) advance() (ended []Token) {
	if r.neverOverbooks {
		r.marked = nil
		for _, m := range r.pending {
			r.mark(m.links[0])
		}
	}
	r.date(r.share())
	if len(r.pending) == 0 {
		return nil
	}
	byDate := slices.SortedStableFunc(slices.Values(r.pending), func(a, b *message) int { return cmp.Compare(a.date, b.date) })
	r.now += byDate[0].date - r.now
	var ending []*message
	for _, m := range byDate {
		switch {
		case m.date-r.now >= float64(r.settings.TimingPrecision):
		case m.active:
			ending = append(ending, m)
		default:
			r.join(m)
			r.mark(m.links[0])
		}
	}
	for _, m := range ending {
		r.mark(m.links[0])
		for _, l := range m.links {
			r.members[l] = without(r.members[l], m)
			r.users[l]--
		}
		r.pending, ended = without(r.pending, m), append(ended, m.token)
	}
	r.marked = slices.DeleteFunc(r.marked, func(l *link) bool { return r.users[l] == 0 })
	return ended
}

func without(messages []*message, m *message) []*message {
	return slices.DeleteFunc(messages, func(other *message) bool { return other == m })
}

func (r *reference) date(shares map[*message]float64) {
	for _, l := range r.marked {
		for _, m := range slices.Backward(r.members[l]) {
			share, undated := shares[m]
			if !undated {
				continue
			}
			delete(shares, m)
			m.left -= float64(m.rate * (r.now - m.updated))
			if m.left < r.settings.WorkPrecision*float64(r.settings.TimingPrecision) {
				m.left = 0
			}
			m.updated, m.rate = r.now, share*m.factor
			m.date = r.now + m.left/m.rate
			r.pending = append(without(r.pending, m), m)
		}
	}
	r.marked = nil
}

type openLink struct {
	*link
	room, load float64
}

func (r *reference) share() map[*message]float64 {
	shares := map[*message]float64{}
	var open []openLink
	for _, l := range r.marked {
		if len(r.members[l]) > 0 {
			open = append(open, openLink{l, l.capacity, r.unfixedLoad(l, shares)})
		}
	}
	for len(open) > 0 {
		level, bound := math.Inf(1), math.Inf(1)
		for _, o := range open {
			level = min(level, o.room/o.load)
		}
		var candidates []*message
		for _, o := range open {
			for _, m := range r.members[o.link] {
				if o.room/o.load == level && shares[m] == 0 && !slices.Contains(candidates, m) {
					candidates, bound = append(candidates, m), min(bound, m.ceiling)
				}
			}
		}
		for _, m := range candidates {
			switch {
			case bound >= level:
				shares[m] = level / m.penalty
			case math.Abs(m.ceiling-bound) < r.settings.WorkPrecision:
				shares[m] = m.bound
			default:
				continue
			}
			open = r.subtract(open, m, shares)
		}
	}
	return shares
}

func (r *reference) subtract(open []openLink, m *message, shares map[*message]float64) []openLink {
	for _, l := range m.links {
		i := slices.IndexFunc(open, func(o openLink) bool { return o.link == l })
		if i < 0 {
			continue
		}
		o := &open[i]
		if l.fatPipe {
			o.load = r.unfixedLoad(l, shares)
		} else {
			o.room -= float64(m.claimOn(l).weight * shares[m])
			o.load -= m.claimOn(l).load
		}
		if o.load <= r.settings.WorkPrecision || o.room <= l.capacity*r.settings.WorkPrecision {
			open[i] = open[len(open)-1]
			open = open[:len(open)-1]
		}
	}
	return open
}

func (r *reference) unfixedLoad(l *link, shares map[*message]float64) (load float64) {
	for _, m := range slices.Backward(r.members[l]) {
		switch {
		case shares[m] != 0:
		case l.fatPipe:
			load = max(load, m.claimOn(l).load)
		default:
			load += m.claimOn(l).load
		}
	}
	return load
}
