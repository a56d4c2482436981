package trace

func concernsRequests(k Kind) bool { return k.PostsRequest() || k.IsCompletion() || k == Startall }

// A pairer works out which request each wait and test of a rank names. It gives both the
// same key, and keeps such requests away from the lines that name none.
//
// The lines that name no request (waitall, waitAny, testany and the like) cut a rank's
// actions into stretches. A request that is named in a later stretch than its own is Reserved.
type pairer struct {
	t    *Trace
	rank Rank

	requests  column[request]
	queues    map[Key]*requestQueue // by the keys under which a recording may name them
	newest    []requestID           // a stack, for lines without fields
	stretches column[stretch]
	named     column[uint64] // a bit for the hash of each key that a wait or test has
	spare     []*requestQueue
	open      int       // requests not yet completed, if every waitall n took n
	firstLive requestID // those before it were certainly completed by a waitall

	started      map[Key]bool // keys of persistent requests, which may be waited for when inactive
	selfSends    map[Tag]bool // whether the next Start with the rank at both ends is the receive
	mayBeLost    bool         // a request of this rank may have left no line
	hasBareLines bool         // a wait or test of this rank may name no key
	namesExist   bool         // the trace has a wait or a test
}

// A requestID is a place in pairer.requests.
type requestID = Index

type request struct {
	index                       Index
	stretch                     Index
	receives                    bool
	claimed, tested, isReserved bool
}

// A stretch is the actions up to a line that names no request.
type stretch struct {
	end      Index
	posted   int32 // its requests that no wait or test completes or reserves
	receives int32 // those of them that are receives
	tested   int32 // those of them that a test may have completed
	reserved int32 // the change in the number of pending Reserved requests
}

// Stand-ins in the keys of queues, for what a request's own line does not tell.
const (
	unknownPeer   Rank = -334
	anyCollective Tag  = -1
)

func newPairer(t *Trace) *pairer {
	return &pairer{
		t: t, queues: map[Key]*requestQueue{}, started: map[Key]bool{}, selfSends: map[Tag]bool{},
		namesExist: t.kinds[Wait] || t.kinds[Test] || t.kinds[Start],
	}
}

func (p *pairer) pairRank(rank Rank) {
	t := p.t
	p.rank, p.newest = rank, p.newest[:0]
	p.requests.empty()
	p.stretches.empty()
	p.stretches.add(stretch{})
	p.noteNamedKeys()
	p.open, p.firstLive, p.mayBeLost = 0, 0, t.kinds[IsendRecv]
	clear(p.queues)
	clear(p.started)
	clear(p.selfSends)
	var a Action
	for ref := (Ref{rank, 0}); ref.Index < t.Len(rank); ref.Index++ {
		switch k := t.Kind(ref); {
		case k.PostsRequest():
			p.open++
			p.present().posted++
			if p.receives(ref) {
				p.present().receives++
			}
			if p.namesExist {
				t.Decode(ref, &a)
				p.post(ref, &a)
			}
		case k == Startall:
			p.mayBeLost = true
		case k == Wait || k == Test:
			t.Decode(ref, &a)
			p.name(ref, &a)
		case k.IsCompletion():
			t.Decode(ref, &a)
			p.endStretch(ref, &a)
		}
	}
	p.settleWaitalls()
}

func (p *pairer) present() *stretch { return p.stretches.at(p.stretches.len - 1) }

func (p *pairer) receives(ref Ref) bool { return p.t.Kind(ref) == Irecv }

// blurred is a key as recent recorders write it, with one value for both special peers.
func (k Key) blurred() Key { return Key{k.Src.blurred(), k.Dst.blurred(), k.Tag} }

func (r Rank) blurred() Rank {
	if r == AnySource || r == NullPeer {
		return undefinedPeer
	}
	return r
}

// byTagAlone is the key of the queue of requests that are known only by this tag.
func byTagAlone(tag Tag) Key { return Key{unknownPeer, unknownPeer, tag} }

