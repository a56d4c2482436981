package diagnose

import (
	"context"

	"rankstep/replay"
	"rankstep/trace"
)

// Check diagnoses a trace as config would replay it. It fails if config is not valid or ctx is cancelled.
func Check(ctx context.Context, tr *trace.Trace, config replay.Config) (*Report, error) {
	if err := config.Validate(tr); err != nil {
		return nil, err
	}
	return newPass(ctx, tr, config).diagnose(nil)
}

// Explain is Check for a replay that has ended. Its verdict is also Unreadable if the
// platform, and not the program, stopped that replay.
func Explain(ctx context.Context, ended *replay.Engine) (*Report, error) {
	return newPass(ctx, ended.Trace(), ended.Config()).diagnose(ended.Failure())
}

// diagnose is the report on a trace. Stopped is the failure of a timed replay, if one is known.
func (x *pass) diagnose(stopped *replay.Failure) (*Report, error) {
	if problem := x.tr.Problem(); problem != nil {
		return x.complete(FromError(problem))
	}
	if stopped == nil {
		stopped = x.findMissingRoute()
	}
	found := x.runChecks(stopped)
	if failure := found.replays.badPlatform; failure != nil {
		return x.complete(platformReport(failure))
	}
	r := x.report()
	r.Completed, r.Groups = found.replays.completed, found.groups
	r.Notes = append(r.Notes, found.lines.smpirunNotes()...)
	return x.complete(r)
}

// evidence is what the checks return, beside the findings that they add to the pass.
type evidence struct {
	lines   *staticResult
	replays dynamicResult
	groups  [][]trace.Rank
}

// runChecks reads the lines, replays them, and then weighs the errors against what the recording lost.
func (x *pass) runChecks(stopped *replay.Failure) evidence {
	found := evidence{lines: checkStatic(x)}
	found.replays = checkDynamic(x, found.lines, stopped)
	if x.cancelled() || found.replays.badPlatform != nil {
		return found
	}
	found.groups = x.considerGroups(found.lines)
	x.doubt(func([]Place) *excuse { return found.lines.lostRanks })
	x.doubtCutLines()
	if found.replays.contradictsRecording() {
		x.doubtEndedRun()
	}
	x.reportUnseen(found.lines.leaks)
	return found
}
