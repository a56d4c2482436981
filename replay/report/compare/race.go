package compare

import (
	"iter"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
)

// A pick is whom timing chose for a rank: the sender that a wildcard found, or the peer of a request that came first.
type pick struct {
	call    trace.Ref
	peer    trace.Rank
	tag     trace.Tag
	request trace.RequestID // NullRequest for a wildcard
}

// choices is what a walk knows of the picks of its rank.
type choices struct {
	// unpaired has the picks that one run has made and the other not yet, since polls do not go in step.
	unpaired [2][]pick
	// swaps has the picks that came out otherwise since the last collective, by their peers.
	swaps map[[2]trace.Rank]swap
	// fresh is a choice after which the rank has only received what it found.
	fresh *candidate
	// These came out otherwise before the difference. A race is a choice that changed what the rank did next.
	firstWildcard, lastChoice, race *candidate
}

// A swap is a pick that came out otherwise.
type swap struct {
	choice *candidate
	tags   [2]trace.Tag
}

// notePicks notes what timing chose in the call at which a run is.
func (w *walk) notePicks(run int) {
	c := &w.at[run]
	switch k, d := c.action.Kind, c.action.Details(); {
	case w.difference != nil:
	case k == trace.WaitAny || k == trace.Waitsome || k == trace.Testany || k == trace.Testsome:
		w.timed = true
		for _, status := range d.Statuses {
			if origin, made := w.made[run][status.Request]; made {
				post := c.trace.Action(origin.call)
				w.unpaired[run] = append(w.unpaired[run], pick{c.ref, post.MainSide().Peer, status.Tag, status.Request})
			}
		}
	case c.action.Recv.Peer == trace.AnySource && !takesProbed(&c.action):
		if sender := w.sender(run); sender != trace.AnySource {
			w.unpaired[run] = append(w.unpaired[run], pick{c.ref, sender, d.Observed().Tag, trace.NullRequest})
		}
	}
	for len(w.unpaired[0]) > 0 && len(w.unpaired[1]) > 0 {
		w.noteChoice(w.unpaired[0][0], w.unpaired[1][0])
		w.unpaired = [2][]pick{w.unpaired[0][1:], w.unpaired[1][1:]}
	}
}

// takesProbed reports whether the call receives the message that a matched probe set aside.
func takesProbed(a *trace.Action) bool {
	return a.Details().Message != trace.NullRequest && !a.Kind.IsProbe()
}

// sender is the rank whose message a wildcard took, or AnySource if it took none.
func (w *walk) sender(run int) trace.Rank {
	c := &w.at[run]
	source := c.action.Details().Observed().Source
	started := c.ref.Index < w.histories[run].Started(c.ref.Rank)
	if source == trace.AnySource && c.action.Kind.IsPointToPoint() && started {
		if send, matched := w.histories[run].Partner(c.ref, replay.Receiver); matched {
			return send.Rank
		}
	}
	return source
}

// noteChoice notes two picks, if they differ.
func (w *walk) noteChoice(a, b pick) {
	wildcard := a.request == trace.NullRequest
	if wildcard != (b.request == trace.NullRequest) {
		return
	}
	m := w.request(Choice, a.request, b.request)
	if wildcard {
		m = differ(Choice, a.peer, b.peer, func(r trace.Rank) string { return "the message of rank " + number(r) })
	}
	if m.what == "" {
		return
	}
	choice := &candidate{refs: [2]trace.Ref{a.call, b.call}, mismatch: m}
	w.lastChoice, w.fresh = choice, choice
	if wildcard && w.firstWildcard == nil {
		w.firstWildcard = choice
	}
	if a.peer != b.peer {
		w.swaps[[2]trace.Rank{a.peer, b.peer}] = swap{choice, [2]trace.Tag{a.tag, b.tag}}
	}
}

// following returns the second of two calls of one kind, with those arguments of the first that merely follow a choice,
// and that choice. They are the peer that was picked, the tag that was found with it, and the room for its message.
// The peer of a call that is blamed for a hang does not count as such, nor the room of one that is blamed at all.
func (w *walk) following(a, b *trace.Action) (*trace.Action, *candidate) {
	if len(w.swaps) == 0 || !a.Kind.IsPointToPoint() && !a.Kind.IsProbe() {
		return b, nil
	}
	failing := w.at[w.failing].ref
	blamed := slices.Contains(w.blamed, failing)
	if blamed && w.neverReturns(w.failing, failing) {
		return b, nil
	}
	alike, choice := *b, (*candidate)(nil)
	follow := func(x, y *trace.Side) bool {
		s, swapped := w.swaps[[2]trace.Rank{x.Peer, y.Peer}]
		if swapped {
			y.Peer, choice = x.Peer, s.choice
			if s.tags == [2]trace.Tag{x.Tag, y.Tag} {
				y.Tag = x.Tag
			}
		}
		return swapped
	}
	follow(&a.Send, &alike.Send)
	followed := follow(&a.Recv, &alike.Recv)
	if !followed && takesProbed(a) && w.fresh != nil {
		followed, choice = true, w.fresh
	}
	if followed && !blamed {
		alike.Recv.Count = a.Recv.Count
	}
	return &alike, choice
}

