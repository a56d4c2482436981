package static

import (
	"cmp"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// SmpirunNotes lists where SimGrid 3.32 aborts, hangs or misreads: the first line for each
// reason, and one reason for each line.
func (res *Result) SmpirunNotes() (notes []diagnose.Remark) {
	add := func(place diagnose.Place, effect, hint string) {
		notes = append(notes, diagnose.Remark{Message: effect, Hint: hint, Count: 1, Places: []diagnose.Place{place}})
	}
	for _, note := range res.Trace.Notes() {
		place := diagnose.Place{Ref: note.Ref, Place: note.Place}
		if note.Ref.Rank == trace.NoRank {
			place.Ref.Index = -1
		}
		add(place, note.Effect, note.Hint)
	}
	addAt := func(ref trace.Ref, effect, hint string) {
		add(diagnose.Place{Ref: ref, Place: res.Trace.Place(ref)}, effect, hint)
	}
	if res.skippedWait != nil {
		addAt(*res.skippedWait, "SimGrid skips this wait if the earlier test with the same key succeeds, "+
			"so its clocks run ahead", trace.ConvertCannot)
	}
	if ref, ok := res.workBeforeInit(); ok {
		addAt(ref, "SimGrid leaves the time before init out of the simulation time that it prints", trace.ConvertCannot)
	}
	if ref, ok := res.untypedWithoutInit(); ok {
		addAt(ref, "SimGrid crashes on a line that leaves out its datatype, unless an init line comes first",
			trace.ConvertRepairs)
	}

	// What is wrong with a whole file comes before any line of it.
	slices.SortStableFunc(notes, func(a, b diagnose.Remark) int {
		p, q := &a.Places[0], &b.Places[0]
		return cmp.Or(cmp.Compare(min(p.Ref.Index, 0), min(q.Ref.Index, 0)), cmp.Compare(p.Line, q.Line),
			cmp.Compare(p.Rank, q.Rank))
	})
	return slices.CompactFunc(notes, func(a, b diagnose.Remark) bool {
		return a.Places[0].Ref.Index >= 0 && a.Places[0].Ref == b.Places[0].Ref
	})
}

// workBeforeInit finds a rank that spends time before its init.
func (res *Result) workBeforeInit() (trace.Ref, bool) {
	for r := range res.Ranks() {
		first := trace.Ref{Rank: r}
		if res.Trace.Len(r) == 0 || res.Trace.Kind(first) == trace.Init || !res.Trace.Has(trace.Init) ||
			res.Action(first).Amount == 0 {
			continue
		}
		for range res.After(first, func(k trace.Kind) bool { return k == trace.Init }) {
			return first, true
		}
	}
	return trace.Ref{}, false
}

// untypedWithoutInit finds a message of the default type in a trace with no init to set that.
func (res *Result) untypedWithoutInit() (trace.Ref, bool) {
	if res.Trace.Has(trace.Init) {
		return trace.Ref{}, false
	}
	const worthReading = 64
	read := 0
	hasType := func(k trace.Kind) bool { return k.IsPointToPoint() || k.HasBuffers() }
	isOmittedType := func(f trace.Field) bool { return strings.HasSuffix(f.Name, "type") && f.Text == "" }
	for r := range res.Ranks() {
		for ref, a := range res.Actions(r, hasType) {
			if a.Send.Type != datatype.Byte && a.Recv.Type != datatype.Byte {
				continue
			}
			if slices.ContainsFunc(res.Trace.Fields(ref), isOmittedType) {
				return ref, true
			}
			read++
			if read == worthReading {
				return trace.Ref{}, false
			}
		}
	}
	return trace.Ref{}, false
}
