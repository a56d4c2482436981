package trace

import "rankstep/datatype"

// Rank is a process's number in MPI_COMM_WORLD.
type Rank int32

// Peers that are not ranks. They have the values that SimGrid's replayer gives them.
const (
	AnySource Rank = -555
	NullPeer  Rank = -666
)

// Tag is a message tag.
type Tag int32

// AnyTag lets a receive take a message with any tag.
const AnyTag Tag = -444

// Index is the position of an action among those of its rank, from 0.
type Index int32

// Ref names one action of a trace.
type Ref struct {
	Rank  Rank
	Index Index
}

// Key names a request. The action that posts a request and the wait or test that
// names it carry equal keys, however the recording spelled them.
type Key struct {
	Src, Dst Rank
	Tag      Tag
}

// Side is what an action sends, or what it has room to receive.
type Side struct {
	// Peer is the destination or source of a point-to-point or one-sided action.
	// It is NullPeer on a side that such an action does not have.
	Peer Rank
	Tag  Tag
	// Count is the number of items; where Counts is set, it is their sum.
	// A negative count in a receive means "whatever arrives".
	Count int64
	// Counts has one entry per rank, on the side of a collective that lists them.
	// It is shared with the trace and must not be changed.
	Counts []int64
	// Unit is the size of one item: that of Type, or 1 where the recording counted
	// bytes, or 0 where the size is unknown.
	Unit datatype.Bytes
	Type datatype.ID
}

// Bytes is the size of the side, or 0 if that is unknown.
func (s *Side) Bytes() datatype.Bytes { return datatype.Bytes(max(s.Count, 0)) * s.Unit }

// CountFor is the number of items that a collective exchanges with its i-th member.
func (s *Side) CountFor(i int) int64 {
	if s.Counts == nil {
		return s.Count
	}
	return s.Counts[i]
}

// BytesFor is the size of what a collective exchanges with its i-th member.
func (s *Side) BytesFor(i int) datatype.Bytes {
	return datatype.Bytes(max(s.CountFor(i), 0)) * s.Unit
}

// Sized reports whether the trace tells the size of the side, so that it can be checked.
func (s *Side) Sized() bool { return s.Count >= 0 && (s.Unit > 0 || s.Type != datatype.Derived) }

// Flags hold what the reader worked out about an action beyond its fields.
type Flags uint8

const (
	// Reserved marks a request that a later wait or test names. Actions that name no
	// request (waitall, waitAny, testany and the like) pass it over.
	Reserved Flags = 1 << iota
	// Newest marks a wait or test that takes the newest request with its key, not the oldest.
	Newest
	// Untraced marks a wait or test whose request the recording may have left out,
	// so that finding none is no fault of the program.
	Untraced
	// Assumed marks an action that was read by an assumption.
	Assumed
)

// AllRequests is the Requests of an action that completes every candidate.
const AllRequests = -1

// Action is one trace line in the one form that the engine sees, whatever its dialect.
//
// Bcast, the reductions and the scans have the same Send and Recv. Reducescatter has
// its counts in Recv.Counts (or, in the block form, the block size in Recv.Count) and
// the same in Send. The side that MPI ignores off the root holds what was recorded.
type Action struct {
	Kind  Kind
	Flags Flags
	// Root is the root of a collective, as a rank of its communicator.
	Root Rank
	// Key names the request that the action posts, waits for or tests.
	Key Key
	// Requests is how many requests a waitall or waitAny completes, or AllRequests.
	// The candidates are the rank's pending requests that are not Reserved, and the
	// first to finish are taken.
	Requests int32
	// Amount is the flops of a compute or a reduction, or the seconds of a sleep.
	Amount     float64
	Send, Recv Side
}
