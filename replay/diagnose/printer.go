package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// printer writes lines in which nothing from a trace can act on the terminal.
type printer struct {
	strings.Builder
	// quoted has the source lines that the current finding has shown.
	quoted []trace.SourcePosition
}

// Text is the finding as a report prints it.
func (f *Finding) Text() string {
	var p printer
	p.finding(f)
	return p.String()
}

// Headline is the first line of Text.
func (f *Finding) Headline() string {
	var p printer
	p.headline(f)
	return p.String()
}

// NoteText is the remark as a verbose report prints a note.
func (r *Remark) NoteText() string {
	var p printer
	p.remark("note", *r)
	return p.String()
}

func (p *printer) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(wording.Printable(fmt.Sprintf(format, args...)), " "))
	p.WriteByte('\n')
}

// heading is "file:line: word: message", with the program's file if that is known, and else the trace's.
func (p *printer) heading(place Place, word, message string) {
	switch {
	case place.InProgram():
		p.line("%v: %s: %s", place.Program, word, message)
	case place.File != "":
		p.line("%v: %s: %s", place.Place, word, message)
	default:
		p.line("%s: %s", word, message)
	}
}

// quote shows the lines of a place: the call in the program once in a finding, and then the line of the trace.
func (p *printer) quote(place Place, comment string) {
	if !place.InProgram() {
		if place.Line > 0 && place.Text != "" {
			p.line("%6d | %s%s", place.Line, clipped(place.Text), aside(place.Source))
		}
		return
	}
	if place.Code != "" && !slices.Contains(p.quoted, place.Program) {
		for i, line := range strings.Split(place.Code, "\n") {
			p.line("%6d | %s", place.CodeLine+i, clipped(line))
		}
	}
	inTrace := place.Place.String()
	if len(p.quoted) > 0 { // one path leads to the files of all ranks
		inTrace = place.InTrace()
	}
	p.quoted = append(p.quoted, place.Program)
	p.line("         %s  %s%s", inTrace, clipped(place.Text), aside(comment))
}

func clipped(text string) string {
	const widest = 120
	if runes := []rune(text); len(runes) > widest {
		return string(runes[:widest]) + "…"
	}
	return text
}

func aside(text string) string {
	if text == "" {
		return ""
	}
	return "    (" + text + ")"
}

func (p *printer) findings(findings []Finding) {
	for i := range findings {
		p.finding(&findings[i])
		p.line("")
	}
}

func (p *printer) headline(f *Finding) {
	message := f.Message
	if f.AtLeast {
		message += " (at least " + wording.Counted(f.Count, "time") + ")"
	} else if f.Count > 1 {
		message += " (" + wording.Counted(f.Count, "time") + ")"
	}
	if len(f.Places) > 0 || f.Kind != BadLine {
		message += " [" + string(f.Kind) + "]"
	}
	p.heading(first(f.Places), string(f.Severity), message)
}

func (p *printer) finding(f *Finding) {
	p.quoted = nil
	p.headline(f)
	isRepeat := func(place Place) bool { return place.Label == againLabel }
	for i, group := range groupBy(slices.DeleteFunc(slices.Clone(f.Places), isRepeat), onOneLine) {
		if i > 0 {
			p.heading(group[0], "note", rankset.Named(group[0].Rank)+": "+group[0].Label)
		}
		p.quote(group[0], "")
		for _, place := range group[1:] {
			p.quote(place, place.Label)
		}
	}
	for _, c := range f.Consequences {
		if c.Count > 1 {
			c.Message += " (and " + wording.Count(c.Count-1) + " more)"
		}
		p.heading(first(c.Places), "note", "as a result, "+c.Message)
		p.quote(first(c.Places), "")
	}
	p.repeats(f)
	if len(f.Cycle) > 1 {
		p.line("  cycle: %s", arrows(f.Cycle))
	}
	p.behind(f.Behind)
	p.hint(f.Hint)
}

func first(places []Place) Place {
	if len(places) == 0 {
		return Place{}
	}
	return places[0]
}

func onOneLine(a, b Place) bool { return a.InProgram() && a.Program == b.Program }