func (p *pairer) post(ref Ref, a *Action) {
	if Isend <= a.Kind && a.Kind <= Irecv && !p.hasBareLines && !p.mayBeNamed(a.Key) {
		return
	}
	id := p.requests.len
	p.requests.add(request{index: ref.Index, stretch: p.stretches.len - 1, receives: p.receives(ref)})
	if p.hasBareLines {
		p.newest = append(p.dropCompleted(p.newest), id)
	}
	if a.startsReceive(p.rank) {
		a.Recv, a.Send = a.Send, absent
		a.Recv.Peer = AnySource // until a wait tells
		p.t.replace(ref, a)
		p.t.assume(AssumedStartSource, ref)
		p.file(Key{unknownPeer, p.rank, a.Recv.Tag}, id)
		return
	}
	switch k := a.Kind; {
	case p.t.reading.dialect == Untagged: // its waits have no keys
		return
	case k == IsendRecv:
		p.file(Key{recordedPeer(a.Key.Src), recordedPeer(a.Key.Dst), isendRecvTag}, id)
		p.file(byTagAlone(isendRecvTag), id)
		return
	case k == Start:
		p.started[a.Key.blurred()] = true
	case k.IsOneSided():
		p.file(byTagAlone(a.Key.Tag), id)
	case k.IsCollective() && p.t.reading.dialect == EarlyTagged:
		p.file(byTagAlone(anyCollective), id) // their tags changed between releases
	}
	p.file(a.Key.blurred(), id)
}

// findOtherwise looks for a request whose wait a recording spells in some other way than by its key.
func (p *pairer) findOtherwise(key Key) (requestID, bool) {
	if id, found := p.find(Key{unknownPeer, key.Dst, key.Tag}); found {
		return p.learnSource(id, key), true
	}
	others := []Key{{key.Src, key.Dst, isendRecvTag}, byTagAlone(isendRecvTag)}
	if key.Tag < 0 && key.Tag != AnyTag {
		others = []Key{byTagAlone(key.Tag), byTagAlone(anyCollective)}
	}
	for _, other := range others {
		if id, found := p.find(other); found {
			return id, true
		}
	}
	return 0, false
}

// learnSource gives a persistent receive the source that its wait names, and files it anew.
func (p *pairer) learnSource(id requestID, key Key) requestID {
	ref := Ref{p.rank, p.requests.at(id).index}
	a := p.t.Action(ref)
	if key.Src != undefinedPeer {
		a.Recv.Peer = key.Src
	}
	if key.Src == p.rank { // a message to itself takes two such lines
		if p.selfSends[key.Tag] = !p.selfSends[key.Tag]; p.selfSends[key.Tag] {
			a.Send, a.Recv = a.Recv, absent
		}
	}
	p.t.replace(ref, &a)
	p.requests.add(*p.requests.at(id))
	p.requests.at(id).claimed = true
	id = p.requests.len - 1
	p.file(key, id)
	p.started[key] = true
	return id
}

// name handles a wait or a test.
func (p *pairer) name(ref Ref, a *Action) {
	t, written := p.t, a.Key
	var id requestID
	var found, exact bool
	q := p.queues[written.blurred()]
	if written == unnamed {
		id, found = p.findNewest(ref)
	} else if id, exact = p.next(q); exact {
		found = true
	} else {
		id, found = p.findOtherwise(written.blurred())
	}
	switch {
	case !found:
		p.findsNothing(ref, a)
	case !exact || written.Src == undefinedPeer || written.Dst == undefinedPeer:
		a.Key = t.Action(Ref{p.rank, p.requests.at(id).index}).Key
	}
	if a.Key != written {
		a.Flags = t.Action(ref).Flags
		t.replace(ref, a)
	}
	if found {
		p.take(p.requests.at(id), a.Kind == Wait)
	}
	if exact {
		p.afterNaming(written.blurred(), q, p.requests.at(id), ref.Index)
	}
}

func (p *pairer) findNewest(ref Ref) (requestID, bool) {
	p.t.flag(ref, Newest)
	p.newest = p.dropCompleted(p.newest)
	if len(p.newest) == 0 {
		return 0, false
	}
	if p.open > 1 {
		p.t.assume(AssumedNewestRequest, ref)
	}
	return p.newest[len(p.newest)-1], true
}

