package diagnose

import (
	"fmt"
	"maps"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

const raceHint = "If the order matters, name the source, or give the messages different tags."

// retries is how many more replays are worth spending on other choices of sender.
func (t *trial) retries() int {
	const budget, most = 1 << 19, 32 // some tens of milliseconds in all
	return int(min(most, budget/max(1, t.engine.Work())))
}

// choosing replays a trial again with the rival of a race as the sender.
func (x *examination) choosing(t *trial, r race) *trial {
	config := t.engine.Config()
	config.Senders = map[trace.Ref]trace.Rank{}
	maps.Copy(config.Senders, t.engine.Config().Senders)
	config.Senders[r.receive] = r.rival.Source
	return x.try(config, watchChoices)
}

func (x *examination) describeRace(f *Finding, r race) {
	first, second := r.taken, r.rival
	if second.Source < first.Source {
		first, second = second, first
	}
	f.Message = fmt.Sprintf("the any-source %v of rank %d can match rank %d or rank %d",
		x.tr.Kind(r.receive), r.receive.Rank, first.Source, second.Source)
	f.Hint = raceHint
	f.also(first.ref, "one sender")
	f.also(second.ref, "another sender")
}

func (x *examination) warnOfRaces(t *trial) {
	if !t.raced() || x.first(func(c *Cause) bool { return c.kind() == WildcardRace }) != nil {
		return
	}
	if slices.ContainsFunc(x.static.mismatches, func(m mismatch) bool { return m.outOfStep }) {
		return // the collectives no longer order what they were meant to
	}
	if x.polls {
		t = x.afterPolling(t)
	}
	for i, r := range t.races.sorted() {
		if x.tr.Kind(r.receive) == trace.Start {
			continue // it most likely has a source, which is not recorded
		}
		if x.owners.of(r.taken.Envelope) != nil {
			continue // a call that is missing or spare has upset the order
		}
		severity, outcome := Warning, ""
		if t.sound() && i < t.retries() {
			severity, outcome = x.otherOutcome(t, r.race)
		}
		x.add(WildcardRace, severity, r.receive, func(f *Finding) {
			x.describeRace(f, r.race)
			f.Message += outcome
			f.Count = r.count
		})
	}
}

// blameIbarrier explains a timed replay that stopped, although it finishes with MPI's ibarrier.
func (x *examination) blameIbarrier(*trial) {
	if x.stopped == nil || !x.completed || !x.tr.Has(trace.Ibarrier) {
		return
	}
	x.completed = false
	x.add(WildcardRace, Unsure, x.stopped.Action, func(f *Finding) {
		f.Message = fmt.Sprintf("the replay stops (%v) only because SimGrid lets ranks leave an ibarrier "+
			"before all have entered it, which MPI does not", x.stopped.Reason)
		f.Hint = "Replay with --sync-collectives."
		f.Stops = true
	})
}

// otherOutcome tells what happens if a race that did no harm goes the other way.
func (x *examination) otherOutcome(t *trial, r race) (Severity, string) {
	other := x.choosing(t, r)
	if other.sound() {
		return Warning, "; the replay finishes with either"
	}
	f := other.engine.Failure()
	if f == nil && other.first == nil || x.cancelled() {
		return Warning, ""
	}
	if other.first != nil {
		f = other.first
	}
	outcome := fmt.Sprintf("; with rank %d, the replay fails at %s", r.rival.Source, x.line(f.Action, r.receive))
	switch {
	case f.Reason == replay.Deadlock && !slices.ContainsFunc(f.Stuck, func(s replay.Stuck) bool {
		return !x.endsEarly(s.Action.Rank) || s.Action != x.last(s.Action.Rank)
	}):
		return Error, outcome + ", just where the recorded run hung"
	case x.tr.Recorded():
		return Warning, "" // the lines that follow may depend on the sender
	case slices.ContainsFunc(other.loose, func(e end) bool { return e.ref == r.receive && e.side == replay.Receiver }):
		return Warning, "" // our replay holds the rival back, as MPI need not
	}
	return Warning, outcome
}

// suspects lists the races that may have caused what went wrong in a trial: those for the
// messages that did not fit, that a receive lacks, or that were left over.
func (t *trial) suspects() (races []race) {
	if !t.raced() {
		return nil
	}
	add := func(c trace.Envelope, culpable func(race) bool) {
		for _, r := range t.races.racesOf(c) {
			if len(races) < shown && culpable(r) && !slices.Contains(races, r) {
				races = append(races, r)
			}
		}
	}
	if t.first != nil {
		add(t.x.endOf(&t.first.Message, replay.Sender).Envelope, func(race) bool { return true })
		return races
	}
	for _, e := range t.loose {
		if e.side == replay.Receiver {
			add(e.Envelope, func(r race) bool { return r.taken.Envelope == e.Envelope })
		}
	}
	for _, e := range t.loose {
		if e.side == replay.Sender {
			add(e.Envelope, func(r race) bool { return r.rival.Envelope == e.Envelope })
			// A race knows one rival, and a message left over may be a better one.
			if len(races) > 0 && len(races) < shown && e.Dest == races[0].receive.Rank && e.Tag == races[0].taken.Tag && e.Source != races[0].taken.Source {
				if r := (race{races[0].receive, races[0].taken, e}); !slices.Contains(races, r) {
					races = slices.Insert(races, 0, r)
				}
			}
		}
	}
	return races
}

// progress is how far a replay that is not lenient would come.
func (t *trial) progress() replay.Step {
	if t.first != nil {
		return t.first.Position.Step
	}
	return t.engine.Position().Step
}

// mend looks for a race that, gone the other way, lets the replay finish. A race in a loop
// fails again further on, so it is enough that each new choice gets further while tries last.
func (x *examination) mend(t *trial, suspects []race, tries *int) (race, bool) {
	for _, r := range suspects {
		*tries--
		if *tries < 0 || x.cancelled() {
			break
		}
		other := x.choosing(t, r)
		if other.sound() {
			return r, true
		}
		if other.progress() >= t.progress() {
			if _, ok := x.mend(other, other.suspects(), tries); ok || *tries < 0 && other.progress() > t.progress() {
				return r, true
			}
		}
	}
	return race{}, false
}

// blameRace is the finding for a replay that fails by its choice of senders, or nil.
func (x *examination) blameRace(t *trial) *Cause {
	if !t.raced() || t.first != nil && !t.first.Message.InCollective() && !x.fitsSomewhere(&t.first.Message) {
		return nil
	}
	suspects := t.suspects()
	tries, candidates := max(1, t.retries()), slices.Clone(suspects)
	for _, r := range t.races.sorted() {
		if !slices.Contains(candidates, r.race) {
			candidates = append(candidates, r.race)
		}
	}
	r, guilty := x.mend(t, candidates, &tries)
	if !guilty && len(suspects) > 0 {
		i := slices.IndexFunc(suspects, func(r race) bool { return x.starves(t, r) })
		r, guilty = suspects[max(i, 0)], i >= 0
	}
	var e *excuse
	if (x.tr.Recorded() || x.tr.Kind(r.receive) == trace.Start) && x.finalizes(r.receive.Rank) {
		e = &excuse{
			"but the recorded run went on, and the trace does not say which sender it took",
			"Choose the sender with --sender. To record it, call MPI_Probe and then receive from the source that it names.", r.receive,
		}
	}
	if !guilty && (e == nil || len(suspects) == 0) {
		return nil
	}
	return x.addError(WildcardRace, e, r.receive, func(f *Finding) {
		x.describeRace(f, r)
		victim, harm := t.victim(r)
		f.Message += fmt.Sprintf("; matching rank %d %s %s", r.taken.Source, harm, x.line(victim, r.receive))
		f.also(victim, "fails as a result")
	})
}

// starves reports whether a race took a message for which a receive waits, with no other to come.
func (x *examination) starves(t *trial, r race) bool {
	i := slices.IndexFunc(t.loose, func(e end) bool { return e.Source != trace.AnySource && e.fits(r.taken) })
	if i < 0 || t.first != nil {
		return false
	}
	for e := range x.endsAfter(t.engine.Rank(r.taken.Source).Action) {
		if e.fits(t.loose[i]) {
			return false
		}
	}
	return true
}

// victim is the action that a race made fail, and how.
func (t *trial) victim(r race) (trace.Ref, string) {
	if t.first != nil {
		return t.first.Message.Receive().Action, "sends the wrong message into"
	}
	if i := slices.IndexFunc(t.loose, func(e end) bool { return e.fits(r.taken) }); i >= 0 {
		return t.loose[i].ref, "starves the receive at"
	}
	if f := t.engine.Failure(); f != nil {
		return f.Action, "makes the replay hang at"
	}
	return t.loose[0].ref, "leaves no receive for"
}

// afterPolling replays a trial with its polling loops run to success, which orders what follows
// them. It returns the trial itself if that cannot have been.
func (x *examination) afterPolling(t *trial) *trial {
	config := t.engine.Config()
	config.Succeeding = x.lastPolls()
	if len(config.Succeeding) > 0 {
		if patient := x.try(instantly(config), watchRaces); patient.sound() {
			return patient
		}
	}
	return t
}
