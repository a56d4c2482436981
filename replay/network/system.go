package network

import "rankstep/replay/setting"

// epoch numbers the solves. Marking by number saves clearing the marks.
type epoch uint64

// system is a set of flows and the links that they share.
type system struct {
	flows    []*flow // by token
	pending  int
	sharing  int // active flows
	calendar calendar
	epoch    epoch
	sequence uint64 // the source of every order
	work     int64

	timePrecision, workPrecision float64
	marks
	solver
	hub hub
	due []*flow
	// noShortcuts lets tests compare them with the general solve.
	noShortcuts bool
}

func (s *system) init(settings *setting.Settings) {
	s.epoch = 1
	s.timePrecision, s.workPrecision = float64(settings.TimingPrecision), settings.WorkPrecision
}

// negligible is the amount of a flow that counts as nothing.
func (s *system) negligible() float64 { return s.workPrecision * s.timePrecision }

// reset gives a token a fresh flow on a route.
func (s *system) reset(token Token, r *route) *flow {
	for int(token) >= len(s.flows) {
		// Neighbours in memory make a solve faster than flows allocated one by one.
		chunk := make([]flow, 64)
		for i := range chunk {
			s.flows = append(s.flows, &chunk[i])
		}
	}
	f := s.flows[token]
	f.route, f.uses, f.penalty, f.ceiling, f.visit, f.entry = r, r.uses, r.penalty, r.ceiling(), 0, nil
	return f
}

func (s *system) create(token Token, r *route, size, factor, now float64) *flow {
	f := s.reset(token, r)
	f.token, f.phase, f.limit, f.order, f.joined = token, delayed, NoLink, 0, 0
	f.size, f.left, f.factor, f.updated, f.rate = size, size, factor, now, 0
	s.pending++
	return f
}

func (s *system) tick() uint64 {
	s.sequence++
	return s.sequence
}

// schedule sets the date of one flow.
func (s *system) schedule(f *flow, date float64) {
	f.date, f.order = date, s.tick()
	s.calendar.addAlone(f)
}

// start makes a new flow active at once.
func (s *system) start(f *flow) {
	s.leaveHub()
	f.phase, f.joined = active, s.tick()
	s.join(f)
	s.apply(change{kind: created, route: f.route})
}

func (s *system) join(f *flow) {
	s.sharing++
	f.uses[0].link.starts++
	for _, u := range f.uses {
		l := u.link
		s.countBusy(l, count(len(l.members) == 0))
		l.members, l.fullLoad = append(l.members, member{f, u.load}), 0
	}
}

func (s *system) leave(f *flow) {
	s.sharing--
	f.uses[0].link.starts--
	for _, u := range f.uses {
		u.link.remove(f)
		s.countBusy(u.link, -count(len(u.link.members) == 0))
	}
}

// expire handles the dates that have come, and appends the tokens of the flows that end.
func (s *system) expire(now float64, ended []Token) []Token {
	s.due = s.calendar.takeDue(now, s.timePrecision, s.due[:0])
	for _, f := range s.due {
		if f.phase == delayed {
			f.phase, f.joined, f.updated = active, s.tick(), now
			s.change(change{joins, f, f.route, f.joined})
		} else if f.phase == active {
			f.phase = ending
		}
	}
	for _, f := range s.due {
		if f.phase == ending {
			s.change(change{leaves, f, f.route, f.joined})
		}
		if f.phase != active {
			f.phase = idle
			s.pending--
			ended = append(ended, f.token)
		}
	}
	return ended
}
