package network

import (
	"math"

	"rankstep/replay/platform"
)

// phase is how far a flow has come.
type phase uint8

const (
	idle    phase = iota // the token is not in use
	delayed              // crossing the latency, which takes no capacity
	active               // sharing its links or its processor
	ending               // active, and due now
	timed                // ending at a fixed date, like a sleep
)

// flow is a message, a computation or a sleep. What a solve needs comes first.
type flow struct {
	links []*link
	scratch
	share float64
	*shape
	// The calendar holds its date in a group, or else under its own entry.
	group *group
	progress
	route *route
}

// scratch is what marking and the solve note in a flow. Dating it clears that.
type scratch struct {
	visited  uint32 // how many of its links the search knows to be marked
	fixed    bool   // it has its share
	relieved bool   // it has been taken off its fat pipes
}

const allVisited = math.MaxUint32

// progress is the part of a flow that a snapshot keeps.
type progress struct {
	left    float64 // bytes or flops to go at the time updated
	updated float64
	rate    float64 // what it moves per second: its share times factor
	factor  float64
	date    float64 // when its phase ends, unless a solve changes that
	// Equal dates come by rising order, and then by falling joined. See settleOrder.
	order stamp
	limit platform.LinkID // the link that set its share, or NoLink
	token Token

	joined   stamp // when it became active
	src, dst platform.HostID
	phase    phase
}

// stamp orders all that happens to the flows of a schedule and to their links.
type stamp uint64

// bySolve marks an order that is only the stamp at which its solve began to mark.
const bySolve stamp = 1 << 63

// follow puts a message on a route.
func (f *flow) follow(r *route) {
	f.route, f.links, f.shape, f.src, f.dst = r, r.links, r.shape, r.src, r.dst
	f.scratch = scratch{}
}

// redate accounts for what a flow has moved so far, and dates its end at its new share.
// An amount below negligible counts as nothing.
func (f *flow) redate(now, negligible float64) {
	left := f.left - float64(f.rate*(now-f.updated))
	if left < negligible {
		left = 0
	}
	rate := f.share * f.factor
	f.left, f.updated, f.rate, f.date = left, now, rate, now+left/rate
	f.scratch = scratch{}
}

// settleOrder works out when a flow's date was set. A solve dates flows in the order in which
// their links were marked, and most dates never tie, so it leaves the flows to look that up.
// No link of the flow has been marked since, or the flow is about to be dated again.
func (f *flow) settleOrder() {
	if f.order&bySolve == 0 {
		return
	}
	began := f.order &^ bySolve
	for _, l := range f.links {
		if l.marked > began {
			f.order = min(f.order, l.marked)
		}
	}
}
