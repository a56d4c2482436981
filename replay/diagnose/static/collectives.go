package static

import (
	"fmt"
	"maps"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// Mismatch is a collective on which ranks disagree.
type Mismatch struct {
	Id    trace.CollectiveID
	Cause *diagnose.Cause
	// OutOfStep is set if from here on the ranks are at different collectives.
	OutOfStep bool
	// Miscount is set if that is because one rank skips or repeats one of a run of like calls.
	Miscount *miscount
}

// miscount is a rank with one call too few or too many. From the collective numbered alike on, all calls
// were the same, so the lines cannot tell which.
type miscount struct {
	Rank  trace.Rank
	Extra bool
	Alike int32
	// finding is the mismatch's own, or nil if it only repeats an earlier one.
	finding *diagnose.Finding
}

// Locate names the call at which a replay shows the miscount. The rank is stuck at own and another at
// other, and next is what the one of them that is not in the collective waits in.
func (s *miscount) Locate(tr *trace.Trace, own, other trace.Ref, next string) {
	switch f := s.finding; {
	case f == nil:
	case s.Extra:
		f.Message = fmt.Sprintf("rank %d calls an extra %v, while rank %d goes on to %s",
			own.Rank, tr.Kind(own), other.Rank, diagnose.An(next))
		f.Places = []diagnose.Place{diagnose.At(own, ""), diagnose.At(other, "does not call it")}
	default:
		f.Message = fmt.Sprintf("rank %d skips the %v that rank %d waits in, and goes on to %s",
			own.Rank, tr.Kind(other), other.Rank, diagnose.An(next))
		f.Places = []diagnose.Place{diagnose.At(own, ""), diagnose.At(other, "waits for it")}
	}
}

func (res *Result) compareCollectives() {
	for sequence := range res.Trace.Sequences() {
		if !sequence.Fences {
			res.newCursor(sequence).compare()
		}
	}
}

// compare stops where a rank is out of step, since all later calls then differ too.
func (cur *cursor) compare() {
	var run Shape // of the calls from alike on
	var alike int32
	var last swap
	for cur.advance() {
		d := cur.disagreement()
		if d == nil {
			if s := ShapeOf(&cur.calls[cur.present[0]]); s != run {
				run, alike = s, cur.id.N
			}
			continue
		}
		odd, usual := d.odd[0], d.usual
		if d.inKind && last.member == odd && last.early == cur.kind(usual) && last.late == cur.kind(odd) {
			last.cause.Follows(fmt.Sprintf("the %v of rank %d comes too late",
				last.late, cur.members[odd]), cur.place(odd))
			last = swap{}
			continue
		}
		surplus := cur.surplus(d)
		found := Mismatch{Id: cur.id, OutOfStep: surplus != 0}
		if surplus != 0 && (d.inKind || cur.realigns(d, surplus)) {
			d.message, d.hint = cur.stepMessage(d, surplus), recording.CollectiveOrderHint(cur.result.Pass)
			if longer, _ := d.byLength(surplus); len(d.odd) == 1 && ShapeOf(&cur.calls[longer]) == run {
				found.Miscount = &miscount{Rank: cur.members[odd], Extra: surplus > 0, Alike: alike}
			}
		}
		found.Cause = cur.reportRejected(d)
		if found.Cause == nil {
			found.Cause = cur.report(d, found)
		}
		last = swap{odd, cur.kind(odd), cur.kind(usual), found.Cause}
		cur.result.Mismatches = append(cur.result.Mismatches, found)
		if found.OutOfStep {
			return
		}
	}
}

// EarlyFinalize is the finding for a rank that finalizes while others still call collectives, or nil.
func (res *Result) EarlyFinalize(r trace.Rank) *diagnose.Cause {
	for _, m := range res.Mismatches {
		culprit := m.Cause.Culprit()
		if m.OutOfStep && m.Cause.Severity() == diagnose.Error && culprit.Rank == r && culprit == res.Last(r) {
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

// surplus is how many more collectives the odd member has than the usual one, where both
// records are whole.
func (cur *cursor) surplus(d *disagreement) int {
	for _, i := range [...]int{d.odd[0], d.usual} {
		// Without any finalize, a record that goes on from this call did not hang in it.
		r := cur.members[i]
		if !cur.result.Finalizes(r) && (cur.result.EndsEarly(r) || cur.refs[i] == cur.result.Last(r)) {
			return 0
		}
	}
	return cur.total(d.odd[0]) - cur.total(d.usual)
}

func (d *disagreement) byLength(surplus int) (longer, shorter int) {
	if surplus < 0 {
		return d.usual, d.odd[0]
	}
	return d.odd[0], d.usual
}

// realigns reports whether the two members agree again once the one with more calls drops one.
func (cur *cursor) realigns(d *disagreement, surplus int) bool {
	longer, shorter := d.byLength(surplus)
	id := cur.id
	id.N++
	next, ok := cur.result.Trace.Call(id, cur.members[longer])
	return ok && ShapeOf(cur.result.Action(next)) == ShapeOf(&cur.calls[shorter])
}

// disagreement is how the calls of one collective differ.
type disagreement struct {
	// odd lists the members at fault, and usual is one that they disagree with.
	odd           []int
	usual         int
	inKind        bool
	message, hint string
}

// disagreement words the first difference between the present calls. It is nil if there is none.
func (cur *cursor) disagreement() *disagreement {
	differences, _ := cur.collective().Compare()
	if differences == nil {
		return nil
	}
	switch d := differences[0]; d.Respect {
	case agreement.InKind:
		return cur.differentKinds(d.Usual, d.Odd)
	case agreement.InRoot:
		return cur.differentRoots(d.Usual, d.Odd)
	case agreement.InSignature:
		return cur.differentSignatures(d.Odd[0], d.Transfers[0])
	}
	return nil // an invalid argument has a finding of its own
}

func (cur *cursor) collective() agreement.Collective {
	return agreement.Collective{Trace: cur.result.Trace, ID: cur.id, Calls: cur.calls, Present: cur.present}
}

func (cur *cursor) differentKinds(usual int, odd []int) *disagreement {
	d := &disagreement{odd: odd, usual: usual, inKind: true, hint: recording.CollectiveOrderHint(cur.result.Pass)}
	d.odd = slices.DeleteFunc(d.odd, func(i int) bool { return cur.kind(i) != cur.kind(odd[0]) })
	d.message = fmt.Sprintf("%s %s %v where %s %v",
		cur.names(d.odd), wording.Agree(len(d.odd), "calls", "call"), cur.kind(d.odd[0]),
		cur.likeUsual(d, "calls", "call"), cur.kind(usual))
	return d
}

func (cur *cursor) kind(i int) trace.Kind {
	if cur.has(i) {
		return cur.calls[i].Kind
	}
	return trace.Finalize
}

func (cur *cursor) differentRoots(usual int, odd []int) *disagreement {
	kind, root := cur.calls[usual].Kind, cur.calls[odd[0]].Root
	d := &disagreement{usual: usual}
	d.hint = "All ranks must pass the same root, and not their own rank or a value that only the root has set."
	d.odd = slices.DeleteFunc(odd, func(i int) bool { return cur.calls[i].Root != root })
	d.message = fmt.Sprintf("%s %s root %d in %s where %s root %d",
		cur.names(d.odd), wording.Agree(len(d.odd), "names", "name"), root, diagnose.An(kind),
		cur.likeUsual(d, "names", "name"), cur.calls[usual].Root)
	return d
}

func (cur *cursor) stepMessage(d *disagreement, surplus int) string {
	odd, n := d.odd[0], len(d.odd)
	if surplus < 0 {
		return fmt.Sprintf("%s %s the %v that %s, and %s on to %v",
			cur.names(d.odd), wording.Agree(n, "skips", "skip"), cur.kind(d.usual),
			cur.likeUsual(d, "calls", "call"), wording.Agree(n, "goes", "go"), cur.kind(odd))
	}
	return fmt.Sprintf("%s %s an extra %v where %s on to %v",
		cur.names(d.odd), wording.Agree(n, "calls", "call"), cur.kind(odd),
		cur.likeUsual(d, "goes", "go"), cur.kind(d.usual))
}

func (cur *cursor) names(members []int) string {
	ranks := make([]trace.Rank, len(members))
	for i, member := range members {
		ranks[i] = cur.members[member]
	}
	return rankset.Named(ranks...)
}

// likeUsual names the members whose call has the usual kind and root, with a verb.
func (cur *cursor) likeUsual(d *disagreement, one, many string) string {
	var like []int
	for i := range cur.members {
		if cur.kind(i) == cur.kind(d.usual) && !slices.Contains(d.odd[:min(diagnose.MaxListed, len(d.odd))], i) &&
			(!cur.kind(i).IsRooted() || cur.calls[i].Root == cur.calls[d.usual].Root) &&
			(cur.has(i) || cur.result.Finalizes(cur.members[i])) {
			like = append(like, i)
		}
	}
	return cur.names(like) + " " + wording.Agree(len(like), one, many)
}

func (cur *cursor) report(d *disagreement, found Mismatch) *diagnose.Cause {
	culprit := cur.place(d.odd[0])
	var e *diagnose.RecordingCause
	if cur.result.ShortList != nil {
		e = recording.Subcommunicator(cur.result.Pass, cur.result.ShortList.calls[0])
	} else if cur.splits() || cur.result.RunEnded() && (d.inKind || found.OutOfStep || cur.result.Trace.Comms() > 1) {
		e = recording.Subcommunicator(cur.result.Pass, culprit)
	}
	return cur.result.AddError(diagnose.CollectiveMismatch, e, culprit, func(f *diagnose.Finding) {
		if found.Miscount != nil {
			found.Miscount.finding = f
		}
		f.Message, f.Hint = d.message, d.hint
		f.Also(cur.place(d.usual), "disagrees with it")
		for _, i := range d.odd[:min(diagnose.MaxListed/2, len(d.odd))] {
			f.Also(cur.place(i), "likewise")
		}
	})
}

// splits reports whether the members fall into several sets of two or more, within each of
// which the present calls look alike.
func (cur *cursor) splits() bool {
	sets := map[Shape]int{}
	for i, r := range cur.members {
		if cur.has(i) {
			sets[ShapeOf(&cur.calls[i])]++
		} else if cur.result.Finalizes(r) {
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
	if cur.result.Finalized == 0 && cur.result.Trace.Kind(trace.Ref{Rank: cur.members[cur.present[0]]}) != trace.Init {
		return false
	}
	held := map[Shape]bool{}
	for _, i := range cur.present {
		s := ShapeOf(&cur.calls[i])
		held[s] = held[s] || cur.result.EndsIn(cur.refs[i])
	}
	return !slices.Contains(slices.Collect(maps.Values(held)), false)
}