func (p *pairer) findsNothing(ref Ref, a *Action) {
	if p.mayBeLost || p.started[a.Key.blurred()] || a.Key.Tag == accumulateTag {
		p.t.flag(ref, Untraced)
		p.t.assume(AssumedUntraced, ref)
	}
	if a.Key.Src == undefinedPeer {
		a.Key.Src = AnySource
	}
	if a.Key.Dst == undefinedPeer {
		a.Key.Dst = NullPeer
	}
}

// take notes that a wait completes the request, or that a test looks at it.
func (p *pairer) take(r *request, completes bool) {
	own := p.stretches.at(r.stretch)
	if !r.isReserved && (completes || own != p.present()) {
		own.posted--
		if r.receives {
			own.receives--
		}
		if r.tested {
			own.tested--
		}
		if own != p.present() {
			r.isReserved = true
			own.reserved++
			p.t.flag(Ref{p.rank, r.index}, Reserved)
		}
	} else if !r.isReserved && !r.tested {
		own.tested++
	}
	if r.isReserved && completes {
		p.present().reserved--
	}
	if !r.tested {
		p.open = max(p.open-1, 0)
	}
	r.claimed, r.tested = completes, true
}

// endStretch handles a line that names no request.
func (p *pairer) endStretch(ref Ref, a *Action) {
	// A person who writes the number of pending requests means all of them. In a
	// recording it is the length of an array, and may be that number by chance.
	exact := int(a.Requests) == p.open && !p.t.reading.recorded
	if a.Kind == Waitall && (a.Requests == AllRequests || exact) {
		p.firstLive, p.open = p.requests.len, 0
		// These releases record no more than that some requests were waited for.
		p.mayBeLost = p.mayBeLost || p.t.reading.late
	}
	if a.Kind == Waitall || a.Kind == WaitAny {
		p.open = max(p.open-int(max(a.Completes(), 0)), 0)
	}
	p.present().end = ref.Index
	p.stretches.add(stretch{})
}

// settleWaitalls lists the waitall lines that leave requests pending, now that it is
// known which are Reserved.
func (p *pairer) settleWaitalls() {
	t := p.t
	var candidates, tested, reserved int32
	var a Action
	for i := range p.stretches.len - 1 {
		s := p.stretches.at(i)
		candidates, tested, reserved = candidates+s.posted, tested+s.tested, reserved+s.reserved
		ref := Ref{p.rank, s.end}
		t.Decode(ref, &a)
		switch {
		case a.Kind == WaitAny:
			candidates = max(candidates-1, 0)
			tested = min(tested, candidates)
			continue
		case a.Kind != Waitall:
			continue
		case a.Requests == AllRequests:
			candidates, tested = 0, 0
			continue
		}
		if t.reading.recorded && candidates == s.posted && tested == 0 {
			p.leaveSendsToNext(i, &a)
		}
		if reserved > 0 {
			t.assume(AssumedPartialWaitall, ref)
			t.quirks.atAction(QuirkPartialWaitall, ref)
		}
		if candidates-tested > a.Requests {
			t.assume(AssumedFirstToFinish, ref)
			t.quirks.atAction(QuirkPartialWaitall, ref)
			candidates -= a.Requests
			tested = min(tested, candidates)
			continue
		}
		if candidates > a.Requests {
			// A test that succeeded in the recording may fail in the replay. Its request must not use up the count.
			t.Decode(ref, &a)
			a.Requests = AllRequests
			t.replace(ref, &a)
		}
		candidates, tested = 0, 0
	}
}

// leaveSendsToNext shortens the waitall that ends a stretch to the stretch's receives, if it would
// leave nothing to the waitall after it. The two then have arrays with null entries.
func (p *pairer) leaveSendsToNext(i Index, waitall *Action) {
	if i+2 >= p.stretches.len {
		return
	}
	own, next := p.stretches.at(i), p.stretches.at(i+1)
	following := p.t.Action(Ref{p.rank, next.end})
	if waitall.Requests < own.posted || next.posted > 0 || following.Kind != Waitall {
		return
	}
	if sends := own.posted - own.receives; own.receives > 0 && sends > 0 && sends <= following.Requests {
		waitall.Requests = own.receives
		p.t.replace(Ref{p.rank, own.end}, waitall)
	}
}
