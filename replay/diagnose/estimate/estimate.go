package estimate

import (
	"context"
	"math"
	"slices"
	"sync"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/ending"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// tolerance is the share of the time by which another reading must differ for a choice to matter.
const tolerance = 0.01

// lossReasons has the assumptions that stand in for a message, a size or a cost.
var lossReasons = map[trace.AssumptionKind]string{
	trace.AssumedStartall:      "the messages of a Startall are not recorded",
	trace.AssumedLoneSendRecv:  "the partner of a sendRecv is not recorded",
	trace.AssumedUnknownSize:   "the size of a derived datatype is not recorded",
	trace.AssumedMixedTypes:    "the types of an MPI_Alltoallw are not recorded",
	trace.AssumedDefaultType:   "a type id has no known size",
	trace.AssumedElementCounts: "the counts of an allToAllV may be bytes",
	trace.AssumedOneSided:      "the windows and groups of one-sided calls are not recorded",
	trace.AssumedFree:          "file access and migration are given no time",
	trace.AssumedSkipped:       "skipped actions are given no time",
	trace.AssumedWholeLine:     "the recording stops in the middle of a line",
}

// Of judges the time of a replay that has ended. To learn whether a choice matters, it may
// replay the trace under other readings. The result is incomplete if ctx is cancelled.
func Of(ctx context.Context, ended *replay.Engine) diagnose.Estimate {
	return Start(ctx, ended.Trace(), ended.Config()).Of(ended)
}

// Pending is an estimate that waits for its replay to end.
type Pending struct {
	pass   *pass.Pass
	losses func() []string
	// polled gives the replay in which each polling loop waits for its request, or nil if none is needed.
	polled func() *replay.Engine
	cancel context.CancelFunc
}

// Start does in the background what Of can do before the replay has ended: it looks for losses, and replays a
// recording that polls a second time. The configuration must be valid.
func Start(ctx context.Context, tr *trace.Trace, config replay.Config) *Pending {
	ctx, cancel := context.WithCancel(ctx)
	p := pass.New(ctx, tr, config)
	pending := &Pending{pass: p, losses: sync.OnceValue(func() []string { return losses(p) }), cancel: cancel}
	pending.polled = sync.OnceValue(func() *replay.Engine {
		if len(pending.losses()) > 0 {
			return nil
		}
		return replayPolling(p)
	})
	go pending.polled()
	return pending
}

// replayPolling replays a recording with its polling loops waiting for their requests. It is nil if none would wait.
func replayPolling(p *pass.Pass) *replay.Engine {
	if p.Trace.Problem() != nil || !p.Trace.Recorded() || !p.Polls {
		return nil
	}
	config := p.Config
	config.Succeeding = static.LastPolls(p)
	if len(config.Succeeding) == 0 {
		return nil
	}
	other := replay.MustNew(p.Trace, config)
	p.RunToEnd(other)
	return other
}

// Of judges the time of the replay, which has ended. It may be called once.
func (pending *Pending) Of(ended *replay.Engine) diagnose.Estimate {
	defer pending.cancel()
	p, reasons := pending.pass, pending.losses()
	switch {
	case len(reasons) > 0 || p.Trace.Problem() != nil:
	case ended.Failure() == nil && endedEarly(p):
		reasons = []string{"the recorded run ended early, so this is the time until then"}
	case ended.Failure() == nil:
		reasons = choicesThatMatter(p, ended, pending.polled)
	case p.RunEnded():
		reasons = []string{"the recorded run went on to its end"}
	}
	estimate := diagnose.Estimate{Is: len(reasons) > 0, Reasons: reasons}
	if estimate.Is && ended.Failure() == nil && !p.Trace.Full() { // after a failure, its report advises
		estimate.Advice = diagnose.RecordAdvice
	}
	return estimate
}

// losses lists what the trace is known to lack.
func losses(p *pass.Pass) (reasons []string) {
	add := func(lost bool, reason string) {
		if lost {
			reasons = append(reasons, reason)
		}
	}
	if len(p.Unmodelled) > 0 {
		gap, _ := ending.DescribeUnmodelled(p, p.Unmodelled[0])
		add(true, gap)
	}
	for _, a := range p.Trace.Assumptions() {
		add(lossReasons[a.Kind] != "", lossReasons[a.Kind])
	}
	// With Start, such a wait is for an inactive request, and does cost nothing.
	add(p.Trace.Assumes(trace.AssumedUntraced) && !p.Trace.Has(trace.Start) && !p.Trace.Has(trace.Startall),
		"the request of a wait is not recorded")
	add(p.Trace.Assumes(trace.AssumedDialect) && tagsMayBeSizes(p),
		"the dialect is undecidable, and the other gives other sizes")
	if p.Trace.Recorded() || p.Trace.Has(trace.UntracedSplit) {
		found := static.Check(p)
		awaited := func(post trace.Ref) bool { return mayBeAwaited(p, post) }
		add(losesCommunicators(found), "the collectives may run on communicators that are not recorded")
		add(p.Trace.Recorded() && slices.ContainsFunc(found.Leaks, awaited), "the wait for a request is not recorded")
	}
	add(p.Trace.Full() && hasKind(p.Trace, trace.Kind.IsOneSided),
		"one-sided calls are timed by rankstep's own rule, which is not SMPI's")
	polls := inexactPolls(p)
	add(polls != "", polls)
	framed := p.Trace.Has(trace.Init) || p.Finalized > 0 // some old releases write neither
	add(p.Aborted || framed && !endsAreKnown(p), "the record of a rank ends without finalize")
	return reasons
}

func hasKind(tr *trace.Trace, wanted func(trace.Kind) bool) bool {
	for k := range trace.Kind(trace.Kinds) {
		if wanted(k) && tr.Has(k) {
			return true
		}
	}
	return false
}

// endsAreKnown reports whether each rank reaches finalize or, in a full trace, has a line that tells how it ended.
func endsAreKnown(p *pass.Pass) bool {
	for r := range p.Ranks() {
		if !p.Trace.Finalizes(r) && !p.Trace.ShowsEarlyEnd(r) {
			return false
		}
	}
	return true
}

// endedEarly reports whether a rank of a full trace died or was stopped before finalize.
func endedEarly(p *pass.Pass) bool {
	for r := range p.Ranks() {
		if !p.Trace.Finalizes(r) && p.Trace.ShowsEarlyEnd(r) {
			return true
		}
	}
	return false
}

// tagsMayBeSizes reports whether a tag, if read as a count, would make a message more than tiny.
func tagsMayBeSizes(p *pass.Pass) bool {
	const tiny = 30 // so many doubles cost about as much as none
	for r := range p.Ranks() {
		for _, a := range p.Actions(r, trace.Kind.IsPointToPoint) {
			if a.Send.Tag > tiny {
				return true
			}
		}
	}
	return false
}

func losesCommunicators(res *static.Result) bool {
	for sequence := range res.Trace.Sequences() {
		if sequence.Comm != trace.World || !sequence.Fences && res.Trace.Has(trace.UntracedSplit) {
			return true
		}
	}
	return res.ShortList != nil || len(res.Mismatches) > 0
}

// mayBeAwaited reports whether a request that no line completes may have kept its rank waiting
// in a call that has no line. A program seldom goes on without the data of a receive.
func mayBeAwaited(p *pass.Pass, post trace.Ref) bool {
	a := p.Action(post)
	return a.Recv.Peer != trace.NullPeer || a.Send.Bytes() >= p.Config.Settings.EagerLimit
}

// choicesThatMatter lists the lines whose other readings give another time.
func choicesThatMatter(p *pass.Pass, ended *replay.Engine, polled func() *replay.Engine) (reasons []string) {
	margin := tolerance * ended.Now()
	differs := func(other *replay.Engine) bool {
		return other.Failure() == nil && unit.Seconds(math.Abs(float64(other.Now()-ended.Now()))) > margin
	}
	differsWith := func(preference replay.Preference) bool {
		config := p.Config
		config.Preference = preference
		other := replay.MustNew(p.Trace, config)
		p.RunToEnd(other)
		return differs(other)
	}
	if ended.Chose() {
		_, atStake := workAfterGuesses(p, trace.Waitall, trace.WaitAny)
		if atStake > margin && (differsWith(replay.SendsFirst) || differsWith(replay.FirstToFinish)) {
			reasons = append(reasons, "it depends on which requests a waitall or waitAny completes")
		}
	}
	if !p.Trace.Recorded() {
		return reasons
	}
	if workBeforeEmptyWaitalls(p) > margin {
		reasons = append(reasons, "a waitall finds no request left, so an earlier one may have had null entries")
	}
	if other := polled(); other != nil && differs(other) {
		reasons = append(reasons, "it depends on which tests succeeded, which is not recorded")
	}
	if p.Trace.Assumes(trace.AssumedNewestRequest) {
		if atStake, _ := workAfterGuesses(p, trace.Wait); atStake > margin {
			reasons = append(reasons, "it depends on which request a wait without fields completes")
		}
	}
	return reasons
}

// workAfterGuesses is the time from each wait of these kinds that was read by an assumption to the
// next wait: the most on one rank, and the sum over all. It is infinite if a rank communicates there.
// Where it is nothing, any order of the waits ends at the same time.
func workAfterGuesses(p *pass.Pass, kinds ...trace.Kind) (most, sum unit.Seconds) {
	for r := range p.Ranks() {
		var work unit.Seconds
		afterGuess := false
		for _, a := range p.Actions(r, func(k trace.Kind) bool { return afterGuess || k.IsCompletion() }) {
			switch {
			case slices.Contains(kinds, a.Kind):
				afterGuess = a.Flags&trace.Assumed != 0
			case a.Kind == trace.Waitall:
				afterGuess = false
			case afterGuess:
				work += atStake(p, r, a)
			}
			if math.IsInf(float64(work), 1) {
				return work, work
			}
		}
		most, sum = max(most, work), sum+work
	}
	return most, sum
}

// workBeforeEmptyWaitalls is the most time that a rank spends between a waitall that is read as taking
// all requests and a second one that then has none. The program may have left some to the second.
func workBeforeEmptyWaitalls(p *pass.Pass) (most unit.Seconds) {
	if !p.Trace.Has(trace.Waitall) {
		return 0
	}
	for r := range p.Ranks() {
		var work, sinceWaitall unit.Seconds
		mayWait, tookAll := false, false
		wanted := func(k trace.Kind) bool { return tookAll || k.PostsRequest() || k == trace.Waitall }
		for ref, a := range p.Actions(r, wanted) {
			switch {
			case a.Kind.PostsRequest():
				mayWait, tookAll = mayWait || mayBeAwaited(p, ref), false
			case a.Kind != trace.Waitall:
				sinceWaitall += atStake(p, r, a)
			case a.Requests == 0:
			case tookAll:
				work, sinceWaitall = work+sinceWaitall, 0
			default:
				mayWait, tookAll, sinceWaitall = false, mayWait && a.Flags&trace.Assumed == 0, 0
			}
		}
		most = max(most, work)
	}
	return most
}

// atStake is how much time it can save to run an action before a wait and not after it.
// Communication has no bound, since other ranks depend on it.
func atStake(p *pass.Pass, r trace.Rank, a *trace.Action) unit.Seconds {
	switch {
	case a.Kind == trace.Compute:
		return unit.Seconds(a.Amount / float64(p.Config.Platform.Host(p.Config.Hosts[r]).Speed))
	case a.Kind == trace.Sleep:
		return unit.Seconds(a.Amount)
	case a.Kind >= trace.Send:
		return unit.Seconds(math.Inf(1))
	}
	return 0
}
