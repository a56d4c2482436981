package trace

import (
	"iter"
	"slices"
)

// A Sequence is the calls that all members of a communicator must make in the same order: its
// collectives, blocking or not, or else the fences of its window.
type Sequence struct {
	Comm   CommID
	Fences bool
}

// InSequence reports whether actions of this kind belong to a Sequence.
func (k Kind) InSequence() bool { return k.IsCollective() || k == WinFence }

// A CollectiveID names one collective or fence. As MPI has it, the nth call of each member of a
// communicator belongs with the nth call of every other, whatever their kinds and arguments.
type CollectiveID struct {
	Sequence
	N int32 // from 0
}

type collectiveIndex struct {
	calls     [][][]Index // by sequence, and by rank in its communicator
	cartesian []bool      // by communicator
}

func (s Sequence) slot() int {
	if s.Fences {
		return 2*int(s.Comm) + 1
	}
	return 2 * int(s.Comm)
}

func (t *Trace) indexCollectives() collectiveIndex {
	index, cartesian := make([][][]Index, 2*t.Comms()), make([]bool, t.Comms())
	if !t.hasAny(Kind.InSequence) {
		return collectiveIndex{index, cartesian}
	}
	for rank := range Rank(t.Ranks()) {
		entries := &t.ranks[rank].entries
		for ref := (Ref{rank, 0}); ref.Index < entries.Len; ref.Index++ {
			kind := entries.At(ref.Index).word().Kind()
			if !kind.InSequence() {
				continue
			}
			s := t.SequenceOf(ref)
			if kind == CartCreate || kind == CartSub || kind.Blocking() == CommDup && cartesian[s.Comm] {
				var a Action
				t.Decode(ref, &a)
				cartesian[a.Details().New] = a.Details().New != World
			}
			comm := t.Comm(s.Comm)
			if index[s.slot()] == nil {
				index[s.slot()] = make([][]Index, comm.Size())
			}
			member, _ := comm.RankOf(rank)
			index[s.slot()][member] = append(index[s.slot()][member], ref.Index)
		}
	}
	return collectiveIndex{index, cartesian}
}

// SequenceOf is the sequence of a collective call or a fence.
func (t *Trace) SequenceOf(call Ref) Sequence {
	return Sequence{t.CommOf(call), t.Kind(call) == WinFence}
}

// Sequences yields the sequences that have a call, by communicator.
func (t *Trace) Sequences() iter.Seq[Sequence] {
	return func(yield func(Sequence) bool) {
		for slot, calls := range t.comms.collectives().calls {
			if calls != nil && !yield(Sequence{CommID(slot / 2), slot%2 == 1}) {
				return
			}
		}
	}
}

// Calls lists the calls that a world rank makes in a sequence. The list must not be changed.
func (t *Trace) Calls(s Sequence, rank Rank) []Index {
	calls := t.comms.collectives().calls[s.slot()]
	member, isMember := t.Comm(s.Comm).RankOf(rank)
	if calls == nil || !isMember {
		return nil
	}
	return calls[member]
}

// Collectives is the number of collectives in a sequence: the most calls that any member makes.
func (t *Trace) Collectives(s Sequence) (n int32) {
	for _, calls := range t.comms.collectives().calls[s.slot()] {
		n = max(n, int32(len(calls)))
	}
	return n
}

// Entered counts a rank's calls in a sequence, up to and including the action at last.
func (t *Trace) Entered(s Sequence, last Ref) int32 {
	n, _ := slices.BinarySearch(t.Calls(s, last.Rank), last.Index+1)
	return int32(n)
}

// CollectiveOf is the collective that a call belongs to. The call's kind must be InSequence.
func (t *Trace) CollectiveOf(call Ref) CollectiveID {
	s := t.SequenceOf(call)
	return CollectiveID{s, t.Entered(s, call) - 1}
}

// Call is a world rank's call of a collective. If it makes none, the index is -1.
func (t *Trace) Call(id CollectiveID, rank Rank) (call Ref, made bool) {
	if calls := t.Calls(id.Sequence, rank); int(id.N) < len(calls) {
		return Ref{rank, calls[id.N]}, true
	}
	return Ref{rank, -1}, false
}
