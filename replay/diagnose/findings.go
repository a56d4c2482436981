package diagnose

import (
	"cmp"
	"iter"
	"slices"

	"rankstep/trace"
)

// MaxListed is how many places, ranks or repeats a finding lists before it only counts them.
const MaxListed = 8

// At names a line. The rest of the place is read from the trace once the report is complete.
func At(ref trace.Ref, label string) Place {
	return Place{Ref: ref, Place: trace.Place{Rank: ref.Rank}, Label: label}
}

// Site tells repeats of a finding from other findings. Without source positions, the kind of
// action is all that stays the same around a loop.
type Site struct {
	action trace.Kind
	source trace.SourcePosition
}

// SiteOf is the site of an action, or the zero site if ref names none.
func SiteOf(tr *trace.Trace, ref trace.Ref) Site {
	if ref.Index < 0 {
		return Site{}
	}
	return Site{action: tr.Kind(ref), source: tr.Source(ref)}
}

// Findings collects what the checks find, and folds repeats. The check that reports a finding
// words it, once. All that other checks get of it is a [Cause].
type Findings struct {
	tr     *trace.Trace
	list   []*Cause
	bySite map[findingKey]*Cause
}

type findingKey struct {
	kind     Kind
	severity Severity
	Site
}

// NewFindings returns an empty collection for a trace.
func NewFindings(tr *trace.Trace) *Findings {
	return &Findings{tr: tr, bySite: map[findingKey]*Cause{}}
}

// Add counts one more finding at the culprit. If it is the first of its site, describe words it.
func (fs *Findings) Add(kind Kind, severity Severity, culprit trace.Ref, describe func(*Finding)) *Cause {
	key := findingKey{kind, severity, SiteOf(fs.tr, culprit)}
	if c := fs.bySite[key]; c != nil {
		c.Again(culprit)
		return c
	}
	c := &Cause{finding: &Finding{Kind: kind, Severity: severity, Count: 1, Places: []Place{At(culprit, "")}}}
	describe(c.finding)
	fs.list, fs.bySite[key] = append(fs.list, c), c
	return c
}

// All yields the findings so far, in the order in which they were added.
func (fs *Findings) All() iter.Seq[*Cause] { return slices.Values(fs.list) }

// First is the earliest finding that is wanted, or nil.
func (fs *Findings) First(wanted func(*Cause) bool) *Cause {
	if i := slices.IndexFunc(fs.list, wanted); i >= 0 {
		return fs.list[i]
	}
	return nil
}

// Found reports whether there is a finding of one of these severities.
func (fs *Findings) Found(severities ...Severity) bool {
	return fs.First(func(c *Cause) bool { return slices.Contains(severities, c.Severity()) }) != nil
}

// Adopt adds the errors that were found under another reading of the same actions, if they are wanted and of
// a kind that this reading has no error of. What they did to that other replay is left out.
func (fs *Findings) Adopt(other *Findings, wanted func(Finding) bool) {
	for _, c := range other.list {
		known := fs.First(func(own *Cause) bool { return own.Kind() == c.Kind() && own.Severity() == Error })
		if f := *c.finding; f.Severity == Error && known == nil && wanted(f) {
			f.Stops, f.Behind = false, nil
			fs.list = append(fs.list, &Cause{finding: &f})
		}
	}
}

// Report has the verdict and the findings: the gravest first, and among those the one that ended the
// recorded run, or else stops the replay.
func (fs *Findings) Report() *Report {
	r := newReport(fs.verdict())
	for _, c := range fs.list {
		r.Findings = append(r.Findings, *c.finding)
	}
	order := func(f Finding) int {
		place := 3 * slices.Index([]Severity{Error, Unsure, Warning}, f.Severity)
		switch {
		case fs.endedTheRun(&f):
			return place
		case f.Stops:
			return place + 1
		}
		return place + 2
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Compare(order(a), order(b)) })
	return r
}

// endedTheRun reports whether MPI rejected the culprit for a bad argument of its own, and its rank ended there.
// Any other error may only follow from an earlier mistake.
func (fs *Findings) endedTheRun(f *Finding) bool {
	call := f.Places[0].Ref
	next := trace.Ref{Rank: call.Rank, Index: call.Index + 1}
	if call.Index < 0 || next.Index >= fs.tr.Len(call.Rank) || fs.tr.Kind(next) != trace.End {
		return false
	}
	a := fs.tr.Action(call)
	return a.Details().Error != "" && len(a.Details().Bad) > 0
}

func (fs *Findings) verdict() Verdict {
	switch {
	case fs.Found(Error):
		return Fault
	case fs.Found(Unsure):
		return Inconclusive
	case fs.Found(Warning):
		return Risky
	}
	return Clean
}

func (f *Finding) has(ref trace.Ref) bool {
	return slices.ContainsFunc(f.Places, func(p Place) bool { return p.Ref == ref })
}

// Also adds a place, unless the finding has it already.
func (f *Finding) Also(ref trace.Ref, label string) {
	if ref.Index >= 0 && !f.has(ref) {
		f.Places = append(f.Places, At(ref, label))
	}
}

func newReport(verdict Verdict) *Report {
	return &Report{Verdict: verdict, Findings: []Finding{}, Assumptions: []Remark{}, Notes: []Remark{}}
}
