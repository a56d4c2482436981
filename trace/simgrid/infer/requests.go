package infer

import (
	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
)

func concernsRequests(k trace.Kind) bool {
	return k.PostsRequest() || k.IsCompletion() || k == trace.Startall
}

// A pairer works out which request each wait and test of a rank names. It gives both the
// same key, and keeps such requests away from the lines that name none. That is all that can be
// settled without a clock; the engine decides the rest from these keys and flags.
//
// The lines that name no request (waitall, waitAny, testany and the like) cut a rank's
// actions into segments. A request that is named in a later segment than its own is Reserved.
type pairer struct {
	t    *inference
	rank trace.Rank

	requests     column[request]
	queues       map[trace.Key]*requestQueue // by the keys under which a recording may name them
	newest       []requestID                 // a stack, for lines without fields
	segments     column[segment]
	named        column[uint64] // a bit for the hash of each key that a wait or test has
	spare        []*requestQueue
	open         int       // requests not yet completed, if every waitall n took n
	firstPending requestID // those before it were certainly completed by a waitall

	started      map[trace.Key]bool // keys of persistent requests, which may be waited for when inactive
	selfSends    map[trace.Tag]bool // whether the next Start with the rank at both ends is the receive
	mayBeLost    bool               // a request of this rank may have left no line
	hasBareLines bool               // a wait or test of this rank may name no key
	namesExist   bool               // the trace has a wait or a test
}

// A requestID is a place in pairer.requests.
type requestID = trace.Index

type request struct {
	index                         trace.Index
	segment                       trace.Index
	receives                      bool
	completed, tested, isReserved bool
}

// A segment is the actions up to a line that names no request.
type segment struct {
	end      trace.Index
	posted   int32 // its requests that no wait or test completes or reserves
	receives int32 // those of them that are receives
	tested   int32 // those of them that a test may have completed
	reserved int32 // the change in the number of pending Reserved requests
}

// Stand-ins in the keys of queues, for what a request's own line does not tell.
const (
	unknownPeer   trace.Rank = -334
	anyCollective trace.Tag  = -1
)

func newPairer(t *inference) *pairer {
	return &pairer{
		t: t, queues: map[trace.Key]*requestQueue{}, started: map[trace.Key]bool{}, selfSends: map[trace.Tag]bool{},
		namesExist: t.Has(trace.Wait) || t.Has(trace.Test) || t.Has(trace.Start),
	}
}

func (p *pairer) pairRank(rank trace.Rank) {
	t := p.t
	p.rank, p.newest = rank, p.newest[:0]
	p.requests.Empty()
	p.segments.Empty()
	p.segments.Add(segment{})
	p.noteNamedKeys()
	p.open, p.firstPending, p.mayBeLost = 0, 0, t.Has(trace.IsendRecv) && !t.Full()
	clear(p.queues)
	clear(p.started)
	clear(p.selfSends)
	var a trace.Action
	for ref := (trace.Ref{Rank: rank, Index: 0}); ref.Index < t.Len(rank); ref.Index++ {
		switch k := t.Kind(ref); {
		case t.Full() && p.hasNames(ref):
		case k.PostsRequest():
			p.open++
			p.current().posted++
			if p.receives(ref) {
				p.current().receives++
			}
			if p.namesExist {
				t.Decode(ref, &a)
				p.post(ref, &a)
			}
		case k == trace.Startall:
			p.mayBeLost = true
		case k == trace.Wait || k == trace.Test:
			t.Decode(ref, &a)
			p.name(ref, &a)
		case k.IsCompletion():
			t.Decode(ref, &a)
			p.endSegment(ref, &a)
		}
	}
	p.settleWaitalls()
}

// hasNames reports whether the action of a full trace names its requests, which then need no pairing.
func (p *pairer) hasNames(ref trace.Ref) bool {
	a := p.t.Action(ref)
	return len(a.Details().Requests) > 0
}

func (p *pairer) current() *segment { return p.segments.At(p.segments.Len - 1) }

func (p *pairer) receives(ref trace.Ref) bool { return p.t.Kind(ref) == trace.Irecv }

// asRecorded is a key as recent recorders write it, with one value for both special peers.
func asRecorded(k trace.Key) trace.Key {
	return trace.Key{Src: peerAsRecorded(k.Src), Dst: peerAsRecorded(k.Dst), Tag: k.Tag}
}

func peerAsRecorded(r trace.Rank) trace.Rank {
	if r == trace.AnySource || r == trace.NullPeer {
		return syntax.UndefinedPeer
	}
	return r
}

// byTagAlone is the key of the queue of requests that are known only by this tag.
func byTagAlone(tag trace.Tag) trace.Key {
	return trace.Key{Src: unknownPeer, Dst: unknownPeer, Tag: tag}
}

