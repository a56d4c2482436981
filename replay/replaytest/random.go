package replaytest

import (
	"cmp"
	"math"
	"math/rand/v2"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/trace"
)

// Options shape a random program. The zero value allows everything.
type Options struct {
	// Ranks is drawn from 2 to 32 when it is 0.
	Ranks int
	// Phases is the length of the program, 30 when it is 0. A phase gives each rank up to a few actions.
	Phases int
	// Safe makes a program that has no wildcard race and finishes even if no send is buffered.
	Safe bool
	// NoPolling leaves out tests and receives of unknown size, and NoWildcards any-source and any-tag receives.
	NoPolling, NoWildcards bool
	// Ties makes all computations equal, so that much depends on the order within an instant.
	Ties bool
	// Collectives, if set, are the blocking kinds to draw from, and then fill half of the phases.
	Collectives []trace.Kind
	// Edges are more payload sizes to draw on both sides of, such as a changed threshold.
	Edges []int
	// Algorithms are those of the replay, so that calls on which SimGrid aborts can be avoided.
	Algorithms collective.Choice
}

// Random is a correct program that depends only on its arguments, and that SimGrid 3.32 replays
// correctly. It cannot deadlock, because all ranks go through the same phases in one order
// and a phase waits only for what it or an earlier one has posted.
func Random(seed uint64, options Options) Trace {
	ranks := options.Ranks
	if ranks == 0 {
		random := rand.New(rand.NewPCG(seed, 0))
		ranks = 2 + random.IntN(pick(random, 3, 7, 31, 31))
		if random.IntN(8) == 0 {
			ranks = pick(random, 16, 32)
		}
	}
	return program(ranks, func(s script) {
		g := generator{script: s, Options: options, Rand: rand.New(rand.NewPCG(seed, 1)), nextTag: firstPrivateTag}
		for range cmp.Or(options.Phases, 30) {
			g.phase()
		}
		g.complete()
	})
}

type generator struct {
	script
	Options
	*rand.Rand
	// open holds each rank's requests, which may stay open through later phases.
	open    [][]request
	nextTag int
}

func (g *generator) phase() {
	if g.Collectives != nil && g.oneIn(2) {
		g.collective()
		return
	}
	phases := []func(){g.work, g.work, g.relay, g.relay, g.batch, g.batch, g.permute,
		g.collective, g.collective, g.collective}
	if !g.Safe {
		phases = append(phases, g.headToHead)
		if !g.NoWildcards {
			phases = append(phases, g.race)
		}
	}
	pick(g.Rand, phases...)()
	if g.oneIn(2) {
		g.complete()
	}
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// upTo is spread evenly over the orders of magnitude from 1 to limit.
func (g *generator) upTo(limit int) int {
	return g.IntN(limit>>g.IntN(int(math.Log2(float64(limit))))) + 1
}

// work lets some ranks compute or sleep. Equal amounts are common, as they make ties.
func (g *generator) work() {
	common := g.upTo(4_000_000)
	for rank := range g.ranks {
		switch choice := g.IntN(8); {
		case choice < 5 && g.Ties:
			g.say(rank, "compute", 100_000) // as long as a poll
		case choice < 3:
			g.say(rank, "compute", common)
		case choice < 5:
			g.say(rank, "compute", float64(g.upTo(40_000_000)-1)/8)
		case choice == 5:
			g.say(rank, "sleep", pick(g.Rand, 0, 1e-10, 1e-4, float64(g.upTo(5000))/1e6))
		}
	}
}

// envelope is what SimGrid adds to a payload before it looks up the network's factors.
const envelope = 16

// edges are the payloads at which SimGrid changes a factor, a protocol or an algorithm.
var edges = []int{
	257 - envelope, 732 - envelope, 1426 - envelope, 3484 - envelope, 5776 - envelope,
	9376 - envelope, 15424 - envelope, 65472 - envelope, 65536, 65536,
	2, 4, 16, 64, 256, 512, 4096, 32768, 524288, 1048576,
}

// payload is the size of a message, as its sender and its receiver describe it.
type payload struct {
	count, room        int
	sendType, recvType datatype.ID
}

// types have sizes from 1 to 16 bytes: double, int, char, short, long, byte and double complex.
var types = []datatype.ID{0, 1, 2, 3, 4, 6, 26}

func sizeOf(id datatype.ID) int { return int(id.Size()) }

// count is a number of items whose size is often just below, at or just above an edge.
func (g *generator) count(id datatype.ID) int {
	switch choice := g.IntN(12); {
	case choice == 0:
		return 0
	case choice < 3 && g.Edges != nil:
		return max(pick(g.Rand, g.Edges...)/sizeOf(id)+g.IntN(3)-1, 0)
	case choice < 8:
		return max(pick(g.Rand, edges...)/sizeOf(id)+g.IntN(3)-1, 0)
	default:
		return g.upTo(400_000) / sizeOf(id)
	}
}

// payload draws a size. One side may count in bytes what the other counts in items.
func (g *generator) payload() payload {
	id := pick(g.Rand, types...)
	count := g.count(id)
	switch g.IntN(5) {
	case 0:
		return payload{count, count * sizeOf(id), id, datatype.Byte}
	case 1:
		return payload{count * sizeOf(id), count, datatype.Byte, id}
	default:
		return payload{count, count, id, id}
	}
}
