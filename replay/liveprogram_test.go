package replay_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// liveProgram is a random correct program, written both as a script for testdata/interpreter.c and as a
// full trace. All ranks go through its phases in one order, so it cannot deadlock.
type liveProgram struct {
	*rand.Rand
	ranks         int
	script, trace strings.Builder
	comms         []liveComm
	handles       int
	// waits are the calls that complete the requests of earlier phases.
	waits [][]liveCall
}

type liveComm struct {
	name    string
	handle  int
	members []int
}

// liveCall is one line of the script. Its peers are ranks of the communicator. A split has its colour in
// peer and its key in tag. The handle is that of the request or the new communicator.
type liveCall struct {
	rank                            int
	name                            string
	comm, peer, source, tag, handle int
	inPlace                         bool
	out, in                         liveSide
	line                            string // in the trace, after the rank
}

type liveSide struct {
	count, typ int
	counts     []int
}

// liveTypes are the interpreter's. The derived ones all hold six ints, which make one unit of data.
var liveTypes = []string{"int", "strided", "packed6", "uneven"}

const liveDeclarations = `# rankstep trace 1
type strided vector(3,2,4,int)
type packed6 contiguous(6,int)
type uneven indexed([2,4],[0,3],int)
`

func newLiveProgram(seed uint64) *liveProgram {
	p := &liveProgram{Rand: rand.New(rand.NewPCG(seed, 16)), handles: 2}
	p.ranks = 2 + p.IntN([]int{5, 11, 19}[seed%3])
	p.trace.WriteString(liveDeclarations)
	p.comms = []liveComm{{"world", 0, upTo(p.ranks)}, {"self", 1, []int{p.IntN(p.ranks)}}}
	for phase := range 50 {
		comm := p.comms[p.IntN(len(p.comms))]
		if other := p.comms[p.IntN(len(p.comms))]; len(other.members) > len(comm.members) {
			comm = other
		}
		p.computeOnSome(comm)
		switch choice := p.IntN(10); {
		case phase < 3 || choice == 0:
			p.construct(comm)
		case choice < 4:
			p.exchange(comm)
		default:
			p.collective(comm, p.anyCollective())
		}
		for len(p.waits) > 0 && (p.IntN(2) == 0 || phase == 49) {
			at := p.IntN(len(p.waits))
			p.add(p.waits[at]...)
			p.waits = slices.Delete(p.waits, at, at+1)
		}
	}
	return p
}

func (p *liveProgram) computeOnSome(comm liveComm) {
	for _, rank := range comm.members {
		if flops := p.IntN(3_000_000); p.IntN(3) == 0 {
			p.add(liveCall{rank: rank, name: "compute", out: liveSide{count: flops},
				line: fmt.Sprint("compute ", flops)})
		}
	}
}

func upTo(n int) []int { return each(n, func(i int) int { return i }) }

