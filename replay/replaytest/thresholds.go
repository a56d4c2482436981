package replaytest

import (
	"slices"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/replay/collective/selector"
	"rankstep/trace"
)

// ThresholdRanks lists the numbers of ranks just below, at and just above the start of each band of a table.
func ThresholdRanks(table *selector.Table) []int {
	ranks := []int{2, 3, 4, 6} // a table's first band has no threshold
	for _, band := range table.Bands {
		ranks = append(ranks, max(band.From-1, 2), max(band.From, 2))
		if band.Only != 0 {
			ranks = append(ranks, band.From+1)
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// Thresholds is a program that calls a collective just below and at each size at which a table changes algorithm.
// It leaves out, and names the algorithms of, the calls that SimGrid cannot replay under the choice.
func Thresholds(choice collective.Choice, table *selector.Table, kind trace.Kind, ranks int) (t Trace, left []string) {
	bytes := func(total int) payload {
		return payload{count: total / ranks, room: total / ranks, sendType: datatype.Byte, recvType: datatype.Byte}
	}
	judge, totals := generator{script: script{ranks: ranks}, Options: Options{Algorithms: choice}}, []int{}
	for _, total := range thresholdTotals(table, kind, ranks) {
		if judge.simGridReplays(kind, bytes(total)) {
			totals = append(totals, total)
		} else {
			left = append(left, choice.Algorithm(judge.call(kind, bytes(total)).asScheduled()))
		}
	}
	return program(ranks, func(s script) {
		g := generator{script: s, Options: judge.Options}
		for i, total := range totals {
			after := g.fence(kind, bytes(total))
			g.callWithBytes(kind, total, i%ranks)
			after()
		}
	}), left
}

func hasList(kind trace.Kind) bool {
	return kind == trace.Allgatherv || kind == trace.Alltoallv || kind == trace.ReduceScatter
}

// thresholdTotals lists the sizes to try, as the bytes in the blocks of all ranks.
func thresholdTotals(table *selector.Table, kind trace.Kind, ranks int) []int {
	totals, grain := []int{ranks}, ranks
	if hasList(kind) {
		grain = 1
	}
	for _, step := range table.StepsFor(ranks)[1:] {
		total := int(step.From)
		if table.Measure == selector.BlockBytes {
			total *= ranks
		}
		total = (total + grain - 1) / grain * grain
		totals = append(totals, total-grain, total)
	}
	return totals
}

// callWithBytes has all ranks call a collective whose blocks are as equal as their total allows.
func (g *generator) callWithBytes(kind trace.Kind, total, root int) {
	const id = datatype.Byte
	name, count, counts := kind.String(), total/g.ranks, make([]int, g.ranks)
	for rank := range counts {
		counts[rank] = (total + rank) / g.ranks
	}
	switch kind {
	case trace.Barrier:
		g.sayAll(name)
	case trace.Bcast:
		g.sayAll(name, count, root, id)
	case trace.Reduce:
		g.sayAll(name, count, 0, root, id)
	case trace.Allreduce:
		g.sayAll(name, count, 0, id)
	case trace.Gather, trace.Scatter:
		g.sayAll(name, count, count, root, id, id)
	case trace.Allgather, trace.Alltoall:
		g.sayAll(name, count, count, id, id)
	case trace.ReduceScatter:
		g.sayAll(name, counts, 0, id)
	case trace.Alltoallv:
		g.sayAll(name, total, counts, total, counts, id, id)
	case trace.Allgatherv:
		for rank := range g.ranks {
			g.say(rank, name, counts[rank], counts, id, id)
		}
	}
}
