package diagnose

import (
	"cmp"
	"fmt"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// nearMisses finds, for a receive without a send, a spare send that differs in one field.
type nearMisses map[channel][]*imbalance

// loosened lists a channel with its tag, its source and its destination left open.
func loosened(c channel) [3]channel {
	return [...]channel{{c.src, c.dst, trace.AnyTag}, {trace.AnySource, c.dst, c.tag}, {c.src, trace.NullPeer, c.tag}}
}

func newNearMisses(all []*imbalance) nearMisses {
	n := nearMisses{}
	for _, b := range all {
		if b.side == replay.Receiver {
			for _, key := range loosened(b.channel) {
				n[key] = nil
			}
		}
	}
	for _, b := range all {
		if b.side == replay.Sender {
			loose := loosened(b.channel)
			for _, key := range append(loose[:], inbox(b.dst)) {
				if sends, wanted := n[key]; wanted {
					n[key] = append(sends, b)
				}
			}
		}
	}
	return n
}

func (n nearMisses) first(keys ...channel) *imbalance {
	for _, key := range keys {
		for len(n[key]) > 0 && n[key][0].owner != nil {
			n[key] = n[key][1:]
		}
		if len(n[key]) > 0 {
			return n[key][0]
		}
	}
	return nil
}

// findUnmatched reports the calls that have no partner anywhere, and returns the finding that
// accounts for each channel.
func (x *examination) findUnmatched(s *stall, all []*imbalance) owners {
	u := s.unmatched
	u.localPeers = x.localPeers(all)
	near := newNearMisses(all)
	var invalidSend *Finding
	for i := range x.byRank {
		invalidSend = cmp.Or(invalidSend, x.byRank[i].invalid[replay.Sender])
	}
	for _, b := range all {
		if b.peer() == trace.AnySource {
			b.owner = invalidSend
		} else {
			b.owner = x.byRank[b.peer()].invalid[1-b.side]
		}
		if b.owner != nil {
			u.fold(b)
		}
	}
	for _, b := range all {
		if b.side != replay.Receiver || b.owner != nil || u.excuse(b) != nil {
			continue
		}
		keys := loosened(b.channel)
		if !s.mayGoOn(b.peer()) {
			u.pair(b, near.first(keys[:]...))
		} else if miss := near.first(keys[0]); miss != nil && !x.aborted && x.sameData(miss.end, b.end) {
			// The sender may have had more to send, but this looks too like the message meant.
			u.pair(b, miss)
		}
	}
	// A skipped sendRecv starves one neighbour and leaves another's message over. The first is what hangs.
	for _, exchangeSends := range [...]bool{false, true} {
		for _, b := range all {
			due := exchangeSends || b.side == replay.Receiver || !isExchange(x.tr.Kind(b.ref))
			if due && b.owner == nil && !x.cancelled() {
				u.explain(b)
			}
		}
	}
	found := owners{}
	for _, b := range all {
		if b.owner != nil {
			found[b.channel] = b.owner
			if found[inbox(b.dst)] == nil && x.byRank[b.dst].wildcards {
				found[inbox(b.dst)] = b.owner
			}
		}
	}
	for r := range x.ranks() {
		// For lack of the invalid send, a wildcard receive was taken for one with a null peer.
		if found[inbox(r)] == nil && x.byRank[r].guessesNull {
			found[inbox(r)] = invalidSend
		}
	}
	return found
}

// owners has the findings for channels whose sends and receives differ in number. Where a rank
// has wildcard receives, one missing call can upset all its messages.
type owners map[channel]*Finding

func (o owners) of(c channel) *Finding { return cmp.Or(o[c], o[inbox(c.dst)]) }

func (x *examination) sameData(send, receive end) bool {
	out, in := x.action(send.ref).Send, x.action(receive.ref).Recv
	return out.Type == in.Type && (out.Bytes() <= in.Bytes() || !in.Sized())
}

// thorough is how many imbalances are located by reading both their ranks again.
const thorough = 2 * shown

// unmatched reports imbalances.
type unmatched struct {
	x          *examination
	stall      *stall
	localPeers bool
	exchanges  map[trace.Rank]*exchanges
	// located counts those for which both ranks were read again.
	located int
	// lacking has, by the rank that lacks it, the finding for a sendRecv or for the end of a record.
	// Such a gap leaves calls on several channels without a partner.
	lacking map[trace.Rank]*Finding
}

// explain gives an imbalance to the finding that it follows from, or else to one of its own.
func (u *unmatched) explain(b *imbalance) {
	x := u.x
	shared := b.peer() != trace.AnySource && (isExchange(x.tr.Kind(b.ref)) || x.endsEarly(b.peer()))
	if b.owner = cmp.Or(x.unposted(b.end), x.quits(b.peer())); b.owner == nil && shared {
		b.owner = u.lacking[b.peer()]
	}
	if b.owner != nil {
		u.fold(b)
		return
	}
	if u.stall.mayGoOn(b.peer()) {
		return // it is part of a hang
	}
	if b.owner = u.report(b, nil); shared {
		u.lacking[b.peer()] = b.owner
	}
}

// fold lists an imbalance as a consequence of its owner.
func (u *unmatched) fold(b *imbalance) {
	ref, _ := u.locate(b)
	b.owner.follows(fmt.Sprintf("rank %d has no partner for its %v %s", ref.Rank, u.x.tr.Kind(ref), b.towards(b.side)), ref)
}

func (u *unmatched) pair(receive, miss *imbalance) {
	if miss != nil {
		receive.owner = u.report(receive, miss)
		miss.owner = receive.owner
	}
}

// locate is the call that lacks its partner, and the number of calls on its side of the
// channel, or 0 if they were not counted.
func (u *unmatched) locate(b *imbalance) (trace.Ref, int) {
	switch u.located++; {
	case b.pooled && u.located == 1:
		return u.x.oddInPool(b), 0
	case b.pooled || b.wildcard() || u.located > thorough:
		return b.ref, 0
	}
	return u.x.odd(b)
}

func (u *unmatched) report(b, miss *imbalance) *Finding {
	x := u.x
	culprit, calls := u.locate(b)
	kind := [...]Kind{replay.Sender: UnmatchedSend, replay.Receiver: UnmatchedRecv}[b.side]
	e := u.excuse(b)
	f := x.addError(kind, e, culprit, func(f *Finding) {
		f.Message = x.describeEnd(b, culprit) + ", but "
		if miss != nil {
			ref, _ := u.locate(miss)
			x.describeMiss(f, b.end, end{ref, miss.side, miss.channel})
		} else {
			describeLack(f, b, calls)
			if call := x.collectiveInstead(b.end); call.Index >= 0 && calls <= b.excess {
				f.Message += fmt.Sprintf(", and calls %s that rank %d does not", an(x.tr.Kind(call)), culprit.Rank)
				f.Hint = collectiveInsteadHint
				f.also(call, "calls the collective")
			} else if calls <= b.excess && e == nil {
				x.showNearest(f, b.end)
			}
		}
		if b.ref != culprit && b.suspicion == leftLoose {
			f.also(b.ref, "left over, since later messages move up by one")
		}
	})
	f.Count += b.excess - 1
	return f
}

// describeEnd is "rank 1 expects 16 × double (128 B) from rank 0 with tag 4".
func (x *examination) describeEnd(b *imbalance, call trace.Ref) string {
	what := "a message"
	if data := sidesOf(x.action(call))[b.side]; data.Sized() {
		what = amount(data.Bytes(), data.Type)
	}
	verb := [...]string{replay.Sender: "sends", replay.Receiver: "expects"}[b.side]
	return fmt.Sprintf("rank %d %s %s %s", call.Rank, verb, what, b.towards(b.side))
}

func describeLack(f *Finding, b *imbalance, calls int) {
	own, lacking := sideNames[b.side], sideNames[1-b.side]
	switch {
	case b.peer() == trace.AnySource:
		f.Message += "no rank has one left to send"
	case calls > b.excess:
		f.Message += fmt.Sprintf("rank %d has only %s for its %s", b.peer(), wording.Counted(calls-b.excess, lacking), wording.Counted(calls, own))
	default:
		f.Message += fmt.Sprintf("rank %d never %ss it", b.peer(), lacking)
	}
	f.Hint = fmt.Sprintf("Add the %s, or leave out the %s: look for a loop bound or a condition that differs between the two ranks.", lacking, own)
}

func (x *examination) describeMiss(f *Finding, receive, send end) {
	switch {
	case send.dst != receive.dst:
		f.Message += fmt.Sprintf("rank %d sends it to rank %d", send.src, send.dst)
		f.Hint = "Correct the destination of the send."
	case receive.src != trace.AnySource && send.src != receive.src:
		f.Message += fmt.Sprintf("it comes from rank %d", send.src)
		f.Hint = "Correct the source of the receive, or let the other rank send."
	default:
		f.Message += fmt.Sprintf("rank %d sends %s", send.src, trace.TagName(send.tag))
		f.Hint = "Use the same tag on both sides."
	}
	f.Message += " at " + x.line(send.ref, f.culprit())
	f.also(send.ref, "nearest miss, which nothing receives")
}

const collectiveInsteadHint = "A send or receive never matches a collective. Let every rank call the collective, " +
	"the root and the others alike."

// collectiveInstead is the next collective of an end's peer, if the end's own rank has no such call
// although its data would flow as the message does. Otherwise the index is -1.
func (x *examination) collectiveInstead(e end) trace.Ref {
	none := trace.Ref{Index: -1}
	if e.peer() == trace.AnySource {
		return none
	}
	own, theirs := trace.Ref{Rank: e.ref.Rank, Index: -1}, trace.Ref{Rank: e.peer(), Index: -1}
	for hasOwn := true; hasOwn; {
		var hasTheirs bool
		if theirs, hasTheirs = x.nextCall(theirs, world); !hasTheirs {
			return none
		}
		if own, hasOwn = x.nextCall(own, world); hasOwn && own.Index > e.ref.Index {
			return none
		}
	}
	a := x.action(theirs)
	root := e.src
	if kind := a.Kind.Blocking(); kind == trace.Gather || kind == trace.Gatherv || kind == trace.Reduce {
		root = e.dst
	}
	if !a.Kind.IsRooted() || a.Root != root {
		return none
	}
	return theirs
}

// showNearest adds the peer's call that comes closest to fitting, though it has its own partner.
func (x *examination) showNearest(f *Finding, e end) {
	if e.peer() == trace.AnySource {
		return
	}
	var nearest end
	best := 0
	for other := range x.endsOfRank(e.peer()) {
		likeness := 0
		if other.tag == e.tag {
			likeness += 2
		}
		if other.peer() == e.ref.Rank {
			likeness++
		}
		if other.side != e.side && likeness > 0 && likeness >= best {
			nearest, best = other, likeness
		}
	}
	if best > 0 {
		f.also(nearest.ref, "nearest miss: "+x.call(nearest.ref))
	}
}
