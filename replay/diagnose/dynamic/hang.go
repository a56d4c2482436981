package dynamic

import (
	"math"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/ending"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
	"rankstep/replay/diagnose/waitgraph"
	"rankstep/trace"
)

// A Hang is the calls of a live run that can never return.
type Hang struct {
	// Waits has them in rank order. It is empty if nothing hangs.
	Waits []diagnose.Wait
	// Total is set if all other ranks have ended.
	Total bool
	// Doubt is why the trace does not prove it, or empty.
	Doubt string
}

// FindHang examines the full trace of a run that is still going. The blocked ranks have long been in their last
// calls, and the ended ones are gone. Any other rank may make any call next.
//
// A call that is blocked gets no help that MPI does not promise, since it would have had it by now: a send
// waits for its receive, and a collective, as does finalize, for all members.
func FindHang(p *pass.Pass, found *static.Result, blocked, ended []trace.Rank) Hang {
	rp := &replayer{Pass: p, static: found}
	config := instantly(p.Config)
	config.Settings.EagerLimit = math.MaxInt64 // a send that did return may have been buffered, whatever its size
	run := rp.replay(config, watchNothing)
	g := waitgraph.New(p, run.engine)
	g.AddUnreturned(run.unmatched)

	// All are taken to be still for ever, until they are seen to depend on one that is not.
	still := make([]bool, p.Trace.Ranks())
	for _, n := range g.Ranks() {
		r := n.At.Rank
		replayed := n.At == p.Last(r) // or else the replay has gone otherwise than the run
		still[r] = replayed && (slices.Contains(ended, r) || slices.Contains(blocked, r) && rp.lacksPartner(run.engine, g, n))
	}
	for changed := true; changed && !p.Cancelled(); {
		changed = false
		for _, r := range blocked {
			if still[r] && rp.mayBeHelped(g.Nodes[r], still) {
				still[r], changed = false, true
			}
		}
	}

	hang := Hang{Total: !slices.Contains(still, false)}
	for _, r := range slices.Sorted(slices.Values(blocked)) {
		if !still[r] {
			continue
		}
		call := p.Last(r)
		place := diagnose.Place{Ref: call, Place: p.Trace.Place(call)}
		hang.Waits = append(hang.Waits, diagnose.Wait{Place: place, What: p.Describe(call)})
		if rp.mayHaveMatchedOtherwise(run.engine, r) {
			hang.Doubt = "a wildcard receive may have taken another message"
		}
	}
	if len(p.Unmodelled) > 0 {
		hang.Doubt, _ = ending.DescribeUnmodelled(p, p.Unmodelled[0])
	}
	return hang
}

// lacksPartner reports whether a rank is in a call that cannot return with the calls made so far.
func (rp *replayer) lacksPartner(engine *replay.Engine, g *waitgraph.Graph, n *waitgraph.Node) bool {
	switch state := engine.Rank(n.At.Rank); {
	case !rp.IsStuck(n.At):
		return false
	case n.Any && (state.Activity != replay.Waits || state.Closing): // one request of several has its partner
		return false
	case rp.Trace.Kind(n.At) == trace.Finalize:
		return rp.Finalized < rp.Trace.Ranks()
	}
	return !canReturn(g, n) || rp.inMismatch(n.At)
}

// canReturn reports whether all the partners of a rank's call have made theirs.
func canReturn(g *waitgraph.Graph, n *waitgraph.Node) bool {
	return len(n.Ends) == 0 && len(n.Peers) == 0 && (n.In == nil || len(g.Collectives[*n.In].Needs) == 0)
}

// inMismatch reports whether a call is, or waits for all of, a collective whose members disagree. They are then
// no partners, although all have come.
func (rp *replayer) inMismatch(call trace.Ref) bool {
	calls := []trace.Ref{call}
	if kind := rp.Trace.Kind(call); kind == trace.Wait || kind == trace.Waitall {
		calls = replay.PostsOf(rp.Trace, call)
	}
	return slices.ContainsFunc(calls, func(c trace.Ref) bool {
		return rp.Trace.Kind(c).IsCollective() && rp.static.MismatchBy(rp.Trace.CollectiveOf(c)) != nil
	})
}

// mayBeHelped reports whether a rank that is not still could be a partner of a blocked call.
func (rp *replayer) mayBeHelped(n *waitgraph.Node, still []bool) bool {
	moves := func(r trace.Rank) bool { return r < 0 || int(r) >= len(still) || !still[r] }
	switch {
	case !slices.Contains(still, false):
		return false
	case n.In != nil && !n.Any && len(n.Ends) == 0:
		return slices.ContainsFunc(rp.Trace.Comm(n.In.Comm).Members(), moves)
	case n.In == nil && len(n.Ends) > 0:
		return slices.ContainsFunc(n.Ends, func(e pass.End) bool { return moves(e.Peer()) })
	}
	return true
}

// mayHaveMatchedOtherwise reports whether a pending wildcard receive of a rank, whose result the run has not yet
// told, fits a message that the replay leaves over.
func (rp *replayer) mayHaveMatchedOtherwise(engine *replay.Engine, r trace.Rank) bool {
	return slices.ContainsFunc(slices.Collect(engine.Requests(r).All()), func(request replay.Request) bool {
		post := rp.Action(request.Action)
		if post.Recv.Peer != trace.AnySource {
			return false
		}
		receive := pass.End{Ref: request.Action, Side: replay.Receiver, Envelope: post.RecvEnvelope(r)}
		for m := range engine.Unexpected(r) {
			if receive.Fits(rp.EndOf(m, replay.Sender)) {
				return true
			}
		}
		return false
	})
}
