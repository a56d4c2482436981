// Package traffic counts the messages of a replay, up to any position: by sender and receiver,
// by size and by link. A message counts from the moment that its send is posted.
package traffic

import (
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/network"
	"rankstep/replay/report"
	"rankstep/trace"
)

// Volume is an amount of traffic. Bytes are payload, without envelopes.
type Volume struct {
	Messages int64          `json:"messages"`
	Bytes    datatype.Bytes `json:"bytes"`
}

func (v *Volume) add(w Volume) {
	v.Messages += w.Messages
	v.Bytes += w.Bytes
}

// onWire is the bytes with their envelopes.
func (v Volume) onWire() float64 {
	return float64(v.Bytes) + float64(v.Messages)*float64(network.Envelope)
}

// volumeByKind keeps the traffic of collectives apart.
type volumeByKind struct{ own, collective Volume }

func (s *volumeByKind) of(collective bool) *Volume {
	if collective {
		return &s.collective
	}
	return &s.own
}

func (s volumeByKind) sum(collectives bool) Volume {
	if collectives {
		s.own.add(s.collective)
	}
	return s.own
}

// Tally is the traffic up to one position. Its memory grows with the pairs of ranks that talk
// to each other. It is not safe for concurrent use, but its history may still be recording.
type Tally struct {
	h       *history.History
	counted int // sends
	pairs   []history.Pair
	volumes []volumeByKind // by pair
	sizes   sizeCounts
	links   linkCounts
	page    []history.Send
	// snapshots are copies of the counts at earlier positions, in order, from which a seek can start.
	snapshots []snapshot
}

type snapshot struct {
	counted int
	volumes []volumeByKind
	sizes   *sizeCounts
}

// Snapshots lie sendsPerPair sends apart for each pair, and at least fewestSends, so that they take
// little memory beside the log.
const (
	sendsPerPair = 128
	fewestSends  = 1 << 15
)

// New returns a tally at the start of a replay.
func New(h *history.History) *Tally {
	sizes := sizeCounts{limit: h.Config().Settings.EagerLimit}
	return &Tally{h: h, sizes: sizes, snapshots: []snapshot{{sizes: &sizes}}}
}

// Seek moves the tally to a position, or as near as has been recorded; replay.Last gives all the
// traffic. The cost is in proportion to the messages that it passes for the first time, and
// otherwise to the pairs.
func (t *Tally) Seek(at replay.Position) {
	log := t.h.Sends()
	target := log.Count(at)
	t.pairs = log.Pairs()
	t.volumes = append(t.volumes, make([]volumeByKind, len(t.pairs)-len(t.volumes))...)
	distance := func(counted int) int { return max(counted-target, target-counted) }
	near := slices.MinFunc(t.snapshots, func(a, b snapshot) int { return distance(a.counted) - distance(b.counted) })
	if distance(near.counted)+len(t.volumes) < distance(t.counted) {
		clear(t.volumes[copy(t.volumes, near.volumes):])
		t.counted, t.sizes = near.counted, *near.sizes
	}
	spacing := max(sendsPerPair*len(t.pairs), fewestSends)
	for next := t.snapshots[len(t.snapshots)-1].counted + spacing; next <= target; next += spacing {
		t.countTo(next)
		t.snapshots = append(t.snapshots, snapshot{next, slices.Clone(t.volumes), new(t.sizes)})
	}
	t.countTo(target)
}

func (t *Tally) countTo(target int) {
	low, high, sign := t.counted, target, int64(1)
	if target < t.counted {
		low, high, sign = target, t.counted, -1
	}
	for low < high {
		first := low / history.PageLen * history.PageLen
		t.page = t.h.Sends().Page(low/history.PageLen, t.page[:0])
		for _, send := range t.page[low-first : min(high-first, len(t.page))] {
			v := Volume{sign, datatype.Bytes(sign) * send.Bytes}
			t.volumes[send.Pair].of(send.Collective).add(v)
			t.sizes.class(send.Bytes).of(send.Collective).add(v)
		}
		low = first + history.PageLen
	}
	t.counted = target
}

// Total is all the traffic, with or without that of collectives.
func (t *Tally) Total(collectives bool) (total Volume) {
	for _, class := range t.sizes.classes {
		total.add(class.sum(collectives))
	}
	return total
}

