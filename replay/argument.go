package replay

import (
	"fmt"

	"rankstep/trace"
)

// ArgumentError is an argument that MPI rejects.
type ArgumentError struct {
	// Field is "destination", "source", "target", "tag", "root", "count" or "counts".
	Field string
	// Value is the argument, or for "counts" the length of the list.
	Value int64
	// Ranks is the size of the communicator.
	Ranks int
}

func (a *ArgumentError) Error() string {
	switch a.Field {
	case "tag", "count":
		return fmt.Sprintf("%s %d is negative", a.Field, a.Value)
	case "counts":
		return fmt.Sprintf("a list has %d counts for %d ranks", a.Value, a.Ranks)
	}
	return fmt.Sprintf("%s %d is not a rank: they go from 0 to %d", a.Field, a.Value, a.Ranks-1)
}

// CheckArguments returns the first invalid argument of one of a trace's actions, or nil.
func CheckArguments(tr *trace.Trace, a *trace.Action) *ArgumentError {
	ranks := tr.Ranks()
	switch {
	case a.Kind.IsPointToPoint():
		if err := checkSend(&a.Send, "destination", ranks); err != nil {
			return err
		}
		return checkReceive(&a.Recv, ranks)
	case a.Kind.IsOneSided():
		if err := checkSend(&a.Send, "target", ranks); err != nil {
			return err
		}
		return checkSend(&a.Recv, "target", ranks)
	case a.Kind.IsCollective():
		return checkCollective(a, tr.Comm(a.Comm).Size())
	}
	return nil
}

func isRank(r trace.Rank, ranks int) bool { return r >= 0 && int(r) < ranks }

func checkSend(s *trace.Side, peerField string, ranks int) *ArgumentError {
	switch {
	case s.Peer == trace.NullPeer:
	case !isRank(s.Peer, ranks):
		return &ArgumentError{peerField, int64(s.Peer), ranks}
	case s.Tag < 0:
		return &ArgumentError{"tag", int64(s.Tag), ranks}
	case s.Count < 0:
		return &ArgumentError{"count", s.Count, ranks}
	}
	return nil
}

func checkReceive(s *trace.Side, ranks int) *ArgumentError {
	switch {
	case s.Peer == trace.NullPeer:
	case s.Peer != trace.AnySource && !isRank(s.Peer, ranks):
		return &ArgumentError{"source", int64(s.Peer), ranks}
	case s.Tag != trace.AnyTag && s.Tag < 0:
		return &ArgumentError{"tag", int64(s.Tag), ranks}
	}
	return nil
}

func checkCollective(a *trace.Action, ranks int) *ArgumentError {
	if a.Kind.IsRooted() && !isRank(a.Root, ranks) {
		return &ArgumentError{"root", int64(a.Root), ranks}
	}
	for _, s := range [...]*trace.Side{&a.Send, &a.Recv} {
		if s.Counts != nil && len(s.Counts) != ranks {
			return &ArgumentError{"counts", int64(len(s.Counts)), ranks}
		}
	}
	// MPI may ignore one of the two counts, off the root or in place, but never both.
	if a.Send.Count < 0 && a.Recv.Count < 0 {
		return &ArgumentError{"count", a.Send.Count, ranks}
	}
	return nil
}
