package race

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// Race is an any-source receive, the send that it took, and another that it could have taken.
type Race struct {
	Receive      trace.Ref
	Taken, Rival pass.End
}

// Detector follows a replay and finds its races. A send races for an earlier any-source
// receive unless the end of that receive happens before it. Only what MPI promises counts as
// order: not a send that had to wait, and not a collective that happened to synchronise.
type Detector struct {
	pass   *pass.Pass
	config replay.Config
	order  happensBefore
	ranks  []rankKnowledge
	// carried is indexed by message.
	carried []carried
	// matches has the any-source receives not yet known to race, oldest first, by envelope.
	matches map[trace.Envelope][]wildcardMatch
	// overtaking has, by the envelope of an any-source receive, the last receive to take a send that fits it
	// while its rank had such receives pending. Only a replay that is told the senders lets that happen.
	overtaking map[trace.Envelope]overtaker
	// ordered caches the results of long searches in the order.
	ordered     map[ordering]bool
	collectives map[trace.CollectiveID]*collectiveState
	// awaited has the non-blocking collectives under way.
	awaited map[trace.Ref]participant
	action  trace.Action

	// found has the first race of each site.
	found map[diagnose.Site]*Repeated
	// bySend has the first and the last race for each envelope of a send, and choices the sender
	// of each receive. Both are nil unless asked for.
	bySend  map[trace.Envelope]*[2]Race
	choices []choice
}

// Repeated is the first race of a site, and how many it has.
type Repeated struct {
	Race
	Count int
}

// overtaker is a receive, with the send that it took.
type overtaker struct {
	index trace.Index
	send  pass.End
}

type choice struct {
	receive trace.Ref
	sender  trace.Rank
}

// stamp is what a rank knows at some point. Everything before its last barrier counts as known.
type stamp struct {
	barriers int32
	knows    point
}

type rankKnowledge struct {
	stamp
	// barrier and current are set while it is in a collective that synchronises all ranks, or in another.
	barrier bool
	current participant
	// wildcards counts its non-blocking any-source receives that have not matched.
	wildcards int
}

// carried is what the ends of a message knew when they were posted.
type carried struct {
	sent    stamp
	posted  point
	matched point
}

// wildcardMatch is an any-source receive that has matched. There can be millions, so it is small.
type wildcardMatch struct {
	index trace.Index
	// send and tag are those of the message that it took.
	send trace.Ref
	tag  trace.Tag
	// ended has the point of the match, and the barriers before a rank learnt of it.
	ended stamp
}

// ordering says that a sender comes after the match of a wildcard receive.
type ordering struct {
	matched point
	sender  trace.Rank
}

// pending stands for the barriers of a match that no rank has learnt of yet.
const pending = math.MaxInt32

// NewDetector prepares for a replay under config. With choices it also keeps what RacesOf, Involves and Senders need.
func NewDetector(p *pass.Pass, config replay.Config, choices bool) *Detector {
	d := &Detector{
		pass:        p,
		config:      config,
		ranks:       make([]rankKnowledge, p.Trace.Ranks()),
		matches:     map[trace.Envelope][]wildcardMatch{},
		overtaking:  map[trace.Envelope]overtaker{},
		ordered:     map[ordering]bool{},
		collectives: map[trace.CollectiveID]*collectiveState{},
		awaited:     map[trace.Ref]participant{},
		found:       map[diagnose.Site]*Repeated{},
	}
	if choices {
		d.bySend = map[trace.Envelope]*[2]Race{}
	}
	return d
}