// ByRank is what each rank has sent, and what has been sent to it.
func (t *Tally) ByRank(collectives bool) (sent, received []Volume) {
	sent, received = make([]Volume, t.h.Trace().Ranks()), make([]Volume, t.h.Trace().Ranks())
	for i, p := range t.pairs {
		v := t.volumes[i].sum(collectives)
		sent[p.From].add(v)
		received[p.To].add(v)
	}
	return sent, received
}

// View chooses the ranks of a matrix, and the room that it has.
type View struct {
	Senders, Receivers report.Ranks
	Rows, Columns      int
	Collectives        bool
	// Comm names the only communicator to count. It is empty for all.
	Comm string
}

// Matrix is the traffic from each group of senders to each group of receivers.
type Matrix struct {
	Senders, Receivers report.Grouping
	// Cells is indexed by the senders' group, then the receivers'.
	Cells [][]Volume
	// Most has the most messages of any cell, and the most bytes.
	Most, Total Volume
}

// Matrix groups the ranks so that they fit the view.
func (t *Tally) Matrix(v View) Matrix {
	ranks := t.h.Trace().Ranks()
	m := Matrix{Senders: v.Senders.Group(ranks, v.Rows), Receivers: v.Receivers.Group(ranks, v.Columns)}
	width := m.Receivers.Len()
	cells := make([]Volume, m.Senders.Len()*width)
	for i, p := range t.pairs {
		if m.Senders.Contains(p.From) && m.Receivers.Contains(p.To) && t.isOn(v.Comm, p) {
			cells[m.Senders.Index(p.From)*width+m.Receivers.Index(p.To)].add(t.volumes[i].sum(v.Collectives))
		}
	}
	for row := range m.Senders.Len() {
		m.Cells = append(m.Cells, cells[row*width:(row+1)*width])
	}
	for _, cell := range cells {
		m.Total.add(cell)
		m.Most = Volume{max(m.Most.Messages, cell.Messages), max(m.Most.Bytes, cell.Bytes)}
	}
	return m
}

// Pair is the traffic from one rank to another.
type Pair struct {
	From trace.Rank `json:"from"`
	To   trace.Rank `json:"to"`
	Volume
}

// isOn reports whether a pair is on the communicator with this name. Every pair is on "".
func (t *Tally) isOn(comm string, p history.Pair) bool {
	return comm == "" || t.h.Trace().Comm(p.Comm).Name() == comm
}

// Pairs lists the n pairs with the most bytes on the wire.
func (t *Tally) Pairs(collectives bool, n int) []Pair {
	_, pairs := t.pairsOn("", collectives, n)
	return pairs
}

// OnComm is all the traffic of a replay on the communicator with this name, and its n busiest pairs.
func OnComm(h *history.History, comm string, n int) (Volume, []Pair) {
	t := New(h)
	t.Seek(replay.Last)
	return t.pairsOn(comm, true, n)
}

func (t *Tally) pairsOn(comm string, collectives bool, n int) (total Volume, busiest []Pair) {
	// Two ranks may talk on several communicators. Their traffic on the world needs no entry to be found.
	elsewhere := map[[2]trace.Rank]Volume{}
	for i, p := range t.pairs {
		if ranks := [2]trace.Rank{p.From, p.To}; p.Comm != trace.World && t.isOn(comm, p) {
			v := elsewhere[ranks]
			v.add(t.volumes[i].sum(collectives))
			elsewhere[ranks] = v
		}
	}
	top := report.NewTop[Pair](n)
	offer := func(p history.Pair, v Volume) {
		v.add(elsewhere[[2]trace.Rank{p.From, p.To}])
		delete(elsewhere, [2]trace.Rank{p.From, p.To})
		total.add(v)
		top.Offer(Pair{p.From, p.To, v}, v.onWire())
	}
	for i, p := range t.pairs {
		if p.Comm == trace.World && t.isOn(comm, p) {
			offer(p, t.volumes[i].sum(collectives))
		}
	}
	for _, p := range t.pairs {
		if _, left := elsewhere[[2]trace.Rank{p.From, p.To}]; left {
			offer(p, Volume{})
		}
	}
	return total, top.Items()
}
