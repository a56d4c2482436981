package diagnose

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// race is an any-source receive, the send that it took, and another that it could have taken.
type race struct {
	receive      trace.Ref
	taken, rival end
}

// raceWatch follows a replay and finds its races. A send races for an earlier any-source
// receive unless the end of that receive happens before it. Only what MPI promises counts as
// order: not a send that had to wait, and not a collective that happened to synchronise.
type raceWatch struct {
	x      *pass
	config replay.Config
	order  order
	ranks  []rankKnowledge
	// carried is indexed by message.
	carried []carried
	// receipts has the any-source receives not yet known to race, oldest first, by channel.
	receipts map[trace.Envelope][]receipt
	// cleared has what took long to find.
	cleared  map[clearance]bool
	meetings map[trace.CollectiveID]*pooled
	// awaited has the non-blocking collectives under way.
	awaited map[trace.Ref]share
	action  trace.Action

	// found has the first race of each site.
	found map[site]*repeated
	// bySend has the first and the last race for each channel of a send, and choices the sender
	// of each receive. Both are nil unless asked for.
	bySend  map[trace.Envelope]*[2]race
	choices []choice
}

type repeated struct {
	race
	count int
}

type choice struct {
	receive trace.Ref
	sender  trace.Rank
}

// stamp is what a rank knows at some point. Everything before its last barrier counts as known.
type stamp struct {
	barriers int32
	knows    moment
}

type rankKnowledge struct {
	stamp
	// barrier and current are set while it is in a collective that synchronises all ranks, or in another.
	barrier bool
	current share
}

// carried is what the ends of a message knew when they were posted.
type carried struct {
	sent    stamp
	posted  moment
	matched moment
}

// receipt is an any-source receive that has matched. There can be millions, so it is small.
type receipt struct {
	index trace.Index
	// send and tag are those of the message that it took.
	send trace.Ref
	tag  trace.Tag
	// ended has the moment of the match, and the barriers before a rank learnt of it.
	ended stamp
}

// clearance says that a sender comes after the match of a receipt.
type clearance struct {
	matched moment
	sender  trace.Rank
}

const pending = math.MaxInt32

func newRaceWatch(x *pass, config replay.Config, choices bool) *raceWatch {
	w := &raceWatch{
		x: x, config: config, ranks: make([]rankKnowledge, x.tr.Ranks()), receipts: map[trace.Envelope][]receipt{},
		cleared:  map[clearance]bool{},
		meetings: map[trace.CollectiveID]*pooled{}, awaited: map[trace.Ref]share{}, found: map[site]*repeated{},
	}
	if choices {
		w.bySend = map[trace.Envelope]*[2]race{}
	}
	return w
}

func (w *raceWatch) observe(e *replay.Event) {
	m, rank := e.Message, &w.ranks[e.Action.Rank]
	switch {
	case e.Kind == replay.Started:
		if w.x.tr.Kind(e.Action).InSequence() {
			w.enter(e.Action)
		}
	case e.Kind == replay.Ended:
		if rank.barrier {
			rank.stamp = stamp{barriers: rank.barriers + 1}
		}
		w.leave(rank, rank.current)
		rank.barrier, rank.current = false, share{}
	case m == nil:
		if e.Kind == replay.Completed {
			w.leave(rank, w.awaited[e.Request])
			delete(w.awaited, e.Request)
		}
	case m.InCollective() || m.Protocol == replay.OneSided:
	case e.Kind == replay.Posted:
		if missing := int(m.ID) + 1 - len(w.carried); missing > 0 {
			w.carried = append(w.carried, make([]carried, missing)...)
		}
		if c := &w.carried[m.ID]; e.Side == replay.Sender {
			c.sent = rank.stamp
		} else {
			c.posted = rank.knows
		}
	case e.Kind == replay.Matched:
		w.match(m)
	case e.Kind == replay.Completed:
		w.complete(rank, m, e.Side)
	}
}

func (w *raceWatch) match(m *replay.Message) {
	c, send, receive := &w.carried[m.ID], w.x.endOf(m, replay.Sender), w.x.endOf(m, replay.Receiver)
	c.matched = w.order.join(c.sent.knows, w.challenge(send, c.sent, receive.ref.Index))
	if receive.Source != trace.AnySource {
		return
	}
	c.matched = w.order.after(c.matched, 0)
	r := receipt{index: receive.ref.Index, send: send.ref, tag: send.Tag, ended: stamp{pending, c.matched}}
	w.receipts[receive.Envelope] = append(w.receipts[receive.Envelope], r)
	if w.bySend != nil {
		w.choices = append(w.choices, choice{receive.ref, send.Source})
	}
}

