package dynamic

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/recording"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

// warnOfLeaks comes last, as a leak may follow from another finding.
func (rp *replayer) warnOfLeaks(run *replayRun) {
	accused, misnamed := map[trace.Ref]bool{}, map[trace.Rank]*diagnose.Cause{}
	for _, e := range run.unmatched {
		accused[e.Ref] = true
	}
	for cause := range rp.All() {
		if cause.Severity() != diagnose.Warning {
			accused[cause.Culprit()] = true
		}
		if cause.Kind() == diagnose.BadWait {
			misnamed[cause.Culprit().Rank] = cause
		}
	}
	for _, post := range rp.certainLeaks() {
		kind := rp.Trace.CallName(post)
		reuse, overwritten := rp.static.Overwrites[post]
		switch cause := misnamed[post.Rank]; {
		case accused[post]:
		case !overwritten && !rp.Trace.Finalizes(post.Rank) &&
			(rp.EndsEarly(post.Rank) || !run.succeeded()): // its wait may be past the end
		case cause != nil && post.Index < cause.Culprit().Index:
			cause.Follows(fmt.Sprintf("nothing completes this %v, which may be the request meant", kind), post)
		default:
			rp.Add(diagnose.RequestLeak, diagnose.Warning, post, func(f *diagnose.Finding) {
				f.Places[0] = diagnose.At(static.Overdue(rp.Pass, post), "")
				f.Also(post, "left over, since each later wait takes the request before its own")
				if overwritten {
					f.Also(reuse, "puts another request in its place")
				}
				f.Message = fmt.Sprintf("rank %d never waits for its %s", post.Rank, rp.Describe(post))
				f.Hint = "Complete the request with a wait before reusing its buffer."
				if !rp.Trace.Full() {
					f.Hint += " If the program uses MPI_Waitsome or MPI_Request_free, " +
						"which are not recorded, all is well."
				}
			})
		}
	}
}

// certainLeaks lists the requests that the program is known never to complete.
//
// A dry run tells how many each rank leaves. If its waits have a choice, which ones depends on the
// clock, so the replay names them, unless that hangs first or a test fails in it.
func (rp *replayer) certainLeaks() []trace.Ref {
	leaks := recording.WithoutHiddenWaits(rp.Pass, rp.static.Leaks)
	hasChoice := rp.Trace.Has(trace.WaitAny) || rp.Trace.Has(trace.Testany) ||
		rp.Trace.Assumes(trace.AssumedFirstToFinish)
	if len(leaks) == 0 || !hasChoice && !rp.Trace.Has(trace.Waitsome) {
		return leaks
	}
	dry, timed := make([][]trace.Ref, rp.Trace.Ranks()), make([][]trace.Ref, rp.Trace.Ranks())
	for _, post := range rp.static.Leaks {
		dry[post.Rank] = append(dry[post.Rank], post)
	}
	config := rp.Config
	config.Lenient, config.Succeeding = true, static.LastPolls(rp.Pass)
	engine := replay.MustNew(rp.Trace, config)
	engine.Observe(func(event replay.Event) {
		if post := event.Request; event.Kind == replay.Leaked && static.NeedsWait(rp.Trace.Kind(post)) {
			timed[post.Rank] = append(timed[post.Rank], post)
		}
	})
	rp.RunToEnd(engine)
	for r := range timed {
		if len(timed[r]) != len(dry[r]) {
			timed[r] = dry[r]
		}
	}
	return recording.WithoutHiddenWaits(rp.Pass, slices.Concat(timed...))
}
