package replaytest

import (
	"math/rand/v2"

	"rankstep/datatype"
	"rankstep/trace"
)

// A Workload has the communication pattern of a kind of application. Its length is in
// proportion to the iterations, and it needs at least two ranks.
type Workload func(ranks, iterations int) Trace

// iterate is the program that repeats a step. The step's work lets a rank compute for about
// some flops, give or take a tenth, since the ranks of a real run are never in lockstep.
func iterate(ranks, iterations int, step func(s script, iteration int, work func(rank, flops int))) Trace {
	return program(ranks, func(s script) {
		random := rand.New(rand.NewPCG(uint64(ranks), 0))
		work := func(rank, flops int) { s.say(rank, "compute", flops*9/10+random.IntN(flops/5)) }
		for iteration := range iterations {
			step(s, iteration, work)
		}
	})
}

// sides splits n into factors that are as even as they can be, the smallest first.
func sides(n, dimensions int) []int {
	if dimensions == 1 {
		return []int{n}
	}
	best := 1
	for side := 2; power(side, dimensions) <= n; side++ {
		if n%side == 0 {
			best = side
		}
	}
	return append([]int{best}, sides(n/best, dimensions-1)...)
}

func power(base, exponent int) int {
	if exponent == 0 {
		return 1
	}
	return base * power(base, exponent-1)
}

// Halo is a stencil on a periodic grid: each rank swaps 16 KiB with four neighbours and computes,
// and all check for convergence every tenth iteration.
func Halo(ranks, iterations int) Trace {
	const face = 2048
	width := sides(ranks, 2)[0]
	return iterate(ranks, iterations, func(s script, iteration int, work func(rank, flops int)) {
		for rank := range ranks {
			row := rank - rank%width
			neighbours := [...]int{row + (rank+1)%width, row + (rank+width-1)%width,
				(rank + width) % ranks, (rank + ranks - width) % ranks}
			for direction, peer := range neighbours {
				s.say(rank, "irecv", peer, direction^1, face, datatype.Double)
			}
			for direction, peer := range neighbours {
				s.say(rank, "isend", peer, direction, face, datatype.Double)
			}
			s.say(rank, "waitall", 2*len(neighbours))
			work(rank, 1_000_000)
		}
		if iteration%10 == 9 {
			s.sayAll("allreduce", 1, 0, datatype.Double)
		}
	})
}

// AllToAll is the transpose of a spectral code: ranks compute, then each sends 8 KiB to each.
func AllToAll(ranks, iterations int) Trace {
	return iterate(ranks, iterations, func(s script, _ int, work func(rank, flops int)) {
		for rank := range ranks {
			work(rank, 2_000_000)
		}
		s.sayAll("alltoall", 1024, 1024, datatype.Double, datatype.Double)
	})
}

// Gather is the output of a result: ranks compute for different times, then each sends 64 KiB to rank 0. That
// takes far longer than the ranks are apart, so nearly all messages move at once, yet each starts and ends alone.
func Gather(ranks, iterations int) Trace {
	return iterate(ranks, iterations, func(s script, _ int, work func(rank, flops int)) {
		for rank := range ranks {
			work(rank, 100_000_000)
		}
		s.sayAll("gather", 8192, 8192, 0, datatype.Double, datatype.Double)
	})
}

// Wavefront sweeps a grid with blocking messages, ten planes from one corner and ten from the opposite one.
func Wavefront(ranks, iterations int) Trace {
	const edge = 160
	width := sides(ranks, 2)[0]
	return iterate(ranks, iterations, func(s script, iteration int, work func(rank, flops int)) {
		direction := 1 - iteration/10%2*2
		for rank := range ranks {
			neighbours := func(action string, way int) {
				if column := rank%width + way; 0 <= column && column < width {
					s.say(rank, action, rank+way, 0, edge, datatype.Double)
				}
				if peer := rank + way*width; 0 <= peer && peer < ranks {
					s.say(rank, action, peer, 1, edge, datatype.Double)
				}
			}
			neighbours("recv", -direction)
			work(rank, 100_000)
			neighbours("send", direction)
		}
	})
}

// Solver is a conjugate gradient that is bound by its collectives: two dot products an
// iteration, and a broadcast and a barrier now and then.
func Solver(ranks, iterations int) Trace {
	return iterate(ranks, iterations, func(s script, iteration int, work func(rank, flops int)) {
		for range 2 {
			for rank := range ranks {
				work(rank, 200_000)
			}
			s.sayAll("allreduce", 1, 0, datatype.Double)
		}
		if iteration%5 == 4 {
			s.sayAll("bcast", 4096, 0, datatype.Double)
			s.sayAll("barrier")
		}
	})
}

// Loop repeats one collective, with the fields of its line. Ranks compute before each call.
// They take turns as the root, so that none runs far ahead.
func Loop(kind trace.Kind, fields func(root int) []any) Workload {
	return func(ranks, iterations int) Trace {
		return iterate(ranks, iterations, func(s script, i int, work func(rank, flops int)) {
			for rank := range ranks {
				work(rank, 200_000)
			}
			s.sayAll(kind.String(), fields(i%ranks)...)
		})
	}
}

// Mix is a random program with one phase an iteration.
func Mix(ranks, iterations int) Trace {
	return Random(1, Options{Ranks: ranks, Phases: iterations, Safe: true})
}