// findReceipt is where the receipt of a receive is or would be.
func findReceipt(receipts []receipt, index trace.Index) (int, bool) {
	return slices.BinarySearchFunc(receipts, index, func(r receipt, i trace.Index) int {
		return cmp.Compare(r.index, i)
	})
}

// challenge finds the receives before index that a send could have gone to instead. It returns
// what the send's own match implies: that those still pending have matched.
func (w *raceWatch) challenge(send end, sent stamp, index trace.Index) (implied moment) {
	takers := send.Receives()
	for _, c := range takers[2:] {
		receipts := w.receipts[c]
		top, _ := findReceipt(receipts, index)
		if top > 0 && receipts[top-1].ended.barriers == pending {
			implied = w.order.join(implied, receipts[top-1].ended.knows)
		}
		// What lies under a receive of the same sender has met that earlier send already.
		raced := top
		for raced > 0 && receipts[raced-1].send.Rank != send.Source &&
			!w.before(&receipts[raced-1], send.Source, sent) {
			raced--
		}
		for _, r := range receipts[raced:top] {
			taken := send
			taken.ref, taken.Source, taken.Tag = r.send, r.send.Rank, r.tag
			w.record(race{trace.Ref{Rank: send.Dest, Index: r.index}, taken, send})
		}
		if raced < top {
			w.receipts[c] = slices.Delete(receipts, raced, top)
		}
	}
	return implied
}

// before reports whether the end of a receive happens before a send.
func (w *raceWatch) before(r *receipt, sender trace.Rank, sent stamp) bool {
	key := clearance{r.ended.knows, sender}
	if sent.barriers > r.ended.barriers || w.cleared[key] {
		return true
	}
	const long = 32
	known, steps := w.order.knows(sent.knows, r.ended.knows)
	if known && steps > long {
		w.cleared[key] = true
	}
	return known
}

func (w *raceWatch) record(r race) {
	key := siteOf(w.x.tr, r.receive)
	first := w.found[key]
	if first == nil {
		first = &repeated{race: r}
		w.found[key] = first
	} else if compareRefs(r.receive, first.receive) < 0 {
		first.race = r
	}
	first.count++

	const channels = 1 << 16
	for _, c := range [...]trace.Envelope{r.taken.Envelope, r.rival.Envelope} {
		if races := w.bySend[c]; races != nil {
			races[1] = r
		} else if w.bySend != nil && len(w.bySend) < channels {
			w.bySend[c] = &[2]race{r, r}
		}
	}
}

func (w *raceWatch) complete(rank *rankKnowledge, m *replay.Message, side replay.Side) {
	c := &w.carried[m.ID]
	if side == replay.Sender {
		if kind := w.x.tr.Kind(m.Send().Action); kind != trace.Ssend && kind != trace.Issend {
			return
		}
		rank.knows = w.order.join(rank.knows, c.posted)
	}
	rank.knows = w.order.join(rank.knows, c.matched)
	if receive := w.x.endOf(m, replay.Receiver); receive.Source == trace.AnySource {
		receipts := w.receipts[receive.Envelope]
		if i, ok := findReceipt(receipts, receive.ref.Index); ok {
			receipts[i].ended.barriers = min(receipts[i].ended.barriers, rank.barriers)
		}
	}
}

// finish lets the sends that nothing took compete too.
func (w *raceWatch) finish(e *replay.Engine) {
	for r := range w.ranks {
		for m := range e.Unexpected(trace.Rank(r)) {
			w.challenge(w.x.endOf(m, replay.Sender), w.carried[m.ID].sent, math.MaxInt32)
		}
	}
}

func (w *raceWatch) sorted() []*repeated {
	return slices.SortedFunc(maps.Values(w.found), func(a, b *repeated) int { return compareRefs(a.receive, b.receive) })
}

// involves reports whether the sends of a channel took part in a race.
func (w *raceWatch) involves(c trace.Envelope) bool { return w.bySend[c] != nil }

// senders has the sender that each any-source receive took.
func (w *raceWatch) senders() map[trace.Ref]trace.Rank {
	senders := make(map[trace.Ref]trace.Rank, len(w.choices))
	maps.Copy(senders, w.config.Senders)
	for _, c := range w.choices {
		senders[c.receive] = c.sender
	}
	return senders
}

// raced reports whether there was any race.
func (w *raceWatch) raced() bool { return len(w.found) > 0 }

// racesOf has the last and the first race in which a send with this envelope took part, if any did.
func (w *raceWatch) racesOf(send trace.Envelope) []race {
	if known := w.bySend[send]; known != nil {
		return []race{known[1], known[0]}
	}
	return nil
}