// groupBy gathers the items that are alike, in the order in which the groups first appear.
func groupBy[T any](items []T, alike func(a, b T) bool) (groups [][]T) {
	for _, item := range items {
		i := slices.IndexFunc(groups, func(group []T) bool { return alike(group[0], item) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// repeats tells in one line where else the finding occurs, if its count does not say it all.
func (p *printer) repeats(f *Finding) {
	repeats := slices.DeleteFunc(slices.Clone(f.Places), func(place Place) bool { return place.Label != againLabel })
	if len(repeats) == 0 {
		return
	}
	var ranks []trace.Rank
	for _, place := range repeats {
		ranks = append(ranks, place.Rank)
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	where := "in " + rankset.Named(ranks...)
	if f.Count > 1+len(repeats) {
		where += " at least"
	}
	if !repeats[0].InProgram() {
		p.line("  again: %s; next at %s", where, repeats[0].InTrace())
	} else if len(ranks) > 1 || ranks[0] != f.Places[0].Rank {
		p.line("  again: %s", where)
	}
}

func arrows(cycle []Wait) string {
	var parts []string
	for _, w := range cycle[:min(len(cycle), MaxListed)] {
		parts = append(parts, fmt.Sprint(w.Rank))
	}
	if len(cycle) > MaxListed {
		parts = append(parts, "…", fmt.Sprint(cycle[len(cycle)-1].Rank))
	}
	return strings.Join(append(parts, parts[0]), " → ")
}

// behind folds stuck ranks by the call that they are in.
func (p *printer) behind(waits []Wait) {
	call := func(w Wait) string { name, _, _ := strings.Cut(w.What, " "); return name }
	groups := groupBy(waits, func(a, b Wait) bool { return a.Program == b.Program && call(a) == call(b) })
	for _, group := range groups[:min(len(groups), MaxListed)] {
		at := " at " + group[0].Program.String()
		if !group[0].InProgram() {
			at = wording.Agree(len(group), ", at ", ", the first at ") + group[0].InTrace()
		}
		p.line("  stuck: %s in %s%s", rankset.Named(RanksOf(group)...), call(group[0]), at)
	}
	if len(groups) > MaxListed {
		p.line("  stuck: %s elsewhere", wording.Counted(len(slices.Concat(groups[MaxListed:]...)), "more rank"))
	}
}

func (p *printer) hint(hint string) {
	if hint != "" {
		p.line("  hint: %s", hint)
	}
}

func (p *printer) remarks(word string, remarks []Remark) {
	for _, r := range remarks {
		p.remark(word, r)
		p.line("")
	}
}

func (p *printer) remark(word string, r Remark) {
	if r.Count > 1 {
		r.Message += " (" + wording.Counted(r.Count, "time") + ")"
	}
	p.quoted = nil
	p.heading(first(r.Places), word, r.tagged())
	p.quote(first(r.Places), "")
	p.hint(r.Hint)
}

// mention gives a remark one line, and spares the reader SimGrid's name for a rank's file.
func (p *printer) mention(word string, r Remark) {
	place := first(r.Places)
	if place.OwnFile {
		place.File = ""
	}
	p.heading(place, word, r.tagged())
}

// tagged is the message, with the kind if there is one.
func (r *Remark) tagged() string {
	if r.Kind == "" {
		return r.Message
	}
	return r.Message + " [" + string(r.Kind) + "]"
}

func (p *printer) verdict(r *Report) {
	if r.Advice != "" {
		p.line("%s", r.Advice)
	}
	p.line("%s", r.Summary())
}

func (p *printer) howToDebug(r *Report, open string) {
	if open != "" && len(r.Findings) > 0 && len(r.Findings[0].Places) > 0 && r.Actions > 0 {
		p.line("To debug it: %s -x 'finding 1'", open)
	}
}

// RanksOf lists the ranks that wait.
func RanksOf(waits []Wait) []trace.Rank {
	ranks := make([]trace.Rank, len(waits))
	for i := range waits {
		ranks[i] = waits[i].Rank
	}
	return ranks
}
