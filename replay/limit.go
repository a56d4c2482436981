package replay

import (
	"fmt"

	"rankstep/replay/collective"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/wording"
)

const (
	// MaxMessages is how many messages a replay may hold at once, from their posting to their completion.
	// It admits an all-to-all of 4,096 ranks.
	MaxMessages = 16_800_000
	// maxCompeting is how many of them may share links, where each takes several times the memory.
	// It admits an all-to-all of 2,048 ranks.
	maxCompeting = 4_200_000
	// maxPairsInRounds bounds a collective that has few messages at once, but one for each pair in all.
	maxPairsInRounds = 20_000_000
)

// overLimit counts a message with its two requests as one. A buffered message that only waits for
// its receive has neither, and takes about half the memory.
func (e *Engine) overLimit() bool {
	return 2*e.messages.Len()+e.requests.Len() > 4*MaxMessages || e.model.Competing() > maxCompeting
}

// tooManyMessages is the failure of a replay that is over its limit.
func (e *Engine) tooManyMessages() *Failure {
	limit, how := MaxMessages, "at once"
	if e.model.Competing() > maxCompeting {
		limit, how = maxCompeting, "that share links at once; "+withoutContention
	}
	return &Failure{
		Reason: TooLarge,
		Err:    fmt.Errorf("the replay needs more than its limit of %s messages %s", wording.Count(limit), how),
	}
}

const withoutContention = "--no-contention admits four times as many"

// refuseCollective is the failure for a collective that would pass a limit, or nil. It is known as
// the first rank enters, before any memory is spent.
func (e *Engine) refuseCollective(t *task, a *trace.Action) *Failure {
	if refusal := e.refuseSegments(t, a); refusal != nil {
		return refusal
	}
	if ranks := int64(e.trace.Comm(a.Comm).Size()); ranks*ranks <= maxCompeting {
		return nil
	}
	call := e.callOf(t)
	density, pairs := e.config.Settings.Algorithms.Density(call)
	limit, how, advice := MaxMessages, "at once", `"rankstep check" can judge it without them`
	switch {
	case density == collective.InRounds:
		limit, how = maxPairsInRounds, "in rounds"
	case e.config.Network == network.Shared && pairs <= MaxMessages:
		limit, how, advice = maxCompeting, "that share links at once", withoutContention
	}
	if density == collective.Sparse || pairs <= int64(limit) || e.config.Outlines(call.Size) {
		return nil
	}
	return &Failure{
		Reason: TooLarge,
		Err: fmt.Errorf("the %v of %s ranks needs %s messages %s, and the limit of a replay is %s; %s",
			a.Kind, wording.Count(call.Size), wording.Count(int(pairs)), how, wording.Count(limit), advice),
	}
}

// refuseSegments is the failure for a collective that cuts its buffer into too many segments, or nil.
// A replay that may outline collectives goes on with a few of them.
func (e *Engine) refuseSegments(t *task, a *trace.Action) *Failure {
	// No algorithm cuts a buffer finer than this, so most calls need no closer look.
	const leastSegment = 512
	ranks := e.trace.Comm(a.Comm).Size()
	limit := collective.MaxSegments(ranks)
	if e.config.OutlineAbove > 0 || int64(a.Send.Bytes()/leastSegment) <= limit {
		return nil
	}
	segments := e.config.Settings.Algorithms.Segments(e.callOf(t))
	if segments <= limit {
		return nil
	}
	return &Failure{
		Reason: TooLarge,
		Err: fmt.Errorf("the %v of %s ranks needs %s segments, and the limit of a replay is %s for so many ranks; "+
			`choose another algorithm, or "rankstep check" can judge it without them`,
			a.Kind, wording.Count(ranks), wording.Count(int(segments)), wording.Count(int(limit))),
	}
}
