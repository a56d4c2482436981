package static

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
)

// Mismatch is a collective on which ranks disagree.
type Mismatch struct {
	ID    trace.CollectiveID
	Cause *diagnose.Cause
	// OutOfStep is set if from here on the ranks are at different collectives.
	OutOfStep bool
	// Miscount is set if that is because one rank skips or repeats one of a run of like calls.
	Miscount *Miscount

	// difference has as its odd members only those whose calls differ in the same way as the first.
	difference agreement.Difference
	// blamed is the line of the rank that is at fault.
	blamed trace.Ref
	// surplus is how many more calls the first odd member makes than the usual one, if those calls
	// explain the difference. Otherwise it is 0.
	surplus int
}

// Miscount is a rank with one call too few or too many. From the collective numbered Alike on, all calls
// were the same, so the lines cannot tell which.
type Miscount struct {
	Rank  trace.Rank
	Extra bool
	Alike int32
	// finding is the mismatch's own, or nil if it only repeats an earlier one.
	finding *diagnose.Finding
}

// cursor steps through the collectives of one communicator.
type cursor struct {
	agreement.Collective
	result  *Result
	members []trace.Rank
}

// call is a member's call of the present collective, if it makes one.
func (cur *cursor) call(member int) (trace.Ref, bool) {
	return cur.Trace.Call(cur.ID, cur.members[member])
}

func (cur *cursor) has(member int) bool {
	_, made := cur.call(member)
	return made
}

// place is a member's call, or its last line if it makes none.
func (cur *cursor) place(member int) trace.Ref {
	if call, made := cur.call(member); made {
		return call
	}
	return cur.result.Last(cur.members[member])
}

func (cur *cursor) kind(member int) trace.Kind {
	if cur.has(member) {
		return cur.Calls[member].Kind
	}
	return trace.Finalize
}

// alike reports whether two members call the same collective, with the same root if it has one.
func (cur *cursor) alike(a, b int) bool {
	return cur.kind(a) == cur.kind(b) && (!cur.kind(a).IsRooted() || cur.Calls[a].Root == cur.Calls[b].Root)
}

func (res *Result) compareCollectives() {
	for s := range res.Trace.Sequences() {
		if !s.Fences {
			res.compareSequence(s)
		}
	}
}

// compareSequence stops where a rank is out of step, since all later calls then differ too.
func (res *Result) compareSequence(s trace.Sequence) {
	cur := &cursor{agreement.Collective{Trace: res.Trace}, res, res.Trace.Comm(s.Comm).Members()}
	var run Shape // of the calls from alike on
	var alike int32
	var last swap
	for n := range res.Trace.Collectives(s) {
		if res.Cancelled() {
			return
		}
		cur.Load(trace.CollectiveID{Sequence: s, N: n})
		differences, _ := cur.Compare()
		if differences == nil {
			cur.checkMembers()
		}
		// An invalid argument has a finding of its own.
		if differences == nil || differences[0].Respect == agreement.InValidity {
			if shape := ShapeOf(&cur.Calls[cur.Present[0]]); shape != run {
				run, alike = shape, n
			}
			continue
		}
		d := differences[0]
		odd := d.Odd[0]
		if last.member == odd && last.early == cur.kind(d.Usual) && last.late == cur.kind(odd) &&
			d.Respect == agreement.InKind {
			late := fmt.Sprintf("the %v of rank %d comes too late", last.late, cur.members[odd])
			last.cause.Follows(late, cur.place(odd))
			last = swap{}
			continue
		}
		m := cur.mismatch(d, run, alike)
		m.Cause = cmp.Or(res.Invalid[cur.members[odd]].lostComm, res.Invalid[cur.members[d.Usual]].lostComm)
		if m.Cause == nil {
			m.Cause = cur.reportStray(m)
		}
		if m.Cause != nil {
			m.OutOfStep, m.Miscount = true, nil
		} else {
			m.Cause = cur.report(m)
		}
		m.blamed = m.Cause.Culprit()
		if cur.leadsWithUsual(m) {
			m.blamed = cur.place(odd)
		}
		last = swap{odd, cur.kind(odd), cur.kind(d.Usual), m.Cause}
		res.Mismatches = append(res.Mismatches, m)
		if m.OutOfStep {
			return
		}
	}
}

