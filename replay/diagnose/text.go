package diagnose

import (
	"fmt"
	"strings"

	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"
)

// Text is the report as a compiler would print it. Open is the command that opens the trace in
// the debugger. Unless it is empty, the text ends by telling how to jump to the first finding.
func (r *Report) Text(open string) string {
	var p printer
	for i := range r.Findings {
		p.finding(&r.Findings[i])
	}
	for _, a := range r.Assumptions {
		p.remark("assumption", a)
	}
	for _, note := range r.Notes {
		p.remark("note", note)
	}
	p.end(r, open)
	return p.String()
}

// CauseText is Text with only what stopped the replay.
func (r *Report) CauseText(open string) string {
	var p printer
	for i := range r.Findings {
		if f := &r.Findings[i]; i == 0 || f.Stops {
			p.finding(f)
		}
	}
	p.end(r, open)
	return p.String()
}

// Summary is the verdict in one line.
func (r *Report) Summary() string {
	if r.Verdict == Unreadable {
		return "unreadable: nothing was checked"
	}
	tally := map[Severity]int{}
	for _, f := range r.Findings {
		tally[f.Severity]++
	}
	var parts []string
	for _, part := range [...]struct {
		n    int
		noun string
	}{
		{tally[Error], "error"}, {tally[Unsure], "unsure finding"}, {tally[Warning], "warning"},
		{len(r.Assumptions), "assumption"}, {len(r.Notes), "note"},
	} {
		if part.n > 0 {
			parts = append(parts, wording.Counted(part.n, part.noun))
		}
	}
	if len(r.Findings) == 0 {
		parts = append([]string{"no findings"}, parts...)
	}
	outcome := "finishes"
	if !r.Completed {
		outcome = "does not finish"
	} else if r.RunStopped {
		outcome = "ends where the run stopped"
	}
	return fmt.Sprintf("%s: %s; the replay %s (%s, %s)", r.Verdict, strings.Join(parts, ", "),
		outcome, wording.Counted(r.Ranks, "rank"), wording.Counted(r.Actions, "action"))
}

// printer writes lines in which nothing from a trace can act on the terminal.
type printer struct{ strings.Builder }

func (p *printer) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(wording.Printable(fmt.Sprintf(format, args...)), " "))
	p.WriteByte('\n')
}

// heading is "file:line: word: message", and then the line itself.
func (p *printer) heading(places []Place, word, message string) {
	if len(places) == 0 || places[0].File == "" {
		p.line("%s: %s", word, message)
		return
	}
	place := places[0]
	if place.Line == 0 {
		p.line("%s: %s: %s", place.File, word, message)
		return
	}
	p.line("%s:%d: %s: %s", place.File, place.Line, word, message)
	if place.Text == "" {
		return
	}
	const widest = 100
	text := place.Text
	if runes := []rune(text); len(runes) > widest {
		text = string(runes[:widest]) + "…"
	}
	if place.Source != "" {
		text += "    (" + wording.NearPlace(place.Source) + ")"
	}
	p.line("%6d | %s", place.Line, text)
}

func (p *printer) finding(f *Finding) {
	message := f.Message
	if f.AtLeast {
		message += " (at least " + wording.Counted(f.Count, "time") + ")"
	} else if f.Count > 1 {
		message += " (" + wording.Counted(f.Count, "time") + ")"
	}
	if len(f.Places) > 0 || f.Kind != BadLine {
		message += " [" + string(f.Kind) + "]"
	}
	p.heading(f.Places, string(f.Severity), message)
	repeats := 0
	for i := 1; i < len(f.Places); i++ {
		place := f.Places[i]
		if place.Label == againLabel {
			repeats++
			if repeats > 2 {
				continue
			}
		}
		p.heading(f.Places[i:], "note", rankset.Named(place.Rank)+": "+place.Label)
	}
	for _, c := range f.Consequences {
		if c.Count > 1 {
			c.Message += " (and " + wording.Count(c.Count-1) + " more)"
		}
		p.heading(c.Places, "note", "as a result, "+c.Message)
	}
	if len(f.Cycle) > 1 {
		p.line("  cycle: %s", arrows(f.Cycle))
	}
	p.behind(f.Behind)
	if f.Hint != "" {
		p.line("  hint: %s", f.Hint)
	}
	p.line("")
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

// behind folds stuck ranks by the kind of call that they are in.
func (p *printer) behind(waits []Wait) {
	var calls []string
	byCall := map[string][]Wait{}
	for _, w := range waits {
		call, _, _ := strings.Cut(w.What, " ")
		if byCall[call] == nil {
			calls = append(calls, call)
		}
		byCall[call] = append(byCall[call], w)
	}
	for _, call := range calls {
		first, ranks := byCall[call][0], RanksOf(byCall[call])
		at := wording.Agree(len(ranks), "at", "the first at")
		p.line("  stuck: %s in %s, %s %s:%d", rankset.Named(ranks...), call, at, first.File, first.Line)
	}
}

func (p *printer) remark(word string, r Remark) {
	message := r.Message
	if r.Count > 1 {
		message += " (" + wording.Counted(r.Count, "line") + ")"
	}
	if r.Kind != "" {
		message += " [" + string(r.Kind) + "]"
	}
	p.heading(r.Places, word, message)
	if r.Hint != "" {
		p.line("  hint: %s", r.Hint)
	}
	p.line("")
}

func (p *printer) end(r *Report, open string) {
	if r.Advice != "" {
		p.line("%s", r.Advice)
	}
	p.line("%s", r.Summary())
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
