package network

import (
	"slices"

	"rankstep/replay/platform"
	"rankstep/replay/setting"
)

// phase is how far a flow has come.
type phase uint8

const (
	idle    phase = iota // the token is not in use
	delayed              // crossing the latency, which takes no capacity
	active               // sharing its links
	timed                // ending at a fixed date, like a sleep
)

// progress is the part of a flow that a snapshot keeps.
type progress struct {
	left    float64 // bytes or flops to go at the time updated
	updated float64
	rate    float64 // what it moves per second: its share times factor
	factor  float64
	date    float64 // when its phase ends, unless a solve changes that
	dated   uint64  // when the date was set, which orders equal dates
	joined  uint64  // when it became active, which orders the flows of a link
	size    float64
	token   Token
	limit   platform.LinkID // the link that set its share, or NoLink
	phase   phase
}

// flow is a message, a computation or a sleep.
type flow struct {
	route *route
	entry *entry // where the calendar holds its date
	share float64
	// The solve in which all its links were marked, its share was fixed, and its date was set.
	marked, fixed, redated epoch
	candidate              uint64 // the round in which it was last a candidate
	progress
}

// link is a capacity that flows share: one direction of a cable, or the cores of a host.
type link struct {
	members  []member // the active flows, oldest first
	marked   epoch
	capacity float64
	// fullLoad is the load of all members. It is 0 when they have changed since it was summed.
	fullLoad float64

	// During a solve: what is left to give, the load of the unfixed flows, and the
	// place in the open list, or closed.
	room, load float64
	place      int32

	id      platform.LinkID
	fatPipe bool
}

type member struct {
	flow *flow
	load float64
}

// combine joins two claims on the link. A fat pipe limits each flow alone.
func (l *link) combine(a, b float64) float64 {
	if l.fatPipe {
		return max(a, b)
	}
	return a + b
}

// epoch numbers the solves. Marking by number saves clearing the marks.
type epoch uint64

// system is a set of flows and the links that they share.
type system struct {
	flows    []*flow // by token
	pending  int
	calendar calendar
	marked   []*link
	epoch    epoch
	sequence uint64 // the source of every flow's dated and joined
	work     int64

	timePrecision, workPrecision float64
	solver
	due []*flow
}

func (s *system) init(settings *setting.Settings) {
	s.epoch = 1
	s.timePrecision, s.workPrecision = float64(settings.TimingPrecision), settings.WorkPrecision
}

func (s *system) slot(token Token) *flow {
	for int(token) >= len(s.flows) {
		// Neighbours in memory make a solve faster than flows allocated one by one.
		chunk := make([]flow, 64)
		for i := range chunk {
			s.flows = append(s.flows, &chunk[i])
		}
	}
	return s.flows[token]
}

func (s *system) create(token Token, r *route, size, factor, now float64) *flow {
	f := s.slot(token)
	*f = flow{route: r}
	f.token, f.phase, f.limit = token, delayed, NoLink
	f.size, f.left, f.factor, f.updated = size, size, factor, now
	s.pending++
	return f
}

func (s *system) tick() uint64 {
	s.sequence++
	return s.sequence
}

// schedule sets the date of a flow that no solve dates.
func (s *system) schedule(f *flow, date float64) {
	f.date, f.dated = date, s.tick()
	s.calendar.addAlone(f)
}

func (s *system) activate(f *flow) {
	f.phase, f.joined = active, s.tick()
	f.join()
}

func (f *flow) join() {
	for _, u := range f.route.uses {
		u.link.members = append(u.link.members, member{f, u.load})
		u.link.fullLoad = 0
	}
}

func (f *flow) leave() {
	for _, u := range f.route.uses {
		l := u.link
		i := 0
		for l.members[i].flow != f {
			i++
		}
		if last := len(l.members) - 1; i < last {
			copy(l.members[i:], l.members[i+1:])
		}
		l.members = l.members[:len(l.members)-1]
		l.fullLoad = 0
	}
}

// expire handles the dates that have come, and appends the tokens of the flows that end.
//
// A flow that joins or leaves marks only its first link. When two do so at one instant, the
// first has marked that link already, so the other links of the second stay unmarked and
// their flows keep rates that are out of date. This is a defect of SimGrid's that its
// clocks depend on.
func (s *system) expire(now float64, ended []Token) []Token {
	s.due = s.calendar.takeDue(now, s.timePrecision, s.due[:0])
	ending := s.due[:0]
	for _, f := range s.due {
		if f.phase != delayed {
			ending = append(ending, f)
			continue
		}
		f.updated = now
		s.activate(f)
		s.mark(f.route.uses[0].link)
	}
	for _, f := range ending {
		if f.phase == active {
			s.mark(f.route.uses[0].link)
			f.leave()
		}
		f.phase = idle
		s.pending--
		ended = append(ended, f.token)
	}
	return ended
}

func (s *system) markRoute(r *route) {
	for _, u := range r.uses {
		s.mark(u.link)
	}
}

// mark puts a link into the next solve, and with it all that its flows connect it to.
func (s *system) mark(l *link) {
	if l.marked != s.epoch {
		s.spread(l)
	}
}

// spread marks depth first. The order decides how the solve breaks ties.
func (s *system) spread(l *link) {
	l.marked = s.epoch
	s.marked = append(s.marked, l)
	for _, m := range slices.Backward(l.members) {
		if f := m.flow; f.marked != s.epoch {
			for _, u := range f.route.uses {
				s.mark(u.link)
			}
			f.marked = s.epoch
		}
	}
}