// noteRace notes that a choice, if there is one, changed what the rank did.
func (w *walk) noteRace(choice *candidate) {
	if w.race == nil {
		w.race = choice
	}
}

// A shape is what a race is unlikely to change about a call. A race may give any rank any share of the work, so this
// leaves out peers, roots and counts.
type shape struct {
	after, kind trace.Kind // that of the call before, and its own
	stops       bool       // there is no call, and kind means nothing
	tags        [2]trace.Tag
	types       [2]datatype.ID
	op          string
}

// shapes yields the calls of a rank after its first, and then its end. It leaves out polls and waits.
func (m *matcher) shapes(run int, rank trace.Rank) iter.Seq2[*cursor, shape] {
	return func(yield func(*cursor, shape) bool) {
		var after trace.Kind
		c, begun := m.start(run, rank), false
		for ; !c.done(); c.next() {
			if isPoll(&c.action) || c.action.Kind.IsCompletion() {
				continue
			}
			if begun && !yield(&c, m.shapeOf(after, &c.action)) {
				return
			}
			after, begun = c.action.Kind, true
		}
		if begun {
			yield(&c, shape{after: after, stops: true})
		}
	}
}

func (m *matcher) shapeOf(after trace.Kind, a *trace.Action) shape {
	s := shape{after: after, kind: a.Kind}
	if m.mixed {
		return s
	}
	s.op = a.Details().Op
	send, recv := a.Sides()
	for i, side := range [2]*trace.Side{send, recv} {
		if side == nil {
			continue
		}
		if m.traces[0].HasTags() && m.traces[1].HasTags() {
			s.tags[i] = side.Tag
		}
		if s.types[i] = side.Type; side.Declared != nil {
			s.types[i] = datatype.Derived
		}
	}
	return s
}

// novelties are the differences after a race that it does not explain: for each rank of the failing run, the first call
// whose shape no rank of its group has in the other. The ranks that have choices are one group, and the rest another.
func (m *matcher) novelties(race *candidate, choices []*candidate) (found []*candidate) {
	other, masters, workers := 1-m.failing, map[shape]bool{}, map[shape]bool{}
	known := func(rank trace.Rank) map[shape]bool {
		if int(rank) < len(choices) && choices[rank] != nil {
			return masters
		}
		return workers
	}
	for rank := range trace.Rank(m.traces[other].Ranks()) {
		for _, s := range m.shapes(other, rank) {
			known(rank)[s] = true
		}
	}
	for rank := range trace.Rank(len(choices)) {
		seen := map[trace.Kind]int{}
		for c, s := range m.shapes(m.failing, rank) {
			seen[s.after]++
			if known(rank)[s] {
				continue
			}
			if d := m.contrast(*c, s.after, seen[s.after]); d != nil && m.before(race, d) {
				found = append(found, d)
			}
			break
		}
	}
	return found
}

// contrast sets a call of the failing run, which follows its rank's nth of some kind, against the call that does so in
// the other run. If that has fewer of the kind, its last counts. The result is nil if it has none.
func (m *matcher) contrast(novel cursor, after trace.Kind, nth int) *candidate {
	w, other := &walk{matcher: m}, 1-m.failing
	w.at[m.failing] = novel
	for c, s := range m.shapes(other, novel.ref.Rank) {
		if s.after == after {
			w.at[other] = *c
			if nth--; nth == 0 {
				break
			}
		}
	}
	switch a, b := &w.at[0], &w.at[1]; {
	case w.at[other].trace == nil:
	case a.done() || b.done():
		w.noteStop()
	case a.action.Kind == b.action.Kind:
		alike := b.action
		alike.Send.Peer, alike.Recv.Peer, alike.Root = a.action.Send.Peer, a.action.Recv.Peer, a.action.Root
		if found := w.arguments(&a.action, &alike); found.what != "" {
			return w.here(found)
		}
	case !w.passOverExtra(0) && !w.passOverExtra(1):
		w.noteOtherCall()
	}
	return w.difference
}
