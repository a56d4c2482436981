package diagnose

import (
	"errors"

	"rankstep/trace"
)

// FromError is the report on input that cannot be used, such as an error of trace.Load.
func FromError(err error) *Report {
	f := Finding{Kind: BadLine, Severity: Error, Message: err.Error(), Count: 1, Places: []Place{}, Stops: true}
	if line, ok := errors.AsType[*trace.LineError](err); ok {
		f.Message, f.Hint = line.Message(), line.Hint
		f.Places = append(f.Places, Place{Ref: trace.Ref{Rank: line.Rank, Index: -1}, Place: line.Place})
	}
	r := newReport(Unreadable)
	r.Findings = append(r.Findings, f)
	return r
}

// Assumptions lists the readings that were chosen where a trace lost information.
func Assumptions(tr *trace.Trace) []Remark {
	remarks := []Remark{}
	for _, a := range tr.Assumptions() {
		remark := Remark{Message: a.Message, Hint: a.Advice, Count: a.Count, Places: []Place{}}
		for _, ref := range a.Refs {
			remark.Places = append(remark.Places, Place{Ref: ref, Place: tr.Place(ref)})
		}
		remarks = append(remarks, remark)
	}
	return remarks
}

// complete adds what the trace says of itself, and reads the text of every place.
func (x *examination) complete(r *Report) (*Report, error) {
	r.Ranks, r.Actions = x.tr.Ranks(), x.tr.Actions()
	r.Assumptions = Assumptions(x.tr)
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

func (x *examination) resolve(p *Place) {
	if p.Ref.Index >= 0 && !x.cancelled() {
		p.Place = x.tr.Place(p.Ref)
	}
}
