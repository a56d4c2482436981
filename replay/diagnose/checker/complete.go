package checker

import (
	"cmp"
	"slices"
	"strings"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
	"rankstep/trace/program"
	"rankstep/trace/wording"
)

// complete adds what the trace says of itself, and reads the text of every place.
func complete(p *pass.Pass, r *diagnose.Report) (*diagnose.Report, error) {
	r.Ranks, r.Actions = p.Trace.Ranks(), p.Trace.Actions()
	r.Assumptions = assumptions(p, r)
	if p.Found(diagnose.Unsure) && !p.Trace.Full() {
		r.Advice = diagnose.RecordAdvice
	}
	source := program.Of(p.Trace)
	for _, f := range r.Findings {
		for _, place := range placesOf(f) {
			resolve(p, source, place)
		}
		for i := range f.Behind {
			resolve(p, source, &f.Behind[i].Place)
		}
	}
	for _, remark := range slices.Concat(r.Assumptions, r.Notes) {
		for i := range remark.Places {
			resolve(p, source, &remark.Places[i])
		}
	}
	if err := p.Context.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

// placesOf lists the places that make up a finding. Ranks that are only stuck behind it are not among them.
func placesOf(f diagnose.Finding) (places []*diagnose.Place) {
	for i := range f.Places {
		places = append(places, &f.Places[i])
	}
	for _, c := range f.Consequences {
		places = append(places, &c.Places[0])
	}
	for i := range f.Cycle {
		places = append(places, &f.Cycle[i].Place)
	}
	return places
}

// resolve reads the lines of a place, in the trace and in the program.
func resolve(p *pass.Pass, source *program.Text, place *diagnose.Place) {
	if place.Ref.Index < 0 || p.Cancelled() {
		return
	}
	if place.File == "" {
		place.Place = p.Trace.Place(place.Ref)
	}
	place.OwnFile = p.Trace.FilePerRank()
	// A note on how a file is read may be about a line that is no action.
	at := p.Trace.Source(place.Ref)
	if at.Line == 0 || place.Line != int(p.Trace.LineNumber(place.Ref)) {
		return
	}
	if file, found := source.File(at); found {
		call := file.Call(at.Line)
		at.File = cmp.Or(file.Path, at.File)
		place.Code, place.CodeLine = strings.Join(file.Quote(call), "\n"), call.First
	}
	place.Program = trace.SourcePosition{File: wording.NearPlace(at.File), Line: at.Line}
}
