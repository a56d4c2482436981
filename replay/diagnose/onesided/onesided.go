package onesided

import (
	"fmt"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// window is what all members do with one window.
type window struct {
	id    trace.WindowID
	parts map[trace.Rank]*part
	// accesses has those to the memory of any member.
	accesses []*access
	// posts lists the calls by which a target exposes its memory to an origin.
	posts map[pair][]trace.Index
	// unopened is the first finding for a call that lacks its epoch, or nil.
	unopened *diagnose.Cause
}

type pair struct{ origin, target trace.Rank }

// part is one member's share of a window.
type part struct {
	trace.WindowMemory
	window *window
	// created and freed are the member's calls. One that never frees the window has its number of actions.
	created, freed trace.Index
	epochs
}

type checker struct {
	*pass.Pass
	windows []*window
	byID    map[trace.WindowID]*window
	ranks   []contacts
	// exclusive is set if any lock is. Only then can a lock wait for another rank.
	exclusive bool
}

// Check reports the faults in the use of the windows that a trace creates. It follows the check of collectives.
func Check(p *pass.Pass) {
	if !p.Trace.Has(trace.WinCreate) {
		return
	}
	c := &checker{Pass: p, byID: map[trace.WindowID]*window{}, ranks: make([]contacts, p.Trace.Ranks())}
	p.BrokenEpochs = map[trace.WindowID]*diagnose.Cause{}
	for r := range p.Ranks() {
		c.findWindows(r)
	}
	for r := range p.Ranks() {
		c.follow(r)
	}
	if p.Found(diagnose.Error) {
		return // the calls that should order the accesses may be at fault
	}
	for _, w := range c.windows {
		c.findConflicts(w)
	}
}

func (c *checker) findWindows(r trace.Rank) {
	for ref, a := range c.Actions(r, func(k trace.Kind) bool { return k == trace.WinCreate || k == trace.WinLock }) {
		rma, id := &a.Details().RMA, a.Window()
		c.exclusive = c.exclusive || rma.Exclusive
		if a.Kind == trace.WinLock || c.invalid(a) || !c.checkMemory(ref, rma.Memory) || id.Comm == trace.World {
			continue
		}
		w := c.byID[id]
		if w == nil {
			w = &window{id: id, parts: map[trace.Rank]*part{}, posts: map[pair][]trace.Index{}}
			c.windows, c.byID[id] = append(c.windows, w), w
		}
		w.parts[r] = &part{WindowMemory: rma.Memory, window: w, created: ref.Index, freed: c.Trace.Len(r)}
	}
}

// invalid reports whether a call has a finding for an argument that no window would accept.
func (c *checker) invalid(a *trace.Action) bool { return replay.CheckArguments(c.Trace, a) != nil }

// follow goes through the calls of one rank.
func (c *checker) follow(r trace.Rank) {
	o := &origin{checker: c, requests: map[trace.RequestID][]*access{}}
	for ref, a := range c.Actions(r, func(k trace.Kind) bool { return k >= trace.Send || k == trace.Finalize }) {
		c.noteContact(ref, a)
		switch {
		case a.Kind.UsesWindow():
			o.windowCall(ref, a)
		case a.Kind.IsPointToPoint():
			o.message(ref, a)
		case a.Kind.IsCompletion():
			o.completeRequests(ref, a.Details())
		case a.Kind == trace.Finalize:
			for _, p := range o.open {
				c.requireClosed(p, ref)
			}
		}
	}
}

// report adds an error at a call. The problem is a clause about that call, and other is a place that bears on it.
func (c *checker) report(
	kind diagnose.Kind, call trace.Ref, problem, hint string, other ...diagnose.Place,
) *diagnose.Cause {
	return c.Add(kind, diagnose.Error, call, func(f *diagnose.Finding) {
		f.Message, f.Hint = fmt.Sprintf("the %v of rank %d %s", c.Trace.Kind(call), call.Rank, problem), hint
		for _, place := range other {
			f.Also(place.Ref, place.Label)
		}
	})
}
