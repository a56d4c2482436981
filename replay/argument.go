package replay

import (
	"fmt"
	"strings"

	"rankstep/trace"
)

// ArgumentError is an argument that MPI rejects.
type ArgumentError struct {
	// Field is "destination", "source", "target", "tag", "root", "count", "counts", "inplace" or "intercommunicator".
	Field string
	// Value is the argument, or for "counts" the length of the list.
	Value int64
	// Ranks is the size of the communicator.
	Ranks int
	// Bad is set, in place of Value, for an argument that is in the action's details. Field is then its key.
	Bad string
}

func (a *ArgumentError) Error() string {
	switch name, freed := strings.CutPrefix(a.Bad, "freed:"); {
	case a.Field == "before":
		return "MPI_Init has not been called"
	case a.Field == "sbuf":
		return "the send buffer is null"
	case a.Field == "rbuf":
		return "the receive buffer is null"
	case a.Field == "invalid":
		return describeInvalid(a.Bad, a.Ranks)
	case freed:
		return fmt.Sprintf("%s %s has been freed", a.Field, name)
	case strings.HasSuffix(a.Field, "raw"):
		return fmt.Sprintf("peer %s is not a rank of the communicator", a.Bad)
	case a.Bad != "":
		return fmt.Sprintf("%s=%s is not valid here", a.Field, a.Bad)
	}
	switch a.Field {
	case "tag", "count":
		return fmt.Sprintf("%s %d is negative", a.Field, a.Value)
	case "inplace":
		return "MPI_IN_PLACE is not allowed"
	case "intercommunicator":
		return "a scan is not defined on an intercommunicator"
	case "counts":
		return fmt.Sprintf("a list has %d counts for %d ranks", a.Value, a.Ranks)
	}
	return fmt.Sprintf("%s %d is not a rank: they go from 0 to %d", a.Field, a.Value, a.Ranks-1)
}

// describeInvalid words an argument that is written NAME:VALUE.
func describeInvalid(argument string, ranks int) string {
	switch name, value, _ := strings.Cut(argument, ":"); {
	case value == "freed":
		return name + " has been freed"
	case value == "null":
		return name + " is null"
	case name == "grid":
		return fmt.Sprintf("the grid needs %s ranks, and the communicator has %d", value, ranks)
	default:
		return fmt.Sprintf("%s %s is out of range", name, value)
	}
}

// CheckArguments returns the first invalid argument of one of a trace's actions, or nil.
func CheckArguments(tr *trace.Trace, a *trace.Action) *ArgumentError {
	ranks := tr.Ranks()
	for _, bad := range a.Details().Bad {
		if !isHarmlessNull(tr, a, bad.Key) {
			return &ArgumentError{Field: bad.Key, Bad: bad.Value, Ranks: tr.Comm(a.Comm).Size()}
		}
	}
	switch {
	case a.Kind.IsPointToPoint() || a.Kind.IsProbe() || a.Kind == trace.SendInit || a.Kind == trace.RecvInit:
		if tr.Full() && a.Send.Peer != trace.NullPeer && a.Send.Tag == trace.AnyTag {
			return &ArgumentError{Field: "tag", Bad: "MPI_ANY_TAG", Ranks: ranks}
		}
		if err := checkSend(&a.Send, "destination", ranks); err != nil {
			return err
		}
		if a.Recv.Count < 0 && a.Details().Error == "count" { // else it stands for unknown room
			return &ArgumentError{Field: "count", Value: a.Recv.Count, Ranks: ranks}
		}
		return checkReceive(&a.Recv, ranks)
	case a.Kind.IsOneSided():
		if err := checkSend(&a.Send, "target", ranks); err != nil {
			return err
		}
		return checkSend(&a.Recv, "target", ranks)
	case a.Kind.IsCollective():
		return checkCollective(tr, a)
	}
	return nil
}

// isHarmlessNull reports whether a key is that of a buffer which the call may leave null.
func isHarmlessNull(tr *trace.Trace, a *trace.Action, key string) bool {
	if key != "sbuf" && key != "rbuf" {
		return false
	}
	reads, writes := a.NeedsBuffers(a.Details())
	return key == "sbuf" && !reads || key == "rbuf" && !writes || a.Kind.IsCollective() && tr.Comm(a.Comm).IsInter()
}

