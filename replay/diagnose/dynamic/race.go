package dynamic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/race"
	"rankstep/replay/diagnose/static"
	"rankstep/trace"
)

const raceHint = "If the order matters, name the source, or give the messages different tags."

// retries is how many more replays are worth spending on other choices of sender.
func (run *replayRun) retries() int {
	const budget, most = 1 << 19, 32 // some tens of milliseconds in all
	return int(min(most, budget/max(1, run.engine.Work())))
}

// choosing replays a run again with the rival of a race as the sender.
func (rp *replayer) choosing(run *replayRun, r race.Race) *replayRun {
	config := run.engine.Config()
	config.Senders = map[trace.Ref]trace.Rank{}
	maps.Copy(config.Senders, run.engine.Config().Senders)
	config.Senders[r.Receive], config.IgnoreResults = r.Rival.Source, true
	return rp.replay(config, watchChoices)
}

func (rp *replayer) describeRace(f *diagnose.Finding, r race.Race) {
	first, second := r.Taken, r.Rival
	if second.Source < first.Source {
		first, second = second, first
	}
	f.Message = fmt.Sprintf("the any-source %v of rank %d can match rank %d or rank %d",
		rp.Call(rp.ChooserOf(r.Receive)), r.Receive.Rank, first.Source, second.Source)
	f.Hint = cmp.Or(rp.ProbedHint(r.Receive), raceHint)
	f.Also(first.Ref, "one sender")
	f.Also(second.Ref, "another sender")
}

func (rp *replayer) warnOfRaces(run *replayRun) {
	if !run.raced() || rp.First(func(c *diagnose.Cause) bool { return c.Kind() == diagnose.WildcardRace }) != nil {
		return
	}
	if slices.ContainsFunc(rp.static.Mismatches, func(m static.Mismatch) bool { return m.OutOfStep }) {
		return // the collectives no longer order what they were meant to
	}
	if rp.Polls {
		run = rp.afterPolling(run)
	}
	// A probe that races does no harm by itself, so the receives come first.
	races := run.races.Races()
	isProbe := func(r *race.Repeated) bool { return rp.Trace.Kind(r.Receive).IsProbe() }
	probes := slices.DeleteFunc(slices.Clone(races), func(r *race.Repeated) bool { return !isProbe(r) })
	for i, r := range append(slices.DeleteFunc(races, isProbe), probes...) {
		if rp.lacksSource(r.Receive) {
			continue // it most likely has a source, which is not recorded
		}
		if rp.causes.of(r.Taken.Envelope) != nil {
			continue // a call that is missing or spare has upset the order
		}
		severity, outcome := diagnose.Warning, ""
		// What follows an observed receive may depend on its sender, so another choice would prove nothing.
		if took := rp.Action(r.Receive).Details().Observed().Source; took != trace.AnySource {
			outcome = fmt.Sprintf("; in the recorded run it was rank %d", took)
		} else if run.succeeded() && !rp.WentWrong() && i < run.retries() {
			severity, outcome = rp.otherOutcome(run, r.Race)
		}
		rp.Add(diagnose.WildcardRace, severity, rp.ChooserOf(r.Receive), func(f *diagnose.Finding) {
			rp.describeRace(f, r.Race)
			f.Message += outcome
			f.Count = r.Count
		})
	}
}

// lacksSource reports whether a receive is a persistent one whose line, as SimGrid writes it, has no source.
func (rp *replayer) lacksSource(receive trace.Ref) bool {
	return rp.Trace.Kind(receive) == trace.Start && !rp.Trace.Full()
}

// blameIbarrier explains a timed replay that stopped, although it finishes with MPI's ibarrier.
func (rp *replayer) blameIbarrier(*replayRun) {
	if rp.stopped == nil || !rp.completed || rp.WentWrong() || !rp.Trace.Has(trace.Ibarrier) {
		return
	}
	rp.completed = false
	rp.Add(diagnose.WildcardRace, diagnose.Unsure, rp.stopped.Action, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("the replay stops (%v) only because SimGrid lets ranks leave an ibarrier "+
			"before all have entered it, which MPI does not", rp.stopped.Reason)
		f.Hint = "Replay with --sync-collectives."
		f.Stops = true
	})
}

// otherOutcome tells what happens if a race that did no harm goes the other way.
func (rp *replayer) otherOutcome(run *replayRun, r race.Race) (diagnose.Severity, string) {
	other := rp.choosing(run, r)
	if other.succeeded() {
		return diagnose.Warning, "; the replay finishes with either"
	}
	f := other.engine.Failure()
	if f == nil && other.first == nil || rp.Cancelled() {
		return diagnose.Warning, ""
	}
	if other.first != nil {
		f = other.first
	}
	isReceive := func(e pass.End) bool { return e.Ref == r.Receive && e.Side == replay.Receiver }
	outcome := fmt.Sprintf("; with rank %d, the replay fails at %s",
		r.Rival.Source, rp.DescribeLine(f.Action, r.Receive))
	switch {
	case f.Reason == replay.Deadlock && !slices.ContainsFunc(f.Stuck, func(s replay.Stuck) bool {
		return !rp.EndsEarly(s.Action.Rank) || s.Action != rp.Last(s.Action.Rank)
	}):
		return diagnose.Error, outcome + ", just where the recorded run hung"
	case rp.Trace.Recorded():
		return diagnose.Warning, "" // the lines that follow may depend on the sender
	case slices.ContainsFunc(other.unmatched, isReceive):
		return diagnose.Warning, "" // our replay holds the rival back, as MPI need not
	}
	return diagnose.Warning, outcome
}

