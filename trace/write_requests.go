package trace

// waitFor writes a wait or a test for each key.
func (r *rankWriter) waitFor(kind Kind, keys ...Key) {
	for _, key := range keys {
		r.emit(&Action{Kind: kind, Key: key.written(r.ref.Rank)})
	}
}

func (r *rankWriter) completion(a *Action) (reason string) {
	switch a.Kind {
	case Wait, Test:
		return r.named(a)
	case Waitall:
		return r.waitall(a)
	case WaitAny:
		r.pending.completeSome(1)
	default:
		r.pending.completeSome(0)
	}
	r.emit(a)
	return ""
}

func (r *rankWriter) named(a *Action) (reason string) {
	request := r.pending.find(a.Key, a.Flags&Newest != 0)
	switch {
	case request == nil && a.Flags&Untraced != 0 && (a.Key == unnamed || !r.t.kinds[Startall]):
		r.comment()
		return ""
	case request == nil && r.to == Untagged && r.pending.count > 0:
		return "it names no pending request, and a wait without a key would take one"
	case request == nil:
		r.waitFor(a.Kind, a.Key)
		return ""
	}
	// Waits that follow each other end at the same time in any order.
	if r.to == Untagged && !r.pending.isNewest(request) && !r.waitsCover(request, func(*posted) bool { return true }) {
		return "it does not take the newest request, as a wait without a key does"
	}
	sameKey := func(p *posted) bool { return p.key == request.key }
	if oldest := r.pending.find(a.Key, false); r.to == Current && !r.numbered && a.Flags&Newest != 0 && oldest != request && !r.waitsCover(oldest, sameKey) {
		return outOfOrder
	}
	r.waitFor(a.Kind, request.written...)
	if a.Kind == Wait {
		r.pending.complete(request)
	}
	return ""
}

// waitsCover reports whether the run of waits that starts here takes every pending
// request that counts, from this one to the newest.
func (r *rankWriter) waitsCover(from *posted, counts func(*posted) bool) bool {
	if r.ref.Index < r.pending.coveredUntil && from.order >= r.pending.coveredFrom && r.to == Untagged {
		return true
	}
	waits, next := map[Key]int{}, r.ref
	for ; next.Index < r.t.Len(next.Rank) && r.t.Kind(next) == Wait; next.Index++ {
		waits[r.t.Action(next).Key]++
	}
	for _, p := range r.pending.since(from) {
		if !p.done && counts(p) {
			if waits[p.key]--; waits[p.key] < 0 {
				return false
			}
		}
	}
	r.pending.coveredFrom, r.pending.coveredUntil = from.order, next.Index
	return true
}

func (r *rankWriter) waitall(a *Action) (reason string) {
	p := r.pending
	chooses := r.t.marks[AssumedFirstToFinish].has(r.ref)
	partial := p.reserved > 0
	switch {
	case (chooses || partial) && r.to == Untagged:
		if candidates := p.candidates(); chooses || p.uncertain || len(candidates) > 0 && candidates[0].order < p.newestReserved() {
			return "it leaves some requests pending, and waitAll completes all"
		}
	case chooses:
		p.completeSome(int(a.Requests))
		r.emit(a)
		return ""
	}
	if !partial || p.uncertain {
		if r.to == Untagged {
			a.Requests = AllRequests
		} else if a.Requests != AllRequests || partial {
			a.Requests = max(a.Requests, int32(p.unreservedLines()))
		}
		r.emit(a)
		p.completeCandidates()
		return ""
	}
	candidates := p.candidates()
	if len(candidates) == 0 {
		r.comment()
	}
	for _, request := range candidates {
		r.waitFor(Wait, request.written...)
	}
	p.completeCandidates()
	return ""
}
