package diagnose

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// invalidCalls has the findings for a rank's first invalid calls. Those that it lacks are nil.
type invalidCalls struct {
	// sides has that for a send and that for a receive.
	sides      [2]*Cause
	collective *Cause
}

// checkArguments reports the calls that MPI would reject.
func (x *staticResult) checkArguments() {
	x.invalid = make([]invalidCalls, x.tr.Ranks())
	var lists []*shortList
	hasArguments := func(k trace.Kind) bool { return k >= trace.Send && !k.IsCompletion() }
	for r := range x.ranks() {
		for ref, a := range x.actions(r, hasArguments) {
			switch invalid := replay.CheckArguments(x.tr, a); {
			case invalid == nil:
			case invalid.Field == "counts" && a.Comm == trace.World && invalid.Value < int64(invalid.Ranks):
				lists = noteShortList(lists, int(invalid.Value), ref)
			default:
				x.invalidArgument(ref, a, invalid)
			}
		}
	}
	for _, list := range lists {
		x.judgeShortList(list)
	}
}

// shortList is a length of count lists, with the first such call of each rank.
type shortList struct {
	length int
	calls  []trace.Ref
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
func (x *staticResult) judgeShortList(list *shortList) {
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
		if rank := &x.invalid[call.Rank]; rank.collective == nil {
			rank.collective = f
		}
	}
}

func (x *staticResult) invalidArgument(ref trace.Ref, a *trace.Action, invalid *replay.ArgumentError) {
	x.noteLostRanks(ref, invalid)
	f := x.add(InvalidArgument, Error, ref, func(f *Finding) {
		f.Message = fmt.Sprintf("in the %v of rank %d, %v", a.Kind, ref.Rank, invalid)
		f.Hint = argumentHint(invalid)
	})
	rank := &x.invalid[ref.Rank]
	if !a.Kind.IsPointToPoint() && rank.collective == nil {
		rank.collective = f
	}
	for e := range endsOf(ref, a) {
		if a.Kind.IsPointToPoint() && rank.sides[e.side] == nil {
			rank.sides[e.side] = f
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

// invalidFinding is the finding for the first invalid action of a rank.
func (x *staticResult) invalidFinding(ref trace.Ref) *Cause {
	if a := x.action(ref); a.Kind.IsPointToPoint() {
		for e := range endsOf(ref, a) {
			return x.invalid[ref.Rank].sides[e.side]
		}
	}
	return x.invalid[ref.Rank].collective
}

// noteLostRanks takes a recorded call that names a rank beyond the last as a sign of missing
// files. Had the run lacked that rank, SimGrid would have rejected the call and written no line.
func (x *staticResult) noteLostRanks(call trace.Ref, invalid *replay.ArgumentError) {
	namesRank := slices.Contains([]string{"destination", "source", "target", "root"}, invalid.Field)
	if x.lostRanks == nil && x.tr.Recorded() && namesRank && invalid.Value >= int64(x.tr.Ranks()) {
		x.lostRanks = &excuse{
			fmt.Sprintf("however, SimGrid records only calls that it accepts, so the run had a rank %d, "+
				"whose lines are missing", invalid.Value),
			"Open the recording's index, or check that the files of all ranks are there.", call,
		}
	}
}
