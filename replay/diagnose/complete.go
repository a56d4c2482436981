package diagnose

import (
	"rankstep/trace"
)

// complete adds what the trace says of itself, and reads the text of every place.
func (x *pass) complete(r *Report) (*Report, error) {
	r.Ranks, r.Actions = x.tr.Ranks(), x.tr.Actions()
	// Where no finding is unsure, a null peer has been ruled out as what a lone sendRecv lacks.
	r.Assumptions = remarksOn(x.tr, func(a trace.Assumption) bool { return a.Kind != trace.AssumedLoneSendRecv || x.has(Unsure) })
	if r.Completed && !x.tr.Recorded() {
		r.Assumptions = append(r.Assumptions, x.earlyEnds()...)
	}
	for _, f := range r.Findings {
		for _, c := range f.Consequences {
			x.resolve(&c.Places[0])
		}
		for i := range f.Places {
			x.resolve(&f.Places[i])
		}
		for _, waits := range [...][]Wait{f.Cycle, f.Behind} {
			for i := range waits {
				x.resolve(&waits[i].Place)
			}
		}
	}
	if err := x.ctx.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// resolve reads the file, line and text of a place.
func (x *pass) resolve(place *Place) {
	if place.Ref.Index >= 0 && !x.cancelled() {
		place.Place = x.tr.Place(place.Ref)
	}
}
