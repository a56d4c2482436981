package trace

import (
	"maps"
	"math"
	"slices"
)

// A sendRecv line has no tags. SimGrid gives both halves tag 0, which is right as long as
// halves meet halves. Where they must meet tagged lines, they get those lines' tags.

// A channelEnd is a send or a receive, as one of those between two ranks.
type channelEnd struct {
	index Index
	tag   Tag
	half  bool // of a sendRecv
}

// A channel is all messages from one rank to another, as each of them has them.
type channel struct{ sends, receives []channelEnd }

// arrivals are what one rank is sent and what it receives.
type arrivals struct {
	channels map[Rank]*channel // by sender
	wildcard []channelEnd      // receives from any source
}

func (in *arrivals) from(sender Rank) *channel {
	if in.channels[sender] == nil {
		in.channels[sender] = &channel{}
	}
	return in.channels[sender]
}

func (t *Trace) inferTags() {
	// Most traces balance as they are, which a sum of hashes shows without a table.
	type tally struct {
		all, halves            uint64
		hasHalves, hasWildcard bool
	}
	tallies := make([]tally, len(t.ranks))
	count := func(key Key, sign uint64, k Kind) {
		to := &tallies[key.Dst]
		to.all += sign * key.hash()
		if isSendRecv(k) {
			to.halves, to.hasHalves = to.halves+sign*key.hash(), true
		}
		to.hasWildcard = to.hasWildcard || key.Src == AnySource || key.Tag == AnyTag
	}
	for ref, a := range t.messages {
		if t.isRank(a.Send.Peer) {
			count(Key{ref.Rank, a.Send.Peer, a.Send.Tag}, 1, a.Kind)
		}
		if a.Recv.Peer != NullPeer {
			count(Key{a.Recv.Peer, ref.Rank, a.Recv.Tag}, math.MaxUint64, a.Kind)
		}
	}
	unbalanced := make([]arrivals, len(t.ranks))
	needed := false
	for rank, to := range tallies {
		// Wildcards spoil the sum of all messages; it is then enough that the halves meet.
		if to.hasHalves && to.all != 0 && (to.halves != 0 || !to.hasWildcard) {
			unbalanced[rank].channels, needed = map[Rank]*channel{}, true
		}
	}
	if !needed {
		return
	}
	for ref, a := range t.messages {
		if dst := a.Send.Peer; t.isRank(dst) && unbalanced[dst].channels != nil {
			c := unbalanced[dst].from(ref.Rank)
			c.sends = append(c.sends, channelEnd{ref.Index, a.Send.Tag, isSendRecv(a.Kind)})
		}
		end, in := channelEnd{ref.Index, a.Recv.Tag, isSendRecv(a.Kind)}, &unbalanced[ref.Rank]
		switch src := a.Recv.Peer; {
		case in.channels == nil:
		case src == AnySource:
			in.wildcard = append(in.wildcard, end)
		case t.isRank(src):
			c := in.from(src)
			c.receives = append(c.receives, end)
		}
	}
	for rank := range unbalanced {
		if in := &unbalanced[rank]; in.channels != nil {
			t.inferArrivalTags(Rank(rank), in)
		}
	}
}

// inferArrivalTags first matches each sender's lines with the receives that name it,
// and then what is left with the receives from any source.
func (t *Trace) inferArrivalTags(dst Rank, in *arrivals) {
	var spareHalves []Ref
	spareTags := map[Tag]int{}
	for _, src := range slices.Sorted(maps.Keys(in.channels)) {
		m := newTagMatch(in.channels[src])
		m.align(func(e channelEnd, tag Tag) { t.retag(Ref{src, e.index}, true, tag) },
			func(e channelEnd, tag Tag) { t.retag(Ref{dst, e.index}, false, tag) })
		for tag, n := range m.surplus {
			spareTags[tag] += max(n, 0)
		}
		for _, e := range m.loneSends {
			spareHalves = append(spareHalves, Ref{src, e.index})
		}
		for _, e := range m.loneReceives {
			t.noteLone(Ref{dst, e.index}, src)
		}
	}
	wildHalves := 0
	for _, e := range in.wildcard {
		switch {
		case e.half:
			wildHalves++
		case spareTags[e.tag] > 0:
			spareTags[e.tag]--
		case len(spareHalves) > 0 && e.tag != AnyTag:
			t.retag(spareHalves[0], true, e.tag)
			spareHalves = spareHalves[1:]
		}
	}
	lacking := wildHalves - len(spareHalves) - spareTags[0]
	delete(spareTags, 0)
	if lacking > 0 && slices.ContainsFunc(slices.Collect(maps.Values(spareTags)), func(n int) bool { return n > 0 }) {
		for _, e := range in.wildcard {
			if e.half {
				t.retag(Ref{dst, e.index}, false, AnyTag)
			}
		}
	}
	if len(in.wildcard) == 0 {
		for _, ref := range spareHalves {
			t.noteLone(ref, dst)
		}
	}
}

