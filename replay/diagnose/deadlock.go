package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// explain gives every stuck rank to a finding, and returns the findings that have some.
func (s *stall) explain() map[*Cause]bool {
	s.connect()
	for _, n := range s.nodes {
		if !n.isRank() && n.in != nil {
			if f := s.brokenCollective(n); f != nil {
				s.blame(f, n)
			}
		}
	}
	for _, n := range s.ranks() {
		for _, e := range n.ends {
			if f := s.x.owners.of(e.Envelope); f != nil {
				s.blame(f, n)
			}
		}
	}
	astray := slices.DeleteFunc(slices.Clone(s.ranks()), func(n *node) bool { return !open(n) || !n.astray })
	if len(astray) > 0 {
		s.blame(s.causeOfHang(), astray...)
	}
	for _, n := range s.ranks() {
		if open(n) {
			s.explainAbandoned(n)
		}
	}
	for cycle := range s.cycles() {
		s.blame(s.reportDeadlock(cycle), cycle...)
	}
	for _, n := range s.ranks() {
		if open(n) && !s.x.cancelled() {
			f := s.x.static.collectiveCause()
			if f == nil {
				f = s.reportDeadlock([]*node{n})
			}
			s.blame(f, n)
		}
	}
	return s.listBehind()
}

// blameAll gives all stuck ranks to one finding.
func (s *stall) blameAll(f *Cause) {
	s.connect()
	s.blame(f, s.ranks()...)
	s.listBehind()
}

func (s *stall) listBehind() map[*Cause]bool {
	holds := map[*Cause]bool{}
	for _, n := range s.ranks() {
		if f := n.owner; n.stuck && f != nil {
			holds[f] = true
			if !s.inCycle[n] && f != s.hang {
				f.holdsUp(s.describe(n, nil))
			}
		}
	}
	return holds
}

// brokenCollective is the finding that keeps a collective from ending, if it has one.
func (s *stall) brokenCollective(hub *node) *Cause {
	x := s.x
	for _, m := range x.static.mismatches {
		if m.id.Sequence != hub.in.Sequence {
			continue
		}
		if m.id.N <= hub.in.N && (m.outOfStep || len(hub.needs) == 0 || m.id.N == hub.in.N) {
			return m.finding
		}
		if m.slip != nil && m.slip.alike <= hub.in.N && s.slippedHere(m, hub) {
			return m.finding
		}
	}
	// Among sub-communicators, no collective need wait for the ranks that ours waits for.
	if c := x.first(suggestsGroups); c != nil {
		return c
	}
	if len(hub.needs) == 0 {
		return x.static.collectiveCause()
	}
	return nil
}

// slippedHere moves a skipped or repeated collective, which the lines show only at the end of
// a run of like calls, to where the replay shows it.
func (s *stall) slippedHere(m mismatch, hub *node) bool {
	odd := s.nodes[m.slip.rank]
	switch {
	case !odd.stuck || len(hub.neededBy) == 0 || len(hub.needs) == 0:
		return false
	case m.slip.extra && slices.Contains(hub.neededBy, odd) && hub.needs[0].stuck:
		m.slip.locate(s.x.tr, odd.at, hub.needs[0].at, s.what(hub.needs[0], nil))
	case !m.slip.extra && slices.Contains(hub.needs, odd):
		m.slip.locate(s.x.tr, odd.at, hub.neededBy[0].at, s.what(odd, nil))
	default:
		return false
	}
	return true
}

// explainAbandoned deals with a rank that waits for one that has ended.
func (s *stall) explainAbandoned(n *node) {
	ended := func(n *node) bool { return !n.stuck }
	if n.any && slices.ContainsFunc(n.needs, func(n *node) bool { return n.stuck && len(n.needs) > 0 }) {
		return
	}
	if n.in != nil {
		hub := s.gatherings[*n.in]
		if i := slices.IndexFunc(hub.needs, ended); i >= 0 {
			s.blame(s.reportAbsent(hub, n, hub.needs[i]), hub, n)
			return
		}
	}
	// The needs end with one for each end.
	for i, need := range n.needs[len(n.needs)-len(n.ends):] {
		if ended(need) || !need.isRank() && len(need.needs) == 0 {
			s.blame(s.unmatched.report(&imbalance{end: n.ends[i], excess: 1}, nil), n)
			return
		}
	}
}

// reportAbsent is a collective that a rank ends without calling.
func (s *stall) reportAbsent(hub, waiting, absent *node) *Cause {
	x := s.x
	message := fmt.Sprintf("rank %d waits in %s that rank %d never calls", waiting.at.Rank, an(x.tr.Kind(waiting.at)), absent.at.Rank)
	var e *excuse
	if x.endsEarly(absent.at.Rank) {
		if f := s.unmatched.lacking[absent.at.Rank]; f != nil {
			f.follows(message, waiting.at)
			return f
		}
		e = x.cutShort(absent.at.Rank)
	} else if len(hub.needs) > 1 && len(hub.neededBy) > 1 && !(x.tr.Recorded() && x.endsIn(waiting.at)) {
		e = x.subcommunicator(waiting.at)
	}
	culprit, other, label := absent.at, waiting.at, "waits for it"
	if culprit.Index < 0 || e != nil {
		culprit, other, label = other, culprit, "ends here"
	}
	return x.addError(CollectiveMismatch, e, culprit, func(f *Finding) {
		f.Message, f.Hint = message, x.stepHint()
		f.also(other, label)
	})
}

