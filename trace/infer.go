package trace

import (
	"context"
	"slices"
)

// infer restores what the recording lost and only other lines can tell. Each pass is
// linear, and runs only on traces that need it.
func (t *Trace) infer(ctx context.Context, e *evidence) error {
	hasSendRecv := t.kinds[SendRecv] || t.kinds[IsendRecv]
	if hasSendRecv {
		t.unshiftSendRecvs()
	}
	if e.has(signUndefinedPeer) {
		t.resolveUndefinedSources()
	}
	if t.hasUnnamedCompletions() || e.has(signUnpaired) || t.kinds[Start] || t.kinds[Startall] || t.kinds[IsendRecv] {
		p := newPairer(t)
		for rank := range Rank(len(t.ranks)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			p.pairRank(rank)
		}
	}
	if hasSendRecv {
		t.inferTags()
	}
	return ctx.Err()
}

// hasUnnamedCompletions reports whether any line completes requests without naming them.
func (t *Trace) hasUnnamedCompletions() bool {
	return slices.Contains(t.kinds[Waitall:Testsome+1], true)
}

// messages yields every point-to-point action of every rank. The action is reused from one to the next.
func (t *Trace) messages(yield func(Ref, *Action) bool) {
	for rank := range Rank(len(t.ranks)) {
		for ref, a := range t.each(rank, Kind.IsPointToPoint) {
			if !yield(ref, a) {
				return
			}
		}
	}
}

func (t *Trace) isRank(r Rank) bool { return r >= 0 && int(r) < len(t.ranks) }

func isSendRecv(k Kind) bool { return k == SendRecv || k == IsendRecv }

// startsReceive reports whether the action, on this rank, is a Start that may be a receive:
// its line has the rank itself for a destination.
func (a *Action) startsReceive(rank Rank) bool { return a.Kind == Start && a.Send.Peer == rank }

// unshiftSendRecvs takes 1 from the peers of every sendRecv, if they are process ids.
// They are if none is 0, and either one is past the last rank or all messages meet only so.
func (t *Trace) unshiftSendRecvs() {
	var plain, shifted uint64
	highest, leavesRank := Rank(0), false
	for ref, a := range t.messages {
		dst, src := a.Send.Peer, a.Recv.Peer
		plain += imbalance(ref.Rank, dst, src)
		if a.Kind == SendRecv {
			if dst == 0 || src == 0 || dst == -1 || src == -1 {
				return
			}
			highest = max(highest, dst, src)
			dst, src = unshift(dst), unshift(src)
			leavesRank = leavesRank || dst != ref.Rank || src != ref.Rank
		}
		shifted += imbalance(ref.Rank, dst, src)
	}
	meets := plain != 0 && shifted == 0 && leavesRank // exchanges of a rank with itself always meet
	if !meets && (int(highest) != len(t.ranks) || !t.reading.recorded) {
		return
	}
	for ref, a := range t.messages {
		if a.Kind == SendRecv {
			a.Send.Peer, a.Recv.Peer = unshift(a.Send.Peer), unshift(a.Recv.Peer)
			t.replace(ref, a)
			t.assume(AssumedShiftedPeers, ref)
			t.quirks.atAction(QuirkShiftedPeers, ref)
		}
	}
}

// imbalance is what an action adds to a sum that is 0 if every send has a receive, tags aside.
func imbalance(rank, dst, src Rank) (sum uint64) {
	if dst >= 0 {
		sum += Key{rank, dst, 0}.hash()
	}
	if src >= 0 {
		sum -= Key{src, rank, 0}.hash()
	}
	return sum
}

// hash spreads keys so well that sums of hashes tell whether two multisets of keys are equal.
func (k Key) hash() uint64 {
	return mix(mix(mix(hashSeed, pair(k.Src, k.Dst)), uint64(uint32(k.Tag))), 0)
}

// An inbox counts the messages to one rank that no receive is sure to take.
type inbox struct {
	total    int
	byTag    map[Tag]int
	untagged int // the part of total that comes from sendRecv lines, and may have any tag
}

