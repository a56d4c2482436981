package replaytest

import (
	"fmt"
	"slices"
	"strings"
)

// A transfer is a message, with the fields of its two ends from the peer on.
type transfer struct {
	from, to, tag, bytes int
	send, receive        string
}

func (t transfer) status() string {
	return fmt.Sprintf("from=%d tag=%d bytes=%d", t.from, t.tag, t.bytes)
}

// transfer may give the receive wildcards, so its status must be told. Tags are few, so that they collide.
func (g *fullText) transfer(c namedGroup, from, to int) transfer {
	t := transfer{from: from, to: to, tag: g.IntN(3)}
	count := pick(g.Rand, 0, 1, 30, 700, 4000) + g.IntN(3)
	t.bytes = 48 * count
	data := func() string {
		return pick(g.Rand, fmt.Sprint(count, " columns"), fmt.Sprint(2*count, " -1 type=column"),
			fmt.Sprint(12*count, " int"), fmt.Sprint(12*count, " 1"))
	}
	t.send = fmt.Sprintf("%d %d %s comm=%s", to, t.tag, data(), c.name)
	t.receive = fmt.Sprintf("%v %v %s comm=%s",
		pick[any](g.Rand, from, from, "any"), pick[any](g.Rand, t.tag, t.tag, "any"), data(), c.name)
	return t
}

func (g *fullText) anyTransfer(c namedGroup) transfer {
	members := g.shuffled(c)
	return g.transfer(c, members[0], members[1])
}

func (g *fullText) blocking(c namedGroup) {
	t := g.anyTransfer(c)
	g.say(t.from, "%s %s", g.either("send", "Ssend", "bsend"), t.send)
	g.say(t.to, "recv %s => %s", t.receive, t.status())
	g.say(t.to, "send null 0 1 int comm=%s", c.name)
}

// exchange shifts data along the members, whose ends may be joined.
func (g *fullText) exchange(c namedGroup) {
	n, tag, count, joined := len(c.members), g.IntN(3), 1+g.IntN(9000), g.IntN(2) == 0
	at := func(i int) any {
		if !joined && (i < 0 || i == n) {
			return "null"
		}
		return c.members[(i+n)%n]
	}
	name := pick(g.Rand, "sendRecv", "isendRecv")
	for i, rank := range c.members {
		line := fmt.Sprintf("%s %d %v %d %v column int stag=%d rtag=%d comm=%s",
			name, count, at(i+1), 6*count, at(i-1), tag, tag, c.name)
		if name == "sendRecv" {
			g.say(rank, "%s", line)
		} else {
			g.say(rank, "%s req=x", line)
			g.say(rank, "wait req=x")
		}
	}
}

// requests has one rank receive several messages, and complete them in any order and by any call.
func (g *fullText) requests(c namedGroup) {
	members := g.shuffled(c)
	to, transfers, names := members[0], map[string]transfer{}, []string{"a", "b", "c"}[:1+g.IntN(3)]
	for _, name := range names {
		t := g.transfer(c, pick(g.Rand, members[1:]...), to)
		transfers[name] = t
		g.say(to, "irecv %s req=%s", t.receive, name)
		g.say(t.from, "%s %s req=%s", g.either("isend", "ISsend", "ibsend"), t.send, name)
	}
	for _, name := range names {
		g.say(transfers[name].from, "wait req=%s", name)
	}
	array := commas(names)
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	for len(names) > 0 {
		call := pick(g.Rand, "wait", "test", "waitall", "testall", "waitAny", "testany", "waitsome", "testsome")
		n := 1
		if strings.HasSuffix(call, "all") || strings.HasSuffix(call, "some") {
			n += g.IntN(len(names))
		}
		var sources, tags []int
		for _, name := range names[:n] {
			sources, tags = append(sources, transfers[name].from), append(tags, transfers[name].tag)
		}
		taken, result := commas(names[:n]), fmt.Sprintf("from=%s tag=%s", commas(sources), commas(tags))
		switch call {
		case "waitall", "testall":
			taken, result = "null,"+taken, strings.ReplaceAll(result, "=", "=-,")
		case "waitAny", "testany", "waitsome", "testsome":
			taken, result = array, "req="+taken+" "+result
		}
		if strings.HasPrefix(call, "test") {
			if n := 1 + g.IntN(999); n%2 == 0 {
				g.say(to, "%s req=%s => done=no polls=%d", call, taken, n)
			} else {
				g.say(to, "%s req=%s => done=no seconds=%de-7", call, taken, n)
			}
		}
		g.say(to, "%s req=%s => %s", call, taken, result)
		names = names[n:]
	}
	if g.IntN(4) == 0 {
		g.say(to, "waitAny req=%s => req=null", array)
	}
}

