package diagnose

import (
	"fmt"

	"rankstep/replay"
	"rankstep/trace"
)

// facts is what one reading of every rank's lines shows.
type facts struct {
	// anySource and polls are set if a receive takes any sender, and if a rank tests a request.
	anySource, polls bool

	byRank []rankFacts
	// finalized counts the ranks that call finalize.
	finalized int
	// aborted is set if the recorder was stopped before it had written all lines. The last lines of
	// the ranks then say nothing of where they were.
	aborted bool
	// communicators lists the groups that the settings run collectives in.
	communicators [][]trace.Rank
	// shortList is a collective whose counts are too few for all ranks, in a way that enough
	// ranks share to form a communicator.
	shortList *shortList
	// leaks has the requests that nothing completes.
	leaks []trace.Ref
	// swallowed is the first wait that SimGrid would take for that of an earlier, tested request.
	swallowed *trace.Ref
}

type rankFacts struct {
	finalizes bool
	// anySource is set if it receives from any source, and wildcards also if with any tag.
	anySource, wildcards bool
	// guessesNull is set if an irecv was read as having a null peer, and may be from any source.
	guessesNull bool
	// startall is its first Startall, which starts transfers that have no line.
	startall *trace.Ref
	// invalid is the finding for its first invalid send and receive, and collective.
	invalid           [2]*Finding
	invalidCollective *Finding
	// unposted has the findings for its waits and tests that name no pending request.
	unposted map[channel]*Finding
}

// shortList is a length of count lists, with the first such call of each rank.
type shortList struct {
	length int
	calls  []trace.Ref
}

func (f *facts) finalizes(r trace.Rank) bool { return f.byRank[r].finalizes }

func (x *examination) survey() {
	x.byRank = make([]rankFacts, x.tr.Ranks())
	var lists []*shortList
	requests := x.newRequestCheck()
	x.aborted = x.tr.Assumes(trace.AssumedWholeLine)
	for r := range x.ranks() {
		x.aborted = x.aborted || x.tr.Recorded() && x.tr.Len(r) == 0
		led := false
		for ref, a := range x.actions(r, func(k trace.Kind) bool { return k == trace.Finalize || k >= trace.Send }) {
			x.noteFacts(ref, a)
			requests.run(ref, a)
			members := x.members(ref, a.Kind)
			if !led && members != nil && members[0] == r {
				led, x.communicators = true, append(x.communicators, members)
			}
			switch invalid := replay.CheckArguments(x.tr, a); {
			case invalid == nil:
			case invalid.Field == "counts" && members == nil && invalid.Value < int64(invalid.Ranks):
				lists = noteShortList(lists, int(invalid.Value), ref)
			default:
				x.invalidArgument(ref, a, invalid)
			}
		}
		requests.endRank()
	}
	for _, list := range lists {
		x.judgeShortList(list)
	}
}

// members lists the ranks of a collective's communicator, or is nil for all ranks.
func (x *examination) members(ref trace.Ref, kind trace.Kind) []trace.Rank {
	if x.tr.CommOf(ref) == trace.World || !kind.InSequence() {
		return nil
	}
	return x.tr.Comm(x.tr.CommOf(ref)).Members()
}

func (x *examination) noteFacts(ref trace.Ref, a *trace.Action) {
	rank := &x.byRank[ref.Rank]
	switch a.Kind {
	case trace.Finalize:
		if !rank.finalizes {
			rank.finalizes = true
			x.finalized++
		}
	case trace.Startall:
		if rank.startall == nil {
			rank.startall = &trace.Ref{Rank: ref.Rank, Index: ref.Index}
		}
	case trace.Test, trace.Testany, trace.Testall, trace.Testsome:
		x.polls = true
	default:
		if a.Kind == trace.Irecv && a.Recv.Peer == trace.NullPeer && a.Flags&trace.Assumed != 0 {
			rank.guessesNull = true
		}
		if a.Kind.IsPointToPoint() && (a.Recv.Peer == trace.AnySource || a.Recv.Tag == trace.AnyTag) {
			rank.wildcards, rank.anySource = true, rank.anySource || a.Recv.Peer == trace.AnySource
			x.anySource = x.anySource || rank.anySource
		}
	}
}

func noteShortList(lists []*shortList, length int, ref trace.Ref) []*shortList {
	for _, list := range lists {
		if list.length == length {
			if list.calls[len(list.calls)-1].Rank != ref.Rank {
				list.calls = append(list.calls, ref)
			}
			return lists
		}
	}
	return append(lists, &shortList{length, []trace.Ref{ref}})
}

// judgeShortList takes count lists of M entries for a sub-communicator if M ranks have them.
func (x *examination) judgeShortList(list *shortList) {
	first := list.calls[0]
	if list.length == 0 || len(list.calls) < list.length {
		x.invalidArgument(first, x.action(first), &replay.ArgumentError{Field: "counts", Value: int64(list.length), Ranks: x.tr.Ranks()})
		return
	}
	if x.shortList == nil {
		x.shortList = list
	}
	f := x.addError(CollectiveMismatch, x.subcommunicator(first), first, func(f *Finding) {
		f.Message = fmt.Sprintf("the %v of rank %d lists counts for %d of the %d ranks",
			x.tr.Kind(first), first.Rank, list.length, x.tr.Ranks())
	})
	for _, call := range list.calls {
		if rank := &x.byRank[call.Rank]; rank.invalidCollective == nil {
			rank.invalidCollective = f
		}
	}
}

func (x *examination) invalidArgument(ref trace.Ref, a *trace.Action, invalid *replay.ArgumentError) {
	x.noteLostRanks(ref, invalid)
	f := x.add(InvalidArgument, Error, ref, func(f *Finding) {
		f.Message = fmt.Sprintf("in the %v of rank %d, %v", a.Kind, ref.Rank, invalid)
		f.Hint = argumentHint(invalid)
	})
	rank := &x.byRank[ref.Rank]
	if !a.Kind.IsPointToPoint() && rank.invalidCollective == nil {
		rank.invalidCollective = f
	}
	for side, s := range sidesOf(a) {
		if a.Kind.IsPointToPoint() && s.Peer != trace.NullPeer && rank.invalid[side] == nil {
			rank.invalid[side] = f
		}
	}
}

func argumentHint(invalid *replay.ArgumentError) string {
	switch {
	case invalid.Field == "tag":
		return fmt.Sprintf("Tags start at 0. In a receive, any tag is written %d.", trace.AnyTag)
	case invalid.Field == "count":
		return "Check how the count is computed: it may have overflowed."
	case invalid.Field == "counts":
		return "Give one count for each rank of the communicator."
	case invalid.Field == "root":
		return "The root must be a rank of the communicator, counted from 0."
	case invalid.Field == "source" && invalid.Value < 0:
		return fmt.Sprintf("Any source is written %d and no peer %d, whatever their values in your MPI library.", trace.AnySource, trace.NullPeer)
	}
	return fmt.Sprintf("At the edge of the ranks, wrap around, leave the call out, or use MPI_PROC_NULL (written %d).", trace.NullPeer)
}