func each[T any](n int, value func(int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func joined[T any](values []T, separator string) string {
	return strings.Join(each(len(values), func(i int) string { return fmt.Sprint(values[i]) }), separator)
}

func (p *liveProgram) add(calls ...liveCall) {
	for _, c := range calls {
		length, inPlace := max(len(c.out.counts), len(c.in.counts)), 0
		if c.inPlace {
			inPlace, c.line = 1, c.line+" inplace"
		}
		fmt.Fprintln(&p.script, c.rank, c.name, c.comm, c.peer, c.source, c.tag, c.handle, inPlace, length)
		for _, s := range []liveSide{c.out, c.in} {
			fmt.Fprintln(&p.script, s.count, s.typ, joined(append(s.counts, make([]int, length-len(s.counts))...), " "))
		}
		fmt.Fprintln(&p.trace, c.rank, c.line)
	}
}

func (p *liveProgram) newHandle() int {
	p.handles++
	return p.handles
}

// units is an amount of data, from none to well past the eager limit.
func (p *liveProgram) units() int { return p.IntN([]int{3, 10, 200, 700, 4000, 14000}[p.IntN(6)]) }

func sideOf(units, typ int) liveSide {
	if typ == 0 {
		units *= 6
	}
	return liveSide{count: units, typ: typ}
}

func listOf(n, typ int, units func(int) int) liveSide {
	s := liveSide{typ: typ, counts: each(n, func(i int) int { return sideOf(units(i), typ).count })}
	for _, count := range s.counts {
		s.count += count
	}
	return s
}

func (s liveSide) String() string {
	if s.counts != nil {
		return joined(s.counts, " ")
	}
	return fmt.Sprint(s.count)
}

func (p *liveProgram) construct(parent liveComm) {
	n := len(parent.members)
	zero, own := func(int) int { return 0 }, func(i int) int { return i }
	switch p.IntN(7) {
	case 0:
		p.divide(parent, liveCall{name: "comm_dup"}, zero, own)
	case 1, 2:
		chosen := p.Perm(n)[:1+p.IntN(n)]
		place := func(i int) int { return slices.Index(chosen, i) }
		c := liveCall{name: []string{"comm_create", "comm_create_group"}[p.IntN(2)], out: liveSide{counts: chosen}}
		p.divide(parent, c, func(i int) int { return min(place(i), 0) }, place)
	case 3:
		rows := 1 + p.IntN(min(n, 3))
		columns := n / rows
		grid := p.divide(parent, liveCall{name: "cart_create", out: liveSide{counts: []int{rows, columns}}},
			func(i int) int { return -min(i/(rows*columns), 1) }, own)[0]
		p.divide(grid, liveCall{name: "cart_sub", out: liveSide{counts: []int{0, 1}}},
			func(i int) int { return i / columns }, own)
		p.divide(grid, liveCall{name: "cart_sub", out: liveSide{counts: []int{1, 0}}},
			func(i int) int { return i % columns }, own)
	case 4:
		// Each rank has a host of its own. SMPI lets the messages of these communicators match those of any
		// other, so they are not used.
		known := len(p.comms)
		p.divide(parent, liveCall{name: "comm_split_type"}, own, own)
		p.comms = p.comms[:known]
	default:
		colors := each(n, func(int) int { return p.IntN(7)/2 - p.IntN(2) })
		keys := each(n, func(int) int { return p.IntN(n) })
		p.divide(parent, liveCall{name: "comm_split"},
			func(i int) int { return colors[i] }, func(i int) int { return keys[i] })
	}
}

// divide has a constructor make a communicator for each colour that is not negative, in the order of the keys.
func (p *liveProgram) divide(parent liveComm, c liveCall, color, key func(member int) int) (made []liveComm) {
	c.comm, c.handle = parent.handle, p.newHandle()
	order := upTo(len(parent.members))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Or(color(i)-color(j), key(i)-key(j)) })
	names := map[int]string{}
	for _, i := range order {
		if color(i) < 0 {
			continue
		}
		if names[color(i)] == "" {
			names[color(i)] = fmt.Sprintf("c%d.%d", c.handle, color(i))
			made = append(made, liveComm{name: names[color(i)], handle: c.handle})
		}
		made[len(made)-1].members = append(made[len(made)-1].members, parent.members[i])
	}
	for _, comm := range made {
		fmt.Fprintln(&p.trace, "comm", comm.name, joined(comm.members, ","))
	}
	for i, rank := range parent.members {
		c.rank, c.peer, c.tag = rank, color(i), key(i)
		c.line = fmt.Sprintf("%s comm=%s => new=%s", c.name, parent.name, cmp.Or(names[color(i)], "null"))
		if c.name != "comm_create_group" || color(i) >= 0 {
			p.add(c)
		}
	}
	p.comms = append(p.comms, made...)
	return made
}

// exchange has each member send to the one some way ahead.
func (p *liveProgram) exchange(comm liveComm) {
	n := len(comm.members)
	if n == 1 {
		return
	}
	distance, tag, style, first := 1+p.IntN(n-1), p.IntN(3), p.IntN(4), p.newHandle()
	second, units := p.newHandle(), each(n, func(int) int { return p.units() })
	var waits []liveCall
	for i, rank := range comm.members {
		c := liveCall{rank: rank, comm: comm.handle, peer: (i + distance) % n, source: (i + n - distance) % n, tag: tag}
		c.out, c.in = sideOf(units[i], p.IntN(4)), sideOf(units[c.source]+p.IntN(2), p.IntN(4))
		to, from := comm.members[c.peer], comm.members[c.source]
		post := func(name string, handle int) {
			peer, s := to, c.out
			if strings.HasSuffix(name, "recv") {
				peer, s = from, c.in
			}
			c.name, c.handle = name, handle
			c.line = fmt.Sprintf("%s %d %d %v %s comm=%s", name, peer, tag, s, liveTypes[s.typ], comm.name)
			if handle != 0 {
				c.line += fmt.Sprint(" req=r", handle)
			}
			p.add(c)
		}
		switch style {
		case 0:
			c.name, c.line = "sendRecv", fmt.Sprintf("sendRecv %v %d %v %d %s %s stag=%d rtag=%[7]d comm=%s",
				c.out, to, c.in, from, liveTypes[c.out.typ], liveTypes[c.in.typ], tag, comm.name)
			p.add(c)
		case 1:
			post("irecv", first)
			post("send", 0)
			waits = append(waits, waitFor(rank, first))
		case 2:
			post("isend", first)
			post("recv", 0)
			waits = append(waits, waitFor(rank, first))
		default:
			post("irecv", first)
			post("isend", second)
			waits = append(waits, liveCall{rank: rank, name: "waitall", handle: first, out: liveSide{count: 2},
				line: fmt.Sprintf("waitall req=r%d,r%d", first, second)})
		}
	}
	p.waits = append(p.waits, waits)
}

func waitFor(rank, handle int) liveCall {
	return liveCall{rank: rank, name: "wait", handle: handle, line: fmt.Sprint("wait req=r", handle)}
}

