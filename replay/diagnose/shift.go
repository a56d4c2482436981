package diagnose

import (
	"rankstep/replay"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

// shifts looks for the lines that the recorder leaves out at the ends of a shift, in which each rank
// calls MPI_Sendrecv to pass data to its neighbour.
type shifts struct {
	x         *pass
	exchanges map[trace.Rank]*exchanges
}

// newShifts reads nothing until it is asked.
func newShifts(x *pass) *shifts { return &shifts{x, map[trace.Rank]*exchanges{}} }

// nullPeerGap reports whether calls lack partners as they do next to the end of a shift. The
// rank at the end has fewer sendRecv lines than its neighbour, and none for that shift.
func (s *shifts) nullPeerGap(b *imbalance) bool {
	own, theirs := s.exchangesOf(b.ref.Rank), s.exchangesOf(b.peer())
	if theirs.lines >= own.lines || s.closesRing(b.end) {
		return false
	}
	lone := 0
	for h, n := range own.halves[halfKey{b.side, b.peer()}] {
		if theirs.halves[halfKey{1 - b.side, b.ref.Rank}][h] == 0 {
			lone += n
		}
	}
	return lone >= b.excess && (isExchange(s.x.tr.Kind(b.ref)) || b.Tag == 0)
}

// closesRing reports whether the shift of a sendRecv, followed away from the missing partner,
// comes round to that partner. It then has no ends, and nobody had a null peer.
func (s *shifts) closesRing(e end) bool {
	from, r := e.peer(), e.ref.Rank
	for range s.x.tr.Ranks() {
		next, ok := s.exchangesOf(r).opposite[halfKey{e.side, from}]
		if !ok || next < 0 || int(next) >= s.x.tr.Ranks() {
			return false
		}
		if next == e.peer() {
			return true
		}
		from, r = r, next
	}
	return false
}

// exchanges counts a rank's sendRecv lines, and their halves by peer and size.
type exchanges struct {
	lines  int
	halves map[halfKey]map[agreement.Signature]int
	// opposite has the peer of the other half of the line.
	opposite map[halfKey]trace.Rank
}

type halfKey struct {
	side replay.Side
	peer trace.Rank
}

func (s *shifts) exchangesOf(r trace.Rank) *exchanges {
	if s.exchanges[r] == nil {
		counts := &exchanges{halves: map[halfKey]map[agreement.Signature]int{}, opposite: map[halfKey]trace.Rank{}}
		for _, a := range s.x.actions(r, isExchange) {
			counts.lines++
			sides := [...]*trace.Side{replay.Sender: &a.Send, replay.Receiver: &a.Recv}
			for side, half := range sides {
				key := halfKey{replay.Side(side), half.Peer}
				if counts.halves[key] == nil {
					counts.halves[key] = map[agreement.Signature]int{}
				}
				counts.halves[key][agreement.SignatureFor(half, 0)]++
				counts.opposite[key] = sides[1-side].Peer
			}
		}
		s.exchanges[r] = counts
	}
	return s.exchanges[r]
}
