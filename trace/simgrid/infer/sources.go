package infer

import (
	"cmp"
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// Since 3.30, SimGrid records both any source and the null peer as -333.

// An inbox counts the messages to one rank that no receive is sure to take.
type inbox struct {
	total    int
	byTag    map[trace.Tag]int
	untagged int // the part of total that comes from sendRecv lines, and may have any tag
}

// resolveUndefinedSources decides whether each irecv from -333 is a wildcard or has a
// null peer: it is a wildcard while messages to its rank are left over.
func (t *inference) resolveUndefinedSources() {
	inboxes := make([]inbox, t.Ranks())
	for ref, a := range t.Messages {
		if a.Recv.Peer == syntax.UndefinedPeer && inboxes[ref.Rank].byTag == nil {
			inboxes[ref.Rank].byTag = map[trace.Tag]int{}
		}
	}
	count := func(rank trace.Rank, k trace.Kind, tag trace.Tag, n int) {
		if !t.IsRank(rank) || inboxes[rank].byTag == nil {
			return
		}
		box := &inboxes[rank]
		box.total += n
		if k.IsSendRecv() {
			box.untagged += n
		} else {
			box.byTag[tag] += n
		}
	}
	for ref, a := range t.Messages {
		if startsReceive(a, ref.Rank) {
			count(ref.Rank, a.Kind, a.Send.Tag, -1)
			continue
		}
		count(a.Send.Peer, a.Kind, a.Send.Tag, 1)
		if a.Recv.Peer != trace.NullPeer && a.Recv.Peer != syntax.UndefinedPeer {
			count(ref.Rank, a.Kind, a.Recv.Tag, -1)
		}
	}
	// A program that uses null peers loses sendRecv lines, which explains spare halves better than a wildcard does.
	hasNullPeers := t.Assumes(trace.AssumedNullPeer)
	for rank := range trace.Rank(t.Ranks()) {
		if box := &inboxes[rank]; box.byTag != nil {
			if hasNullPeers && box.untagged > 0 {
				box.total, box.untagged = box.total-box.untagged, 0
			}
			t.resolveSources(rank, box, t.stuckReceive(rank, hasNullPeers))
		}
	}
}

func (t *inference) resolveSources(rank trace.Rank, box *inbox, stuck trace.Index) {
	var a trace.Action
	for _, receive := range t.undefinedReceives(rank) {
		ref, assumed := trace.Ref{Rank: rank, Index: receive.index}, trace.AssumedNullPeer
		t.Decode(ref, &a)
		a.Recv.Peer = trace.NullPeer
		if box.take(a.Recv.Tag) || ref.Index == stuck {
			a.Recv.Peer, assumed = trace.AnySource, trace.AssumedAnySource
		}
		t.Replace(ref, &a)
		t.Assume(assumed, ref)
	}
}

// The company of an irecv is what else is posted before the next wait. A null peer stands
// for the missing neighbour in an exchange, whereas a wildcard tends to be alone.
type company uint8

const (
	alone company = iota
	withNeighbours
	withNullSend
)

// An undefinedReceive is an irecv from -333.
type undefinedReceive struct {
	index   trace.Index
	company company
	anyTag  bool
}

// undefinedReceives lists the rank's irecvs from -333, the likeliest wildcards first.
func (t *inference) undefinedReceives(rank trace.Rank) (receives []undefinedReceive) {
	batch, others := 0, alone
	endBatch := func() {
		for ; batch < len(receives); batch++ {
			receives[batch].company = others
		}
		others = alone
	}
	for ref, a := range t.Each(rank, func(k trace.Kind) bool { return k.IsPointToPoint() || k.IsCompletion() }) {
		switch {
		case a.Kind.IsCompletion():
			endBatch()
		case a.Recv.Peer == syntax.UndefinedPeer:
			receives = append(receives, undefinedReceive{index: ref.Index, anyTag: a.Recv.Tag == trace.AnyTag})
		case batch == len(receives) && !a.Kind.PostsRequest(): // it is over before the first irecv
		case a.Send.Peer == trace.NullPeer && a.Recv.Peer == trace.NullPeer:
			others = withNullSend
		default:
			others = max(others, withNeighbours)
		}
	}
	endBatch()
	slices.SortStableFunc(receives, func(a, b undefinedReceive) int {
		if a.company != b.company || a.anyTag == b.anyTag {
			return cmp.Compare(a.company, b.company)
		} else if a.anyTag {
			return 1 // it can take what the others leave
		}
		return -1
	})
	return receives
}

// take removes a message that a receive with this tag could take, if there is one.
func (b *inbox) take(tag trace.Tag) bool {
	switch {
	case b.total <= 0:
		return false
	case tag == trace.AnyTag:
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
func (t *inference) stuckReceive(rank trace.Rank, hasNullPeers bool) trace.Index {
	ref := trace.Ref{Rank: rank, Index: t.Len(rank) - 1}
	last, stuck := t.Action(ref), trace.Index(-1)
	waits := last.Kind.IsCompletion() && !last.Kind.IsTest()
	if t.Finalizes(rank) || t.Cut(rank) || !waits {
		return stuck
	}
	for ref.Index--; ref.Index >= 0; ref.Index-- {
		switch a := t.Action(ref); {
		case last.Kind == trace.Wait:
			if a.Kind == trace.Irecv && a.Key == last.Key {
				return ref.Index
			}
		case a.Kind == trace.Waitall:
			return stuck
		case a.Kind == trace.Irecv && a.Recv.Peer == syntax.UndefinedPeer:
			stuck = max(stuck, ref.Index)
		case a.Kind.PostsRequest() && a.Kind != trace.Isend,
			a.Kind == trace.Isend && a.Send.Peer != trace.NullPeer && hasNullPeers:
			if last.Kind == trace.Waitall {
				return -1 // this request explains the wait as well
			}
		case a.Kind.IsCompletion() && stuck >= 0:
			return stuck
		}
	}
	return stuck
}
