package ending

import (
	"fmt"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
	"rankstep/trace/wording"
)

var objectWords = map[trace.Object]struct{ noun, free string }{
	trace.CommObject:    {"communicator", "MPI_Comm_free"},
	trace.GroupObject:   {"group", "MPI_Group_free"},
	trace.OpObject:      {"operation", "MPI_Op_free"},
	trace.RequestObject: {"persistent request", "MPI_Request_free"},
	trace.TypeObject:    {"datatype", "MPI_Type_free"},
	trace.WindowObject:  {"window", "MPI_Win_free"},
}

// fewObjects is how many one line may make while a program sets itself up, beside one for each rank.
const fewObjects = 7

// A leak is the unfreed lines of all ranks for one source line and kind of object.
type leak struct {
	lines []trace.Ref
	// worst is the first of those with the highest count, which is in Leak.
	worst trace.Ref
	trace.Leak
}

// ReportUnfreed warns of each source line that leaks again and again, and returns a note for each other that leaks.
// After an error it reports nothing, since a program that has gone wrong may well skip its cleaning up.
func ReportUnfreed(p *pass.Pass) (notes []diagnose.Remark) {
	if !p.Trace.Has(trace.Unfreed) || p.Found(diagnose.Error) {
		return nil
	}
	// A persistent request that is still active has its finding.
	requestsLeak := p.First(func(c *diagnose.Cause) bool { return c.Kind() == diagnose.RequestLeak }) != nil
	for _, l := range findLeaks(p) {
		words := objectWords[l.Object]
		message := fmt.Sprintf("rank %d never frees %s that it makes here",
			l.worst.Rank, wording.Counted(int(l.Count), words.noun))
		switch {
		case l.Object == trace.RequestObject && requestsLeak:
		case int(l.Count) > fewObjects+p.Trace.Ranks():
			p.Add(diagnose.ResourceLeak, diagnose.Warning, l.worst, func(f *diagnose.Finding) {
				f.Message = message
				f.Hint = fmt.Sprintf("A longer run may use up MPI's memory or handles. Free each with %s, "+
					"or make one before the loop and use it again.", words.free)
			}).Repeats(len(l.lines) - 1)
		default:
			notes = append(notes, diagnose.Remark{
				Kind: diagnose.ResourceLeak, Message: message, Count: len(l.lines),
				Hint:   fmt.Sprintf("So few do no harm. To clean up, call %s before MPI_Finalize.", words.free),
				Places: []diagnose.Place{diagnose.At(l.worst, "")},
			})
		}
	}
	return notes
}

func findLeaks(p *pass.Pass) (leaks []*leak) {
	type origin struct {
		diagnose.Site
		trace.Object
	}
	byOrigin := map[origin]*leak{}
	for r := range p.Ranks() {
		for ref, a := range p.Actions(r, func(k trace.Kind) bool { return k == trace.Unfreed }) {
			own := a.Details().Leak
			at := origin{diagnose.SiteOf(p.Trace, ref), own.Object}
			l := byOrigin[at]
			if l == nil {
				l = &leak{}
				leaks, byOrigin[at] = append(leaks, l), l
			}
			l.lines = append(l.lines, ref)
			if own.Count > l.Count {
				l.worst, l.Leak = ref, own
			}
		}
	}
	return leaks
}
