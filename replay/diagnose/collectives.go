package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// mismatch is a collective on which ranks disagree.
type mismatch struct {
	id      trace.CollectiveID
	finding *Cause
	// outOfStep is set if from here on the ranks are at different collectives.
	outOfStep bool
	// slip is set if that is because one rank skips or repeats one of a run of like calls.
	slip *slip
}

// slip is a rank with one call too few or too many. From the collective numbered alike on, all calls
// were the same, so the lines cannot tell which.
type slip struct {
	rank  trace.Rank
	extra bool
	alike int32
	// finding is the mismatch's own, or nil if it only repeats an earlier one.
	finding *Finding
}

// locate names the call at which a replay shows the slip. The rank is stuck at own and another at
// other, and next is what the one of them that is not in the collective waits in.
func (s *slip) locate(tr *trace.Trace, own, other trace.Ref, next string) {
	switch f := s.finding; {
	case f == nil:
	case s.extra:
		f.Message = fmt.Sprintf("rank %d calls an extra %v, while rank %d goes on to %s",
			own.Rank, tr.Kind(own), other.Rank, an(next))
		f.Places = []Place{at(own, ""), at(other, "does not call it")}
	default:
		f.Message = fmt.Sprintf("rank %d skips the %v that rank %d waits in, and goes on to %s",
			own.Rank, tr.Kind(other), other.Rank, an(next))
		f.Places = []Place{at(own, ""), at(other, "waits for it")}
	}
}

func (x *staticResult) compareCollectives() {
	for sequence := range x.tr.Sequences() {
		if !sequence.Fences {
			x.newMeeting(sequence).compare()
		}
	}
}

// compare stops where a rank is out of step, since all later calls then differ too.
func (m *meeting) compare() {
	var run shape // of the calls from alike on
	var alike int32
	var last swap
	for m.advance() {
		d := m.disagreement()
		if d == nil {
			if s := shapeOf(&m.calls[m.present[0]]); s != run {
				run, alike = s, m.id.N
			}
			continue
		}
		odd, usual := d.odd[0], d.usual
		if d.inKind && last.member == odd && last.early == m.kind(usual) && last.late == m.kind(odd) {
			last.finding.follows(fmt.Sprintf("the %v of rank %d comes too late", last.late, m.members[odd]), m.place(odd))
			last = swap{}
			continue
		}
		surplus := m.surplus(d)
		found := mismatch{id: m.id, outOfStep: surplus != 0}
		if surplus != 0 && (d.inKind || m.realigns(d, surplus)) {
			d.message, d.hint = m.stepMessage(d, surplus), m.x.stepHint()
			if longer, _ := d.byLength(surplus); len(d.odd) == 1 && shapeOf(&m.calls[longer]) == run {
				found.slip = &slip{rank: m.members[odd], extra: surplus > 0, alike: alike}
			}
		}
		found.finding = m.reportRejected(d)
		if found.finding == nil {
			found.finding = m.report(d, found)
		}
		last = swap{odd, m.kind(odd), m.kind(usual), found.finding}
		m.x.mismatches = append(m.x.mismatches, found)
		if found.outOfStep {
			return
		}
	}
}

// quits is the finding for a rank that finalizes while others still call collectives, or nil.
func (x *staticResult) quits(r trace.Rank) *Cause {
	for _, m := range x.mismatches {
		if culprit := m.finding.culprit(); m.outOfStep && m.finding.severity() == Error && culprit.Rank == r && culprit == x.last(r) {
			return m.finding
		}
	}
	return nil
}

// swap is the first half of what may be two collectives in the wrong order.
type swap struct {
	member      int
	early, late trace.Kind
	finding     *Cause
}

// surplus is how many more collectives the odd member has than the usual one, where both
// records are whole.
func (m *meeting) surplus(d *disagreement) int {
	for _, i := range [...]int{d.odd[0], d.usual} {
		// Without any finalize, a record that goes on from this call did not hang in it.
		if r := m.members[i]; !m.x.finalizes(r) && (m.x.endsEarly(r) || m.refs[i] == m.x.last(r)) {
			return 0
		}
	}
	return m.total(d.odd[0]) - m.total(d.usual)
}

func (d *disagreement) byLength(surplus int) (longer, shorter int) {
	if surplus < 0 {
		return d.usual, d.odd[0]
	}
	return d.odd[0], d.usual
}

