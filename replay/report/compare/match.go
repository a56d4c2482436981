package compare

import (
	"slices"

	"rankstep/datatype"
	"rankstep/replay/history"
	"rankstep/trace"
)

// A matcher pairs the calls of two traces, rank by rank.
type matcher struct {
	histories [2]*history.History
	traces    [2]*trace.Trace
	failing   int         // the run whose order counts
	blamed    []trace.Ref // in that run
	// mixed is set if only one trace is full. What SimGrid's recorder loses is then not compared.
	mixed bool
	// resized is set if the numbers of ranks differ. The arguments that follow from them are then not compared.
	resized   bool
	lines     linePairs
	sameComms map[[2]trace.CommID]bool
	sameTypes map[[2]*datatype.Type]mismatch
}

func newMatcher(histories [2]*history.History, failing int) *matcher {
	a, b := histories[0].Trace(), histories[1].Trace()
	return &matcher{
		histories: histories, traces: [2]*trace.Trace{a, b}, failing: failing, mixed: a.Full() != b.Full(),
		resized: a.Ranks() != b.Ranks(), lines: newLinePairs(),
		sameComms: map[[2]trace.CommID]bool{}, sameTypes: map[[2]*datatype.Type]mismatch{},
	}
}

// A cursor is at a call of one rank, or past its last.
type cursor struct {
	trace  *trace.Trace
	mixed  bool
	ref    trace.Ref
	action trace.Action
	// previous is the index of the call before, or -1.
	previous trace.Index
}

// start is at the first call of a rank.
func (m *matcher) start(run int, rank trace.Rank) cursor {
	c := cursor{trace: m.traces[run], mixed: m.mixed, ref: trace.Ref{Rank: rank, Index: -1}}
	c.next()
	return c
}

func (c *cursor) done() bool { return c.ref.Index >= c.trace.Len(c.ref.Rank) }

func (c *cursor) next() {
	c.previous = c.ref.Index
	for c.ref.Index++; !c.done(); c.ref.Index++ {
		if isCall(c.trace.Kind(c.ref)) {
			c.trace.Decode(c.ref, &c.action)
			if !c.killed() && !(c.mixed && lostBySimGrid(&c.action)) {
				return
			}
		}
	}
}

// killed reports whether the action only tells that the rank was ended from outside.
func (c *cursor) killed() bool { return c.action.Kind == trace.End && c.action.Details().Exit.Stopped }

func isCall(k trace.Kind) bool {
	switch k {
	case trace.Compute, trace.Sleep, trace.CommSize, trace.IterationIn, trace.IterationOut, trace.Unfreed:
		return false
	}
	return true
}

// lostBySimGrid reports whether one of SimGrid's recordings may lack the call, or have another in its place.
func lostBySimGrid(a *trace.Action) bool {
	switch k, requests := a.Kind, a.Details().Requests; {
	case k == trace.Abort || k == trace.End:
		return false
	case k.FullOnly(), k == trace.UntracedSplit, k == trace.UntracedDup, k == trace.Start, k == trace.Startall:
		return true
	case k.IsPointToPoint():
		return a.Send.Peer == trace.NullPeer && a.Recv.Peer == trace.NullPeer
	default:
		return k.IsCompletion() && len(requests) > 0 && slices.Max(requests) == trace.NullRequest
	}
}

// isPoll reports whether timing decides how often a program makes the call.
func isPoll(a *trace.Action) bool {
	k := a.Kind
	return k.IsTest() || k == trace.Waitsome || k == trace.Iprobe || k == trace.WinTest ||
		a.Details().Outcome == trace.NotDone
}

// A walk goes through the calls of one rank in both runs.
type walk struct {
	*matcher
	at    [2]cursor
	made  [2]map[trace.RequestID]origin
	pairs int
	// timed is set once timing has had a say in which requests are pending, and polled if it has since the last pair.
	timed, polled bool

	difference *candidate
	choices
}

// An origin is the call that made a request, and the number of its pair, which is the same in both runs.
type origin struct {
	call trace.Ref
	pair int
}

// After a difference the walk goes on, only to pair lines of source. It looks so far for calls that match again, and
// gives up after so many differences.
const reach, mostGaps = 24, 64

func (m *matcher) walk(rank trace.Rank) *walk {
	w := &walk{matcher: m, choices: choices{swaps: map[[2]trace.Rank]swap{}}}
	for run := range w.at {
		w.at[run], w.made[run] = m.start(run, rank), map[trace.RequestID]origin{}
	}
	for gaps := 0; gaps < mostGaps; {
		a, b := &w.at[0], &w.at[1]
		switch {
		case w.match(a, b):
			w.pair()
		case w.passOver(0) || w.passOver(1) || w.passOverExtra(0) || w.passOverExtra(1):
		case sameKind(a, b):
			w.pair()
		case a.done() || b.done():
			w.noteStop()
			return w
		default:
			w.noteOtherCall()
			if !w.rejoin() {
				return w
			}
			gaps++
		}
	}
	return w
}

func sameKind(a, b *cursor) bool {
	return !a.done() && !b.done() && a.action.Kind == b.action.Kind && isPoll(&a.action) == isPoll(&b.action)
}

// match reports whether two calls are of one kind, and move the same data but for what follows a choice.
func (w *walk) match(a, b *cursor) bool {
	if !sameKind(a, b) {
		return false
	}
	alike, _ := w.following(&a.action, &b.action)
	return w.sides(&a.action, alike).what == ""
}