func (t *Trace) retag(ref Ref, sendHalf bool, tag Tag) {
	if tag == 0 {
		return
	}
	a := t.Action(ref)
	if sendHalf {
		a.Send.Tag = tag
	} else {
		a.Recv.Tag = tag
	}
	t.replace(ref, &a)
	t.assume(AssumedSendRecvTags, ref)
	t.quirks.atAction(QuirkSendRecvTags, ref)
}

// noteLone lists a half that has no partner, if both ranks got to their end all the same.
func (t *Trace) noteLone(ref Ref, peer Rank) {
	if t.ranks[ref.Rank].finalized && t.ranks[peer].finalized {
		t.assume(AssumedLoneSendRecv, ref)
	}
}

// A tagMatch lines up the two ends of a channel.
type tagMatch struct {
	*channel
	// surplus is, for each tag, the tagged sends less the tagged receives.
	surplus map[Tag]int
	// sendsToGive and receivesToGive are the halves that no half of the other end can meet.
	sendsToGive, receivesToGive int
	loneSends, loneReceives     []channelEnd
}

func newTagMatch(c *channel) *tagMatch {
	m := &tagMatch{channel: c, surplus: map[Tag]int{}}
	var halves [2]int
	for side, ends := range [2][]channelEnd{c.sends, c.receives} {
		for _, e := range ends {
			if e.half {
				halves[side]++
			} else {
				m.surplus[e.tag] += 1 - 2*side
			}
		}
	}
	spareSends, spareReceives := 0, 0
	for tag, n := range m.surplus {
		if tag != AnyTag {
			spareSends, spareReceives = spareSends+max(n, 0), spareReceives+max(-n, 0)
		}
	}
	// A receive of any tag takes a tagged send that is left, or else a half.
	spareSends += m.surplus[AnyTag]
	spareSends, spareReceives = max(spareSends, 0), spareReceives+max(-spareSends, 0)
	// As many halves as can meet each other do, so that a surplus on one end alone stays a fault.
	meeting := min(max(halves[0]-spareReceives, halves[1]-spareSends, 0), halves[0], halves[1])
	m.sendsToGive, m.receivesToGive = halves[0]-meeting, halves[1]-meeting
	return m
}

// align walks both ends in order, as MPI matches them, and gives a half the tag of the
// surplus line that stands opposite it.
func (m *tagMatch) align(tagSend, tagReceive func(channelEnd, Tag)) {
	sends, receives := m.sends, m.receives
	for len(sends) > 0 && len(receives) > 0 {
		s, r := sends[0], receives[0]
		sendIsSpare := !s.half && m.surplus[s.tag] > 0 && m.receivesToGive > 0
		receiveIsSpare := !r.half && m.surplus[r.tag] < 0 && m.sendsToGive > 0
		nextSend, nextReceive := 1, 1
		switch {
		case s.half && r.half, !s.half && !r.half && (s.tag == r.tag || r.tag == AnyTag):
		case s.half && receiveIsSpare:
			m.surplus[r.tag]++
			m.sendsToGive--
			if r.tag != AnyTag {
				tagSend(s, r.tag)
			}
		case r.half && sendIsSpare:
			m.surplus[s.tag]--
			m.receivesToGive--
			tagReceive(r, s.tag)
		case s.half, sendIsSpare && !receiveIsSpare:
			nextSend = 0
		case r.half, receiveIsSpare && !sendIsSpare:
			nextReceive = 0
		}
		sends, receives = sends[nextSend:], receives[nextReceive:]
	}
	isTagged := func(e channelEnd) bool { return !e.half }
	m.loneSends, m.loneReceives = slices.DeleteFunc(sends, isTagged), slices.DeleteFunc(receives, isTagged)
}
