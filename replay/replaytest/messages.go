package replaytest

import (
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

const (
	anySource = int(trace.AnySource)
	anyTag    = int(trace.AnyTag)
	// anySourceKey is how a wait must spell any source for SimGrid to find the request.
	anySourceKey = anySource - 1
	// Tags from firstPrivateTag serve one phase each, so an any-source receive cannot take a later message.
	firstPrivateTag = 1 << 20
)

// message is one send and the receive that is meant for it.
type message struct {
	from, to, tag int
	// source and wantedTag are what the receive asks for.
	source, wantedTag int
	payload
}

// message draws one. Its receive may have room to spare, or accept any source without a race.
func (g *generator) message(from, to, tag int) message {
	m := message{from, to, tag, from, tag, g.payload()}
	if g.oneIn(4) {
		m.room += g.upTo(100_000)
	}
	if !g.NoWildcards && g.oneIn(8) {
		m.tag = g.privateTag()
		m.source, m.wantedTag = anySource, m.tag
	}
	return m
}

func (g *generator) privateTag() int {
	g.nextTag++
	return g.nextTag
}

func (g *generator) send(name string, m message) {
	g.say(m.from, name, m.to, m.tag, m.count, m.sendType)
}

func (g *generator) receive(name string, m message) {
	g.say(m.to, name, m.source, m.wantedTag, m.room, m.recvType)
}

// other is any rank but the one given.
func (g *generator) other(rank int) int { return (rank + 1 + g.IntN(g.ranks-1)) % g.ranks }

// relay sends blocking messages, which all ranks handle in one order.
func (g *generator) relay() {
	for range 1 + g.IntN(g.ranks) {
		from := g.IntN(g.ranks)
		m := g.message(from, g.other(from), g.IntN(4))
		if !g.NoWildcards && m.source != anySource && g.oneIn(6) {
			m.wantedTag = anyTag
		}
		if !g.NoPolling && g.oneIn(12) {
			m.room = -1
		}
		g.send("send", m)
		g.receive("recv", m)
	}
}

// permute has all ranks send and receive at once, some perhaps with themselves.
func (g *generator) permute() {
	to, from := g.Perm(g.ranks), make([]int, g.ranks)
	for rank, peer := range to {
		from[peer] = rank
	}
	p := g.payload()
	for rank := range g.ranks {
		g.say(rank, "sendRecv", p.count, to[rank], p.room, from[rank], p.sendType, p.recvType)
	}
}

// headToHead has two ranks both send before they receive, which works only with buffering.
func (g *generator) headToHead() {
	a, count := g.IntN(g.ranks), g.upTo(1000)
	b := g.other(a)
	small := payload{count, count, datatype.Double, datatype.Double}
	there, back := message{a, b, 1, a, 1, small}, message{b, a, 2, b, 2, small}
	g.send("send", there)
	g.send("send", back)
	g.receive("recv", there)
	g.receive("recv", back)
}

// race has several ranks send to one, which takes their messages as they come.
func (g *generator) race() {
	ranks := g.Perm(g.ranks)[:2+g.IntN(g.ranks-1)]
	tag, p := g.privateTag(), g.payload()
	for _, from := range ranks[1:] {
		m := message{from, ranks[0], tag, anySource, tag, p}
		m.count /= 1 + g.IntN(3)
		g.send("send", m)
		g.receive("recv", m)
	}
}

// request is one end of a non-blocking message.
type request struct {
	message
	receives bool
	// twin marks requests that share their key, as the two ends of a message within a rank do.
	// They are never tested: in SimGrid, a test that succeeds can swallow the wait for the other.
	twin bool
}

// batch posts non-blocking messages in any order, and leaves them open.
func (g *generator) batch() {
	g.complete()
	g.open = make([][]request, g.ranks)
	for tag := range 1 + g.IntN(2*g.ranks) {
		m, twin := g.message(g.IntN(g.ranks), g.IntN(g.ranks), tag), g.oneIn(6)
		for {
			g.open[m.from] = append(g.open[m.from], request{m, false, twin || m.from == m.to})
			g.open[m.to] = append(g.open[m.to], request{m, true, twin || m.from == m.to})
			if !twin || g.oneIn(2) {
				break
			}
			m.count /= 2
		}
	}
	for _, requests := range g.open {
		g.shuffle(requests)
		for _, r := range requests {
			if r.receives {
				g.receive("irecv", r.message)
			} else {
				g.send("isend", r.message)
			}
		}
	}
}

func (g *generator) shuffle(requests []request) {
	g.Shuffle(len(requests), func(i, j int) { requests[i], requests[j] = requests[j], requests[i] })
}

// complete closes all open requests, one by one or together, perhaps after testing some.
func (g *generator) complete() {
	for rank, requests := range g.open {
		g.shuffle(requests)
		for _, r := range requests {
			if !g.NoPolling && !r.twin && g.oneIn(5) {
				g.name(rank, "test", r)
			}
		}
		named := pick(g.Rand, 0, len(requests), g.IntN(len(requests)+1))
		for _, r := range requests[:named] {
			g.name(rank, "wait", r)
		}
		rest := requests[named:]
		if len(rest) == 0 {
			continue
		}
		// Only a waitall may follow repeated tests: after a success they can leave SimGrid nothing to wait for.
		if i := slices.IndexFunc(rest, func(r request) bool { return !r.twin }); i >= 0 && !g.NoPolling && g.oneIn(6) {
			for range 1 + g.IntN(3) {
				g.name(rank, "test", rest[i])
			}
		}
		if g.oneIn(2) {
			g.say(rank, "waitall")
		} else {
			g.say(rank, "waitall", len(rest))
		}
	}
	g.open = nil
}

// name writes a wait or test for a request.
func (g *generator) name(rank int, action string, r request) {
	if r.receives && r.source == anySource {
		r.from = anySourceKey
	}
	g.say(rank, action, r.from, r.to, r.tag)
}
