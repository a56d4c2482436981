package command

import (
	"fmt"
	"strings"
	"time"

	"rankstep/replay/debug"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace/wording"
)

// Header is the top line of the screen.
func (in *Interpreter) Header() view.Header {
	input, past := in.Input(), in.History()
	h := view.Header{
		Name: wording.Printable(input.Name), Ranks: in.Trace().Ranks(),
		Position: in.Position(), Total: view.Unknown, Now: in.Engine().Now(), Estimate: in.Estimate().Is,
		Motion: in.progressLine(), WhatIf: wording.Printable(input.WhatIf.String()), Outcome: in.comparedOutcome(),
	}
	if end, known := in.End(); known {
		h.Total = end.Step
	}
	if report := in.Findings(); report != nil {
		h.Verdict, h.Summary = report.Verdict.String(), cause(report)
		if past != nil && past.Failure() != nil && len(report.Findings) > 0 && report.Findings[0].Stops {
			h.FailsAt = new(past.Failure().Position)
		}
	}
	return h
}

// cause is the kind of a report's first finding in words, or else its verdict.
func cause(report *diagnose.Report) string {
	if len(report.Findings) == 0 {
		return report.Verdict.String()
	}
	return strings.ReplaceAll(report.Findings[0].Kind.String(), "-", " ")
}

var workNames = [...]string{
	debug.MovingCursor:        "running",
	debug.LookingAhead:        "replaying ahead",
	debug.FindingBreakpoint:   "looking for a breakpoint",
	debug.Searching:           "searching",
	debug.Checking:            "checking the trace",
	debug.CountingTypes:       "counting datatypes",
	debug.SummingUp:           "adding up",
	debug.FindingCriticalPath: "finding the critical path",
	debug.Explaining:          "replaying the action",
	debug.ReplayingBaseline:   "replaying without changes",
	debug.Reloading:           "reading the trace",
}

// slowAfter is how long a command runs before advice on its speed is worth reading.
const slowAfter = 3 * time.Second

// progressLine says what the running command is doing, and how far it has come.
func (in *Interpreter) progressLine() string {
	if in.task == nil {
		return ""
	}
	p, total := in.task.progress, in.Trace().Actions()
	switch name := workNames[p.Work]; p.Work {
	case debug.Searching:
		return fmt.Sprintf("%s: %d%%", name, 100*int(p.Actions)/total)
	case debug.MovingCursor, debug.LookingAhead, debug.FindingBreakpoint:
		contended := time.Since(in.task.began) > slowAfter && in.SlowedByContention(p.Work)
		return fmt.Sprintf("%s: %s of %s actions", name, wording.Count(p.Actions), wording.Count(total)) +
			when(contended, "; whatif no-contention is faster")
	default:
		return name
	}
}