func (p *pairer) post(ref trace.Ref, a *trace.Action) {
	if trace.Isend <= a.Kind && a.Kind <= trace.Irecv && !p.hasBareLines && !p.mayBeNamed(a.Key) {
		return
	}
	id := p.requests.Len
	p.requests.Add(request{index: ref.Index, segment: p.segments.Len - 1, receives: p.receives(ref)})
	if p.hasBareLines {
		p.newest = append(p.dropCompleted(p.newest), id)
	}
	if startsReceive(a, p.rank) {
		a.Recv, a.Send = a.Send, trace.NoSide
		a.Recv.Peer = trace.AnySource // until a wait tells
		p.t.Replace(ref, a)
		p.t.Assume(trace.AssumedStartSource, ref)
		p.enqueue(trace.Key{Src: unknownPeer, Dst: p.rank, Tag: a.Recv.Tag}, id)
		return
	}
	switch k := a.Kind; {
	case p.t.Dialect == syntax.Untagged: // its waits have no keys
		return
	case k == trace.IsendRecv:
		src, dst := syntax.RecordedPeer(a.Key.Src), syntax.RecordedPeer(a.Key.Dst)
		p.enqueue(trace.Key{Src: src, Dst: dst, Tag: trace.IsendRecvTag}, id)
		p.enqueue(byTagAlone(trace.IsendRecvTag), id)
		return
	case k == trace.Start:
		p.started[asRecorded(a.Key)] = true
	case k.IsOneSided():
		p.enqueue(byTagAlone(a.Key.Tag), id)
	case k.IsCollective() && p.t.Dialect == syntax.EarlyTagged:
		p.enqueue(byTagAlone(anyCollective), id) // their tags changed between releases
	}
	p.enqueue(asRecorded(a.Key), id)
}

// findByAlias looks for a request whose wait a recording spells in some other way than by its key.
func (p *pairer) findByAlias(key trace.Key) (requestID, bool) {
	if id, found := p.find(trace.Key{Src: unknownPeer, Dst: key.Dst, Tag: key.Tag}); found {
		return p.learnSource(id, key), true
	}
	others := []trace.Key{{Src: key.Src, Dst: key.Dst, Tag: trace.IsendRecvTag}, byTagAlone(trace.IsendRecvTag)}
	if key.Tag < 0 && key.Tag != trace.AnyTag {
		others = []trace.Key{byTagAlone(key.Tag), byTagAlone(anyCollective)}
	}
	for _, other := range others {
		if id, found := p.find(other); found {
			return id, true
		}
	}
	return 0, false
}

// learnSource gives a persistent receive the source that its wait names, and queues it under that key.
func (p *pairer) learnSource(id requestID, key trace.Key) requestID {
	ref := trace.Ref{Rank: p.rank, Index: p.requests.At(id).index}
	a := p.t.Action(ref)
	if key.Src != syntax.UndefinedPeer {
		a.Recv.Peer = key.Src
	}
	if key.Src == p.rank { // a message to itself takes two such lines
		p.selfSends[key.Tag] = !p.selfSends[key.Tag]
		if p.selfSends[key.Tag] {
			a.Send, a.Recv = a.Recv, trace.NoSide
		}
	}
	p.t.Replace(ref, &a)
	p.requests.Add(*p.requests.At(id))
	p.requests.At(id).completed = true
	id = p.requests.Len - 1
	p.enqueue(key, id)
	p.started[key] = true
	return id
}

// name finds the request of a wait or a test, and gives the line that request's key.
func (p *pairer) name(ref trace.Ref, a *trace.Action) {
	t, written := p.t, a.Key
	var id requestID
	var found, exact bool
	q := p.queues[asRecorded(written)]
	if written != trace.Unnamed {
		id, exact = p.next(q)
	}
	switch {
	case exact:
		found = true
	case written == trace.Unnamed:
		id, found = p.findNewest(ref)
	default:
		id, found = p.findByAlias(asRecorded(written))
	}
	switch {
	case !found:
		p.noteNoRequest(ref, a)
	case !exact || written.Src == syntax.UndefinedPeer || written.Dst == syntax.UndefinedPeer:
		a.Key = t.Action(trace.Ref{Rank: p.rank, Index: p.requests.At(id).index}).Key
	}
	if a.Key != written {
		a.Flags = t.Action(ref).Flags
		t.Replace(ref, a)
	}
	if found {
		p.take(p.requests.At(id), a.Kind == trace.Wait)
	}
	if exact {
		p.afterNaming(asRecorded(written), q, p.requests.At(id), ref.Index)
	}
}

func (p *pairer) findNewest(ref trace.Ref) (requestID, bool) {
	p.t.Flag(ref, trace.Newest)
	p.newest = p.dropCompleted(p.newest)
	if len(p.newest) == 0 {
		return 0, false
	}
	if p.open > 1 {
		p.t.Assume(trace.AssumedNewestRequest, ref)
	}
	return p.newest[len(p.newest)-1], true
}

