package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// explain traces all that went wrong in a replay to its causes.
func (x *examination) explain(t *trial) {
	s := x.newStall(t)
	if !x.aborted() {
		s.addUnreturned()
	}
	imbalances := x.imbalances(t)
	if x.cancelled() {
		return
	}
	if len(imbalances) == 0 && !x.has(Error) && !x.has(Unsure) {
		if race := x.blameRace(t); race != nil {
			race.Stops = !t.completed()
			s.blameAll(race)
			return
		}
	}
	owners := x.findUnmatched(s, imbalances)
	first := x.explainMisfits(t, owners)
	stuck := s.explain(owners)
	switch {
	case t.first != nil && t.first.Reason == replay.InvalidArgument:
		first = x.invalidFinding(t.first.Action)
	case t.first == nil && !t.completed():
		if i := slices.IndexFunc(x.list, func(f *Finding) bool { return stuck[f] }); i >= 0 {
			first = x.list[i]
		}
	}
	if first != nil {
		first.Stops = true
	}
}

// invalidFinding is the finding for the first invalid action of a rank.
func (x *examination) invalidFinding(ref trace.Ref) *Finding {
	if a := x.action(ref); a.Kind.IsPointToPoint() {
		for e := range endsOf(ref, a) {
			return x.byRank[ref.Rank].invalid[e.side]
		}
	}
	return x.byRank[ref.Rank].invalidCollective
}

// nearMisses finds, for a receive without a send, a spare send that differs in one field.
type nearMisses map[channel][]*imbalance

// loosened lists a channel with its tag, its source and its destination left open.
func loosened(c channel) [3]channel {
	return [...]channel{{c.src, c.dst, trace.AnyTag}, {trace.AnySource, c.dst, c.tag}, {c.src, trace.NullPeer, c.tag}}
}

func newNearMisses(all []*imbalance) nearMisses {
	n := nearMisses{}
	for _, b := range all {
		if b.side == replay.Sender {
			takers, loose := b.takers(), loosened(b.channel)
			for _, key := range append(loose[:], takers[3]) {
				n[key] = append(n[key], b)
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
			b.owner.follows(fmt.Sprintf("rank %d has no partner for its %s", b.ref.Rank, x.call(b.ref)), b.ref)
		}
	}
	for _, b := range all {
		if b.side != replay.Receiver || b.owner != nil || u.excuse(b) != nil {
			continue
		}
		keys := loosened(b.channel)
		if !s.mayGoOn(b.peer()) {
			u.pair(b, near.first(keys[:]...))
		} else if miss := near.first(keys[0]); miss != nil && !x.aborted() && x.sameData(miss.end, b.end) {
			// The sender may have had more to send, but this looks too like the message meant.
			u.pair(b, miss)
		}
	}
	found := owners{}
	for _, b := range all {
		if b.owner == nil && !s.mayGoOn(b.peer()) && !x.cancelled() {
			b.owner = u.report(b, nil)
		}
		if b.owner != nil {
			found[b.channel] = b.owner
			if inbox := b.takers()[3]; found[inbox] == nil && x.byRank[b.dst].wildcards {
				found[inbox] = b.owner
			}
		}
	}
	return found
}

// owners has the findings for channels whose sends and receives differ in number. Where a rank
// has wildcard receives, one missing call can upset all its messages.
type owners map[channel]*Finding

func (o owners) of(c channel) *Finding { return cmp.Or(o[c], o[c.takers()[3]]) }

func (x *examination) sameData(send, receive end) bool {
	out, in := x.action(send.ref).Send, x.action(receive.ref).Recv
	return out.Type == in.Type && (out.Bytes() <= in.Bytes() || !in.Sized())
}

// thorough is how many imbalances are located by reading both their ranks again.
const thorough = 64

// unmatched reports imbalances.
type unmatched struct {
	x          *examination
	stall      *stall
	localPeers bool
	exchanges  map[trace.Rank]*exchanges
	// located counts those for which both ranks were read again.
	located int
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
	if u.located++; u.located > thorough || b.wildcard() || b.pooled {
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
		f.Message, f.Hint = x.unmatchedMessage(b, culprit, calls), unmatchedHint(b.side)
		switch {
		case miss != nil:
			ref, _ := u.locate(miss)
			x.describeMiss(f, b.end, end{ref, miss.side, miss.channel})
		case calls <= b.excess && e == nil:
			x.showNearest(f, b.end)
		}
		if b.ref != culprit && b.suspicion == leftLoose {
			f.also(b.ref, "left over, since later messages move up by one")
		}
		if x.tr.Kind(culprit).PostsRequest() && x.byRank[culprit.Rank].finalizes && miss == nil {
			f.Hint += " If the program cancels this request, all is well: MPI_Cancel is not recorded."
		}
	})
	f.Count += b.excess - 1
	return f
}

func (x *examination) unmatchedMessage(b *imbalance, culprit trace.Ref, calls int) string {
	data := sidesOf(x.action(culprit))[b.side]
	what := "a message"
	if data.Sized() {
		what = amount(data.Bytes(), data.Type)
	}
	verb, lacking := "sends", "receives"
	if b.side == replay.Receiver {
		verb, lacking = "expects", "sends"
	}
	message := fmt.Sprintf("rank %d %s %s %s, but ", culprit.Rank, verb, what, b.towards(b.side))
	switch {
	case b.peer() == trace.AnySource:
		return message + "no rank has one left to send"
	case calls > b.excess:
		return message + fmt.Sprintf("rank %d %s only %s of these %s messages", b.peer(), lacking, unit.Count(calls-b.excess), unit.Count(calls))
	}
	return message + fmt.Sprintf("rank %d never %s it", b.peer(), lacking)
}

func unmatchedHint(side replay.Side) string {
	if side == replay.Sender {
		return "Add the receive, or leave out the send: look for a loop bound or a condition that differs between the two ranks."
	}
	return "Add the send, or leave out the receive: look for a loop bound or a condition that differs between the two ranks."
}

func (x *examination) describeMiss(f *Finding, receive, send end) {
	where := x.line(send.ref, f.culprit())
	switch {
	case send.dst != receive.dst:
		f.Message += fmt.Sprintf("; rank %d sends %s to rank %d at %s, which does not receive it", send.src, trace.TagName(send.tag), send.dst, where)
		f.Hint = "Correct the destination of the send."
	case receive.src != trace.AnySource && send.src != receive.src:
		f.Message += fmt.Sprintf("; rank %d sends it %s at %s, and this waits for rank %d", send.src, trace.TagName(send.tag), where, receive.src)
		f.Hint = "Correct the source of the receive, or let the other rank send."
	default:
		f.Message += fmt.Sprintf("; rank %d sends %s at %s, and this waits for %s", send.src, trace.TagName(send.tag), where, trace.TagName(receive.tag))
		f.Hint = "Use the same tag on both sides."
	}
	f.also(send.ref, "nearest miss, which nothing receives")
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
