package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/trace/wording"
)

// Text is the report as a compiler would print it: the findings, the assumptions that bear on them, and the verdict.
// Open is the command that opens the trace in the debugger. Unless it is empty, the text ends by telling how to jump
// to the first finding.
func (r *Report) Text(open string) string {
	var p printer
	p.findings(r.Findings)
	bearing := slices.DeleteFunc(slices.Clone(r.Assumptions), func(a Remark) bool { return !a.Bears })
	unspelled := len(r.Assumptions)
	if len(r.Findings) > 0 {
		p.remarks("assumption", bearing)
		unspelled -= len(bearing)
	}
	p.verdict(r)
	if len(r.Findings) == 0 && len(bearing) > 0 {
		p.mention("assumption", bearing[0])
	}
	if len(r.Notes) > 0 {
		p.mention("note", r.Notes[0])
	}
	if rest := counted(count{unspelled, "assumption"}, count{len(r.Notes), "note"}); rest != nil {
		p.line(`"rankstep check --verbose" spells out %s.`, strings.Join(rest, " and "))
	}
	p.howToDebug(r, open)
	return p.String()
}

// VerboseText is Text with every assumption and note in full.
func (r *Report) VerboseText(open string) string {
	var p printer
	p.findings(r.Findings)
	p.remarks("assumption", r.Assumptions)
	p.remarks("note", r.Notes)
	p.verdict(r)
	p.howToDebug(r, open)
	return p.String()
}

// CauseText is Text with only what stopped the replay.
func (r *Report) CauseText(open string) string {
	var p printer
	for i, f := range r.Findings {
		if i == 0 || f.Stops {
			p.findings(r.Findings[i : i+1])
		}
	}
	p.verdict(r)
	p.howToDebug(r, open)
	return p.String()
}

// Stopper is the finding on which the replay ends, or else the first. It is nil if there is none.
func (r *Report) Stopper() *Finding {
	if len(r.Findings) == 0 {
		return nil
	}
	return &r.Findings[max(0, slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Stops }))]
}

// Tally counts the findings for all that show a report: "1 error, 2 warnings". Repeats of a finding count once, and
// notes and assumptions are no findings.
func (r *Report) Tally() string {
	if len(r.Findings) == 0 {
		return "no findings"
	}
	of := map[Severity]int{}
	for _, f := range r.Findings {
		of[f.Severity]++
	}
	parts := counted(count{of[Error], "error"}, count{of[Unsure], "unsure finding"}, count{of[Warning], "warning"})
	return strings.Join(parts, ", ")
}

// Summary is the verdict in one line.
func (r *Report) Summary() string {
	if r.Verdict == Unreadable {
		return "unreadable: nothing was checked"
	}
	outcome := "finishes"
	if !r.Completed {
		outcome = "does not finish"
	} else if r.RunStopped {
		outcome = "ends where the run stopped"
	}
	return fmt.Sprintf("%s: %s; the replay %s (%s, %s)", r.Verdict, r.Tally(),
		outcome, wording.Counted(r.Ranks, "rank"), wording.Counted(r.Actions, "action"))
}

type count struct {
	n    int
	noun string
}

// counted words the counts that are not 0.
func counted(counts ...count) (parts []string) {
	for _, c := range counts {
		if c.n > 0 {
			parts = append(parts, wording.Counted(c.n, c.noun))
		}
	}
	return parts
}
