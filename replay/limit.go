package replay

import (
	"cmp"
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
	ranks := e.trace.Comm(a.Comm).Size()
	// A segment has at least one item, and only an allgatherv cuts up more than the caller sends.
	fewSegments := a.Send.Count <= collective.MaxSegments(ranks) && a.Kind != trace.Allgatherv
	if fewSegments && int64(ranks)*int64(ranks) <= maxCompeting || e.config.Outlines(ranks) {
		return nil
	}
	if t.first != t.action && e.trace.Kind(t.first) == a.Kind { // the schedule has the shape of the first rank's
		return nil
	}
	survey := e.config.Settings.Algorithms.Survey(e.callOf(t))
	excess := cmp.Or(e.excessOfSegments(survey, ranks), e.excessOfPairs(survey))
	if excess == "" {
		return nil
	}
	return &Failure{Reason: TooLarge, Err: fmt.Errorf("the %v of %s ranks needs %s", a.Kind, wording.Count(ranks), excess)}
}

const checkCanJudge = `"rankstep check" can judge it without them`

// excessOfPairs says how a collective has too many messages, or is empty.
func (e *Engine) excessOfPairs(s collective.Survey) string {
	limit, how, advice := MaxMessages, "at once", checkCanJudge
	switch {
	case s.Density == collective.InRounds && s.FindsHosts:
		limit, how, advice = maxPairsInRounds, "to find out who shares a host", "choose another algorithm, or "+advice
	case s.Density == collective.InRounds:
		limit, how = maxPairsInRounds, "in rounds"
	case e.config.Network == network.Shared && s.Pairs <= MaxMessages:
		limit, how, advice = maxCompeting, "that share links at once", withoutContention
	}
	if s.Pairs <= int64(limit) {
		return ""
	}
	return fmt.Sprintf("%s messages %s, and the limit of a replay is %s; %s",
		wording.Count(s.Pairs), how, wording.Count(limit), advice)
}

// excessOfSegments says how a collective cuts its buffer into too many segments, or is empty.
// A replay that may outline collectives goes on with a few of them.
func (e *Engine) excessOfSegments(s collective.Survey, ranks int) string {
	limit := collective.MaxSegments(ranks)
	if s.Segments <= limit || e.config.OutlineAbove > 0 {
		return ""
	}
	return fmt.Sprintf("%s segments, and the limit of a replay is %s for so many ranks; choose another algorithm, or %s",
		wording.Count(s.Segments), wording.Count(limit), checkCanJudge)
}