// suspects lists the races that may have caused what went wrong in a run: those for the
// messages that did not fit, that a receive lacks, or that were left over.
func (run *replayRun) suspects() (races []race.Race) {
	if !run.raced() {
		return nil
	}
	add := func(c trace.Envelope, culpable func(race.Race) bool) {
		for _, r := range run.races.RacesOf(c) {
			if len(races) < diagnose.MaxListed && culpable(r) && !slices.Contains(races, r) {
				races = append(races, r)
			}
		}
	}
	if run.first != nil {
		add(run.replayer.EndOf(&run.first.Message, replay.Sender).Envelope, func(race.Race) bool { return true })
		return races
	}
	for _, e := range run.unmatched {
		if e.Side == replay.Receiver {
			add(e.Envelope, func(r race.Race) bool { return r.Taken.Envelope == e.Envelope })
		}
	}
	for _, e := range run.unmatched {
		if e.Side == replay.Sender {
			add(e.Envelope, func(r race.Race) bool { return r.Rival.Envelope == e.Envelope })
			// A race knows one rival, and a message left over may be a better one.
			if len(races) == 0 || len(races) >= diagnose.MaxListed {
				continue
			}
			r := races[0]
			r.Rival = e
			competes := e.Dest == r.Receive.Rank && e.Tag == r.Taken.Tag && e.Source != r.Taken.Source
			if competes && !slices.Contains(races, r) {
				races = slices.Insert(races, 0, r)
			}
		}
	}
	return races
}

// progress is how far a replay that is not lenient would come.
func (run *replayRun) progress() replay.Step {
	if run.first != nil {
		return run.first.Position.Step
	}
	return run.engine.Position().Step
}

// retryOtherSender looks for a race that, gone the other way, lets the replay finish. A race in a loop
// fails again further on, so it is enough that each new choice gets further while tries last.
func (rp *replayer) retryOtherSender(run *replayRun, suspects []race.Race, tries *int) (race.Race, bool) {
	for _, r := range suspects {
		*tries--
		if *tries < 0 || rp.Cancelled() {
			break
		}
		other := rp.choosing(run, r)
		if other.succeeded() {
			return r, true
		}
		if other.progress() >= run.progress() {
			_, ok := rp.retryOtherSender(other, other.suspects(), tries)
			if ok || *tries < 0 && other.progress() > run.progress() {
				return r, true
			}
		}
	}
	return race.Race{}, false
}

// blameRace is the finding for a replay that fails by its choice of senders, or nil.
func (rp *replayer) blameRace(run *replayRun) *diagnose.Cause {
	if !run.raced() || run.first != nil && !run.first.Message.InCollective() && !rp.fitsSomewhere(&run.first.Message) {
		return nil
	}
	suspects := run.suspects()
	tries, candidates := max(1, run.retries()), slices.Clone(suspects)
	for _, r := range run.races.Races() {
		if !slices.Contains(candidates, r.Race) {
			candidates = append(candidates, r.Race)
		}
	}
	r, guilty := rp.retryOtherSender(run, candidates, &tries)
	if !guilty && len(suspects) > 0 {
		i := slices.IndexFunc(suspects, func(r race.Race) bool { return rp.starves(run, r) })
		r, guilty = suspects[max(i, 0)], i >= 0
	}
	var e *diagnose.RecordingCause
	if (rp.Trace.Recorded() || rp.lacksSource(r.Receive)) && rp.Trace.Finalizes(r.Receive.Rank) {
		e = &diagnose.RecordingCause{
			Reason: "but the recorded run went on, and the trace does not say which sender it took",
			Advice: "Choose the sender with --sender.",
			Lossy:  r.Receive,
		}
	}
	if !guilty && (e == nil || len(suspects) == 0) {
		return nil
	}
	return rp.AddError(diagnose.WildcardRace, e, rp.ChooserOf(r.Receive), func(f *diagnose.Finding) {
		rp.describeRace(f, r)
		victim, harm := run.victim(r)
		f.Message += fmt.Sprintf("; matching rank %d %s %s", r.Taken.Source, harm, rp.DescribeLine(victim, r.Receive))
		f.Also(victim, "fails as a result")
	})
}

// starves reports whether a race took a message for which a receive waits, with no other to come.
func (rp *replayer) starves(run *replayRun, r race.Race) bool {
	i := slices.IndexFunc(run.unmatched, func(e pass.End) bool {
		return e.Source != trace.AnySource && e.Fits(r.Taken)
	})
	if i < 0 || run.first != nil || rp.Trace.Full() && rp.EndsEarly(r.Taken.Source) {
		return false
	}
	for e := range rp.EndsAfter(run.engine.Rank(r.Taken.Source).Action) {
		if e.Fits(run.unmatched[i]) {
			return false
		}
	}
	return true
}

// victim is the action that a race made fail, and how.
func (run *replayRun) victim(r race.Race) (trace.Ref, string) {
	if run.first != nil {
		return run.first.Message.Receive().Action, "sends the wrong message into"
	}
	if i := slices.IndexFunc(run.unmatched, func(e pass.End) bool { return e.Fits(r.Taken) }); i >= 0 {
		return run.unmatched[i].Ref, "starves the receive at"
	}
	if f := run.engine.Failure(); f != nil {
		return f.Action, "makes the replay hang at"
	}
	return run.unmatched[0].Ref, "leaves no receive for"
}

// afterPolling replays a run with its polling loops run to success, which orders what follows
// them. It returns the same run if that replay fails.
func (rp *replayer) afterPolling(run *replayRun) *replayRun {
	config := run.engine.Config()
	config.Succeeding = static.LastPolls(rp.Pass)
	if len(config.Succeeding) > 0 {
		if polled := rp.replay(instantly(config), watchRaces); polled.succeeded() {
			return polled
		}
	}
	return run
}