func (g *fullText) persistent(c namedGroup) {
	there := g.anyTransfer(c)
	back := g.transfer(c, there.to, there.from)
	ends := [][2]transfer{{there, back}, {back, there}}
	for _, end := range ends {
		g.say(end[0].from, "%s %s req=p", g.either("send_init", "ssend_init", "bsend_init"), end[0].send)
		g.say(end[0].from, "recv_init %s req=q", end[1].receive)
	}
	for range 1 + g.IntN(3) {
		for _, end := range ends {
			g.say(end[0].from, "%s req=q,p", pick(g.Rand, "start", "startall"))
			g.say(end[0].from, "waitall req=p,q => from=-,%d tag=-,%d", end[1].from, end[1].tag)
		}
	}
	for _, end := range ends {
		g.say(end[0].from, "request_free req=p")
		g.say(end[0].from, "request_free req=q")
	}
}

func (g *fullText) cancel(c namedGroup) {
	rank := pick(g.Rand, c.members...)
	g.say(rank, "irecv any 99 1 int comm=%s req=a", c.name)
	g.say(rank, "cancel req=a")
	g.say(rank, "%s", pick(g.Rand, "wait req=a => cancelled", "waitall req=a,null => cancelled=a",
		"test req=a => done=yes cancelled"))
}

func (g *fullText) probe(c namedGroup) {
	t := g.anyTransfer(c)
	g.say(t.from, "send %s", t.send)
	call := pick(g.Rand, "probe", "iprobe", "mprobe", "improbe")
	line := fmt.Sprintf("%s any %d comm=%s", call, t.tag, c.name)
	matched := strings.HasSuffix(call, "mprobe")
	if matched {
		line += " msg=m"
	}
	if call[0] == 'i' {
		g.say(t.to, "%s => done=no", line)
	}
	g.say(t.to, "%s => %s", line, t.status())
	switch {
	case !matched:
		g.say(t.to, "recv %s => %s", t.receive, t.status())
	case g.IntN(2) == 0:
		g.say(t.to, "mrecv %d int msg=m", t.bytes/4)
	default:
		g.say(t.to, "imrecv %d int msg=m req=a", t.bytes/4)
		g.say(t.to, "wait req=a")
	}
}

// together has each member make a collective call, blocking or not.
func (g *fullText) together(c namedGroup, call func(member int) string) {
	blocks := g.Lowerable || g.IntN(2) == 0
	for member, rank := range c.members {
		if blocks {
			g.say(rank, "%s comm=%s", call(member), c.name)
		} else {
			g.say(rank, "i%s comm=%s req=a", call(member), c.name)
			g.say(rank, "wait req=a")
		}
	}
}

func (g *fullText) collective(c namedGroup) {
	if g.Lowerable {
		c = g.comms[0]
	}
	n := len(c.members)
	count, displs := 1+g.IntN(500), make([]int, n)
	for i := range displs {
		displs[i] = (n - 1 - i) * (6*count + 8)
	}
	fill := strings.NewReplacer("COUNTS", strings.Repeat(fmt.Sprint(" ", count), n), "COUNT", fmt.Sprint(count),
		"SIX", fmt.Sprint(6*count), "ROOT", fmt.Sprint(g.IntN(n)), "TOTAL", fmt.Sprint(n*count),
		"DISPLS", commas(displs), "TYPES", commas(slices.Repeat([]string{"int"}, n)),
		"OFFSETS", strings.ReplaceAll(commas(displs), ",", "0,")+"0")
	line := fill.Replace(pick(g.Rand,
		"barrier", "bcast COUNT ROOT column", "reduce COUNT 1e4 ROOT double op=max",
		"allreduce COUNT 0 double op=sum inplace", "scan COUNT 0 int op=prod", "exscan COUNT 0 int op=mine",
		"gather COUNT SIX ROOT column int", "scatter SIX COUNT ROOT int column",
		"allgather COUNT SIX -1 -1 stype=column rtype=int", "allgather 0 COUNT int int inplace",
		"alltoall COUNT COUNT double double", "gatherv SIXCOUNTS ROOT int column displs=DISPLS",
		"scattervCOUNTS SIX ROOT column int displs=DISPLS", "allgatherv COUNTCOUNTS int int displs=DISPLS",
		"alltoallv TOTALCOUNTS TOTALCOUNTS int int sdispls=DISPLS rdispls=DISPLS",
		"alltoallv TOTALCOUNTS TOTALCOUNTS stypes=TYPES rtypes=TYPES sdispls=OFFSETS rdispls=OFFSETS",
		"reducescatterCOUNTS 0 int op=sum", "reducescatter_block COUNT 0 int op=min"))
	g.together(c, func(int) string { return line })
}

