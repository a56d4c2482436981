package convert

import (
	"math"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// waitFor writes a wait or a test for each key.
func (r *rankWriter) waitFor(kind trace.Kind, keys ...trace.Key) {
	for _, key := range keys {
		r.emit(&trace.Action{Kind: kind, Key: writtenKey(key, r.ref.Rank)})
	}
}

func (r *rankWriter) completion(a *trace.Action) (reason string) {
	switch a.Kind {
	case trace.Wait, trace.Test:
		return r.named(a)
	case trace.Waitall:
		return r.waitall(a)
	case trace.WaitAny:
		r.pending.completeSome(1)
	default:
		r.pending.completeSome(0)
	}
	r.emit(a)
	return ""
}

func (r *rankWriter) named(a *trace.Action) (reason string) {
	request := r.pending.find(a.Key, a.Flags&trace.Newest != 0)
	switch {
	case request == nil && a.Flags&trace.Untraced != 0 && (a.Key == trace.Unnamed || !r.t.Has(trace.Startall)):
		r.comment()
		return ""
	case request == nil && r.to == syntax.Untagged && r.pending.count > 0:
		return "it names no pending request, and a wait without a key would take one"
	case request == nil:
		r.waitFor(a.Kind, a.Key)
		return ""
	}
	if r.to == syntax.Untagged && !r.pending.isNewest(request) && !r.waitsCover(request) {
		return notNewest
	}
	sameKey := len(r.pending.byKey[a.Key])
	skipsOlder := a.Flags&trace.Newest != 0 && sameKey > 1
	if r.to == syntax.Current && !r.numbered && skipsOlder && r.waitRun().waits[a.Key] < sameKey {
		return outOfOrder
	}
	r.waitFor(a.Kind, request.written...)
	if a.Kind == trace.Wait {
		r.pending.complete(request)
	}
	return ""
}

// A waitRun is a run of consecutive waits. The last of them returns at the same time whatever their order.
type waitRun struct {
	end   trace.Index
	waits map[trace.Key]int
	// coveredFrom is the order from which on they are known to take every pending request.
	coveredFrom int
}

// waitRun is the rest of the run that the present action belongs to.
func (r *rankWriter) waitRun() *waitRun {
	if r.ref.Index >= r.run.end {
		r.run = waitRun{waits: map[trace.Key]int{}, coveredFrom: math.MaxInt}
		next := r.ref
		for ; next.Index < r.t.Len(next.Rank) && r.t.Kind(next) == trace.Wait; next.Index++ {
			r.run.waits[r.t.Action(next).Key]++
		}
		r.run.end = next.Index
	}
	return &r.run
}

// waitsCover reports whether the waits from here on take every pending request from this one to the newest.
func (r *rankWriter) waitsCover(from *posted) bool {
	if from.order >= r.waitRun().coveredFrom {
		return true
	}
	r.run.end = 0 // count again, without the waits already written
	run, needed := r.waitRun(), map[trace.Key]int{}
	for _, p := range r.pending.since(from) {
		if p.done {
			continue
		}
		needed[p.key]++
		if needed[p.key] > run.waits[p.key] {
			return false
		}
	}
	run.coveredFrom = from.order
	return true
}

func (r *rankWriter) waitall(a *trace.Action) (reason string) {
	p := r.pending
	chooses := r.t.AssumedAt(trace.AssumedFirstToFinish, r.ref)
	partial := p.reserved > 0
	switch {
	case (chooses || partial) && r.to == syntax.Untagged:
		candidates := p.candidates()
		if chooses || p.uncertain || len(candidates) > 0 && candidates[0].order < p.newestReserved() {
			return "it leaves some requests pending, and waitAll completes all"
		}
	case chooses:
		p.completeSome(int(a.Requests))
		r.emit(a)
		return ""
	}
	if !partial || p.uncertain {
		if r.to == syntax.Untagged {
			a.Requests = trace.AllRequests
		} else if a.Requests != trace.AllRequests || partial {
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
		r.waitFor(trace.Wait, request.written...)
	}
	p.completeCandidates()
	return ""
}
