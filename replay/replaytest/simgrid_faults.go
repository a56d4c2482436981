package replaytest

import (
	"math/bits"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/trace"
)

// This file knows the collectives that SimGrid gets wrong, so that generated programs can avoid them.

// A Call is a collective in which all members give the same counts.
type Call struct {
	Kind       trace.Kind
	Ranks      int
	Send, Recv trace.Side
}

func (c Call) asScheduled() collective.Call {
	return collective.Call{Action: &trace.Action{Kind: c.Kind, Send: c.Send, Recv: c.Recv}, Size: c.Ranks}
}

// SimGridRuns reports whether SMPI gets through a call correctly, if each rank has a host of its own.
func SimGridRuns(choice *collective.Choice, c Call) bool {
	algorithm, rule := choice.Explain(c.asScheduled())
	count, sameType, powerOfTwo := c.Send.Count, c.Send.Type == c.Recv.Type, bits.OnesCount(uint(c.Ranks)) == 1
	switch {
	case strings.HasSuffix(rule, "mesh"), strings.HasSuffix(rule, "ompi_split_bintree"):
		return false // SimGrid has no sound stand-in for these
	case strings.HasSuffix(rule, "ompi_ring_segmented"):
		return count > 0
	case strings.HasSuffix(algorithm, "mesh"):
		return c.Recv.Unit >= c.Send.Unit
	case strings.HasPrefix(algorithm, "pair"):
		return powerOfTwo
	}
	switch algorithm {
	case "ompi_two_procs":
		return c.Ranks == 2
	case "rdb":
		return c.Kind == trace.Allreduce || sameType
	case "bruck":
		return c.Kind != trace.Alltoall || count > 0 && c.Recv.Unit <= c.Send.Unit
	case "rab":
		return (c.Send.Type == datatype.Int || c.Send.Type == datatype.Double) && count > 0 && c.Ranks > 1
	case "scatter_gather":
		return count == 0 || count >= int64(c.Ranks) || powerOfTwo
	case "NTSL", "NTSB", "ompi_split_bintree":
		return c.Ranks > 1 && (sameType || c.Kind == trace.Reduce)
	case "ompi_pipeline":
		return count > 0 && (sameType || c.Kind == trace.Reduce)
	case "ompi_chain", "ompi_binary", "ompi_binomial", "ompi_in_order_binary", "ompi_ring_segmented":
		return count > 0
	case "redbcast":
		reduce, bcast := Call{trace.Reduce, c.Ranks, c.Send, c.Send}, Call{trace.Bcast, c.Ranks, c.Send, c.Send}
		return SimGridRuns(choice, reduce) && SimGridRuns(choice, bcast)
	}
	return true
}

func (g *generator) call(kind trace.Kind, p payload) Call {
	side := func(count int, id datatype.ID) trace.Side {
		return trace.Side{Count: int64(count), Unit: id.Size(), Type: id}
	}
	return Call{kind, g.ranks, side(p.count, p.sendType), side(p.room, p.recvType)}
}

// simGridReplays is SimGridRuns for smpirun -replay, which also crashes when ranks find out who shares a host.
func (g *generator) simGridReplays(kind trace.Kind, p payload) bool {
	c := g.call(kind, p)
	return SimGridRuns(&g.Algorithms, c) && !g.Algorithms.Survey(c.asScheduled()).FindsHosts
}

// fence puts a barrier before a call that needs one, and gives the function that puts another after it.
// In SimGrid's replay, these algorithms write to a buffer that another rank's other collective may free.
func (g *generator) fence(kind trace.Kind, p payload) (after func()) {
	algorithm := g.Algorithms.Algorithm(g.call(kind, p).asScheduled())
	byDefault := g.Algorithms == collective.Choice{} // which takes bruck only for blocks too small to do harm
	if byDefault || kind == trace.Allgather || !slices.Contains([]string{"rab", "bruck"}, algorithm) {
		return func() {}
	}
	g.sayAll("barrier")
	return func() { g.sayAll("barrier") }
}
