package syntax

import "rankstep/trace"

// UndefinedPeer is what recent recorders write for both AnySource and NullPeer.
const UndefinedPeer trace.Rank = -333

// AlltoallwTag is the tag in the key of an MPI_Ialltoallw, which is recorded as an ialltoallv.
const AlltoallwTag trace.Tag = -1021

// AnySourceInKey is the source under which SimGrid's replayer files an irecv from any source.
const AnySourceInKey = trace.AnySource - 1

// RecordedPeer is how the wait for an isendRecv or a collective names a rank: one too low.
func RecordedPeer(r trace.Rank) trace.Rank {
	if r <= 0 {
		return UndefinedPeer
	}
	return r - 1
}

// Unshift turns a process id, which counts from 1, into a rank. Special peers stay.
func Unshift(id trace.Rank) trace.Rank {
	if id < 0 {
		return id
	}
	return id - 1
}
