package diagnose

import (
	"context"
	"iter"

	"rankstep/replay"
	"rankstep/trace"
)

// Check diagnoses a trace as config would replay it. It fails if config is not valid or ctx is cancelled.
func Check(ctx context.Context, tr *trace.Trace, config replay.Config) (*Report, error) {
	if err := config.Validate(tr); err != nil {
		return nil, err
	}
	return newExamination(ctx, tr, config).report()
}

// Explain is Check for a replay that has ended. Its verdict is also Unreadable if the
// platform, and not the program, stopped that replay.
func Explain(ctx context.Context, ended *replay.Engine) (*Report, error) {
	x := newExamination(ctx, ended.Trace(), ended.Config())
	x.stopped = ended.Failure()
	return x.report()
}

// examination is one check of one trace.
type examination struct {
	ctx    context.Context
	tr     *trace.Trace
	config replay.Config
	// stopped is the failure of the timed replay, if that is known to have one.
	stopped *replay.Failure

	findings
	facts
	// mismatches has the collectives on which ranks disagree, in order.
	mismatches []mismatch
	owners     owners
	groups     *Groups
	completed  bool
	// hang is the finding that shows where the recorded run hung, if there is one.
	hang *Finding
	// lostRanks is the excuse of a recording that names a rank beyond its last, or nil.
	lostRanks *excuse
}

func newExamination(ctx context.Context, tr *trace.Trace, config replay.Config) *examination {
	return &examination{ctx: ctx, tr: tr, config: config, findings: findings{tr: tr, bySite: map[site]*Finding{}}}
}

func (x *examination) cancelled() bool { return x.ctx.Err() != nil }

func (x *examination) report() (*Report, error) {
	if problem := x.tr.Problem(); problem != nil {
		return x.complete(FromError(problem))
	}
	x.findMissingRoute()
	if !blamesPlatform(x.stopped) {
		x.examine()
	}
	if x.stopped != nil && x.stopped.Reason == replay.NoRoute {
		return x.complete(missingRoute(x.stopped))
	}
	if blamesPlatform(x.stopped) {
		r := FromError(x.stopped)
		r.Findings[0].Places = []Place{at(x.stopped.Action, "")}
		return x.complete(r)
	}
	r := newReport(x.verdict())
	r.Completed, r.Groups = x.completed, x.groups
	for _, f := range x.causeFirst() {
		r.Findings = append(r.Findings, *f)
	}
	r.Notes = append(r.Notes, x.smpirunNotes()...)
	return x.complete(r)
}

func blamesPlatform(f *replay.Failure) bool {
	return f != nil && (f.Reason == replay.NoRoute || f.Reason == replay.Endless || f.Reason == replay.TooLarge)
}

func (x *examination) examine() {
	x.survey()
	x.compareCollectives()

	var strict *trial
	if !x.has(Error) && !x.has(Unsure) {
		strict = x.try(strictly(x.config), watchRaces)
	}
	actual := strict
	if x.needsRealRules(strict) {
		actual = x.tryRealRules(strict)
	}
	if x.cancelled() || blamesPlatform(x.stopped) {
		return
	}
	x.completed = actual.completed()

	switch {
	case !actual.sound():
		x.explain(actual)
	case strict != nil && !strict.sound():
		x.findUnsafeBuffering(strict, actual)
	}
	x.blameIbarrier()
	x.warnOfRaces(actual)
	x.warnOfLeaks(actual)
	x.considerGroups()
	x.doubtLostRanks()
	x.doubtCutLines()
	x.doubtHang(actual)
	x.reportUnseen()
}

// needsRealRules reports whether the real replay might go otherwise than the strict one.
func (x *examination) needsRealRules(strict *trial) bool {
	return strict == nil || !strict.sound() || strict.raced() || x.polls || x.stopped != nil ||
		x.tr.Has(trace.WinFence) // which can meet the barrier that synchronises a collective
}

// tryRealRules replays as the user's settings say, with the clock only if a match depends on it.
func (x *examination) tryRealRules(strict *trial) *trial {
	config := x.config
	if !x.anySource && !x.polls {
		config = instantly(config)
	}
	if strict != nil && strict.sound() && strict.retries() == 0 {
		// The races are known, and in a large trace only a failure needs them as this replay meets them.
		if t := x.try(config, watchNothing); t.sound() || !x.anySource {
			t.races = strict.races
			return t
		}
	}
	return x.try(config, watchChoices)
}

func (x *examination) ranks() iter.Seq[trace.Rank] {
	return func(yield func(trace.Rank) bool) {
		for r := range trace.Rank(x.tr.Ranks()) {
			if !yield(r) {
				return
			}
		}
	}
}

// scan yields the actions of one rank from first up to end whose kind is wanted. The action
// is overwritten by the next. A cancelled scan ends early.
func (x *examination) scan(first trace.Ref, end trace.Index, wanted func(trace.Kind) bool) iter.Seq2[trace.Ref, *trace.Action] {
	const checkEvery = 1 << 14
	return func(yield func(trace.Ref, *trace.Action) bool) {
		var a trace.Action
		for ref := first; ref.Index < end; ref.Index++ {
			if (ref.Index-first.Index)%checkEvery == 0 && x.cancelled() {
				return
			}
			if wanted(x.tr.Kind(ref)) {
				if x.tr.Decode(ref, &a); !yield(ref, &a) {
					return
				}
			}
		}
	}
}

// actions yields all those of a rank whose kind is wanted.
func (x *examination) actions(r trace.Rank, wanted func(trace.Kind) bool) iter.Seq2[trace.Ref, *trace.Action] {
	return x.after(trace.Ref{Rank: r, Index: -1}, wanted)
}

// after yields the later actions of a rank whose kind is wanted.
func (x *examination) after(ref trace.Ref, wanted func(trace.Kind) bool) iter.Seq2[trace.Ref, *trace.Action] {
	ref.Index++
	return x.scan(ref, x.tr.Len(ref.Rank), wanted)
}

func (x *examination) action(ref trace.Ref) *trace.Action {
	var a trace.Action
	x.tr.Decode(ref, &a)
	return &a
}

// last is a rank's last action. The index is -1 if it has none.
func (x *examination) last(r trace.Rank) trace.Ref {
	return trace.Ref{Rank: r, Index: x.tr.Len(r) - 1}
}
