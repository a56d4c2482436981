package command

import (
	"fmt"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace/wording"
)

func (in *Interpreter) goToFinding(args string) (Result, error) {
	report, err := in.AwaitFindings()
	if err != nil {
		return Result{}, err
	}
	total := len(report.Findings) + len(report.Notes)
	if total == 0 {
		return say("Nothing was found: the verdict is %v.", report.Verdict)
	}
	number := in.CurrentFinding()%total + 1
	if args != "" {
		number, err = parseNumber(args, "a finding", 1, total)
		if err != nil {
			return Result{}, err
		}
	}

	// Notes are numbered on from the findings, but do not count as findings.
	var f diagnose.Finding
	var title, text string
	if i := number - 1 - len(report.Findings); i < 0 {
		f = report.Findings[number-1]
		title = fmt.Sprintf("Finding %d of %d, %v (%v)", number, len(report.Findings), f.Kind, f.Severity)
		text = f.Text()
	} else {
		note := report.Notes[i]
		f = diagnose.Finding{Message: note.Message, Places: note.Places}
		title, text = fmt.Sprintf("Note %d of %d", i+1, len(report.Notes)), note.NoteText()
	}
	result, err := stopped(in.SeekFinding(number, f))
	result.Text = title + ":\n" + strings.TrimSuffix(text, "\n")
	if in.Interactive() { // the Findings view has the rest
		result.Text = title + ": " + wording.Printable(f.Message)
	}
	return result, err
}

func (in *Interpreter) listFindings(string) (Result, error) {
	return in.show(view.FindingsScreen, func() (string, error) {
		report, err := in.AwaitFindings()
		if err != nil {
			return "", err
		}
		return report.Text(""), nil
	})
}

func (in *Interpreter) assumptions(string) (Result, error) {
	var texts []string
	for _, a := range in.Trace().Assumptions() {
		texts = append(texts, wording.Printable(a.Message))
		if len(a.Refs) > 0 {
			first := in.Places().NameAlone(a.Refs[0])
			texts = append(texts, fmt.Sprintf("  actions: %s, the first at %v", wording.Count(a.Count), first))
		}
		texts = append(texts, when(a.Advice != "", "  "+wording.Printable(a.Advice)))
	}
	if len(texts) == 0 {
		return say("The trace was read without assumptions.")
	}
	return page(paragraphs(texts...))
}
