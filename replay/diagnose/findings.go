package diagnose

import (
	"cmp"
	"slices"

	"rankstep/trace"
)

// shown is how many places, ranks or repeats a finding lists before it only counts them.
const shown = 8

// at names a line. The rest of the place is read from the trace once the report is complete.
func at(ref trace.Ref, label string) Place {
	return Place{Ref: ref, Place: trace.Place{Rank: ref.Rank}, Label: label}
}

// site tells repeats of a finding from other findings. Without source positions, the kind of
// action is all that stays the same around a loop.
type site struct {
	kind     Kind
	severity Severity
	action   trace.Kind
	source   trace.SourcePosition
}

func siteOf(tr *trace.Trace, ref trace.Ref) site {
	if ref.Index < 0 {
		return site{}
	}
	return site{action: tr.Kind(ref), source: tr.Source(ref)}
}

// findings collects what an examination finds, and folds repeats.
type findings struct {
	tr     *trace.Trace
	list   []*Finding
	bySite map[site]*Finding
}

// add counts one more finding at the culprit. If it is the first of its site, describe words it.
func (fs *findings) add(kind Kind, severity Severity, culprit trace.Ref, describe func(*Finding)) *Finding {
	key := siteOf(fs.tr, culprit)
	key.kind, key.severity = kind, severity
	if f := fs.bySite[key]; f != nil {
		f.again(culprit)
		return f
	}
	f := &Finding{Kind: kind, Severity: severity, Count: 1, Places: []Place{at(culprit, "")}}
	describe(f)
	fs.list, fs.bySite[key] = append(fs.list, f), f
	return f
}

const againLabel = "again"

// again counts a repeat.
func (f *Finding) again(culprit trace.Ref) {
	if f.Count++; f.Count <= shown {
		f.also(culprit, againLabel)
	}
}

func (fs *findings) has(severity Severity) bool {
	return slices.ContainsFunc(fs.list, func(f *Finding) bool { return f.Severity == severity })
}

func (fs *findings) verdict() Verdict {
	switch {
	case fs.has(Error):
		return Fault
	case fs.has(Unsure):
		return Inconclusive
	case fs.has(Warning):
		return Risky
	}
	return Clean
}

// causeFirst puts the gravest findings first, and among those the one that stops the replay.
func (fs *findings) causeFirst() []*Finding {
	order := func(f *Finding) int {
		place := 2 * slices.Index([]Severity{Error, Unsure, Warning}, f.Severity)
		if !f.Stops {
			place++
		}
		return place
	}
	slices.SortStableFunc(fs.list, func(a, b *Finding) int { return cmp.Compare(order(a), order(b)) })
	return fs.list
}

func (f *Finding) culprit() trace.Ref { return f.Places[0].Ref }

func (f *Finding) has(ref trace.Ref) bool {
	return slices.ContainsFunc(f.Places, func(p Place) bool { return p.Ref == ref })
}

// also adds a place, unless the finding has it already.
func (f *Finding) also(ref trace.Ref, label string) {
	if ref.Index >= 0 && !f.has(ref) {
		f.Places = append(f.Places, at(ref, label))
	}
}

// follows notes a consequence. Beyond the first few, they are counted with the last.
func (f *Finding) follows(message string, ref trace.Ref) {
	const listed = 3
	if f.has(ref) {
		return
	}
	if len(f.Consequences) == listed {
		f.Consequences[listed-1].Count++
		return
	}
	f.Consequences = append(f.Consequences, Remark{Message: message, Count: 1, Places: []Place{at(ref, "")}})
}

// excuse is how the recording can explain an error.
type excuse struct {
	// reason completes the finding's message, and advice replaces its hint.
	reason, advice string
	// lossy is the line that gives the evidence.
	lossy trace.Ref
}

// addError adds an error, which is only unsure if it has an excuse.
func (fs *findings) addError(kind Kind, e *excuse, culprit trace.Ref, describe func(*Finding)) *Finding {
	if e == nil {
		return fs.add(kind, Error, culprit, describe)
	}
	return fs.add(kind, Unsure, culprit, func(f *Finding) {
		describe(f)
		f.excuse(e)
	})
}

func (f *Finding) excuse(e *excuse) {
	f.Severity, f.Message, f.Hint = Unsure, f.Message+"; "+e.reason, e.advice
	f.also(e.lossy, "the recording is lossy here")
}