// passOverExtra moves past a call that only one run makes, as the two calls after it show.
func (w *walk) passOverExtra(run int) bool {
	if w.at[0].done() || w.at[1].done() {
		return false
	}
	ahead := w.at
	ahead[run].next()
	for range 2 {
		if !w.match(&ahead[0], &ahead[1]) {
			return false
		}
		ahead[0].next()
		ahead[1].next()
		if ahead[0].done() && ahead[1].done() {
			break
		}
	}
	c := &w.at[run]
	if w.difference == nil {
		w.noteDifference(mismatch{what: ExtraCall})
		w.difference.values[run] = c.trace.Spell(&c.action)
	}
	c.next()
	return true
}

func (w *walk) here(m mismatch) *candidate {
	return &candidate{refs: [2]trace.Ref{w.at[0].ref, w.at[1].ref}, mismatch: m}
}

// noteDifference notes that the present calls differ. Right after a choice, that may be its effect, unless both
// are collectives, which other ranks make too.
func (w *walk) noteDifference(m mismatch) {
	w.difference = w.here(m)
	if !w.at[0].action.Kind.IsCollective() || !w.at[1].action.Kind.IsCollective() {
		w.noteRace(w.fresh)
	}
}

// pair compares two calls of one kind, and moves past them.
func (w *walk) pair() {
	a, b := &w.at[0], &w.at[1]
	w.lines.add(a.trace.Source(a.ref), b.trace.Source(b.ref))
	w.polled = isPoll(&a.action)
	w.timed = w.timed || w.polled
	if w.difference == nil && !w.polled {
		alike, choice := w.following(&a.action, &b.action)
		if m := w.arguments(&a.action, alike); m.what != "" {
			w.noteDifference(m)
		}
		// To receive what a probe found is only the second half of a wildcard.
		if choice == nil || a.action.Kind != trace.Recv && !takesProbed(&a.action) {
			w.noteRace(choice)
			w.fresh = nil
		}
		if a.action.Kind.IsCollective() {
			clear(w.swaps)
			w.unpaired = [2][]pick{}
		}
	}
	w.pairs++
	for run := range w.at {
		c := &w.at[run]
		w.notePicks(run)
		if requests := c.action.Details().Requests; len(requests) == 1 && !usesRequests(c.action.Kind) {
			w.made[run][requests[0]] = origin{c.ref, w.pairs}
		}
		c.next()
	}
}

// passOver moves past a call that one run may make more often than the other, though the program is the same.
func (w *walk) passOver(run int) bool {
	c, other := &w.at[run], w.traces[1-run]
	if c.done() {
		return false
	}
	k := c.action.Kind
	poll := isPoll(&c.action) && (other.Has(k) || w.mixed || c.action.Details().Outcome == trace.NotDone)
	// A program may wait for just what its polls have left.
	if !poll && !(k.IsCompletion() && (w.polled || w.mixed && other.Has(k))) {
		return false
	}
	w.timed, w.polled = true, w.polled || poll && other.Has(k)
	w.notePicks(run)
	c.next()
	return true
}

func (w *walk) noteOtherCall() {
	if w.difference != nil {
		return
	}
	w.noteDifference(mismatch{what: OtherCall})
	for run, c := range w.at {
		w.difference.values[run] = c.trace.Spell(&c.action)
		if c.action.Kind == trace.End && !c.action.Details().Exit.First && diesFirst(c.trace) {
			w.difference.role = stoppedByOthers
		}
	}
}

// diesFirst reports whether the trace tells which of several ranks was the first to die.
func diesFirst(tr *trace.Trace) bool {
	for rank := range trace.Rank(tr.Ranks()) {
		if n := tr.Len(rank); n > 0 {
			if last := tr.Action(trace.Ref{Rank: rank, Index: n - 1}); last.Details().Exit.First {
				return true
			}
		}
	}
	return false
}

// noteStop notes a rank that has no more calls in one run, and has in the other.
func (w *walk) noteStop() {
	if w.difference != nil || w.at[0].done() == w.at[1].done() {
		return
	}
	stopped := 0
	if w.at[1].done() {
		stopped = 1
	}
	c, other := &w.at[stopped], &w.at[1-stopped]
	d := w.here(mismatch{what: Stop})
	d.refs[stopped].Index = c.previous
	d.values[stopped], d.values[1-stopped] = "stops", "goes on"
	// In a trace that shows no ends of ranks, the lack of a call is all that there is to see.
	if c.trace.Framed() {
		d.role = stoppedBetweenCalls
	}
	if c.previous >= 0 && w.neverReturns(stopped, d.refs[stopped]) {
		d.role, d.values[stopped] = stoppedByOthers, "is stuck"
		if other.previous >= 0 {
			d.refs[1-stopped].Index = other.previous
		}
	}
	w.difference = d
}

func (m *matcher) neverReturns(run int, call trace.Ref) bool {
	if a := m.traces[run].Action(call); m.traces[run].Full() {
		return a.Details().Outcome == trace.Stuck || a.Details().Outcome == trace.NotDone
	}
	_, ended := m.histories[run].End(call)
	return !ended
}

// rejoin moves to the nearest calls that match again, if there are any within reach.
func (w *walk) rejoin() bool {
	var ahead [2][]cursor
	for run, c := range w.at {
		for ; !c.done() && len(ahead[run]) < reach; c.next() {
			ahead[run] = append(ahead[run], c)
		}
	}
	for distance := 1; distance < 2*reach; distance++ {
		for i := max(0, distance-len(ahead[1])+1); i <= min(distance, len(ahead[0])-1); i++ {
			a, b := &ahead[0][i], &ahead[1][distance-i]
			if w.match(a, b) {
				w.at = [2]cursor{*a, *b}
				return true
			}
		}
	}
	return false
}
