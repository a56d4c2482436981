package replay

import (
	"fmt"

	"rankstep/replay/collective"
	"rankstep/trace"
	"rankstep/trace/wording"
)

const (
	// MaxMessages is how many messages a replay may hold at once, from their posting to their completion.
	// It admits an all-to-all of 4,096 ranks.
	MaxMessages = 16_800_000
	// maxPairsInRounds bounds a collective that has few messages at once, but one for each pair in all.
	maxPairsInRounds = 20_000_000
)

// overLimit counts a message with its two requests as one. A buffered message that only waits for
// its receive has neither, and takes about half the memory.
func (e *Engine) overLimit() bool { return 2*e.messages.Len()+e.requests.Len() > 4*MaxMessages }

func tooManyMessages() *Failure {
	return &Failure{
		Reason: TooLarge,
		Err:    fmt.Errorf("the replay needs more than its limit of %s messages at once", wording.Count(MaxMessages)),
	}
}

// refuseCollective is the failure for a collective that would pass a limit, or nil. It is known as
// the first rank enters, before any memory is spent.
func (e *Engine) refuseCollective(t *task, a *trace.Action) *Failure {
	if ranks := int64(e.trace.Comm(a.Comm).Size()); ranks*ranks <= MaxMessages {
		return nil
	}
	call := e.callOf(t)
	density, pairs := e.config.Settings.Algorithms.Density(call)
	limit, how := MaxMessages, "at once"
	if density == collective.InRounds {
		limit, how = maxPairsInRounds, "in rounds"
	}
	if density == collective.Sparse || pairs <= int64(limit) || e.config.Outlines(call.Size) {
		return nil
	}
	return &Failure{
		Reason: TooLarge,
		Err: fmt.Errorf("the %v of %s ranks needs %s messages %s, and the limit of a replay is %s; "+
			`"rankstep check" can judge it without them`,
			a.Kind, wording.Count(call.Size), wording.Count(int(pairs)), how, wording.Count(limit)),
	}
}