func (s *stall) reportDeadlock(cycle []*node) *Cause {
	cycle = startAt(cycle, func(n, _ *node) bool { return n.in == nil })
	for _, n := range cycle {
		s.inCycle[n] = true
	}
	return s.x.addError(Deadlock, s.excuseForCycle(cycle), cycle[0].at, func(f *Finding) {
		s.drawCycle(f, cycle)
		f.Message = cycleMessage(f.Cycle)
		f.Hint = s.deadlockHint(cycle)
		if e, ok := cycle[0].towards(following(cycle, 0)); ok && s.hung(following(cycle, 0)) {
			f.Hint += fmt.Sprintf(" The run hung here, so the trace cannot show whether a %s comes later; if none does, that is the fault.",
				sideNames[1-e.side])
		}
		for i, n := range cycle[:min(len(cycle), shown/2)] {
			if e, ok := n.towards(following(cycle, i)); ok {
				s.showPartner(f, e, following(cycle, i))
			}
		}
	})
}

func (s *stall) drawCycle(f *Finding, cycle []*node) {
	for i, n := range cycle {
		w := s.describe(n, following(cycle, i))
		f.Cycle = append(f.Cycle, w)
		if i < shown {
			f.also(n.at, "waits for "+waitsFor(w))
		}
	}
}

// waitsFor is "rank 3", "ranks 1 and 2" or "any of ranks 1 and 2".
func waitsFor(w Wait) string {
	if len(w.For) == 0 {
		return "a message that cannot come"
	}
	text := rankset.Named(w.For...)
	if w.Others > 0 {
		text = strings.Replace(text, " and ", ", ", 1) + " and " + wording.Count(w.Others) + " more"
	}
	if w.Any && len(w.For) > 1 {
		return "any of " + text
	}
	return text
}

func cycleMessage(cycle []Wait) string {
	const told = 3
	switch {
	case len(cycle) == 1:
		return fmt.Sprintf("rank %d waits for itself in %s", cycle[0].Rank, an(cycle[0].What))
	case len(cycle) > told:
		return fmt.Sprintf("%s wait for each other in a cycle, starting with rank %d in %s", rankset.Named(ranksOf(cycle)...), cycle[0].Rank, an(cycle[0].What))
	}
	var parts []string
	for _, w := range cycle {
		parts = append(parts, fmt.Sprintf("rank %d in %s", w.Rank, an(w.What)))
	}
	return rankset.Named(ranksOf(cycle)...) + " wait for each other: " + strings.Join(parts, "; ")
}

// showPartner adds the call that would end a wait, or else a message that just misses it.
func (s *stall) showPartner(f *Finding, e end, peer *node) {
	for other := range s.x.endsAfter(peer.at) {
		if e.fits(other) {
			f.also(other.ref, fmt.Sprintf("would let rank %d go on, but comes too late", e.ref.Rank))
			return
		}
	}
	for _, other := range s.trial.loose {
		if other.side != e.side && other.Dest == e.Dest && (other.Source == e.Source || other.Tag == e.Tag) {
			f.also(other.ref, fmt.Sprintf("nearest miss for rank %d: %s", e.ref.Rank, s.x.call(other.ref)))
			return
		}
	}
}

// standardSend is the send by which a rank waits for another, if buffering could end that wait.
func (s *stall) standardSend(n, next *node) (end, bool) {
	e, ok := n.towards(next)
	if !ok || e.side != replay.Sender {
		return e, false
	}
	kind := s.x.tr.Kind(e.ref)
	return e, kind != trace.Ssend && kind != trace.Issend
}

const reorderAdvice = "Let one rank receive first, post the receives with MPI_Irecv before sending, or use MPI_Sendrecv."

func (s *stall) deadlockHint(cycle []*node) string {
	if slices.ContainsFunc(cycle, func(n *node) bool { return n.in != nil }) {
		for i, n := range cycle {
			if e, ok := n.towards(following(cycle, i)); ok && s.hung(n) && s.x.collectiveInstead(e).Index >= 0 {
				return collectiveInsteadHint
			}
		}
		return "Put the send and its receive on the same side of the collective." + s.x.groupsAdvice()
	}
	for i, n := range cycle {
		if e, ok := s.standardSend(n, following(cycle, i)); ok {
			return s.whyUnbuffered(e) + reorderAdvice
		}
	}
	if e, _ := cycle[0].towards(following(cycle, 0)); e.side == replay.Sender {
		return reorderAdvice
	}
	return "Let one of these ranks send before it waits, post the receives with MPI_Irecv and wait after sending, or use MPI_Sendrecv."
}

func (s *stall) whyUnbuffered(send end) string {
	bytes, limit := s.x.action(send.ref).Send.Bytes(), s.x.config.Settings.EagerLimit
	if bytes < limit {
		return "A send may wait for its receive, whatever its size. "
	}
	return fmt.Sprintf("A send of %s is not buffered: from %s on, it waits for its receive. ", unit.ExactBytes(bytes), unit.ExactBytes(limit))
}

// addHung takes all ranks of a run that hung to be stuck, even where our replay, which must guess
// tags, senders and requests, lets their last calls return.
func (s *stall) addHung() {
	x := s.x
	if s.holdsFinalized() || !x.showsHang(func(r trace.Rank) bool { return s.nodes[r].stuck }) {
		return
	}
	for _, r := range x.unfinished() {
		n := s.nodes[r]
		n.astray, n.stuck = !n.stuck || !x.endsIn(n.at), true
	}
}

// causeOfHang is an error that holds up some rank, or else the finding that only shows the hang.
func (s *stall) causeOfHang() *Cause {
	for _, n := range s.ranks() {
		if n.owner != nil && n.owner.severity() == Error {
			return n.owner
		}
	}
	s.hang = s.x.reportHang()
	return s.hang
}