func isRank(r trace.Rank, ranks int) bool { return r >= 0 && int(r) < ranks }

func checkSend(s *trace.Side, peerField string, ranks int) *ArgumentError {
	switch {
	case s.Peer == trace.NullPeer:
	case !isRank(s.Peer, ranks):
		return &ArgumentError{Field: peerField, Value: int64(s.Peer), Ranks: ranks}
	case s.Tag < 0:
		return &ArgumentError{Field: "tag", Value: int64(s.Tag), Ranks: ranks}
	case s.Count < 0:
		return &ArgumentError{Field: "count", Value: s.Count, Ranks: ranks}
	}
	return nil
}

func checkReceive(s *trace.Side, ranks int) *ArgumentError {
	switch {
	case s.Peer == trace.NullPeer:
	case s.Peer != trace.AnySource && !isRank(s.Peer, ranks):
		return &ArgumentError{Field: "source", Value: int64(s.Peer), Ranks: ranks}
	case s.Tag != trace.AnyTag && s.Tag < 0:
		return &ArgumentError{Field: "tag", Value: int64(s.Tag), Ranks: ranks}
	}
	return nil
}

func checkCollective(tr *trace.Trace, a *trace.Action) *ArgumentError {
	comm := tr.Comm(a.Comm)
	ranks := comm.Size()
	if err := checkRoot(comm, a); err != nil {
		return err
	}
	if a.Details().InPlace && !mayBeInPlace(comm, a) {
		return &ArgumentError{Field: "inplace", Ranks: ranks}
	}
	blocks := [...]int{ranks, ranks}
	if dests, sources, listed := tr.Partners(a); listed {
		blocks = [...]int{len(dests), len(sources)}
		switch a.Kind.Blocking() {
		case trace.Scan, trace.Exscan:
			return &ArgumentError{Field: "intercommunicator", Ranks: ranks}
		case trace.ReduceScatter: // it lists the parts of its own group
			blocks = [...]int{ranks - len(dests), ranks - len(dests)}
		}
	}
	for i, s := range [...]*trace.Side{&a.Send, &a.Recv} {
		if s.Counts != nil && len(s.Counts) != blocks[i] {
			return &ArgumentError{Field: "counts", Value: int64(len(s.Counts)), Ranks: blocks[i]}
		}
	}
	if a.Kind.IsRooted() && a.Root == trace.NullPeer {
		return nil // beside the root, MPI reads neither side
	}
	if tr.Full() && !comm.IsInter() {
		return checkCounts(a, ranks)
	}
	// MPI may ignore one of the two counts, off the root or in place, but never both.
	if a.Send.Count < 0 && a.Recv.Count < 0 {
		return &ArgumentError{Field: "count", Value: a.Send.Count, Ranks: ranks}
	}
	return nil
}

// checkCounts looks at the sides that MPI reads in a collective of a full trace.
func checkCounts(a *trace.Action, ranks int) *ArgumentError {
	send, recv := a.Sides()
	for _, s := range [...]*trace.Side{send, recv} {
		if s == nil {
			continue
		}
		least := s.Count
		for _, count := range s.Counts {
			least = min(least, count)
		}
		if least < 0 {
			return &ArgumentError{Field: "count", Value: least, Ranks: ranks}
		}
	}
	return nil
}

func mayBeInPlace(comm *trace.Comm, a *trace.Action) bool {
	return !comm.IsInter() && !a.Kind.IsNeighborhood() && (a.IsRoot() || !a.Kind.IsRooted())
}

func checkRoot(comm *trace.Comm, a *trace.Action) *ArgumentError {
	if !a.Kind.IsRooted() || a.IsRoot() || comm.IsInter() && a.Root == trace.NullPeer {
		return nil
	}
	_, remote := comm.Groups(a.Self)
	first, _ := comm.RankOf(remote[0])
	if root := a.Root - first; !isRank(root, len(remote)) {
		return &ArgumentError{Field: "root", Value: int64(root), Ranks: len(remote)}
	}
	return nil
}
