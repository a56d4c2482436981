package replaytest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// FullOptions shape a random full trace. The zero value gives a correct program with all that a correct one can have.
type FullOptions struct {
	// Ranks is drawn from 2 to 9 when it is 0, and Phases is 40.
	Ranks, Phases int
	// Lowerable keeps to what can be written for smpirun.
	Lowerable bool
	// Faults adds lines that can be read but are no part of a correct run: arguments that MPI rejects, errors,
	// unsupported calls, threads, and ranks that do not finish.
	Faults bool
}

// RandomFullText is the text of a full trace that depends only on its arguments. Without faults it cannot deadlock,
// because all ranks go through the same phases in one order, and each phase completes what it posts.
func RandomFullText(seed uint64, options FullOptions) string {
	g := &fullText{FullOptions: options, Rand: rand.New(rand.NewPCG(seed, 3))}
	g.Ranks = cmp.Or(g.Ranks, 2+g.IntN(8))
	world := namedGroup{"world", make([]int, g.Ranks)}
	for rank := range world.members {
		world.members[rank] = rank
	}
	g.comms = []namedGroup{world}
	g.text.WriteString("# rankstep trace 1\ntype column vector(3,2,4,int)\ntype columns contiguous(2,column)\n")
	g.all(world, "init")
	g.all(world, "type_commit column")
	g.all(world, "type_commit columns")
	phases := []func(namedGroup){
		g.work, g.dup, g.split, g.construct, g.collective,
		g.blocking, g.exchange, g.requests, g.requests, g.persistent, g.cancel,
	}
	if !g.Lowerable {
		phases = append(phases, g.probe, g.neighbors, g.bridge, g.window, g.ownWindow, g.collective, g.collective)
	}
	for range cmp.Or(g.Phases, 40) {
		pick(g.Rand, phases...)(pick(g.Rand, g.comms...))
	}
	for _, c := range g.comms[1:] {
		g.all(c, "comm_free comm=%s", c.name)
	}
	g.all(world, "type_free columns")
	g.all(world, "type_free column")
	g.all(world, "unfreed group 2")
	if g.Faults {
		g.faults()
	} else {
		g.all(world, "finalize")
	}
	return g.text.String()
}

type fullText struct {
	FullOptions
	*rand.Rand
	text  strings.Builder
	comms []namedGroup // those that phases may use, of two ranks or more
	names int
}

type namedGroup struct {
	name    string
	members []int
}

func commas[T any](items []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(items), "[]"), " ", ",")
}

func (g *fullText) say(rank int, format string, args ...any) {
	if g.IntN(8) == 0 {
		fmt.Fprintf(&g.text, "%d location src/solver.c %d\n", rank, 1+g.IntN(99))
	}
	fmt.Fprintf(&g.text, "%d %s\n", rank, fmt.Sprintf(format, args...))
}

func (g *fullText) all(c namedGroup, format string, args ...any) {
	for _, rank := range c.members {
		g.say(rank, format, args...)
	}
}

// either is the first choice in a lowerable trace, and any in another.
func (g *fullText) either(choices ...string) string {
	if g.Lowerable {
		return choices[0]
	}
	return pick(g.Rand, choices...)
}

func (g *fullText) work(c namedGroup) {
	for _, rank := range c.members {
		g.say(rank, "compute %g", g.Float64()*1e6)
	}
	g.say(c.members[0], "%s", g.either("sleep 1e-4", "iteration_in", "iteration_out", "migrate 9", "IO - write_at 64"))
	g.say(c.members[1], "comm_size")
}

// declare makes a communicator of two or more members, which later phases may use.
func (g *fullText) declare(members []int) namedGroup {
	g.names++
	c := namedGroup{fmt.Sprint("c", g.names), members}
	fmt.Fprintf(&g.text, "comm %s %s\n", c.name, commas(members))
	g.comms = append(g.comms, c)
	return c
}

func (g *fullText) shuffled(c namedGroup) []int {
	members := slices.Clone(c.members)
	g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return members
}

func (g *fullText) dup(c namedGroup) {
	g.all(c, "comm_dup comm=%s => new=%s", c.name, g.declare(c.members).name)
}

