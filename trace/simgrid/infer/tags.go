package infer

import (
	"maps"
	"math"
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
)

// A sendRecv line has no tags. SimGrid gives both halves tag 0, which is right as long as
// halves meet halves. Where they must meet tagged lines, they get those lines' tags.

// A channelEnd is a send or a receive, as one of those between two ranks.
type channelEnd struct {
	index trace.Index
	tag   trace.Tag
	half  bool // of a sendRecv
}

// A channel is all messages from one rank to another, as each of them has them.
type channel struct{ sends, receives []channelEnd }

// arrivals are what one rank is sent and what it receives.
type arrivals struct {
	channels map[trace.Rank]*channel // by sender
	wildcard []channelEnd            // receives from any source
}

func (in *arrivals) from(sender trace.Rank) *channel {
	if in.channels[sender] == nil {
		in.channels[sender] = &channel{}
	}
	return in.channels[sender]
}

func (t *inference) inferTags() {
	// Most traces balance as they are, which a sum of hashes shows without a table.
	type tally struct {
		all, halves            uint64
		hasHalves, hasWildcard bool
	}
	tallies := make([]tally, t.Ranks())
	count := func(key trace.Key, sign uint64, k trace.Kind) {
		to := &tallies[key.Dst]
		to.all += sign * key.Hash()
		if k.IsSendRecv() {
			to.halves, to.hasHalves = to.halves+sign*key.Hash(), true
		}
		to.hasWildcard = to.hasWildcard || key.Src == trace.AnySource || key.Tag == trace.AnyTag
	}
	for ref, a := range t.Messages {
		if t.IsRank(a.Send.Peer) {
			count(trace.Key{Src: ref.Rank, Dst: a.Send.Peer, Tag: a.Send.Tag}, 1, a.Kind)
		}
		if a.Recv.Peer != trace.NullPeer {
			count(trace.Key{Src: a.Recv.Peer, Dst: ref.Rank, Tag: a.Recv.Tag}, math.MaxUint64, a.Kind)
		}
	}
	unbalanced := make([]arrivals, t.Ranks())
	needed := false
	for rank, to := range tallies {
		// Wildcards spoil the sum of all messages; it is then enough that the halves meet.
		if to.hasHalves && to.all != 0 && (to.halves != 0 || !to.hasWildcard) {
			unbalanced[rank].channels, needed = map[trace.Rank]*channel{}, true
		}
	}
	if !needed {
		return
	}
	for ref, a := range t.Messages {
		if dst := a.Send.Peer; t.IsRank(dst) && unbalanced[dst].channels != nil {
			c := unbalanced[dst].from(ref.Rank)
			c.sends = append(c.sends, channelEnd{ref.Index, a.Send.Tag, a.Kind.IsSendRecv()})
		}
		end, in := channelEnd{ref.Index, a.Recv.Tag, a.Kind.IsSendRecv()}, &unbalanced[ref.Rank]
		switch src := a.Recv.Peer; {
		case in.channels == nil:
		case src == trace.AnySource:
			in.wildcard = append(in.wildcard, end)
		case t.IsRank(src):
			c := in.from(src)
			c.receives = append(c.receives, end)
		}
	}
	for rank := range unbalanced {
		if in := &unbalanced[rank]; in.channels != nil {
			t.inferArrivalTags(trace.Rank(rank), in)
		}
	}
}

