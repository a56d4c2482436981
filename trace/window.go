package trace

import (
	"strings"

	"rankstep/datatype"
)

// RMA holds the arguments of a one-sided call. A line may leave out any part, which is then zero.
type RMA struct {
	// Memory is what the rank exposes, in a WinCreate.
	Memory WindowMemory
	// Target is where a transfer goes in the window of its peer.
	Target TargetBuffer
	// Peer is the target of a lock, an unlock or a flush, as a world rank or NullPeer.
	Peer    Rank
	HasPeer bool
	// Exclusive is set in a WinLock of that type. Any other lock is shared.
	Exclusive bool
	// Group has the world ranks of the group of a WinPost or a WinStart. It may be empty.
	Group    []Rank
	HasGroup bool
	Asserts  Asserts
}

// WindowMemory is one rank's part of a window.
type WindowMemory struct {
	// Known is set if Size and DispUnit are.
	Known          bool
	Size, DispUnit datatype.Bytes
	// Base is the address, or 0 if that is not known, as when MPI allocated the memory.
	Base int64
	// Dynamic is set if memory is attached later. Displacements are then addresses.
	Dynamic bool
}

// TargetBuffer is the part of a window that a transfer reads or writes.
type TargetBuffer struct {
	Known bool
	// Disp is in the DispUnit of the target.
	Disp, Count int64
	// Type is datatype.Derived if MPI rejects the handle.
	Type datatype.ID
}

// Asserts is a set of the promises that a synchronisation can make.
type Asserts uint8

// The asserts, in the order of AssertNames.
const (
	NoCheck Asserts = 1 << iota
	NoStore
	NoPut
	NoPrecede
	NoSucceed
)

// AssertNames has the name of each bit of Asserts: MPI's, in lower case and without "MPI_MODE_".
var AssertNames = [...]string{"nocheck", "nostore", "noput", "noprecede", "nosucceed"}

// A WindowID tells a window from all others. A recorded window has a communicator of its own, which its WinCreate
// makes. A SimGrid trace has only the zero value.
type WindowID struct {
	Comm CommID
	Name string
}

// Window is the window that a one-sided call uses, makes or frees.
func (a *Action) Window() WindowID {
	d := a.Details()
	if a.Kind == WinCreate {
		return WindowID{d.New, d.Window}
	}
	return WindowID{a.Comm, d.Window}
}

// UsesWindow reports whether an action of this kind makes, frees or synchronises a window, or is a transfer.
func (k Kind) UsesWindow() bool { return k == WinCreate || k == WinFree || k >= Put }

// NamesTarget reports whether the action is a lock, an unlock or a flush for one target.
func (k Kind) NamesTarget() bool {
	return k == WinLock || k == WinUnlock || k == WinFlush || k == WinFlushLocal
}

func (c *coder) rma(r *RMA) {
	optional(c, &r.Memory, func(c *coder, m *WindowMemory) {
		flag(c, &m.Known)
		number(c, &m.Size)
		number(c, &m.DispUnit)
		number(c, &m.Base)
		flag(c, &m.Dynamic)
	})
	optional(c, &r.Target, func(c *coder, t *TargetBuffer) {
		flag(c, &t.Known)
		number(c, &t.Disp)
		number(c, &t.Count)
		number(c, &t.Type)
	})
	optional(c, &r.Peer, number)
	optional(c, &r.HasPeer, flag)
	optional(c, &r.Exclusive, flag)
	list(c, &r.Group, number)
	optional(c, &r.HasGroup, flag)
	optional(c, &r.Asserts, number)
}

// SynchronisesEpoch reports whether the action opens, flushes or closes an epoch, and is no fence.
func (k Kind) SynchronisesEpoch() bool { return k > WinFence }

// epochArguments is the part of a summary that has the target or the group: "exclusive → 1" or "with 0,2".
func (t *Trace) epochArguments(a *Action) string {
	switch r := &a.Details().RMA; {
	case r.HasGroup && len(r.Group) == 0:
		return "with no rank"
	case r.HasGroup:
		var names []string
		for _, member := range r.Group[:min(len(r.Group), mostNames)] {
			names = append(names, t.MemberName(a.Comm, member))
		}
		if len(r.Group) > mostNames {
			names = append(names, "…")
		}
		return "with " + strings.Join(names, ",")
	case !r.HasPeer:
		return ""
	case r.Exclusive:
		return "exclusive → " + t.MemberName(a.Comm, r.Peer)
	default:
		return "→ " + t.MemberName(a.Comm, r.Peer)
	}
}
