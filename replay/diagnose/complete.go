package diagnose

import (
	"errors"

	"rankstep/replay/platform"
	"rankstep/trace"
)

// FromError is the report on input that cannot be used, such as an error of trace.Load.
func FromError(err error) *Report {
	f := Finding{Kind: BadLine, Severity: Error, Message: err.Error(), Count: 1, Places: []Place{}, Stops: true}
	if line, ok := errors.AsType[*trace.LineError](err); ok {
		f.Message, f.Hint = line.Message(), line.Hint
		f.Places = append(f.Places, Place{Ref: trace.Ref{Rank: line.Rank, Index: -1}, Place: line.Place})
	}
	if fault, ok := errors.AsType[*platform.Error](err); ok {
		f.Kind, f.Message = BadPlatform, fault.Err.Error()
		place := trace.Place{File: fault.File, Line: fault.Line}
		f.Places = append(f.Places, Place{Ref: trace.Ref{Index: -1}, Place: place})
	}
	r := newReport(Unreadable)
	r.Findings = append(r.Findings, f)
	return r
}

// Assumptions lists the readings that were chosen where a trace lost information.
func Assumptions(tr *trace.Trace) []Remark {
	return remarksOn(tr, func(trace.Assumption) bool { return true })
}

func remarksOn(tr *trace.Trace, wanted func(trace.Assumption) bool) []Remark {
	remarks := []Remark{}
	for _, a := range tr.Assumptions() {
		if !wanted(a) {
			continue
		}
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

func (x *examination) resolve(p *Place) {
	if p.Ref.Index >= 0 && !x.cancelled() {
		p.Place = x.tr.Place(p.Ref)
	}
}

// earlyEnds keeps the replay of a typed trace from vouching for more than its lines. A recording gets a finding.
func (x *examination) earlyEnds() []Remark {
	remark := Remark{
		Message: "The record of a rank ends without finalize; the rank is read as ending there, and what it did next is not checked.",
		Hint:    "If the run was killed, aborted or hung, record it again to its end.",
		Places:  []Place{},
	}
	for r := range x.ranks() {
		if !x.endsEarly(r) {
			continue
		}
		if remark.Count++; len(remark.Places) < shown && x.tr.Len(r) > 0 {
			remark.Places = append(remark.Places, Place{Ref: x.last(r), Place: x.tr.Place(x.last(r))})
		}
	}
	if remark.Count == 0 {
		return nil
	}
	return []Remark{remark}
}
