package ending

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

type signal struct {
	name, hint string
	// external is set if it comes from another process, such as a launcher that ends the job.
	external bool
}

const memoryHint = "Look for a bad pointer, or a buffer that is smaller than its count. " +
	"A debugger or -fsanitize=address shows more."

// signals has those whose numbers are the same on all Unix systems.
var signals = map[int32]signal{
	1:  {"SIGHUP", "", true},
	2:  {"SIGINT", "", true},
	4:  {"SIGILL", "", false},
	6:  {"SIGABRT", "Look for a failed assertion or an uncaught exception in the program's own output.", false},
	8:  {"SIGFPE", "Look for an integer division by zero.", false},
	9:  {"SIGKILL", "The system may have run out of memory, or the job out of time.", true},
	11: {"SIGSEGV", memoryHint, false},
	13: {"SIGPIPE", "", true},
	15: {"SIGTERM", "Another process ended it, such as a batch system at its time limit.", true},
}

// ReportCrash gives the death of the first rank to a finding, and the other deaths to it as consequences. It returns
// nil if no rank died.
func ReportCrash(lines *static.Result) *diagnose.Cause {
	p := lines.Pass
	if len(p.Died) == 0 {
		return nil
	}
	first := slices.MinFunc(p.Died, func(a, b trace.Ref) int { return cmp.Compare(lateness(p, a), lateness(p, b)) })
	cause := explainDeath(lines, first)
	if cause == nil && noneFinalizes(p) {
		cause = reportNoFinalize(p)
		cause.Confirm()
		return cause
	}
	if cause == nil {
		cause = reportDeath(p, first)
		cause.Doubt(libraryOf(p).fault(callBefore(p, first)))
	}
	cause.Confirm()
	for _, end := range p.Died {
		cause.Follows(fmt.Sprintf("rank %d %s", end.Rank, describeExit(p.Action(end))), end)
	}
	return cause
}

// lateness orders deaths. Failing a clock, it goes by this: a launcher kills the other ranks once one has died, and
// mostly finds them waiting in a call.
func lateness(p *pass.Pass, end trace.Ref) int {
	a, call := p.Action(end), callBefore(p, end)
	switch {
	case a.Details().Exit.First && !p.IsStuck(call): // in a call, it may have heard of an abort that has no time
		return -1
	case call.Index >= 0 && p.Action(call).Details().Error != "":
		return 0
	case a.Kind == trace.Abort:
		return 1
	case a.Details().Exit.First:
		return 2
	}
	late := 3
	if signals[a.Details().Exit.Signal].external {
		late += 2
	}
	if p.IsStuck(call) {
		late++
	}
	return late
}

// callBefore is the last MPI call before a line. Its index is -1 if there is none.
func callBefore(p *pass.Pass, ref trace.Ref) trace.Ref {
	ref.Index--
	for ref.Index >= 0 && (p.Trace.Kind(ref) == trace.Compute || p.Trace.Kind(ref) == trace.Sleep) {
		ref.Index--
	}
	return ref
}

// explainDeath is the finding for the last call of a rank that died, or nil.
func explainDeath(lines *static.Result, end trace.Ref) *diagnose.Cause {
	call := callBefore(lines.Pass, end)
	if call.Index < 0 {
		return nil
	}
	// MPI_Abort after a call that succeeded is the program's own decision.
	if lines.Trace.Kind(end) == trace.Abort && lines.Action(call).Details().Error == "" {
		return nil
	}
	return cmp.Or(causeAt(lines, call), lines.First(func(c *diagnose.Cause) bool {
		return c.Severity() == diagnose.Unsure && c.Culprit() == call && lines.Action(call).Details().Error != ""
	}))
}

func describeExit(a *trace.Action) string {
	switch exit := a.Details().Exit; {
	case a.Kind == trace.Abort:
		return fmt.Sprintf("calls MPI_Abort with code %d", exit.Status)
	case signals[exit.Signal].name != "":
		return fmt.Sprintf("is killed by signal %d (%s)", exit.Signal, signals[exit.Signal].name)
	case exit.Signal != 0:
		return fmt.Sprintf("is killed by signal %d", exit.Signal)
	default:
		return fmt.Sprintf("exits with status %d", exit.Status)
	}
}

func reportDeath(p *pass.Pass, end trace.Ref) *diagnose.Cause {
	a, call := p.Action(end), callBefore(p, end)
	culprit := end
	if a.Kind == trace.End && call.Index >= 0 && (p.IsStuck(call) || p.Trace.Source(end).Line == 0) {
		culprit = call // which has a place in the program
	}
	return p.Add(diagnose.Crash, diagnose.Error, culprit, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("rank %d %s", end.Rank, describeExit(a))
		switch {
		case p.IsStuck(call):
			f.Message += " in its " + p.Describe(call)
		case call.Index >= 0:
			f.Message += " after its " + p.Describe(call)
		}
		switch number := a.Details().Exit.Signal; {
		case a.Kind == trace.Abort:
			f.Hint = "The program gave up here. Its own output may say why."
		case signals[number].name == "SIGABRT" && p.IsStuck(call):
			f.Hint = "The MPI library may have given up in this call, or may not implement it. Its output says why."
		case number != 0:
			f.Hint = cmp.Or(signals[number].hint, "A debugger or a core file shows where the signal came.")
		default:
			f.Hint = "Every rank must call MPI_Finalize before it exits. To end all ranks on an error, call MPI_Abort."
		}
		ties := func(other trace.Ref) bool { return other != end && lateness(p, other) == lateness(p, end) }
		if signals[a.Details().Exit.Signal].external && slices.ContainsFunc(p.Died, ties) {
			f.Hint += " The trace does not tell which rank got the signal first. The launcher's output may."
		}
		f.Also(end, "ends here")
		f.Also(call, "its last call")
	})
}

// ReportStopped is the finding for a run that ended from outside, with no fault or hang to show.
func ReportStopped(p *pass.Pass) *diagnose.Cause {
	ranks := slices.Collect(p.OpenEnded())
	if len(ranks) == 0 { // all are in finalize, or past it
		ranks = slices.DeleteFunc(slices.Collect(p.Ranks()), func(r trace.Rank) bool {
			return p.Last(r).Index == p.Trace.Len(r)-1 && !p.IsStuck(p.Last(r))
		})
	}
	if len(ranks) == 0 {
		return nil
	}
	// A rank that is outside MPI is the one that the others wait for.
	running := slices.IndexFunc(ranks, func(r trace.Rank) bool { return !p.IsStuck(p.Last(r)) })
	last := p.Last(ranks[max(running, 0)])
	return p.Add(diagnose.IncompleteTrace, diagnose.Unsure, last, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the run was stopped before %s %s finished, and the trace proves no hang: rank %d %s",
			rankset.Named(ranks...), wording.Agree(len(ranks), "was", "were"), last.Rank, describeLast(p, last))
		f.Hint = cmp.Or(strayMessagesHint(p),
			"If you stopped it, record it again with more time, and look for an endless loop if it stops at "+
				"the same place. If not, the launcher's output may name a rank that was killed, as for lack of memory.")
	})
}

func describeLast(p *pass.Pass, last trace.Ref) string {
	switch {
	case last.Index < 0:
		return "had made no call"
	case p.IsStuck(last):
		return "was in " + diagnose.An(p.Describe(last)) + " that could still return"
	case p.Action(last).Details().Outcome == trace.NotDone:
		return "was polling with " + p.Describe(last)
	}
	return "was outside MPI, after its " + p.Describe(last)
}
