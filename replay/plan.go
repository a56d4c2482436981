package replay

import (
	"rankstep/replay/collective"
	"rankstep/trace"
)

// A plan is a task's schedule for one call of a collective, or the piece of a long one that the task has come to.
// It is no part of a snapshot, since it can be worked out again.
type plan struct {
	call    plannedCall
	comm    trace.CommID
	members []trace.Rank
	// ops are the operations from the one numbered first, of length in all.
	ops           []collective.Op
	first, length int32
}

// plannedCall is all that a schedule depends on.
type plannedCall struct {
	rank       trace.Rank
	own, first trace.Fingerprint
	// once is the call itself, if the schedule may depend on the calls of any member, or on earlier ones.
	once         trace.Index
	finalBarrier bool
}

const (
	// keptPlans is how many plans a task keeps. A loop of four small collectives is about a fifth faster for it.
	keptPlans = 6
	// A schedule is kept in pieces of at least shortestPiece operations, and is written once for each piece.
	shortestPiece = 512
	mostPieces    = 16
)

// plans are the latest of a task.
type plans struct {
	kept   []plan
	latest int // the one that was written last
}

// find is the plan of a call, or else an empty one that replaces another.
func (p *plans) find(call plannedCall) *plan {
	for i := range p.kept {
		if p.kept[i].call == call {
			return &p.kept[i]
		}
	}
	switch {
	case len(p.kept) > 0 && p.kept[p.latest].length > shortestPiece: // too large to keep beside another
	case len(p.kept) < keptPlans:
		p.kept, p.latest = append(p.kept, plan{}), len(p.kept)
	default:
		p.latest = (p.latest + 1) % keptPlans
	}
	replaced := &p.kept[p.latest]
	*replaced = plan{call: call, ops: replaced.ops[:0], length: -1}
	return replaced
}

// nextOp is the operation that a task has come to in its collective, or nil at the end.
func (e *Engine) nextOp(t *task, s *decodedAction) *collective.Op {
	if s.plan == nil {
		s.plan = s.plans.find(e.plannedCall(t, s.action.Kind))
	}
	p := s.plan
	if at := uint(t.next - p.first); at < uint(len(p.ops)) {
		return &p.ops[at]
	}
	if t.next != p.length {
		e.writePiece(t, p)
	}
	if t.next == p.length {
		return nil
	}
	return &p.ops[t.next-p.first]
}

func (e *Engine) plannedCall(t *task, kind trace.Kind) plannedCall {
	call := plannedCall{rank: t.action.Rank, finalBarrier: t.phase == inFinalBarrier}
	if call.finalBarrier {
		return call
	}
	call.own, call.first, call.once = e.trace.Fingerprint(t.action), e.trace.Fingerprint(t.first), -1
	if e.stuckMembers(t, kind) != nil || kind.IsConstructor() || e.placement.Discovers(t.collective) ||
		kind.Blocking() == trace.ReduceScatter && e.trace.Full() {
		call.once = t.action.Index
	}
	return call
}

// writePiece gives a plan the operation that its task has come to, if there is one.
func (e *Engine) writePiece(t *task, p *plan) {
	p.comm = trace.World
	if p.call.finalBarrier {
		e.allOps = e.appendBarrier(e.allOps[:0], collective.Call{Rank: t.action.Rank, Size: len(e.ranks)})
	} else {
		e.allOps, p.comm = e.appendSchedule(e.allOps[:0], t), e.current(t).action.Comm
		p.call = e.plannedCall(t, e.current(t).action.Kind) // writing may have shown that the call discovers hosts
	}
	p.members, p.length = e.trace.Comm(p.comm).Members(), int32(len(e.allOps))
	piece := max(shortestPiece, p.length/mostPieces+1)
	p.first = t.next / piece * piece
	p.ops = append(p.ops[:0], e.allOps[p.first:min(p.first+piece, p.length)]...)
}

// appendSchedule appends all operations of a task's current action.
func (e *Engine) appendSchedule(ops []collective.Op, t *task) []collective.Op {
	call, algorithms := e.callOf(t), &e.config.Settings.Algorithms
	kind, inter := call.Action.Kind, e.trace.Comm(call.Action.Comm).IsInter()
	stuck := e.stuckMembers(t, kind)
	switch {
	case kind == trace.WinFence:
	case kind.IsConstructor() && stuck != nil: // the trace does not say what it would have made
		ops = collective.Hold(ops, call, stuck, kind)
	case kind == trace.Ibarrier && (e.config.SyncIbarrier || e.config.SyncCollectives) && !inter:
		ops = algorithms.Schedule(ops, collective.Call{Action: &barrier, Rank: call.Rank, Size: call.Size})
	case e.config.Outlines(call.Size):
		ops = algorithms.Outline(ops, call, e.config.Settings.EagerLimit)
	default:
		ops = algorithms.Schedule(ops, call)
	}
	switch {
	case kind.Blocking() == trace.Barrier && !inter:
	case kind == trace.WinFence || e.config.SyncCollectives:
		ops = e.appendBarrier(ops, call)
	case stuck != nil && !kind.IsConstructor():
		ops = collective.Hold(ops, call, stuck, syncStage)
	}
	return ops
}

// Placement makes the calls from which the engine writes its schedules.
func (e *Engine) Placement() *collective.Placement { return e.placement }

// callOf is a task's part in its collective. It is good until the next.
func (e *Engine) callOf(t *task) collective.Call {
	e.trace.Decode(t.first, &e.firstCall)
	return e.placement.CallAt(t.action, &e.current(t).action, &e.firstCall)
}

var barrier = trace.Action{Kind: trace.Barrier}

func (e *Engine) appendBarrier(ops []collective.Op, call collective.Call) []collective.Op {
	call = collective.Call{Action: &barrier, Rank: call.Rank, Size: call.Size}
	first := len(ops)
	ops = e.config.Settings.Algorithms.Schedule(ops, call)
	for i := range ops[first:] {
		ops[first+i].Stage = syncStage
	}
	return ops
}