func (p *pairer) noteNoRequest(ref trace.Ref, a *trace.Action) {
	if p.mayBeLost || p.started[asRecorded(a.Key)] || a.Key.Tag == trace.AccumulateTag {
		p.t.Flag(ref, trace.Untraced)
		p.t.Assume(trace.AssumedUntraced, ref)
	}
	if a.Key.Src == syntax.UndefinedPeer {
		a.Key.Src = trace.AnySource
	}
	if a.Key.Dst == syntax.UndefinedPeer {
		a.Key.Dst = trace.NullPeer
	}
}

// take notes that a wait completes the request, or that a test looks at it.
func (p *pairer) take(r *request, completes bool) {
	own := p.segments.At(r.segment)
	if !r.isReserved && (completes || own != p.current()) {
		own.posted--
		if r.receives {
			own.receives--
		}
		if r.tested {
			own.tested--
		}
		if own != p.current() {
			r.isReserved = true
			own.reserved++
			p.t.Flag(trace.Ref{Rank: p.rank, Index: r.index}, trace.Reserved)
		}
	} else if !r.isReserved && !r.tested {
		own.tested++
	}
	if r.isReserved && completes {
		p.current().reserved--
	}
	if !r.tested {
		p.open = max(p.open-1, 0)
	}
	r.completed, r.tested = completes, true
}

// endSegment handles a line that names no request.
func (p *pairer) endSegment(ref trace.Ref, a *trace.Action) {
	// A person who writes the number of pending requests means all of them. In a
	// recording it is the length of an array, and may be that number by chance.
	exact := int(a.Requests) == p.open && !p.t.Recorded()
	if a.Kind == trace.Waitall && (a.Requests == trace.AllRequests || exact) {
		p.firstPending, p.open = p.requests.Len, 0
		// These releases record no more than that some requests were waited for.
		p.mayBeLost = p.mayBeLost || p.t.LateUntagged
	}
	if a.Kind == trace.Waitall || a.Kind == trace.WaitAny {
		p.open = max(p.open-int(max(a.Completes(), 0)), 0)
	}
	p.current().end = ref.Index
	p.segments.Add(segment{})
}

// settleWaitalls lists the waitall lines that leave requests pending, now that it is
// known which are Reserved.
func (p *pairer) settleWaitalls() {
	t := p.t
	var candidates, tested, reserved int32
	var a trace.Action
	for i := range p.segments.Len - 1 {
		s := p.segments.At(i)
		candidates, tested, reserved = candidates+s.posted, tested+s.tested, reserved+s.reserved
		ref := trace.Ref{Rank: p.rank, Index: s.end}
		t.Decode(ref, &a)
		switch {
		case a.Kind == trace.WaitAny:
			candidates = max(candidates-1, 0)
			tested = min(tested, candidates)
			continue
		case a.Kind != trace.Waitall:
			continue
		case a.Requests == trace.AllRequests:
			candidates, tested = 0, 0
			continue
		}
		if t.Recorded() && candidates == s.posted && tested == 0 {
			p.leaveSendsToNext(i, &a)
		}
		if reserved > 0 {
			t.Assume(trace.AssumedPartialWaitall, ref)
			t.quirks.AtAction(quirk.PartialWaitall, ref)
		}
		if candidates-tested > a.Requests {
			t.Assume(trace.AssumedFirstToFinish, ref)
			t.quirks.AtAction(quirk.PartialWaitall, ref)
			candidates -= a.Requests
			tested = min(tested, candidates)
			continue
		}
		if candidates > a.Requests {
			// A test that succeeded in the recording may fail in the replay. Its request must not use up the count.
			t.Decode(ref, &a) // anew, with the flags that Assume has set
			a.Requests = trace.AllRequests
			t.Replace(ref, &a)
		}
		candidates, tested = 0, 0
	}
}

// leaveSendsToNext shortens the waitall that ends a segment to the segment's receives, if it would
// leave nothing to the waitall after it. The two then have arrays with null entries.
func (p *pairer) leaveSendsToNext(i trace.Index, waitall *trace.Action) {
	if i+2 >= p.segments.Len {
		return
	}
	own, next := p.segments.At(i), p.segments.At(i+1)
	following := p.t.Action(trace.Ref{Rank: p.rank, Index: next.end})
	if waitall.Requests < own.posted || next.posted > 0 || following.Kind != trace.Waitall {
		return
	}
	if sends := own.posted - own.receives; own.receives > 0 && sends > 0 && sends <= following.Requests {
		waitall.Requests = own.receives
		p.t.Replace(trace.Ref{Rank: p.rank, Index: own.end}, waitall)
	}
}