// realigns reports whether the two members agree again once the one with more calls drops one.
func (m *meeting) realigns(d *disagreement, surplus int) bool {
	longer, shorter := d.byLength(surplus)
	next, ok := m.x.tr.Call(trace.CollectiveID{Sequence: m.id.Sequence, N: m.id.N + 1}, m.members[longer])
	return ok && shapeOf(m.x.action(next)) == shapeOf(&m.calls[shorter])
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
func (m *meeting) disagreement() *disagreement {
	differences, _ := m.collective().Compare()
	if differences == nil {
		return nil
	}
	switch d := differences[0]; d.Respect {
	case agreement.InKind:
		return m.differentKinds(d.Usual, d.Odd)
	case agreement.InRoot:
		return m.differentRoots(d.Usual, d.Odd)
	case agreement.InSignature:
		return m.differentSignatures(d.Odd[0], d.Transfers[0])
	}
	return nil // an invalid argument has a finding of its own
}

func (m *meeting) collective() agreement.Collective {
	return agreement.Collective{Trace: m.x.tr, ID: m.id, Calls: m.calls, Present: m.present}
}

func (m *meeting) differentKinds(usual int, odd []int) *disagreement {
	d := &disagreement{odd: odd, usual: usual, inKind: true, hint: m.x.stepHint()}
	d.odd = slices.DeleteFunc(d.odd, func(i int) bool { return m.kind(i) != m.kind(odd[0]) })
	d.message = fmt.Sprintf("%s %s %v where %s %v", m.names(d.odd), wording.Agree(len(d.odd), "calls", "call"), m.kind(d.odd[0]),
		m.likeUsual(d, "calls", "call"), m.kind(usual))
	return d
}

func (m *meeting) kind(i int) trace.Kind {
	if m.has(i) {
		return m.calls[i].Kind
	}
	return trace.Finalize
}

func (m *meeting) differentRoots(usual int, odd []int) *disagreement {
	kind, root := m.calls[usual].Kind, m.calls[odd[0]].Root
	d := &disagreement{usual: usual, hint: "All ranks must pass the same root, and not their own rank or a value that only the root has set."}
	d.odd = slices.DeleteFunc(odd, func(i int) bool { return m.calls[i].Root != root })
	d.message = fmt.Sprintf("%s %s root %d in %s where %s root %d", m.names(d.odd), wording.Agree(len(d.odd), "names", "name"), root, an(kind),
		m.likeUsual(d, "names", "name"), m.calls[usual].Root)
	return d
}

func (m *meeting) stepMessage(d *disagreement, surplus int) string {
	odd, n := d.odd[0], len(d.odd)
	if surplus < 0 {
		return fmt.Sprintf("%s %s the %v that %s, and %s on to %v", m.names(d.odd), wording.Agree(n, "skips", "skip"), m.kind(d.usual),
			m.likeUsual(d, "calls", "call"), wording.Agree(n, "goes", "go"), m.kind(odd))
	}
	return fmt.Sprintf("%s %s an extra %v where %s on to %v", m.names(d.odd), wording.Agree(n, "calls", "call"), m.kind(odd),
		m.likeUsual(d, "goes", "go"), m.kind(d.usual))
}

func (m *meeting) names(members []int) string {
	ranks := make([]trace.Rank, len(members))
	for i, member := range members {
		ranks[i] = m.members[member]
	}
	return rankset.Named(ranks...)
}

// likeUsual names the members whose call has the usual kind and root, with a verb.
func (m *meeting) likeUsual(d *disagreement, one, many string) string {
	var like []int
	for i := range m.members {
		if m.kind(i) == m.kind(d.usual) && !slices.Contains(d.odd[:min(shown, len(d.odd))], i) &&
			(!m.kind(i).IsRooted() || m.calls[i].Root == m.calls[d.usual].Root) && (m.has(i) || m.x.finalizes(m.members[i])) {
			like = append(like, i)
		}
	}
	return m.names(like) + " " + wording.Agree(len(like), one, many)
}

func (m *meeting) report(d *disagreement, found mismatch) *Cause {
	culprit := m.place(d.odd[0])
	var e *excuse
	if m.x.shortList != nil {
		e = m.x.subcommunicator(m.x.shortList.calls[0])
	} else if m.splits() || m.x.ended() && (d.inKind || found.outOfStep || m.x.tr.Comms() > 1) {
		e = m.x.subcommunicator(culprit)
	}
	return m.x.addError(CollectiveMismatch, e, culprit, func(f *Finding) {
		if found.slip != nil {
			found.slip.finding = f
		}
		f.Message, f.Hint = d.message, d.hint
		f.also(m.place(d.usual), "disagrees with it")
		for _, i := range d.odd[:min(shown/2, len(d.odd))] {
			f.also(m.place(i), "likewise")
		}
	})
}

// splits reports whether the members fall into several sets of two or more, within each of
// which the present calls look alike.
func (m *meeting) splits() bool {
	sets := map[shape]int{}
	for i, r := range m.members {
		if m.has(i) {
			sets[shapeOf(&m.calls[i])]++
		} else if m.x.finalizes(r) {
			sets[shape{kind: trace.Finalize}]++
		}
	}
	if slices.Contains(slices.Collect(maps.Values(sets)), 1) {
		// Beside a lone rank, types that may rightly differ are too little to go on.
		bySize := map[shape]int{}
		for s, size := range sets {
			if s.block.Type != datatype.Derived {
				s.block = agreement.Signature{Bytes: s.block.Bytes}
				bySize[s] += size
			}
		}
		sets = bySize
	}
	maps.DeleteFunc(sets, func(_ shape, size int) bool { return size < 2 })
	return len(sets) > 1 && !m.hung()
}

// hung reports whether the recorded run itself never left these calls. Calls that agree within a
// sub-communicator would have returned on all its ranks.
func (m *meeting) hung() bool {
	if m.x.finalized == 0 && m.x.tr.Kind(trace.Ref{Rank: m.members[m.present[0]]}) != trace.Init {
		return false
	}
	held := map[shape]bool{}
	for _, i := range m.present {
		s := shapeOf(&m.calls[i])
		held[s] = held[s] || m.x.endsIn(m.refs[i])
	}
	return !slices.Contains(slices.Collect(maps.Values(held)), false)
}