// resolveUndefinedSources decides whether each irecv from -333 is a wildcard or has a
// null peer: it is a wildcard while messages to its rank are left over.
func (t *Trace) resolveUndefinedSources() {
	inboxes := make([]inbox, len(t.ranks))
	for ref, a := range t.messages {
		if a.Recv.Peer == undefinedPeer && inboxes[ref.Rank].byTag == nil {
			inboxes[ref.Rank].byTag = map[Tag]int{}
		}
	}
	count := func(rank Rank, k Kind, tag Tag, n int) {
		if !t.isRank(rank) || inboxes[rank].byTag == nil {
			return
		}
		box := &inboxes[rank]
		box.total += n
		if isSendRecv(k) {
			box.untagged += n
		} else {
			box.byTag[tag] += n
		}
	}
	for ref, a := range t.messages {
		if a.startsReceive(ref.Rank) {
			count(ref.Rank, a.Kind, a.Send.Tag, -1)
			continue
		}
		count(a.Send.Peer, a.Kind, a.Send.Tag, 1)
		if a.Recv.Peer != NullPeer && a.Recv.Peer != undefinedPeer {
			count(ref.Rank, a.Kind, a.Recv.Tag, -1)
		}
	}
	// A program that uses null peers loses sendRecv lines, which explains spare halves better than a wildcard does.
	hasNullPeers := t.Assumes(AssumedNullPeer)
	for rank := range Rank(len(t.ranks)) {
		if box := &inboxes[rank]; box.byTag != nil {
			if hasNullPeers && box.untagged > 0 {
				box.total, box.untagged = box.total-box.untagged, 0
			}
			// Receives with a tag choose first, since those with any tag can take the rest.
			stuck := t.stuckReceive(rank, hasNullPeers)
			t.resolveSources(rank, box, stuck, false)
			t.resolveSources(rank, box, stuck, true)
		}
	}
}

func (t *Trace) resolveSources(rank Rank, box *inbox, stuck Index, anyTag bool) {
	for ref, a := range t.each(rank, func(k Kind) bool { return k == Irecv }) {
		if a.Recv.Peer != undefinedPeer || (a.Recv.Tag == AnyTag) != anyTag {
			continue
		}
		assumed := AssumedNullPeer
		a.Recv.Peer = NullPeer
		if box.take(a.Recv.Tag) || ref.Index == stuck {
			a.Recv.Peer, assumed = AnySource, AssumedAnySource
		}
		t.replace(ref, a)
		t.assume(assumed, ref)
	}
}

// take removes a message that a receive with this tag could take, if there is one.
func (b *inbox) take(tag Tag) bool {
	switch {
	case b.total <= 0:
		return false
	case tag == AnyTag:
	case b.byTag[tag] > 0:
		b.byTag[tag]--
	case b.untagged > 0:
		b.untagged--
	default:
		return false
	}
	b.total--
	return true
}

// stuckReceive is the irecv from -333 that the rank's trace ends waiting for, or -1.
// Such a wait never returned, whereas that for a null peer does at once.
func (t *Trace) stuckReceive(rank Rank, hasNullPeers bool) Index {
	ref := Ref{rank, t.Len(rank) - 1}
	last, stuck := t.Action(ref), Index(-1)
	if t.ranks[rank].finalized || t.ranks[rank].cut || last.Kind != Wait && last.Kind != Waitall && last.Kind != WaitAny {
		return stuck
	}
	for ref.Index--; ref.Index >= 0; ref.Index-- {
		switch a := t.Action(ref); {
		case last.Kind == Wait:
			if a.Kind == Irecv && a.Key == last.Key {
				return ref.Index
			}
		case a.Kind == Waitall:
			return stuck
		case a.Kind == Irecv && a.Recv.Peer == undefinedPeer:
			stuck = max(stuck, ref.Index)
		case a.Kind.PostsRequest() && a.Kind != Isend, a.Kind == Isend && a.Send.Peer != NullPeer && hasNullPeers:
			if last.Kind == Waitall {
				return -1 // this request explains the wait as well
			}
		case a.Kind.IsCompletion() && stuck >= 0:
			return stuck
		}
	}
	return stuck
}