// inferArrivalTags first matches each sender's lines with the receives that name it,
// and then what is left with the receives from any source.
func (t *inference) inferArrivalTags(dst trace.Rank, in *arrivals) {
	var spareHalves []trace.Ref
	spareTags := map[trace.Tag]int{}
	for _, src := range slices.Sorted(maps.Keys(in.channels)) {
		m := newTagMatch(in.channels[src])
		m.align(func(e channelEnd, tag trace.Tag) { t.retag(trace.Ref{Rank: src, Index: e.index}, true, tag) },
			func(e channelEnd, tag trace.Tag) { t.retag(trace.Ref{Rank: dst, Index: e.index}, false, tag) })
		for tag, n := range m.surplus {
			spareTags[tag] += max(n, 0)
		}
		for _, e := range m.loneSends {
			spareHalves = append(spareHalves, trace.Ref{Rank: src, Index: e.index})
		}
		for _, e := range m.loneReceives {
			t.noteLone(trace.Ref{Rank: dst, Index: e.index}, src)
		}
	}
	wildHalves := 0
	for _, e := range in.wildcard {
		switch {
		case e.half:
			wildHalves++
		case spareTags[e.tag] > 0:
			spareTags[e.tag]--
		case len(spareHalves) > 0 && e.tag != trace.AnyTag:
			t.retag(spareHalves[0], true, e.tag)
			spareHalves = spareHalves[1:]
		}
	}
	lacking := wildHalves - len(spareHalves) - spareTags[0]
	delete(spareTags, 0)
	if lacking > 0 && slices.ContainsFunc(slices.Collect(maps.Values(spareTags)), func(n int) bool { return n > 0 }) {
		for _, e := range in.wildcard {
			if e.half {
				t.retag(trace.Ref{Rank: dst, Index: e.index}, false, trace.AnyTag)
			}
		}
	}
	if len(in.wildcard) == 0 {
		for _, ref := range spareHalves {
			t.noteLone(ref, dst)
		}
	}
}

func (t *inference) retag(ref trace.Ref, sendHalf bool, tag trace.Tag) {
	if tag == 0 {
		return
	}
	a := t.Action(ref)
	if sendHalf {
		a.Send.Tag = tag
	} else {
		a.Recv.Tag = tag
	}
	t.Replace(ref, &a)
	t.Assume(trace.AssumedSendRecvTags, ref)
	t.quirks.AtAction(quirk.SendRecvTags, ref)
}

// noteLone lists a half that has no partner, if both ranks got to their end all the same.
func (t *inference) noteLone(ref trace.Ref, peer trace.Rank) {
	if t.Finalizes(ref.Rank) && t.Finalizes(peer) {
		t.Assume(trace.AssumedLoneSendRecv, ref)
	}
}

// A tagMatch lines up the two ends of a channel.
type tagMatch struct {
	*channel
	// surplus is, for each tag, the tagged sends less the tagged receives.
	surplus map[trace.Tag]int
	// sendsToGive and receivesToGive are the halves that no half of the other end can meet.
	sendsToGive, receivesToGive int
	loneSends, loneReceives     []channelEnd
}

func newTagMatch(c *channel) *tagMatch {
	m := &tagMatch{channel: c, surplus: map[trace.Tag]int{}}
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
		if tag != trace.AnyTag {
			spareSends, spareReceives = spareSends+max(n, 0), spareReceives+max(-n, 0)
		}
	}
	// A receive of any tag takes a tagged send that is left, or else a half.
	spareSends += m.surplus[trace.AnyTag]
	spareSends, spareReceives = max(spareSends, 0), spareReceives+max(-spareSends, 0)
	// As many halves as can meet each other do, so that a surplus on one end alone stays a fault.
	meeting := min(max(halves[0]-spareReceives, halves[1]-spareSends, 0), halves[0], halves[1])
	m.sendsToGive, m.receivesToGive = halves[0]-meeting, halves[1]-meeting
	return m
}

// align walks both ends in order, as MPI matches them, and gives a half the tag of the
// surplus line that stands opposite it.
func (m *tagMatch) align(tagSend, tagReceive func(channelEnd, trace.Tag)) {
	sends, receives := m.sends, m.receives
	for len(sends) > 0 && len(receives) > 0 {
		s, r := sends[0], receives[0]
		sendIsSpare := !s.half && m.surplus[s.tag] > 0 && m.receivesToGive > 0
		receiveIsSpare := !r.half && m.surplus[r.tag] < 0 && m.sendsToGive > 0
		nextSend, nextReceive := 1, 1
		switch {
		case s.half && r.half, !s.half && !r.half && (s.tag == r.tag || r.tag == trace.AnyTag):
		case s.half && receiveIsSpare:
			m.surplus[r.tag]++
			m.sendsToGive--
			if r.tag != trace.AnyTag {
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
