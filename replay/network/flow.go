package network

import "rankstep/replay/platform"

// phase is how far a flow has come.
type phase uint8

const (
	idle    phase = iota // the token is not in use
	delayed              // crossing the latency, which takes no capacity
	active               // sharing its links
	ending               // active, and due now
	timed                // ending at a fixed date, like a sleep
)

// flow is a message, a computation or a sleep. What a solve needs comes first.
type flow struct {
	uses    []use
	visit   uint64 // how far marking has come through uses: see spread
	fixed   epoch  // the solve that last took it
	penalty float64
	ceiling float64 // the level at which it reaches the bound of its route
	share   float64
	entry   *entry // where the calendar holds its date
	progress
	route    *route
	relieved epoch // the solve that last took it off its fat pipes
}

// progress is the part of a flow that a snapshot keeps.
type progress struct {
	left    float64 // bytes or flops to go at the time updated
	updated float64
	rate    float64 // what it moves per second: its share times factor
	factor  float64
	date    float64         // when its phase ends, unless a solve changes that
	limit   platform.LinkID // the link that set its share, or NoLink
	token   Token

	// Equal dates come by rising order, and then by falling joined. See settleOrder.
	order  uint64
	joined uint64 // when it became active
	size   float64
	phase  phase
}

// bySolve marks an order that is only the first of its solve.
const bySolve = 1 << 63

// redate accounts for what a flow has moved so far, and dates its end at its new share.
// An amount below negligible counts as nothing.
func (f *flow) redate(now, negligible float64) {
	left := f.left - float64(f.rate*(now-f.updated))
	if left < negligible {
		left = 0
	}
	rate := f.share * f.factor
	f.left, f.updated, f.rate, f.date = left, now, rate, now+left/rate
}

// settleOrder works out when a flow's date was set. A solve dates flows in the order of its
// links, and few dates ever tie, so it numbers the links and leaves the flows to look. No link
// of the flow has been numbered since, as that would have dated the flow again.
func (f *flow) settleOrder() {
	if f.order&bySolve == 0 {
		return
	}
	first := f.order &^ bySolve
	for _, u := range f.uses {
		if u.link.order >= first {
			f.order = min(f.order, u.link.order)
		}
	}
}

// link is a capacity that flows share: one direction of a cable, or the cores of a host.
type link struct {
	// During a solve: what is left to give, the load of the unfixed flows, and the room at
	// which it is full. A link that is not open has endless room and load.
	room, load, full float64
	marked           epoch
	members          []member // the active flows, oldest first
	place            int32    // in the open list, or closed
	starts           int32    // the members whose first link this is
	users            int32    // the members, and the flows that are still in their delay
	fatPipe          bool

	// fullLoad is the load of all members, and fullLevel is capacity / fullLoad. The load
	// is 0 when the members have changed since it was summed.
	fullLoad, fullLevel float64
	capacity            float64
	heaviest            float64 // the load of a fat pipe during a solve
	order               uint64  // its place in the last solve that took it: see settleOrder
	id                  platform.LinkID
}

type member struct {
	flow *flow
	load float64
}

func newLink(id platform.LinkID, capacity float64, fatPipe bool, precision float64) *link {
	l := &link{id: id, capacity: capacity, full: capacity * precision, fatPipe: fatPipe}
	if fatPipe {
		l.full = capacity // so that every subtraction is noticed, and undone
	}
	l.shut()
	return l
}

// level is the share per unit of penalty at which a link with members fills up.
func (l *link) level() float64 {
	if l.fullLoad == 0 {
		l.sumLoad()
	}
	return l.fullLevel
}

// sumLoad adds newest first. A fat pipe limits each flow alone, so there the heaviest counts.
func (l *link) sumLoad() {
	load := 0.0
	if l.fatPipe {
		for _, m := range l.members {
			load = max(load, m.load)
		}
	} else {
		for i := len(l.members) - 1; i >= 0; i-- {
			load += l.members[i].load
		}
	}
	l.fullLoad, l.fullLevel = load, l.capacity/load
}

func (l *link) remove(f *flow) {
	place := 0
	for l.members[place].flow != f {
		place++
	}
	last := len(l.members) - 1
	if place < last {
		copy(l.members[place:], l.members[place+1:])
	}
	l.members, l.fullLoad = l.members[:last], 0
}
