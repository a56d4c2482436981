package network

import (
	"rankstep/replay/platform"
	"rankstep/replay/setting"
)

// link is a capacity that flows share, such as one direction of a cable.
type link struct {
	// During a solve: what is left to give, the load of the unfixed flows, and the room at
	// which it is full.
	room, load, full float64
	marked           stamp
	members          []member // the active flows, oldest first
	place            int32    // in the open list, or closed
	// During a search: the members that are left to visit, and the link to resume after those.
	unvisited int32
	previous  *link

	// fullLoad is the load of all members, and fullLevel is capacity / fullLoad. The load
	// is 0 when the members have changed since it was summed.
	fullLoad, fullLevel float64
	capacity            float64
	heaviest            float64 // the load of a fat pipe during a solve
	id                  platform.LinkID
	starts              int32 // the members whose first link this is
	fatPipe             bool

	// zeroLatency is set if a flow with no delay can cross it. Only such a flow can join a link
	// that was marked while empty, so no other link needs a mark then.
	zeroLatency bool
	users       int32 // of a zeroLatency link: the members, and the flows that are still in their delay
}

func newLink(id platform.LinkID, declared platform.Link, settings *setting.Settings) *link {
	l := &link{id: id, place: closed, capacity: float64(declared.Bandwidth), fatPipe: declared.FatPipe}
	l.zeroLatency = declared.Latency == 0 || ignoresLatency(settings)
	l.full = l.capacity * settings.WorkPrecision
	if l.fatPipe {
		l.full = l.capacity // so that every subtraction is noticed, and undone
	}
	return l
}

// ignoresLatency reports whether the latency factor is 0, which then holds for all sizes.
func ignoresLatency(settings *setting.Settings) bool { return settings.LatencyFactor.At(Envelope) == 0 }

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
