package diagnose

import (
	"errors"

	"rankstep/replay/platform"
	"rankstep/trace"
)

// FromError is the report on input that cannot be used, such as an error of tracefile.Load.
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
	remarks := []Remark{}
	for _, a := range tr.Assumptions() {
		remarks = append(remarks, RemarkOn(tr, a))
	}
	return remarks
}

// RemarkOn is one of a trace's assumptions, with its places.
func RemarkOn(tr *trace.Trace, a trace.Assumption) Remark {
	remark := Remark{Message: a.Message, Hint: a.Advice, Count: a.Count, Places: []Place{}}
	for _, ref := range a.Refs {
		remark.Places = append(remark.Places, Place{Ref: ref, Place: tr.Place(ref)})
	}
	return remark
}