// liveCollectives has the line of each collective. OUT and IN stand for the counts of a side, SSUM and RSUM for
// their totals, STYPE and RTYPE for their types, and EACH for a list of types.
var liveCollectives = []struct{ name, line string }{
	{"barrier", "barrier"},
	{"bcast", "bcast OUT ROOT STYPE"},
	{"reduce", "reduce OUT 0 ROOT STYPE op=own"},
	{"allreduce", "allreduce OUT 0 STYPE op=own"},
	{"allreduce", "allreduce OUT 0 STYPE op=own"},
	{"scan", "scan OUT 0 STYPE op=own"},
	{"exscan", "exscan OUT 0 STYPE op=own"},
	{"reduce_scatter", "reducescatter OUT 0 STYPE op=own"},
	{"reduce_scatter_block", "reducescatter_block OUT 0 STYPE op=own"},
	{"gather", "gather OUT IN ROOT STYPE RTYPE"},
	{"gatherv", "gatherv OUT IN ROOT STYPE RTYPE"},
	{"scatter", "scatter OUT IN ROOT STYPE RTYPE"},
	{"scatterv", "scatterv OUT IN ROOT STYPE RTYPE"},
	{"allgather", "allgather OUT IN STYPE RTYPE"},
	{"allgatherv", "allgatherv OUT IN STYPE RTYPE"},
	{"alltoall", "alltoall OUT IN STYPE RTYPE"},
	{"alltoallv", "alltoallv SSUM OUT RSUM IN STYPE RTYPE"},
	{"alltoallw", "alltoallv SSUM OUT RSUM IN byte byte stypes=EACH rtypes=EACH"},
}

// A liveCollective is what all members of a call agree on.
type liveCollective struct {
	// kind is an index of liveCollectives.
	kind, units, sharedType int
	// oneType has all members use sharedType on both sides.
	oneType, nonBlocking, inPlace bool
}

func (p *liveProgram) anyCollective() liveCollective {
	return liveCollective{kind: p.IntN(len(liveCollectives)), units: 1 + p.units(), sharedType: p.IntN(4),
		nonBlocking: p.IntN(4) == 0, inPlace: p.IntN(3) == 0}
}

func (p *liveProgram) collective(comm liveComm, call liveCollective) {
	n, kind := len(comm.members), liveCollectives[call.kind]
	root, units, handle, sharedType := p.IntN(n), call.units, p.newHandle(), call.sharedType
	parts := each(n, func(int) int { return p.IntN(units + 1) })
	part := func(i int) int { return parts[i] }
	inPlace := call.inPlace && kind.name != "barrier" && kind.name != "bcast"
	var waits []liveCall
	for i, rank := range comm.members {
		c := liveCall{rank: rank, name: kind.name, comm: comm.handle, peer: root, handle: handle}
		c.inPlace = inPlace && (i == root || !strings.Contains(kind.line, "ROOT"))
		outType, inType := p.IntN(4), p.IntN(4)
		bruckMayOverflow := kind.name == "alltoall" && n >= 16
		if call.oneType || strings.Contains(kind.line, "op=") || bruckMayOverflow {
			outType, inType = sharedType, sharedType
		}
		// In place, SMPI overruns a buffer in these two if the type has gaps.
		if kind.name == "alltoallw" || kind.name == "alltoallv" && inType%2 == 1 {
			c.inPlace = false
		}
		c.out, c.in = sideOf(units, outType), sideOf(units, inType)
		between := func(j int) int { return parts[(i+j)%n] }
		switch kind.name {
		case "gatherv", "allgatherv":
			c.out, c.in = sideOf(parts[i], outType), listOf(n, inType, part)
		case "scatterv", "reduce_scatter":
			c.out, c.in = listOf(n, outType, part), sideOf(parts[i], inType)
		case "alltoallv":
			c.out, c.in = listOf(n, outType, between), listOf(n, inType, between)
		case "alltoallw":
			c.out = listOf(n, 1, func(j int) int { return 24 * between(j) })
			c.in = c.out
		}
		out, in := c.out, c.in
		if kind.name == "alltoallw" { // the trace counts items of each block's type
			out = liveSide{counts: each(n, func(j int) int { return sideOf(between(j), j%4).count })}
			in = out
		}
		c.line = strings.NewReplacer("OUT", out.String(), "IN", in.String(), "ROOT", fmt.Sprint(root),
			"STYPE", liveTypes[outType], "RTYPE", liveTypes[inType], "SSUM", fmt.Sprint(c.out.count),
			"RSUM", fmt.Sprint(c.in.count), "EACH", joined(each(n, func(j int) string { return liveTypes[j%4] }), ","),
		).Replace(kind.line) + " comm=" + comm.name
		if call.nonBlocking {
			c.name, c.line = "i"+c.name, fmt.Sprint("i", c.line, " req=r", handle)
			waits = append(waits, waitFor(rank, handle))
		}
		p.add(c)
	}
	p.waits = append(p.waits, waits)
}
