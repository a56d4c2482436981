package diagnose

import (
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/trace"
)

// warnOfLeaks comes last, as a leak may follow from another finding.
func (x *examination) warnOfLeaks(t *trial) {
	accused, misnamed := map[trace.Ref]bool{}, map[trace.Rank]*Cause{}
	for _, e := range t.loose {
		accused[e.ref] = true
	}
	for f := range x.all() {
		if f.severity() != Warning {
			accused[f.culprit()] = true
		}
		if f.kind() == BadWait {
			misnamed[f.culprit().Rank] = f
		}
	}
	for _, post := range x.certainLeaks() {
		kind := x.tr.Kind(post)
		switch f := misnamed[post.Rank]; {
		case accused[post]:
		case !x.finalizes(post.Rank) && (x.endsEarly(post.Rank) || !t.sound()): // its wait may be past the end
		case f != nil && post.Index < f.culprit().Index:
			f.follows(fmt.Sprintf("nothing completes this %v, which may be the request meant", kind), post)
		default:
			x.add(RequestLeak, Warning, post, func(f *Finding) {
				f.Places[0] = at(x.overdue(post), "")
				f.also(post, "left over, since each later wait takes the request before its own")
				f.Message = fmt.Sprintf("rank %d never waits for its %s", post.Rank, x.call(post))
				f.Hint = "Complete the request with a wait before reusing its buffer. " +
					"If the program uses MPI_Waitsome or MPI_Request_free, which are not recorded, all is well."
			})
		}
	}
}

// certainLeaks lists the requests that the program is known never to complete.
//
// A dry run tells how many each rank leaves. If its waits have a choice, which ones depends on the
// clock, so the replay names them, unless that hangs first or a test fails in it.
func (x *examination) certainLeaks() []trace.Ref {
	leaks := x.withoutHiddenWaits(x.static.leaks)
	hasChoice := x.tr.Has(trace.WaitAny) || x.tr.Has(trace.Testany) || x.tr.Assumes(trace.AssumedFirstToFinish)
	if len(leaks) == 0 || !hasChoice {
		return leaks
	}
	dry, timed := make([][]trace.Ref, x.tr.Ranks()), make([][]trace.Ref, x.tr.Ranks())
	for _, post := range x.static.leaks {
		dry[post.Rank] = append(dry[post.Rank], post)
	}
	config := x.config
	config.Lenient, config.Succeeding = true, x.lastPolls()
	engine := replay.MustNew(x.tr, config)
	engine.Observe(func(event replay.Event) {
		if post := event.Request; event.Kind == replay.Leaked && needsWait(x.tr.Kind(post)) {
			timed[post.Rank] = append(timed[post.Rank], post)
		}
	})
	x.runToEnd(engine)
	for r := range timed {
		if len(timed[r]) != len(dry[r]) {
			timed[r] = dry[r]
		}
	}
	return x.withoutHiddenWaits(slices.Concat(timed...))
}