// mismatch gathers the evidence on a difference. The calls before it had the shape run, from the one numbered alike on.
func (cur *cursor) mismatch(d agreement.Difference, run Shape, alike int32) Mismatch {
	odd := d.Odd[0]
	switch d.Respect {
	case agreement.InKind:
		d.Odd = slices.DeleteFunc(d.Odd, func(i int) bool { return cur.kind(i) != cur.kind(odd) })
	case agreement.InRoot:
		d.Odd = slices.DeleteFunc(d.Odd, func(i int) bool { return !cur.alike(i, odd) })
	}
	if cur.skipsUnseen(d) {
		return Mismatch{ID: cur.ID, OutOfStep: true, difference: d, surplus: -1}
	}
	surplus := cur.surplus(odd, d.Usual)
	if cur.Trace.Full() && !cur.has(odd) {
		surplus = min(surplus, -1)
	}
	m := Mismatch{ID: cur.ID, OutOfStep: surplus != 0, difference: d}
	longer, shorter := odd, d.Usual
	if surplus < 0 {
		longer, shorter = shorter, longer
	}
	if surplus == 0 || d.Respect != agreement.InKind && !cur.realigns(longer, shorter) {
		return m
	}
	m.surplus = surplus
	if len(m.odd()) == 1 && ShapeOf(&cur.Calls[longer]) == run {
		m.Miscount = &Miscount{Rank: cur.members[odd], Extra: surplus > 0, Alike: alike}
	}
	return m
}

// odd lists the members that the finding names. Signatures differ pair by pair, so there it is one.
func (m Mismatch) odd() []int {
	if m.difference.Respect == agreement.InSignature {
		return m.difference.Odd[:1]
	}
	return m.difference.Odd
}

// surplus is how many more calls one member makes than another, or 0 unless both records are whole.
func (cur *cursor) surplus(odd, usual int) int {
	for _, i := range [...]int{odd, usual} {
		// Without any finalize, a record that goes on from this call did not hang in it.
		if cur.result.EndsEarly(cur.members[i]) || cur.has(i) && cur.result.EndsIn(cur.place(i)) {
			return 0
		}
	}
	calls := func(i int) int { return len(cur.Trace.Calls(cur.ID.Sequence, cur.members[i])) }
	return calls(odd) - calls(usual)
}

// realigns reports whether two members agree again once the one with more calls drops one.
func (cur *cursor) realigns(longer, shorter int) bool {
	next, ok := cur.Trace.Call(trace.CollectiveID{Sequence: cur.ID.Sequence, N: cur.ID.N + 1}, cur.members[longer])
	return ok && ShapeOf(cur.result.Action(next)) == ShapeOf(&cur.Calls[shorter])
}

// recordingCause is how unrecorded sub-communicators can explain a mismatch, or nil.
func (cur *cursor) recordingCause(m Mismatch) *diagnose.RecordingCause {
	res, inKind := cur.result, m.difference.Respect == agreement.InKind
	switch {
	case res.Trace.Full():
	case res.ShortList != nil:
		return recording.Subcommunicator(res.Pass, res.ShortList.calls[0])
	case cur.splits() || res.RunEnded() && (inKind || m.OutOfStep || res.Trace.Comms() > 1):
		return recording.Subcommunicator(res.Pass, cur.place(m.odd()[0]))
	}
	return nil
}

// EarlyFinalize is the finding for a rank that finalizes while others still call collectives, or nil.
func (res *Result) EarlyFinalize(r trace.Rank) *diagnose.Cause {
	for _, m := range res.Mismatches {
		if m.OutOfStep && m.Cause.Severity() == diagnose.Error && m.blamed.Rank == r && m.blamed == res.Last(r) {
			return m.Cause
		}
	}
	return nil
}

// swap is the first half of what may be two collectives in the wrong order.
type swap struct {
	member      int
	early, late trace.Kind
	cause       *diagnose.Cause
}

// splits reports whether the members fall into several sets of two or more, within each of
// which the present calls look alike.
func (cur *cursor) splits() bool {
	sets := map[Shape]int{}
	for i, r := range cur.members {
		if cur.has(i) {
			sets[ShapeOf(&cur.Calls[i])]++
		} else if cur.Trace.Finalizes(r) {
			sets[Shape{kind: trace.Finalize}]++
		}
	}
	if slices.Contains(slices.Collect(maps.Values(sets)), 1) {
		// Beside a lone rank, types that may rightly differ are too little to go on.
		bySize := map[Shape]int{}
		for s, size := range sets {
			if s.block.Type != datatype.Derived {
				s.block = agreement.Signature{Bytes: s.block.Bytes}
				bySize[s] += size
			}
		}
		sets = bySize
	}
	maps.DeleteFunc(sets, func(_ Shape, size int) bool { return size < 2 })
	return len(sets) > 1 && !cur.hung()
}

// hung reports whether the recorded run itself never left these calls. Calls that agree within a
// sub-communicator would have returned on all its ranks.
func (cur *cursor) hung() bool {
	if cur.result.Finalized == 0 && cur.Trace.Kind(trace.Ref{Rank: cur.members[cur.Present[0]]}) != trace.Init {
		return false
	}
	held := map[Shape]bool{}
	for _, i := range cur.Present {
		s := ShapeOf(&cur.Calls[i])
		held[s] = held[s] || cur.result.EndsIn(cur.place(i))
	}
	return !slices.Contains(slices.Collect(maps.Values(held)), false)
}
