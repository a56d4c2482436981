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
