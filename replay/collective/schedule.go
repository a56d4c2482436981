// Package collective turns one rank's part in a collective into a schedule of messages.
package collective

import (
	"sync"

	"rankstep/datatype"
	"rankstep/trace"
)

// Verb is what one operation of a schedule does.
type Verb uint8

const (
	Send  Verb = iota // post a send and wait for it alone
	Recv              // post a receive and wait for it alone
	Isend             // post a send
	Irecv             // post a receive

	// The waits choose among the Isends and Irecvs that were not yet waited for.
	WaitOldest
	WaitBeforeNewest
	WaitAll
	// These two are an MPI_Waitall of one request, after which SimGrid orders simultaneous events
	// differently than after an MPI_Wait.
	WaitallOldest
	WaitallNewest
)

func (v Verb) IsSend() bool { return v == Send || v == Isend }
func (v Verb) IsWait() bool { return v > Irecv }

// Op is one operation of a schedule. A wait has only a Verb and a Round.
type Op struct {
	// Bytes is the payload of a send or the room of a receive.
	Bytes datatype.Bytes
	// Peer is a rank of the collective's communicator.
	Peer trace.Rank
	// Round groups the messages of an algorithm for display. It counts from 0, and both
	// ends of a message have the same.
	Round int32
	Type  datatype.ID
	Verb  Verb
	// Stage is the collective whose private tag the message carries: an allreduce, for
	// example, is a Reduce and then a Bcast.
	Stage trace.Kind
	// Unsized marks a receive whose room the trace does not tell.
	Unsized bool
	// AnySource marks both ends of a message whose receive takes the first such send to come:
	// from any member, and from any collective of its kind. The receive's Peer is only the likeliest.
	AnySource bool
}

// Call is one rank's part in a collective.
type Call struct {
	// Action holds the arguments. Its root and the lengths of its count lists fit Size.
	Action *trace.Action
	// Rank is the caller's rank among the Size members of the communicator.
	Rank trace.Rank
	Size int
	// First is the action of the first member to enter this collective, or nil for Action.
	// Whatever must be the same on all members (the algorithm, and which messages exist) is
	// read from it, since their own sizes may be unknown or, in a faulty program, differ.
	First *trace.Action
	// Trace has the action at Ref. Only constructors, neighbourhood collectives and those on an
	// intercommunicator need the two.
	Trace *trace.Trace
	Ref   trace.Ref
	// placement is set by Placement.CallAt. Without it, each member has a host of its own, and the call is the
	// communicator's first.
	placement *Placement
}

func (c *Call) comm() *trace.Comm { return c.Trace.Comm(c.Action.Comm) }

// callOf decodes another member's call of the collective, and reports whether it makes one of the same kind.
func (c *Call) callOf(id trace.CollectiveID, world trace.Rank, into *trace.Action) bool {
	ref, made := c.Trace.Call(id, world)
	if !made || c.Trace.Kind(ref) != c.Action.Kind {
		return false
	}
	c.Trace.Decode(ref, into)
	return true
}

// agreed is the action from which every member takes the shape of the schedule.
func (c *Call) agreed() *trace.Action {
	if c.First != nil && c.First.Kind == c.Action.Kind {
		return c.First
	}
	return c.Action
}

// Schedule appends the caller's operations to into.
func (c *Choice) Schedule(into []Op, call Call) []Op {
	return write(builder{ops: into, choice: c}, call)
}

// builders spares an allocation for each schedule, since algorithms are called through a table.
var builders = sync.Pool{New: func() any { return new(builder) }}

func write(start builder, call Call) []Op {
	b := builders.Get().(*builder)
	defer builders.Put(b)
	*b = start
	b.setCall(&call)
	b.runCall(&call)
	return b.ops
}

// Hold appends operations that keep some members, and only those, until all have come this far.
// The first of them hears from every member, and then releases the rest of them.
func Hold(into []Op, call Call, held []trace.Rank, stage trace.Kind) []Op {
	b := builder{ops: into, rank: int(call.Rank), root: int(held[0]), size: call.Size, stage: stage}
	b.fanIn(Send)
	for _, member := range held[1:] {
		switch call.Rank {
		case held[0]:
			b.post(Send, int(member), 0, 0)
		case member:
			b.post(Recv, b.root, 0, 0)
		}
	}
	return b.ops
}

func (b *builder) setCall(call *Call) {
	action, agreed, details := call.Action, call.agreed(), call.Action.Details()
	b.agreedOut = agreed.Send
	b.agreedIn, b.agreedDispls = agreed.Recv, agreed.Details().RecvDispls
	b.out = action.Send
	b.in = action.Recv
	b.outTypes, b.inTypes, b.hasOp = details.SendTypes, details.RecvTypes, details.Op != ""
	b.rank, b.size, b.stage = int(call.Rank), call.Size, action.Kind.Blocking()
	b.site = site{placement: call.placement, ref: call.Ref, scope: scope{comm: action.Comm}}
	if action.Kind == trace.WinCreate { // the members gather each other's handles
		b.sides = alike(groupHandle)
	}
	if kind := action.Kind; kind == trace.Gather || kind == trace.Scatter { // MPI may ignore the other side
		block := agreed.Recv
		if agreed.IsRoot() == kind.RootSends() {
			block = agreed.Send
		}
		b.agreedOut, b.agreedIn = block, block
	}
	if action.Kind.IsRooted() {
		b.root = int(action.Root)
	}
}
