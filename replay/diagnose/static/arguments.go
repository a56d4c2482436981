package static

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
)

// InvalidCalls has the findings for a rank's first invalid calls. Those that it lacks are nil.
type InvalidCalls struct {
	// Sides has that for a send and that for a receive.
	Sides      [2]*diagnose.Cause
	Collective *diagnose.Cause
	// lostComm is that for a collective with no valid communicator, which upsets the count of calls on two.
	lostComm *diagnose.Cause
}

func lacksComm(a *trace.Action) bool {
	return slices.ContainsFunc(a.Details().Bad, func(b trace.BadArgument) bool {
		return b.Key == "comm" || b.Key == "win" && a.Kind == trace.WinFree
	})
}

// checkArguments reports the calls that MPI would reject.
func (res *Result) checkArguments() {
	res.Invalid = make([]InvalidCalls, res.Trace.Ranks())
	res.rejected = map[trace.Ref]*diagnose.Cause{}
	var lists []*shortList
	hasArguments := func(k trace.Kind) bool { return res.Trace.Full() || k >= trace.Send && !k.IsCompletion() }
	for r := range res.Ranks() {
		used := newUsage(r)
		for ref, a := range res.Actions(r, hasArguments) {
			if res.Trace.Full() && res.checkUsage(used, ref, a) {
				break // one finding stands for all calls after the end
			}
			switch invalid := replay.CheckArguments(res.Trace, a); {
			case invalid == nil && a.Details().Error != "" && res.rejected[ref] != nil:
			case invalid == nil && a.Kind.IsPointToPoint() && replay.Rejected(a):
				res.noteInvalid(ref, a, res.ReportClass(ref, diagnose.Error))
			case invalid == nil:
			case invalid.Field == "counts" && !res.Trace.Full() && a.Comm == trace.World &&
				invalid.Value < int64(invalid.Ranks):
				lists = noteShortList(lists, int(invalid.Value), ref)
			default:
				res.invalidArgument(ref, a, invalid)
			}
		}
	}
	for _, list := range lists {
		res.judgeShortList(list)
	}
}

// shortList is a length of count lists, with the first such call of each rank.
type shortList struct {
	Length int
	calls  []trace.Ref
}

func noteShortList(lists []*shortList, length int, ref trace.Ref) []*shortList {
	for _, list := range lists {
		if list.Length == length {
			if list.calls[len(list.calls)-1].Rank != ref.Rank {
				list.calls = append(list.calls, ref)
			}
			return lists
		}
	}
	return append(lists, &shortList{length, []trace.Ref{ref}})
}

// judgeShortList takes count lists of M entries for a sub-communicator if M ranks have them.
func (res *Result) judgeShortList(list *shortList) {
	first := list.calls[0]
	if list.Length == 0 || len(list.calls) < list.Length {
		invalid := &replay.ArgumentError{Field: "counts", Value: int64(list.Length), Ranks: res.Trace.Ranks()}
		res.invalidArgument(first, res.Action(first), invalid)
		return
	}
	if res.ShortList == nil {
		res.ShortList = list
	}
	lost := recording.Subcommunicator(res.Pass, first)
	cause := res.AddError(diagnose.CollectiveMismatch, lost, first, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the %v of rank %d lists counts for %d of the %d ranks",
			res.Trace.CallName(first), first.Rank, list.Length, res.Trace.Ranks())
	})
	for _, call := range list.calls {
		if rank := &res.Invalid[call.Rank]; rank.Collective == nil {
			rank.Collective = cause
		}
	}
}

func (res *Result) invalidArgument(ref trace.Ref, a *trace.Action, invalid *replay.ArgumentError) {
	res.noteLostRanks(ref, invalid)
	cause := res.Add(diagnose.InvalidArgument, diagnose.Error, ref, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("in the %v of rank %d, %v", res.Call(ref), ref.Rank, invalid)
		f.Hint = argumentHint(invalid)
		if res.Trace.Full() {
			f.Hint = cmp.Or(programHint(a, invalid), f.Hint)
		}
	})
	res.noteInvalid(ref, a, cause)
}

// noteInvalid keeps the finding for a call that MPI does not carry out, so that its partners can be traced to it.
func (res *Result) noteInvalid(ref trace.Ref, a *trace.Action, cause *diagnose.Cause) {
	rank := &res.Invalid[ref.Rank]
	if a.Kind.IsCollective() && lacksComm(a) {
		rank.lostComm = cmp.Or(rank.lostComm, cause)
	}
	res.rejected[ref] = cause
	if (a.Kind.InSequence() || a.Kind.IsOneSided()) && rank.Collective == nil {
		rank.Collective = cause
	}
	for e := range pass.EndsOf(ref, a) {
		if a.Kind.IsPointToPoint() && rank.Sides[e.Side] == nil {
			rank.Sides[e.Side] = cause
		}
	}
	// A bad argument may have cost the call its peer, and with it its side.
	if len(a.Details().Bad) > 0 && a.Kind.IsPointToPoint() {
		receives := a.Kind == trace.Recv || a.Kind == trace.Irecv
		if !receives {
			rank.Sides[replay.Sender] = cmp.Or(rank.Sides[replay.Sender], cause)
		}
		if receives || a.Kind.IsSendRecv() || a.Kind == trace.Start {
			rank.Sides[replay.Receiver] = cmp.Or(rank.Sides[replay.Receiver], cause)
		}
	}
}

