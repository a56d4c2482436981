package trace

// Kind is what an action does. The reader gives every spelling of an action the same kind.
type Kind uint8

// Local actions.
const (
	Init Kind = iota
	Finalize
	Compute
	Sleep
	CommSize
	UntracedSplit // a comm_split of a SimGrid trace, which says nothing and does nothing
	UntracedDup   // the same for a comm_dup
	IterationIn
	IterationOut
	Migrate
	IO
	Skipped // a custom action that the user asked to pass over
	CommFree
	TypeCommit // the type is in Send
	TypeFree
	Abort
	End // the process ended without MPI_Finalize
	Unsupported
	Unfreed  // no call, but objects that are left at MPI_Finalize
	SendInit // it has the side of its Start, and sends nothing itself
	RecvInit

	// Point to point.
	Send
	Ssend
	Bsend
	Recv
	SendRecv
	Isend
	Issend
	Ibsend
	Irecv
	IsendRecv
	Start
	Startall

	// Probes have the envelope in Recv, and receive nothing.
	Probe
	Iprobe
	Mprobe
	Improbe

	Cancel
	RequestFree

	// Completion.
	Wait
	Test
	Waitall
	WaitAny
	Waitsome
	Testany
	Testall
	Testsome

	// Collectives.
	Barrier
	Bcast
	Reduce
	Allreduce
	Scan
	Exscan
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
	ReduceScatter
	NeighborAllgather
	NeighborAllgatherv
	NeighborAlltoall
	NeighborAlltoallv
	CommDup

	// Non-blocking collectives, in the order of their blocking forms.
	Ibarrier
	Ibcast
	Ireduce
	Iallreduce
	Iscan
	Iexscan
	Igather
	Igatherv
	Iscatter
	Iscatterv
	Iallgather
	Iallgatherv
	Ialltoall
	Ialltoallv
	IreduceScatter
	IneighborAllgather
	IneighborAllgatherv
	IneighborAlltoall
	IneighborAlltoallv
	CommIdup

	// The other constructors of communicators. They are collectives too, and have no sides.
	CommSplit
	CommSplitType
	CommCreate
	CartCreate
	CartSub
	GraphCreate
	DistGraphCreate
	IntercommMerge
	WinCreate       // a window has a communicator of its own
	CommCreateGroup // its Comm is the new communicator, as is that of the next
	IntercommCreate

	WinFree // a collective on that communicator, which it frees

	// One-sided transfers. Send is what goes to the target and Recv what comes back.
	Put
	Get
	Accumulate
	GetAccumulate
	CompareAndSwap
	Rput
	Rget
	Raccumulate
	RgetAccumulate

	// One-sided synchronisation.
	WinFence
	WinPost
	WinStart
	WinComplete
	WinWait
	WinLock
	WinUnlock
	WinLockAll
	WinUnlockAll
	WinFlush
	WinFlushLocal
	WinFlushAll
	WinFlushLocalAll
	WinTest

	// Kinds is the number of kinds.
	Kinds = iota
)

// IsPointToPoint reports whether the action sends or receives a message that is matched by tag.
func (k Kind) IsPointToPoint() bool { return Send <= k && k <= Start }

// IsCompletion reports whether the action waits for requests or tests them.
func (k Kind) IsCompletion() bool { return Wait <= k && k <= Testsome }

// IsTest reports whether the action completes requests only if they have finished, and never blocks.
func (k Kind) IsTest() bool { return k == Test || Testany <= k && k <= Testsome }

// TakesSeconds reports whether the results of the action can say how long it took. SimGrid charges these calls for polling.
func (k Kind) TakesSeconds() bool { return k.IsTest() || k == Iprobe || k == Improbe || k == Waitsome }

// IsCollective reports whether the action is a collective, blocking or not.
func (k Kind) IsCollective() bool { return Barrier <= k && k <= WinFree }

// HasBuffers reports whether the action is a collective that is given data to send or room to receive.
func (k Kind) HasBuffers() bool { return Bcast <= k.Blocking() && k.Blocking() <= NeighborAlltoallv }

// IsConstructor reports whether the action is a collective that makes a communicator.
func (k Kind) IsConstructor() bool { return k == CommDup || CommIdup <= k && k <= IntercommCreate }

// IsNeighborhood reports whether the action is a collective among the neighbours in a topology.
func (k Kind) IsNeighborhood() bool {
	k = k.Blocking()
	return NeighborAllgather <= k && k <= NeighborAlltoallv
}

// IsProbe reports whether the action looks for a message without receiving it.
func (k Kind) IsProbe() bool { return Probe <= k && k <= Improbe }

// FullOnly reports whether only a full trace can have the action.
func (k Kind) FullOnly() bool {
	return CommFree <= k && k <= RecvInit || Probe <= k && k <= RequestFree || k == Waitsome ||
		k.IsNeighborhood() || k.IsConstructor() || k == WinFree || k == WinTest
}

// IsOneSided reports whether the action is a one-sided transfer.
func (k Kind) IsOneSided() bool { return Put <= k && k <= RgetAccumulate }

// PostsRequest reports whether the action returns at once and leaves a request under its Key.
func (k Kind) PostsRequest() bool {
	return Isend <= k && k <= Start || Ibarrier <= k && k <= CommIdup || Rput <= k && k <= RgetAccumulate
}

// Blocking is the blocking form of a non-blocking collective. Any other kind is returned as it is.
func (k Kind) Blocking() Kind {
	if Ibarrier <= k && k <= CommIdup {
		return k - Ibarrier + Barrier
	}
	return k
}

// IsRooted reports whether the action is a collective that has a root.
func (k Kind) IsRooted() bool {
	k = k.Blocking()
	return k == Bcast || k == Reduce || Gather <= k && k <= Scatterv
}

// IsSendRecv reports whether the action sends and receives at once.
func (k Kind) IsSendRecv() bool { return k == SendRecv || k == IsendRecv }

// ListsCounts reports whether the action is a collective that may have a count for each rank.
func (k Kind) ListsCounts() bool {
	k = k.Blocking()
	return k == Gatherv || k == Scatterv || k == Allgatherv || k == Alltoallv || k == ReduceScatter ||
		k == NeighborAllgatherv || k == NeighborAlltoallv
}
