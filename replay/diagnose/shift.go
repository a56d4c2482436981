package diagnose

import (
	"rankstep/replay"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

func isExchange(k trace.Kind) bool { return k == trace.SendRecv || k == trace.IsendRecv }

// nullPeerGap reports whether calls lack partners as they do next to the end of a shift. The
// rank at the end has fewer sendRecv lines than its neighbour, and none for that shift.
func (u *unmatched) nullPeerGap(b *imbalance) bool {
	own, theirs := u.exchangesOf(b.ref.Rank), u.exchangesOf(b.peer())
	if theirs.lines >= own.lines || u.closesRing(b.end) {
		return false
	}
	lone := 0
	for h, n := range own.halves[halfKey{b.side, b.peer()}] {
		if theirs.halves[halfKey{1 - b.side, b.ref.Rank}][h] == 0 {
			lone += n
		}
	}
	return lone >= b.excess && (isExchange(u.x.tr.Kind(b.ref)) || b.tag == 0)
}

// closesRing reports whether the shift of a sendRecv, followed away from the missing partner,
// comes round to that partner. It then has no ends, and nobody had a null peer.
func (u *unmatched) closesRing(e end) bool {
	from, r := e.peer(), e.ref.Rank
	for range u.x.tr.Ranks() {
		next, ok := u.exchangesOf(r).opposite[halfKey{e.side, from}]
		if !ok || next < 0 || int(next) >= u.x.tr.Ranks() {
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

func (u *unmatched) exchangesOf(r trace.Rank) *exchanges {
	if u.exchanges[r] == nil {
		counts := &exchanges{halves: map[halfKey]map[agreement.Signature]int{}, opposite: map[halfKey]trace.Rank{}}
		for _, a := range u.x.actions(r, isExchange) {
			counts.lines++
			for side, s := range sidesOf(a) {
				key := halfKey{replay.Side(side), s.Peer}
				if counts.halves[key] == nil {
					counts.halves[key] = map[agreement.Signature]int{}
				}
				counts.halves[key][agreement.SignatureFor(s, 0)]++
				counts.opposite[key] = sidesOf(a)[1-side].Peer
			}
		}
		u.exchanges[r] = counts
	}
	return u.exchanges[r]
}
