package collective

import (
	"fmt"
	"math/big"

	"rankstep/datatype"
	"rankstep/trace"
)

// world is one collective as all its members call it.
type world struct {
	choice  Choice
	actions []trace.Action
	first   int
	// trace has the actions at refs, if they come from one.
	trace *trace.Trace
	refs  []trace.Ref
}

func (w *world) call(rank int) Call {
	if w.trace != nil {
		return NewPlacement(w.trace, make([]int32, w.trace.Ranks())).CallAt(w.refs[rank], &w.actions[rank], &w.actions[w.first])
	}
	return Call{Action: &w.actions[rank], Rank: trace.Rank(rank), Size: len(w.actions), First: &w.actions[w.first]}
}

func ints(count int64) trace.Side { return trace.Side{Count: count, Unit: 4, Type: datatype.Int} }

func listed(counts []int64) trace.Side {
	side := ints(0)
	for _, count := range counts {
		side.Count += count
	}
	side.Counts = counts
	return side
}

// ignored is what a recording may hold on a side that MPI does not read.
var ignored = trace.Side{Count: 1, Unit: 8, Type: datatype.Double}

// newWorld is a correct call with about count items per member.
func newWorld(kind trace.Kind, size, root int, count int64) *world {
	w := &world{actions: make([]trace.Action, size)}
	list := func(entry func(member int) int) trace.Side {
		counts := make([]int64, size)
		for i := range counts {
			counts[i] = count + int64(entry(i)%5)
		}
		return listed(counts)
	}
	parts := list(func(i int) int { return i })
	for r := range w.actions {
		a := trace.Action{Kind: kind, Root: trace.Rank(root), Send: ints(count), Recv: ints(count)}
		switch kind {
		case trace.Barrier:
			a.Send, a.Recv = trace.Side{}, trace.Side{}
		case trace.Gatherv, trace.Allgatherv:
			a.Send, a.Recv = ints(parts.Counts[r]), parts
		case trace.Scatterv:
			a.Send, a.Recv = parts, ints(parts.Counts[r])
		case trace.Alltoallv:
			a.Send, a.Recv = list(func(i int) int { return r + 2*i }), list(func(i int) int { return i + 2*r })
		case trace.ReduceScatter:
			if root%2 == 1 { // otherwise the block form
				a.Send, a.Recv = parts, parts
			}
		}
		gathers, scatters := kind == trace.Gather || kind == trace.Gatherv, kind == trace.Scatter || kind == trace.Scatterv
		if gathers && r != root || scatters && r == root {
			a.Recv = ignored
		}
		if scatters && r != root || gathers && r == root {
			a.Send = ignored
		}
		w.actions[r] = a
	}
	return w
}

// posted is a send or receive in a run of schedules.
type posted struct {
	Op
	owner int
	heard *big.Int // the members that a send carries news of
	peer  *posted
	// received counts the receives that the owner has finished when it posts a send, or once it finishes a receive.
	received int
}

// runner plays one member's schedule with no buffering at all.
type runner struct {
	ops      []Op
	pending  []*posted
	blocked  []*posted
	heard    *big.Int
	received int
}

type channel struct {
	from, to int
	stage    trace.Kind
}

// play runs the schedules, and returns who has heard from whom and every send.
func (w *world) play() (heard []*big.Int, sends []*posted, err error) {
	return play(len(w.actions), func(r int) []Op { return w.choice.Schedule(nil, w.call(r)) })
}

func play(size int, schedule func(rank int) []Op) (heard []*big.Int, sends []*posted, err error) {
	runners := make([]runner, size)
	for r := range runners {
		runners[r] = runner{ops: schedule(r), heard: new(big.Int).SetBit(new(big.Int), r, 1)}
		heard = append(heard, runners[r].heard)
	}
	open := map[channel][]*posted{}
	post := func(p *posted) {
		key := channel{int(p.Peer), p.owner, p.Stage}
		if p.heard != nil {
			key.from, key.to = key.to, key.from
			sends = append(sends, p)
		}
		if queue := open[key]; len(queue) > 0 && (queue[0].heard == nil) != (p.heard == nil) {
			p.peer, queue[0].peer, open[key] = queue[0], p, queue[1:]
		} else {
			open[key] = append(queue, p)
		}
	}
	for moved := true; moved; {
		moved = false
		for r := range runners {
			for runners[r].step(r, post) {
				moved = true
			}
		}
	}
	for r, run := range runners {
		if len(run.ops)+len(run.blocked)+len(run.pending) > 0 {
			return nil, nil, fmt.Errorf("member %d is left with %d operations and %d requests", r, len(run.ops), len(run.blocked)+len(run.pending))
		}
	}
	return heard, sends, nil
}

func (r *runner) step(rank int, post func(*posted)) bool {
	for ; len(r.blocked) > 0; r.blocked = r.blocked[1:] {
		peer := r.blocked[0].peer
		if peer == nil {
			return false
		}
		if peer.heard != nil {
			r.heard.Or(r.heard, peer.heard)
			r.received++
			r.blocked[0].received = r.received
		}
	}
	if len(r.ops) == 0 {
		return false
	}
	p := &posted{Op: r.ops[0], owner: rank, received: r.received}
	r.ops = r.ops[1:]
	if p.Verb.IsSend() {
		p.heard = new(big.Int).Set(r.heard)
	}
	switch p.Verb {
	case Send, Recv:
		post(p)
		r.blocked = []*posted{p}
	case WaitBeforeNewest:
		n := len(r.pending)
		r.blocked, r.pending = []*posted{r.pending[n-2]}, append(r.pending[:n-2], r.pending[n-1])
	case Isend, Irecv:
		post(p)
		r.pending = append(r.pending, p)
	case WaitallNewest:
		last := len(r.pending) - 1
		r.blocked, r.pending = r.pending[last:], r.pending[:last:last]
	case WaitOldest, WaitallOldest:
		r.blocked, r.pending = r.pending[:1], r.pending[1:]
	case WaitAll:
		r.blocked, r.pending = r.pending, nil
	}
	return true
}
