package recording

import (
	"rankstep/replay"
	"rankstep/replay/diagnose/agreement"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// Shifts looks for the lines that the recorder leaves out at the ends of a shift, in which each rank
// calls MPI_Sendrecv to pass data to its neighbour.
type Shifts struct {
	pass      *pass.Pass
	exchanges map[trace.Rank]*exchanges
}

// NewShifts reads nothing until it is asked.
func NewShifts(p *pass.Pass) *Shifts { return &Shifts{p, map[trace.Rank]*exchanges{}} }

// NullPeerGap reports whether calls lack partners as they do next to the end of a shift. The
// rank at the end has fewer sendRecv lines than its neighbour, and none for that shift.
func (s *Shifts) NullPeerGap(b *balance.Imbalance) bool {
	own, theirs := s.exchangesOf(b.Ref.Rank), s.exchangesOf(b.Peer())
	if theirs.lines >= own.lines || s.closesRing(b.End) {
		return false
	}
	lone := 0
	for h, n := range own.halves[halfKey{b.Side, b.Peer()}] {
		if theirs.halves[halfKey{1 - b.Side, b.Ref.Rank}][h] == 0 {
			lone += n
		}
	}
	return lone >= b.Excess && (pass.IsExchange(s.pass.Trace.Kind(b.Ref)) || b.Tag == 0)
}

// closesRing reports whether the shift of a sendRecv, followed away from the missing partner,
// comes round to that partner. It then has no ends, and nobody had a null peer.
func (s *Shifts) closesRing(e pass.End) bool {
	from, r := e.Peer(), e.Ref.Rank
	for range s.pass.Trace.Ranks() {
		next, ok := s.exchangesOf(r).opposite[halfKey{e.Side, from}]
		if !ok || next < 0 || int(next) >= s.pass.Trace.Ranks() {
			return false
		}
		if next == e.Peer() {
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

func (s *Shifts) exchangesOf(r trace.Rank) *exchanges {
	if s.exchanges[r] == nil {
		counts := &exchanges{halves: map[halfKey]map[agreement.Signature]int{}, opposite: map[halfKey]trace.Rank{}}
		for _, a := range s.pass.Actions(r, pass.IsExchange) {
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
