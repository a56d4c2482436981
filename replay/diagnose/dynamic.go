package diagnose

import (
	"math"

	"rankstep/replay"
	"rankstep/trace"
)

// afterReplay lists the checks of a finished replay. They run in this order, once its failures are explained.
var afterReplay = []func(*examination, *trial){
	(*examination).blameIbarrier,
	(*examination).warnOfRaces,
	(*examination).warnOfLeaks,
}

// examination is the replays of one check.
type examination struct {
	*pass
	static *staticResult
	// stopped is the failure of the timed replay, if that is known to have one.
	stopped   *replay.Failure
	owners    owners
	completed bool
}

// dynamicResult is how the replays of a check ended.
type dynamicResult struct {
	// completed is set if the replay reaches its end.
	completed bool
	// badPlatform is the failure of a replay that the platform stopped, and not the program, or nil.
	badPlatform *replay.Failure

	x      *examination
	actual *trial
}

// checkDynamic reports what replays of a trace show. Stopped is the failure of a timed replay, if one is known.
func checkDynamic(p *pass, found *staticResult, stopped *replay.Failure) dynamicResult {
	x := &examination{pass: p, static: found, stopped: stopped}
	actual := x.examine()
	if blamesPlatform(x.stopped) {
		return dynamicResult{badPlatform: x.stopped}
	}
	return dynamicResult{completed: x.completed, x: x, actual: actual}
}

// examine returns the replay under the real rules, or nil if the check cannot go on.
func (x *examination) examine() *trial {
	if blamesPlatform(x.stopped) {
		return nil
	}
	var strict *trial
	if !x.has(Error, Unsure) {
		strict = x.try(strictly(x.config), watchRaces)
	}
	actual := strict
	if x.needsRealRules(strict) {
		actual = x.tryRealRules(strict)
	}
	if x.cancelled() || blamesPlatform(x.stopped) {
		return nil
	}
	x.completed = actual.completed()

	switch {
	case !actual.sound():
		x.explain(actual)
	case strict != nil && !strict.sound():
		x.findUnsafeBuffering(strict, actual)
	}
	for _, check := range afterReplay {
		check(x, actual)
	}
	return actual
}

// needsRealRules reports whether the real replay might go otherwise than the strict one.
func (x *examination) needsRealRules(strict *trial) bool {
	return strict == nil || !strict.sound() || strict.raced() || x.polls || x.stopped != nil ||
		x.tr.Has(trace.WinFence) // which can meet the barrier that synchronises a collective
}

// tryRealRules replays as the user's settings say, with the clock only if a match depends on it.
func (x *examination) tryRealRules(strict *trial) *trial {
	config := x.config
	if !x.hasAnySource() && !x.polls {
		config = instantly(config)
	}
	if strict != nil && strict.sound() && strict.retries() == 0 {
		// The races are known, and in a large trace only a failure needs them as this replay meets them.
		if t := x.try(config, watchNothing); t.sound() || !x.hasAnySource() {
			t.races = strict.races
			return t
		}
	}
	return x.try(config, watchChoices)
}

// contradictsRecording reports whether the replay hangs although the recorded run did not, and for another
// reason than buffering. The trace then lacks something that the run had, and any error may follow from that.
// A trace that may be typed needs evidence of what it lacks.
func (r dynamicResult) contradictsRecording() bool {
	if r.actual == nil {
		return false
	}
	x, failure := r.x, r.actual.engine.Failure()
	hangs := failure != nil && failure.Reason == replay.Deadlock
	return hangs && x.ended() && !x.tr.MayBeTyped() && x.has(Error) && !x.buffersExplain(r.actual)
}

// buffersExplain reports whether a trial would have finished if all its sends were buffered.
func (x *examination) buffersExplain(t *trial) bool {
	config := t.engine.Config()
	config.Unbuffered, config.SyncCollectives, config.Settings.EagerLimit = false, false, math.MaxInt64
	return !x.has(Unsure) && x.try(config, watchNothing).sound()
}