// neighbors has each member send to the next in a line.
func (g *fullText) neighbors(c namedGroup) {
	line := pick(g.Rand, "neighbor_allgather 2 12 column int", "neighbor_alltoall 3 3 double double",
		"neighbor_allgatherv 2 2 int int displs=1", "neighbor_alltoallv 4 4 int int sdispls=0 rdispls=2")
	padded := strings.Split("null,"+commas(c.members)+",null", ",")
	g.together(c, func(i int) string { return fmt.Sprintf("%s sources=%s dests=%s", line, padded[i], padded[i+2]) })
}

func (g *fullText) window(c namedGroup) {
	members, on := g.shuffled(c), fmt.Sprintf("comm=%s win=w.%s", c.name, c.name)
	origin, target := members[0], members[1]
	epoch := pick(g.Rand, []string{"Win_lock", "Win_flush", "Win_flush_local", "Win_unlock"},
		[]string{"Win_lock_all", "Win_flush_all", "Win_flush_local_all", "Win_unlock_all"},
		[]string{"Win_start", "Win_complete"})
	g.all(c, "Win_fence %s", on)
	g.say(target, "Win_post %s", on)
	g.say(origin, "%s %s", epoch[0], on)
	for range 3 {
		call := pick(g.Rand, "Put", "Get", "Accumulate", "Get_accumulate", "Compare_and_swap",
			"Rput", "Rget", "Raccumulate", "Rget_accumulate")
		line := fmt.Sprintf("%s %d 0 1 int %s", call, target, on)
		if strings.Contains(call, "ccumulate") {
			line += " op=sum"
		}
		if call[0] != 'R' {
			g.say(origin, "%s", line)
			continue
		}
		g.say(origin, "%s req=a", line)
		g.say(origin, "wait req=a")
	}
	for _, call := range epoch[1:] {
		g.say(origin, "%s %s", call, on)
	}
	g.say(target, "Win_wait %s", on)
	g.all(c, "Win_fence %s", on)
}

// ownWindow creates a window, uses it in an epoch of each sort, and frees it.
func (g *fullText) ownWindow(c namedGroup) {
	g.names++
	name, members := fmt.Sprint("win", g.names), g.shuffled(c)
	origin, target, on := members[0], members[1], fmt.Sprintf("comm=%s win=%[1]s", name)
	put := func() {
		g.say(origin, "Put %d 0 6 int sbuf=0x8000 tdisp=%d %s %s", target, g.IntN(4),
			pick(g.Rand, "tcount=6 ttype=int", "tcount=1 ttype=column"), on)
	}
	fmt.Fprintf(&g.text, "comm %s %s\n", name, commas(c.members))
	g.all(c, "Win_create %s comm=%s win=%s => new=%[3]s",
		pick(g.Rand, "size=64 disp_unit=4 base=0x1000", "size=64 disp_unit=1", "dynamic"), c.name, name)

	g.all(c, "Win_fence assert=nostore,noprecede %s", on)
	put()
	g.all(c, "Win_fence assert=nosucceed %s", on)

	g.say(target, "Win_post group=%d %s", origin, on)
	g.say(target, "Win_test %s => done=no polls=3", on)
	g.say(origin, "Win_start group=%d %s", target, on)
	put()
	g.say(origin, "Win_complete %s", on)
	g.say(target, "Win_test %s => done=yes", on)
	g.say(target, "Win_start group=empty %s", on)
	g.say(target, "Win_complete %s", on)

	g.say(origin, "Win_lock target=%d lock=%s %s", target, pick(g.Rand, "shared", "exclusive"), on)
	g.say(origin, "Get %d 0 1 int rbuf=0x8000 tdisp=0 tcount=1 ttype=int %s", target, on)
	g.say(origin, "Win_unlock target=%d %s", target, on)
	g.all(c, "Win_free %s", on)
}