func (g *fullText) split(c namedGroup) {
	name, left := pick(g.Rand, "comm_split", "comm_split", "comm_split_type"), g.shuffled(c)
	for color := 0; len(left) > 1; color++ {
		n := 2 + g.IntN(len(left)-1)
		made := g.declare(left[:n])
		for key, rank := range made.members {
			g.say(rank, "%s color=%d key=%d comm=%s => new=%s", name, color, key, c.name, made.name)
		}
		left = left[n:]
	}
	g.all(namedGroup{members: left}, "%s color=null key=0 comm=%s => new=null", name, c.name)
}

func (g *fullText) construct(c namedGroup) {
	name := pick(g.Rand, g.either("comm_create", "comm_idup"), "comm_create", "comm_create_group", "cart_create",
		"cart_sub", "graph_create", "dist_graph_create")
	switch name {
	case "comm_idup":
		g.all(c, "comm_idup comm=%s req=a => new=%s", c.name, g.declare(c.members).name)
		g.all(c, "wait req=a")
	case "comm_create", "comm_create_group":
		members, n := g.shuffled(c), 2+g.IntN(len(c.members)-1)
		made := g.declare(members[:n])
		g.all(made, "%s comm=%s => new=%s", name, c.name, made.name)
		if name == "comm_create" {
			g.all(namedGroup{members: members[n:]}, "comm_create comm=%s => new=null", c.name)
		}
	default:
		g.all(c, "%s comm=%s => new=%s", name, c.name, g.declare(c.members).name)
	}
}

// bridge joins two parts of a communicator by an intercommunicator, uses it and merges it.
func (g *fullText) bridge(c namedGroup) {
	members, n := g.shuffled(c), 1+g.IntN(len(c.members)-1)
	first, second := members[:n], members[n:]
	g.names++
	name := fmt.Sprint("bridge", g.names)
	fmt.Fprintf(&g.text, "comm %s %s/%s\n", name, commas(first), commas(second))
	g.all(c, "intercomm_create => new=%s", name)
	g.say(first[0], "send %d 3 2 int comm=%s", second[0], name)
	g.say(second[0], "recv %d 3 2 int comm=%s", first[0], name)
	for _, groups := range [][2][]int{{first, second}, {second, first}} {
		own, other := groups[0], groups[1]
		g.all(namedGroup{members: own[:len(own)-1]}, "bcast 5 null int comm=%s", name)
		g.say(own[len(own)-1], "bcast 5 root int comm=%s", name)
		g.all(namedGroup{members: other}, "bcast 5 %d int comm=%s", len(own)-1, name)
	}
	g.all(c, "intercomm_merge comm=%s => new=%s", name, g.declare(members).name)
	g.all(c, "comm_free comm=%s", name)
}

func (g *fullText) faults() {
	for rank := range g.Ranks {
		for range 3 {
			g.say(rank, "%s", pick(g.Rand,
				"send null 0 1 int raw=99 => error=rank", "sendRecv 1 null 1 null int int sraw=-7 rraw=99",
				"send 0 -5 1 int => error=tag", "barrier comm=null", "barrier comm=unknown => error=comm",
				"send 0 0 1 -1 type=freed:column", "allgather 1 1 int int rtype=null", "allreduce 1 0 int op=null",
				"wait req=unknown", "wait req=freed:p", "start req=never", "unsupported MPI_File_open",
				"compute 5 thread=2", "recv 0 0 1 int => from=0 tag=0 error=truncate", "barrier comm=self",
				"waitall req=unknown,never,freed:p", "comm_split color=-3 key=0 => error=arg", "bcast 1 99 int",
				"gatherv 1 1 1 0 int int comm=freed:c1", "mrecv 1 int msg=unknown", "cancel req=null",
				"irecv any 5 1 int req=z => from=0", "wait 0 1 -779", "start req=unknown",
				"isend 0 0 1 int sbuf=null req=z => error=buffer", "wait req=z => modified=0x10,0x20",
				"sendRecv 1 null 1 null int int sbuf=0x10 rbuf=0x20", "Win_fence win=null => error=win",
				"Win_create size=4 disp_unit=-1 base=null => error=arg", "Win_free win=freed:w => error=win",
				"comm_dup invalid=newcomm:null => error=arg", "barrier before=init => error=other"))
		}
		for _, line := range pick(g.Rand, []string{"finalize"}, []string{"abort 3"}, []string{"end signal=11"},
			[]string{"end status=1"}, []string{"recv any any 1 int => stuck", "end stopped"},
			[]string{"comm_dup => stuck"}, []string{"end signal=6 first"}) {
			g.say(rank, "%s", line)
		}
	}
}