// Observe takes in the next event of the replay.
func (d *Detector) Observe(e *replay.Event) {
	m, rank := e.Message, &d.ranks[e.Action.Rank]
	switch {
	case e.Kind == replay.Started:
		if d.pass.Trace.Kind(e.Action).InSequence() {
			d.enter(e.Action)
		}
	case e.Kind == replay.Ended:
		if rank.barrier {
			rank.stamp = stamp{barriers: rank.barriers + 1}
		}
		d.leave(rank, rank.current)
		rank.barrier, rank.current = false, participant{}
	case m == nil:
		if e.Kind == replay.Completed {
			d.leave(rank, d.awaited[e.Request])
			delete(d.awaited, e.Request)
		}
	case m.Stage == trace.WinComplete && e.Kind == replay.Completed:
		// A Win_wait ends after the Win_complete has begun. A post orders nothing, as a start need not wait for it.
		if e.Side == replay.Receiver {
			rank.knows = d.order.join(rank.knows, d.carriedBy(m).sent.knows)
		}
	case m.Stage == trace.WinComplete && e.Kind == replay.Posted && e.Side == replay.Sender:
		d.carriedBy(m).sent = rank.stamp
	case m.InCollective() || m.Protocol == replay.OneSided:
	case e.Kind == replay.Completed && !m.Matched(): // it is buffered or cancelled, and orders nothing
	case e.Kind == replay.Posted:
		c := d.carriedBy(m)
		if e.Side == replay.Sender {
			c.sent = rank.stamp
		} else {
			c.posted = rank.knows
			if d.pass.WildcardsOf(e.Action.Rank).Used && d.isWildcardRequest(d.pass.EndOf(m, replay.Receiver)) {
				rank.wildcards++
			}
		}
	case e.Kind == replay.Probed:
		d.probe(rank, e.Action, m)
	case e.Kind == replay.Matched:
		d.match(m)
	case e.Kind == replay.Completed:
		d.complete(rank, m, e.Side)
	}
}

// carriedBy is the entry of a message, for which it makes room.
func (d *Detector) carriedBy(m *replay.Message) *carried {
	if missing := int(m.ID) + 1 - len(d.carried); missing > 0 {
		d.carried = append(d.carried, make([]carried, missing)...)
	}
	return &d.carried[m.ID]
}

// probe takes a probe for a receive that ends at once. One that sets its message aside is matched as a receive is.
func (d *Detector) probe(rank *rankKnowledge, ref trace.Ref, m *replay.Message) {
	a, send, sent := d.pass.Action(ref), d.pass.EndOf(m, replay.Sender), d.carried[m.ID].sent
	rank.knows = d.order.join(rank.knows, sent.knows)
	if a.Recv.Peer != trace.AnySource || a.Kind == trace.Mprobe || a.Kind == trace.Improbe {
		return
	}
	d.findRivals(send, sent, ref.Index)
	rank.knows = d.order.after(rank.knows, 0)
	envelope := a.RecvEnvelope(ref.Rank)
	d.matches[envelope] = append(d.matches[envelope], wildcardMatch{ref.Index, send.Ref, send.Tag, rank.stamp})
	if d.bySend != nil {
		d.choices = append(d.choices, choice{ref, send.Source})
	}
}

func (d *Detector) match(m *replay.Message) {
	c, send, receive := &d.carried[m.ID], d.pass.EndOf(m, replay.Sender), d.pass.EndOf(m, replay.Receiver)
	c.matched = d.order.join(c.sent.knows, d.findRivals(send, c.sent, receive.Ref.Index))
	d.noteOvertaking(send, receive)
	if receive.Source != trace.AnySource {
		return
	}
	c.matched = d.order.after(c.matched, 0)
	if later := d.overtaking[receive.Envelope]; later.index > receive.Ref.Index && later.send.Source != send.Source {
		d.record(Race{receive.Ref, send, later.send})
	} else {
		r := wildcardMatch{index: receive.Ref.Index, send: send.Ref, tag: send.Tag, ended: stamp{pending, c.matched}}
		d.matches[receive.Envelope] = append(d.matches[receive.Envelope], r)
	}
	if d.bySend != nil {
		d.choices = append(d.choices, choice{receive.Ref, send.Source})
	}
}

func (d *Detector) isWildcardRequest(receive pass.End) bool {
	return receive.Source == trace.AnySource && d.pass.Trace.Kind(receive.Ref).PostsRequest()
}

// noteOvertaking keeps a match for the any-source receives that are still pending: its send races for the earlier ones.
func (d *Detector) noteOvertaking(send, receive pass.End) {
	rank := &d.ranks[receive.Ref.Rank]
	if d.isWildcardRequest(receive) {
		rank.wildcards--
	}
	if rank.wildcards == 0 {
		return
	}
	takers := send.Receives()
	for _, c := range takers[2:] {
		if receive.Ref.Index > d.overtaking[c].index {
			d.overtaking[c] = overtaker{receive.Ref.Index, send}
		}
	}
}

// findMatch is where the match of a receive is or would be.
func findMatch(matches []wildcardMatch, index trace.Index) (int, bool) {
	return slices.BinarySearchFunc(matches, index, func(r wildcardMatch, i trace.Index) int {
		return cmp.Compare(r.index, i)
	})
}

