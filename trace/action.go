package trace

import (
	"slices"
	"strings"

	"rankstep/datatype"
)

// Rank is a process's number in MPI_COMM_WORLD.
type Rank int32

// Peers that are not ranks. They have the values that SimGrid's replayer gives them.
const (
	AnySource Rank = -555
	NullPeer  Rank = -666
)

// NoRank stands where a line or a file belongs to no rank.
const NoRank Rank = -1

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
	// Declared is the type, if it is one that the trace declares.
	Declared *datatype.Type
}

// NoSide is the side that an action does not have.
var NoSide = Side{Peer: NullPeer}

// Bytes is the size of the side, or 0 if that is unknown.
func (s *Side) Bytes() datatype.Bytes { return datatype.Bytes(max(s.Count, 0)) * s.Unit }

// Data is the size of the side, with its type.
func (s *Side) Data() datatype.Data {
	return datatype.Data{Bytes: s.Bytes(), ID: s.Type, Declared: s.Declared}
}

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
// A migration or a file write has its bytes in Send, and a file read in Recv.
type Action struct {
	Kind  Kind
	Flags Flags
	// Access is the file operation of an IO action.
	Access Access
	Comm   CommID
	// Self is the rank that runs the action, and Root the root of a collective, as ranks of Comm.
	// On an intercommunicator both count through its two groups, and Root is NullPeer beside the root.
	Self, Root Rank
	// Key names the request that the action posts, waits for or tests.
	Key Key
	// Requests is the length of the array of a waitall or waitAny. If the line has none, it is
	// AllRequests in a waitall and 0 in a waitAny. The candidates for the array are the rank's
	// pending requests that are not Reserved.
	Requests int32
	// Amount is the flops of a compute or a reduction, or the seconds of a sleep.
	Amount     float64
	Send, Recv Side

	details *Details
}

// Reset makes a an action of the given kind that has no sides.
func (a *Action) Reset(k Kind, self Rank) {
	*a = Action{}
	a.Self = self
	a.Kind, a.Send.Peer, a.Recv.Peer = k, NullPeer, NullPeer
}

// Completes is how many requests a waitall or waitAny completes at most, or AllRequests.
func (a *Action) Completes() int32 {
	if a.Kind == WaitAny {
		return 1
	}
	return a.Requests
}

// PostsReceive reports whether the action leaves a request that is, or includes, a point-to-point receive.
func (a *Action) PostsReceive() bool {
	return a.Kind == Irecv || a.Kind == IsendRecv || a.Kind == Start && a.Recv.Peer != NullPeer
}

// Equal reports whether two actions agree in every field but Self and their details.
func (a *Action) Equal(b *Action) bool {
	return a.Kind == b.Kind && a.Flags == b.Flags && a.Access == b.Access && a.Comm == b.Comm &&
		a.Root == b.Root && a.Key == b.Key && a.Requests == b.Requests && a.Amount == b.Amount &&
		a.Send.equal(&b.Send) && a.Recv.equal(&b.Recv)
}

func (s *Side) equal(o *Side) bool {
	return s.Peer == o.Peer && s.Tag == o.Tag && s.Count == o.Count && s.Unit == o.Unit && s.Type == o.Type &&
		slices.Equal(s.Counts, o.Counts)
}

// Access is a file operation, such as write_at_all.
type Access uint8

var accessNames = []string{
	"read", "write", "read_all", "write_all", "read_at_all", "write_at_all",
	"read_shared", "write_shared", "read_ordered", "write_ordered", "read_at", "write_at",
}

// String is the operation as a trace spells it.
func (a Access) String() string { return accessNames[a] }

// ParseAccess finds the operation with this name, in any letter case.
func ParseAccess(name string) (Access, bool) {
	i := slices.Index(accessNames, strings.ToLower(name))
	return Access(max(i, 0)), i >= 0
}

// Writes reports whether the operation writes to the file, and does not read from it.
func (a Access) Writes() bool { return a%2 == 1 }
