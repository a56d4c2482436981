// Package rma keeps the locks and the open epochs of windows, as plain data that a snapshot can copy.
// A window is known by its communicator.
package rma

import (
	"iter"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// All is the target of MPI_Win_lock_all.
const All = trace.AnySource

// A Lock is one that a rank holds or waits for.
type Lock struct {
	Window         trace.CommID
	Origin, Target trace.Rank
	Exclusive      bool
}

type entryID int32

// An entry is a lock, or else the call that opened an epoch.
type entry struct {
	Lock
	held   bool
	opener trace.Index
}

// Table has the locks and epochs of all windows. The zero value has none.
type Table struct {
	entries flat.Pool[entryID, entry]
	// queues has the locks of each target in the order of their calls, and the epochs of each rank.
	queues flat.Queues[entryID]
}

// SaveOrLoad transfers the table to or from a snapshot.
func (t *Table) SaveOrLoad(transfer *flat.Transfer) {
	t.entries.SaveOrLoad(transfer)
	t.queues.SaveOrLoad(transfer, t.entries.Last())
}

func key(window trace.CommID, rank trace.Rank, kind trace.Kind) flat.Key {
	return flat.KeyOf(int32(window), int32(rank), int32(kind), 0)
}

func (t *Table) add(k flat.Key, e entry) {
	id, added := t.entries.New()
	*added = e
	t.queues.Push(k, id)
}

func (t *Table) remove(k flat.Key, id entryID) {
	t.queues.Delete(k, id)
	t.entries.Free(id)
}

// Open notes the call, a Win_post or a Win_start, that opens an epoch. It replaces one that is still open.
func (t *Table) Open(window trace.CommID, kind trace.Kind, call trace.Ref) {
	t.Close(window, kind, call.Rank)
	t.add(key(window, call.Rank, kind), entry{opener: call.Index})
}

// Close ends the epoch that a call of this kind has opened, if there is one, and returns that call.
func (t *Table) Close(window trace.CommID, kind trace.Kind, rank trace.Rank) (call trace.Ref, wasOpen bool) {
	k := key(window, rank, kind)
	id := t.queues.Get(k).First
	if id == 0 {
		return call, false
	}
	call = trace.Ref{Rank: rank, Index: t.entries.At(id).opener}
	t.remove(k, id)
	return call, true
}

func (l Lock) key() flat.Key { return key(l.Window, l.Target, trace.WinLock) }

// overlapping yields the locks that have a target in common with l, in a window of these members.
func (t *Table) overlapping(l Lock, members []trace.Rank) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		visit := func(target trace.Rank) bool {
			for id := range t.queues.All(t.queues.Get(key(l.Window, target, trace.WinLock))) {
				if !yield(t.entries.At(id)) {
					return false
				}
			}
			return true
		}
		if l.Target != All {
			_ = visit(l.Target) && visit(All)
			return
		}
		for _, target := range members {
			if !visit(target) {
				return
			}
		}
	}
}

// Holders yields the other ranks that hold a lock which excludes l. One may come more than once.
func (t *Table) Holders(l Lock, members []trace.Rank) iter.Seq[trace.Rank] {
	return func(yield func(trace.Rank) bool) {
		for e := range t.overlapping(l, members) {
			if e.held && e.Origin != l.Origin && (e.Exclusive || l.Exclusive) && !yield(e.Origin) {
				return
			}
		}
	}
}

// Available reports whether no other rank holds a lock which excludes l.
func (t *Table) Available(l Lock, members []trace.Rank) bool {
	for range t.Holders(l, members) {
		return false
	}
	return true
}

// Acquire takes a lock, or else queues for it and returns false.
func (t *Table) Acquire(l Lock, members []trace.Rank) bool {
	held := t.Available(l, members)
	t.add(l.key(), entry{Lock: l, held: held})
	return held
}

// find is the newest lock that has the window, origin and target of l, or 0.
func (t *Table) find(l Lock) (newest entryID) {
	for id := range t.queues.All(t.queues.Get(l.key())) {
		if t.entries.At(id).Origin == l.Origin {
			newest = id
		}
	}
	return newest
}

// IsExclusive reports whether the origin of l has asked for an exclusive lock on its target.
func (t *Table) IsExclusive(l Lock) bool {
	id := t.find(l)
	return id != 0 && t.entries.At(id).Exclusive
}

// Force grants a lock that is queued, whoever else holds one.
func (t *Table) Force(l Lock) { t.entries.At(t.find(l)).held = true }

// Release gives up a lock, if the origin has it, and returns the ranks that thereby get theirs.
func (t *Table) Release(l Lock, members []trace.Rank) (granted []trace.Rank) {
	id := t.find(l)
	if id == 0 {
		return nil
	}
	t.remove(l.key(), id)
	for e := range t.overlapping(l, members) {
		if !e.held && t.Available(e.Lock, members) {
			e.held, granted = true, append(granted, e.Origin)
		}
	}
	return granted
}
