package diagnose

import (
	"cmp"
	"fmt"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// blamed is an imbalance with the finding that accounts for it, or nil while none does.
type blamed struct {
	*imbalance
	owner *Cause
}

// nearMisses finds, for a receive without a send, a spare send that differs in one field.
type nearMisses map[trace.Envelope][]*blamed

// loosened lists a channel with its tag, its source and its destination left open.
func loosened(c trace.Envelope) [3]trace.Envelope {
	anyTag, anySource, anyDest := c, c, c
	anyTag.Tag, anySource.Source, anyDest.Dest = trace.AnyTag, trace.AnySource, trace.NullPeer
	return [...]trace.Envelope{anyTag, anySource, anyDest}
}

func newNearMisses(all []*blamed) nearMisses {
	n := nearMisses{}
	for _, b := range all {
		if b.side == replay.Receiver {
			for _, key := range loosened(b.Envelope) {
				n[key] = nil
			}
		}
	}
	for _, b := range all {
		if b.side == replay.Sender {
			loose := loosened(b.Envelope)
			for _, key := range append(loose[:], inbox(b.Envelope)) {
				if sends, wanted := n[key]; wanted {
					n[key] = append(sends, b)
				}
			}
		}
	}
	return n
}

func (n nearMisses) first(keys ...trace.Envelope) *blamed {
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
func (x *examination) findUnmatched(s *stall, imbalances []*imbalance) owners {
	u := s.unmatched
	u.localPeers = x.localPeers(imbalances)
	all := make([]*blamed, len(imbalances))
	for i, b := range imbalances {
		all[i] = &blamed{imbalance: b}
	}
	near := newNearMisses(all)
	var invalidSend *Cause
	for _, rank := range x.static.invalid {
		invalidSend = cmp.Or(invalidSend, rank.sides[replay.Sender])
	}
	for _, b := range all {
		if b.peer() == trace.AnySource {
			b.owner = invalidSend
		} else {
			b.owner = x.static.invalid[b.peer()].sides[1-b.side]
		}
		if b.owner != nil {
			u.fold(b)
		}
	}
	for _, b := range all {
		if b.side != replay.Receiver || b.owner != nil || u.excuse(b.imbalance) != nil {
			continue
		}
		keys := loosened(b.Envelope)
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
			found[b.Envelope] = b.owner
			if found[inbox(b.Envelope)] == nil && x.wildcardsOf(b.Dest).used {
				found[inbox(b.Envelope)] = b.owner
			}
		}
	}
	for r := range x.ranks() {
		// For lack of the invalid send, a wildcard receive was taken for one with a null peer.
		if anything := inbox(trace.Envelope{Dest: r}); found[anything] == nil && x.wildcardsOf(r).guessesNull {
			found[anything] = invalidSend
		}
	}
	return found
}

// owners has the findings for channels whose sends and receives differ in number. Where a rank
// has wildcard receives, one missing call can upset all its messages.
type owners map[trace.Envelope]*Cause

func (o owners) of(c trace.Envelope) *Cause { return cmp.Or(o[c], o[inbox(c)]) }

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
	shifts     *shifts
	// located counts those for which both ranks were read again.
	located int
	// lacking has, by the rank that lacks it, the finding for a sendRecv or for the end of a record.
	// Such a gap leaves calls on several channels without a partner.
	lacking map[trace.Rank]*Cause
}

// explain gives an imbalance to the finding that it follows from, or else to one of its own.
func (u *unmatched) explain(b *blamed) {
	x := u.x
	shared := b.peer() != trace.AnySource && (isExchange(x.tr.Kind(b.ref)) || x.endsEarly(b.peer()))
	b.owner = cmp.Or(x.static.unposted(b.end), x.static.quits(b.peer()))
	if b.owner == nil && shared {
		b.owner = u.lacking[b.peer()]
	}
	if b.owner != nil {
		u.fold(b)
		return
	}
	if u.stall.mayGoOn(b.peer()) {
		return // it is part of a hang
	}
	b.owner = u.report(b.imbalance, nil)
	if shared {
		u.lacking[b.peer()] = b.owner
	}
}

// fold lists an imbalance as a consequence of its owner.
func (u *unmatched) fold(b *blamed) {
	ref, _ := u.locate(b.imbalance)
	b.owner.follows(fmt.Sprintf("rank %d has no partner for its %v %s", ref.Rank, u.x.tr.Kind(ref), b.towards()), ref)
}

func (u *unmatched) pair(receive, miss *blamed) {
	if miss != nil {
		receive.owner = u.report(receive.imbalance, miss.imbalance)
		miss.owner = receive.owner
	}
}

// locate is the call that lacks its partner, and the number of calls on its side of the
// channel, or 0 if they were not counted.
func (u *unmatched) locate(b *imbalance) (trace.Ref, int) {
	u.located++
	switch {
	case b.pooled && u.located == 1:
		return u.x.oddInPool(b), 0
	case b.pooled || b.HasWildcard() || u.located > thorough:
		return b.ref, 0
	}
	return u.x.odd(b)
}

func (u *unmatched) report(b, miss *imbalance) *Cause {
	x := u.x
	culprit, calls := u.locate(b)
	kind := [...]Kind{replay.Sender: UnmatchedSend, replay.Receiver: UnmatchedRecv}[b.side]
	e := u.excuse(b)
	f := x.addError(kind, e, culprit, func(f *Finding) {
		f.Message = x.describeEnd(b, culprit) + ", but "
		if miss != nil {
			ref, _ := u.locate(miss)
			x.describeMiss(f, b.end, end{ref: ref, side: miss.side, Envelope: miss.Envelope})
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
	f.repeats(b.excess - 1)
	return f
}

// describeEnd is "rank 1 expects 16 × double (128 B) from rank 0 with tag 4".
func (x *examination) describeEnd(b *imbalance, call trace.Ref) string {
	what := "a message"
	if data := x.data(end{ref: call, side: b.side}); data.Sized() {
		what = amount(data.Bytes(), data.Type)
	}
	verb := [...]string{replay.Sender: "sends", replay.Receiver: "expects"}[b.side]
	return fmt.Sprintf("rank %d %s %s %s", call.Rank, verb, what, b.towards())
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
	case send.Dest != receive.Dest:
		f.Message += fmt.Sprintf("rank %d sends it to rank %d", send.Source, send.Dest)
		f.Hint = "Correct the destination of the send."
	case receive.Source != trace.AnySource && send.Source != receive.Source:
		f.Message += fmt.Sprintf("it comes from rank %d", send.Source)
		f.Hint = "Correct the source of the receive, or let the other rank send."
	default:
		f.Message += fmt.Sprintf("rank %d sends %s", send.Source, trace.TagName(send.Tag))
		f.Hint = "Use the same tag on both sides."
	}
	f.Message += " at " + x.line(send.ref, f.Places[0].Ref)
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
	sequence := trace.Sequence{Comm: e.Comm}
	next := trace.CollectiveID{Sequence: sequence, N: x.tr.Entered(sequence, e.ref)}
	_, callsToo := x.tr.Call(next, e.ref.Rank)
	theirs, called := x.tr.Call(next, e.peer())
	if callsToo || !called {
		return none
	}
	a, root := x.action(theirs), e.Source
	if a.Kind.RootReceives() {
		root = e.Dest
	}
	if member, _ := x.tr.Comm(e.Comm).RankOf(root); !a.Kind.IsRooted() || a.Root != member {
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
		if other.Tag == e.Tag {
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
