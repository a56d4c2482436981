package dynamic

import (
	"math"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

// afterReplay lists the checks of a finished replay. They run in this order, once its failures are explained.
var afterReplay = []func(*replayer, *replayRun){
	(*replayer).blameIbarrier,
	(*replayer).warnOfRaces,
	(*replayer).warnOfLeaks,
}

// replayer is the replays of one check.
type replayer struct {
	*pass.Pass
	static *static.Result
	// stopped is the failure of the timed replay, if that is known to have one.
	stopped   *replay.Failure
	causes    causes
	completed bool
}

// Outcome is how the replays of a check ended.
type Outcome struct {
	// Completed is set if the replay reaches its end.
	Completed bool
	// BadPlatform is the failure of a replay that the platform stopped, and not the program, or nil.
	BadPlatform *replay.Failure

	replayer *replayer
	actual   *replayRun
}

// Check reports what replays of a trace show. Stopped is the failure of a timed replay, if one is known.
func Check(p *pass.Pass, found *static.Result, stopped *replay.Failure) Outcome {
	rp := &replayer{Pass: p, static: found, stopped: stopped}
	actual := rp.examine()
	if blamesPlatform(rp.stopped) {
		return Outcome{BadPlatform: rp.stopped}
	}
	return Outcome{Completed: rp.completed, replayer: rp, actual: actual}
}

// examine returns the replay under the real rules, or nil if the check cannot go on.
func (rp *replayer) examine() *replayRun {
	if blamesPlatform(rp.stopped) {
		return nil
	}
	var strict *replayRun
	if !rp.Found(diagnose.Error, diagnose.Unsure) && !rp.WentWrong() {
		strict = rp.replay(strictly(rp.Config), watchRaces)
	}
	actual := strict
	if rp.needsRealRules(strict) {
		actual = rp.replayRealRules(strict)
	}
	if rp.Cancelled() || blamesPlatform(rp.stopped) {
		return nil
	}
	rp.completed = actual.completed()

	switch {
	case !actual.succeeded() || rp.WentWrong():
		rp.explain(actual)
	case strict != nil && !strict.succeeded():
		rp.findUnsafeBuffering(strict, actual)
	}
	for _, check := range afterReplay {
		check(rp, actual)
	}
	return actual
}

// needsRealRules reports whether the real replay might go otherwise than the strict one.
func (rp *replayer) needsRealRules(strict *replayRun) bool {
	return strict == nil || !strict.succeeded() || strict.raced() || rp.Polls || rp.stopped != nil ||
		rp.Trace.Has(trace.WinFence) // which can meet the barrier that synchronises a collective
}

// replayRealRules replays as the user's settings say, with the clock only if a match depends on it.
func (rp *replayer) replayRealRules(strict *replayRun) *replayRun {
	config := rp.Config
	if !rp.HasAnySource() && !rp.Polls {
		config = instantly(config)
	}
	if strict != nil && strict.succeeded() && strict.retries() == 0 {
		// The races are known, and in a large trace only a failure needs them as this replay meets them.
		if run := rp.replay(config, watchNothing); run.succeeded() || !rp.HasAnySource() {
			run.races = strict.races
			return run
		}
	}
	return rp.replay(config, watchChoices)
}

// ContradictsRecording reports whether the replay hangs although the recorded run did not, and for another
// reason than buffering. The trace then lacks something that the run had, and any error may follow from that.
// A trace that may be typed needs evidence of what it lacks.
func (r Outcome) ContradictsRecording() bool {
	if r.actual == nil {
		return false
	}
	rp, failure := r.replayer, r.actual.engine.Failure()
	hangs := failure != nil && failure.Reason == replay.Deadlock
	return hangs && rp.RunEnded() && !rp.Trace.MayBeTyped() && rp.Found(diagnose.Error) && !rp.buffersExplain(r.actual)
}

// buffersExplain reports whether a run would have finished if all its sends were buffered.
func (rp *replayer) buffersExplain(run *replayRun) bool {
	config := run.engine.Config()
	config.Unbuffered, config.SyncCollectives, config.Settings.EagerLimit = false, false, math.MaxInt64
	return !rp.Found(diagnose.Unsure) && rp.replay(config, watchNothing).succeeded()
}
