package checker

import (
	"context"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/dynamic"
	"rankstep/replay/diagnose/ending"
	"rankstep/replay/diagnose/onesided"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

// Check diagnoses a trace as config would replay it. It fails if config is not valid or ctx is cancelled.
func Check(ctx context.Context, tr *trace.Trace, config replay.Config) (*diagnose.Report, error) {
	if err := config.Validate(tr); err != nil {
		return nil, err
	}
	return buildReport(pass.New(ctx, tr, config), nil)
}

// Explain is Check for a replay that has ended. Its verdict is also Unreadable if the
// platform, and not the program, stopped that replay.
func Explain(ctx context.Context, ended *replay.Engine) (*diagnose.Report, error) {
	return buildReport(pass.New(ctx, ended.Trace(), ended.Config()), ended.Failure())
}

// buildReport is the report on a trace. Stopped is the failure of a timed replay, if one is known.
func buildReport(p *pass.Pass, stopped *replay.Failure) (*diagnose.Report, error) {
	if problem := p.Trace.Problem(); problem != nil {
		return complete(p, diagnose.FromError(problem))
	}
	if stopped == nil {
		stopped = dynamic.FindMissingRoute(p)
	}
	found := runChecks(p, stopped)
	if failure := found.replays.BadPlatform; failure != nil {
		return complete(p, dynamic.PlatformReport(failure))
	}
	leaks := ending.ReportUnfreed(p)
	r := p.Report()
	r.Notes = append(r.Notes, leaks...)
	r.Completed, r.RunStopped, r.Groups = found.replays.Completed, p.RunStopped(), found.groups
	if !p.Trace.Full() {
		r.Notes = append(r.Notes, found.lines.SmpirunNotes()...)
	}
	return complete(p, r)
}

// evidence is what the checks return, beside the findings that they add to the pass.
type evidence struct {
	lines   *static.Result
	replays dynamic.Outcome
	groups  [][]trace.Rank
}

// runChecks reads the lines, replays them, and then weighs the errors against what the recording lost.
func runChecks(p *pass.Pass, stopped *replay.Failure) evidence {
	found := evidence{lines: static.Check(p)}
	onesided.Check(p)
	found.replays = dynamic.Check(p, found.lines, stopped)
	if p.Cancelled() || found.replays.BadPlatform != nil {
		return found
	}
	if p.Trace.Full() {
		ending.DoubtUnmodelled(p)
		return found
	}
	found.groups = considerGroups(p, found.lines)
	p.Doubt(func([]diagnose.Place) *diagnose.RecordingCause { return found.lines.LostRanks })
	recording.DoubtCutLines(p)
	if found.replays.ContradictsRecording() {
		recording.DoubtEndedRun(p)
	}
	recording.ReportUnseen(p, found.lines.Leaks)
	return found
}