// findRivals finds the receives before index that a send could have gone to instead. It returns
// what the send's own match implies: that those still pending have matched.
func (d *Detector) findRivals(send pass.End, sent stamp, index trace.Index) (implied point) {
	takers := send.Receives()
	for _, c := range takers[2:] {
		matches := d.matches[c]
		top, _ := findMatch(matches, index)
		if top > 0 && matches[top-1].ended.barriers == pending {
			implied = d.order.join(implied, matches[top-1].ended.knows)
		}
		// The receives before one that took a send of the same sender were compared with that send.
		raced := top
		for raced > 0 && matches[raced-1].send.Rank != send.Source &&
			!d.before(&matches[raced-1], send.Source, sent) {
			raced--
		}
		for _, r := range matches[raced:top] {
			taken := send
			taken.Ref, taken.Source, taken.Tag = r.send, r.send.Rank, r.tag
			d.record(Race{trace.Ref{Rank: send.Dest, Index: r.index}, taken, send})
		}
		if raced < top {
			d.matches[c] = slices.Delete(matches, raced, top)
		}
	}
	return implied
}

// before reports whether the end of a receive happens before a send.
func (d *Detector) before(r *wildcardMatch, sender trace.Rank, sent stamp) bool {
	key := ordering{r.ended.knows, sender}
	if sent.barriers > r.ended.barriers || d.ordered[key] {
		return true
	}
	const long = 32
	known, steps := d.order.knows(sent.knows, r.ended.knows)
	if known && steps > long {
		d.ordered[key] = true
	}
	return known
}

func (d *Detector) record(r Race) {
	key := diagnose.SiteOf(d.pass.Trace, r.Receive)
	first := d.found[key]
	if first == nil {
		first = &Repeated{Race: r}
		d.found[key] = first
	} else if pass.CompareRefs(r.Receive, first.Receive) < 0 {
		first.Race = r
	}
	first.Count++

	const maxEnvelopes = 1 << 16
	for _, c := range [...]trace.Envelope{r.Taken.Envelope, r.Rival.Envelope} {
		if races := d.bySend[c]; races != nil {
			races[1] = r
		} else if d.bySend != nil && len(d.bySend) < maxEnvelopes {
			d.bySend[c] = &[2]Race{r, r}
		}
	}
}

func (d *Detector) complete(rank *rankKnowledge, m *replay.Message, side replay.Side) {
	c := &d.carried[m.ID]
	if side == replay.Sender {
		if !d.pass.IsSynchronous(m.Send().Action) {
			return
		}
		rank.knows = d.order.join(rank.knows, c.posted)
	}
	rank.knows = d.order.join(rank.knows, c.matched)
	if receive := d.pass.EndOf(m, replay.Receiver); receive.Source == trace.AnySource {
		matches := d.matches[receive.Envelope]
		if i, ok := findMatch(matches, receive.Ref.Index); ok {
			matches[i].ended.barriers = min(matches[i].ended.barriers, rank.barriers)
		}
	}
}

// Finish looks for races with the sends that no receive took. Call it when the replay has ended.
func (d *Detector) Finish(e *replay.Engine) {
	for r := range d.ranks {
		for m := range e.Unexpected(trace.Rank(r)) {
			d.findRivals(d.pass.EndOf(m, replay.Sender), d.carried[m.ID].sent, math.MaxInt32)
		}
	}
}

// Races lists the races of each site, by their first receive.
func (d *Detector) Races() []*Repeated {
	return slices.SortedFunc(maps.Values(d.found), func(a, b *Repeated) int {
		return pass.CompareRefs(a.Receive, b.Receive)
	})
}

// Involves reports whether the sends of an envelope took part in a race.
func (d *Detector) Involves(c trace.Envelope) bool { return d.bySend[c] != nil }

// Senders has the sender that each any-source receive took.
func (d *Detector) Senders() map[trace.Ref]trace.Rank {
	senders := make(map[trace.Ref]trace.Rank, len(d.choices))
	maps.Copy(senders, d.config.Senders)
	for _, c := range d.choices {
		senders[c.receive] = c.sender
	}
	return senders
}

// Raced reports whether there was any race.
func (d *Detector) Raced() bool { return len(d.found) > 0 }

// RacesOf has the last and the first race in which a send with this envelope took part, if any did.
func (d *Detector) RacesOf(send trace.Envelope) []Race {
	if known := d.bySend[send]; known != nil {
		return []Race{known[1], known[0]}
	}
	return nil
}
