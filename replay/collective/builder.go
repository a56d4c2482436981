package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// builder writes the schedule of one member.
type builder struct {
	ops    []Op
	choice *Choice
	sides
	// outTypes and inTypes have the type of each block, in an MPI_Alltoallw.
	outTypes, inTypes []datatype.ID
	// agreedDispls places the received blocks, unless they are packed in order.
	agreedDispls     []int64
	rank, root, size int
	stage            trace.Kind
	// hasOp is set if the call names its operation. SimGrid's own replay reduces with none.
	hasOp bool
	// round is the round being written. Every algorithm leaves it just past its last
	// round, which is the same on all members, so that algorithms can be chained.
	round int
	site
	// asked has the scopes whose layout the call has asked for. firstToAsk is set if no call can have done so before.
	asked      []scope
	firstToAsk bool
	// outlined is set by Outline, which also gives the size from which a send waits for its receive.
	outlined   bool
	eagerLimit datatype.Bytes
	// survey is complete only in an outline.
	survey Survey
}

// site is where an algorithm runs.
type site struct {
	placement *Placement
	ref       trace.Ref
	scope     scope
	// oneLevel is set within one level of an algorithm that has two: on a host, or among the hosts' leaders.
	oneLevel bool
}

// amount is the size of a message that a member sends, and of one that it receives.
type amount struct{ out, in datatype.Bytes }

func both(bytes datatype.Bytes) amount { return amount{bytes, bytes} }

// post appends a send or a receive that lies offset rounds after the current one.
func (b *builder) post(verb Verb, peer int, bytes datatype.Bytes, offset int) {
	op := Op{Bytes: bytes, Peer: trace.Rank(peer), Round: int32(b.round + offset), Verb: verb, Stage: b.stage}
	if verb.IsSend() {
		op.Type = b.out.Type
	} else {
		op.Type, op.Unsized = b.in.Type, !b.in.Sized()
	}
	b.ops = append(b.ops, op)
}

// wait appends a wait in the round of the last operation.
func (b *builder) wait(verb Verb) {
	if b.size > 1 {
		b.ops = append(b.ops, Op{Verb: verb, Round: b.ops[len(b.ops)-1].Round})
	}
}

// finishRound waits for all that was posted, and begins the next round.
func (b *builder) finishRound() {
	b.wait(WaitAll)
	b.round++
}

// exchange sends to one member while it receives from another, as a round of its own.
func (b *builder) exchange(to, from int, bytes amount) {
	b.post(Isend, to, bytes.out, 0)
	b.post(Irecv, from, bytes.in, 0)
	b.finishRound()
}

// shifted is the member at a distance from the caller, which may be down to -size.
func (b *builder) shifted(distance int) int { return (b.rank + distance + b.size) % b.size }

// place is the caller's number when the members are counted from the root.
func (b *builder) place() int { return b.shifted(-b.root) }

// member is the rank that has a place.
func (b *builder) member(place int) int { return (place + b.root) % b.size }