const freedHint = "Free it only after its last use. A copy of a handle is freed with it."

// programHint is the hint for a full trace, where that differs: it speaks of the program, not of the trace's spelling.
func programHint(a *trace.Action, invalid *replay.ArgumentError) string {
	switch field := invalid.Field; {
	case strings.HasPrefix(invalid.Bad, "freed:"):
		return freedHint
	case field == "base":
		return "Allocate the memory of the window first, or let MPI_Win_allocate do so. Only a size of 0 needs none."
	case field == "before":
		return initHint
	case field == "sbuf" || field == "rbuf":
		return "Check that the buffer is allocated on this rank, and that the allocation succeeded."
	case field == "invalid":
		return invalidHint(a, invalid.Bad)
	case field == "comm" && invalid.Bad == "null":
		return "A rank that a split or another constructor leaves out gets MPI_COMM_NULL. Test for it before the call."
	case field == "req" && a.Kind == trace.Start:
		return "Only a request from MPI_Send_init or the like can be started, and only until it is freed."
	case invalid.Bad == "null" || invalid.Bad == "unknown":
		return "Check that the handle is set on every path to this call, and that nothing has overwritten it."
	case field == "tag":
		return "Tags start at 0. Only a receive or a probe may pass MPI_ANY_TAG."
	case field == "intercommunicator":
		return "Scan within each group, or merge the two with MPI_Intercomm_merge."
	case field == "inplace":
		return "Pass a buffer here. In a rooted collective, only the root may pass MPI_IN_PLACE."
	case field == "root" && invalid.Bad != "":
		return interRootHint
	case strings.HasSuffix(field, "raw") || field == "source" || field == "destination" || field == "target":
		return fmt.Sprintf("Ranks count from 0 within the communicator, which has %d. "+
			"At its edge, wrap around, leave the call out, or use MPI_PROC_NULL.", invalid.Ranks)
	case invalid.Bad != "":
		return "Check how this argument is computed."
	}
	return ""
}

// invalidHint is the hint for an argument that is written NAME:VALUE.
func invalidHint(a *trace.Action, argument string) string {
	switch name, value, _ := strings.Cut(argument, ":"); {
	case value == "freed":
		return freedHint
	case name == "oldtype":
		return "Build the type from a predefined one, or from one that an earlier call has made."
	case value == "null":
		return "MPI reads or writes through this pointer. Pass the address of a variable or an array."
	case a.Kind == trace.CartCreate:
		return "Each dimension is at least 1, and their product at most the number of ranks. MPI_Dims_create finds such."
	}
	return "Check how this argument is computed: a count or a length cannot be negative."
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
		return fmt.Sprintf("Any source is written %d and no peer %d, whatever their values in your MPI library.",
			trace.AnySource, trace.NullPeer)
	}
	return fmt.Sprintf("At the edge of the ranks, wrap around, leave the call out, or use MPI_PROC_NULL (written %d).",
		trace.NullPeer)
}

// RejectionOf is the finding for a call that is invalid by itself, or nil.
func (res *Result) RejectionOf(call trace.Ref) *diagnose.Cause { return res.rejected[call] }

// InvalidFinding is the finding for an invalid action.
func (res *Result) InvalidFinding(ref trace.Ref) *diagnose.Cause {
	return cmp.Or(res.rejected[ref], res.Invalid[ref.Rank].Collective)
}

// noteLostRanks takes a recorded call that names a rank beyond the last as a sign of missing
// files. Had the run lacked that rank, SimGrid would have rejected the call and written no line.
func (res *Result) noteLostRanks(call trace.Ref, invalid *replay.ArgumentError) {
	namesRank := slices.Contains([]string{"destination", "source", "target", "root"}, invalid.Field)
	if res.LostRanks == nil && res.Trace.Recorded() && namesRank && invalid.Value >= int64(res.Trace.Ranks()) {
		res.LostRanks = &diagnose.RecordingCause{
			Reason: fmt.Sprintf("however, SimGrid records only calls that it accepts, so the run had a rank %d, "+
				"whose lines are missing", invalid.Value),
			Advice: "Open the recording's index, or check that the files of all ranks are there.",
			Lossy:  call,
		}
	}
}
