package checker

import (
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
)

// complete adds what the trace says of itself, and reads the text of every place.
func complete(p *pass.Pass, r *diagnose.Report) (*diagnose.Report, error) {
	r.Ranks, r.Actions = p.Trace.Ranks(), p.Trace.Actions()
	// Where no finding is unsure, a null peer has been ruled out as what a lone sendRecv lacks.
	r.Assumptions = diagnose.RemarksOn(p.Trace, func(a trace.Assumption) bool {
		return a.Kind != trace.AssumedLoneSendRecv || p.Found(diagnose.Unsure)
	})
	if p.Found(diagnose.Unsure) && !p.Trace.Full() {
		r.Advice = diagnose.RecordAdvice
	}
	if r.Completed && !p.Trace.Recorded() && !p.Trace.Full() {
		r.Assumptions = append(r.Assumptions, recording.EarlyEnds(p)...)
	}
	for _, f := range r.Findings {
		for _, c := range f.Consequences {
			resolve(p, &c.Places[0])
		}
		for i := range f.Places {
			resolve(p, &f.Places[i])
		}
		for _, waits := range [...][]diagnose.Wait{f.Cycle, f.Behind} {
			for i := range waits {
				resolve(p, &waits[i].Place)
			}
		}
	}
	for _, note := range r.Notes {
		if note.Kind != "" { // the others come with their text
			resolve(p, &note.Places[0])
		}
	}
	if err := p.Context.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// resolve reads the file, line and text of a place.
func resolve(p *pass.Pass, place *diagnose.Place) {
	if place.Ref.Index >= 0 && !p.Cancelled() {
		place.Place = p.Trace.Place(place.Ref)
	}
}
