package command

import (
	"fmt"

	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace/table"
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

	var f diagnose.Finding
	label := "note"
	if number <= len(report.Findings) {
		f = report.Findings[number-1]
		label = fmt.Sprintf("%v (%v)", f.Kind, f.Severity)
	} else {
		note := report.Notes[number-1-len(report.Findings)]
		f = diagnose.Finding{Message: note.Message, Places: note.Places}
	}
	result, err := stopped(in.SeekFinding(number, f))
	result.Text = wording.Printable(fmt.Sprintf("Finding %d of %d, %s: %s", number, total, label, f.Message))
	if !in.Interactive() {
		hint := when(f.Hint != "", "Hint: "+wording.Printable(f.Hint))
		result.Text = paragraphs(result.Text, in.quotePlaces(f.Places), hint)
	}
	return result, err
}

func (in *Interpreter) quotePlaces(places []diagnose.Place) string {
	var rows table.Table
	for _, p := range places {
		place := in.Places().At(p.File, p.Line).String()
		if view.Exists(in.Trace(), p.Ref) && int(in.Trace().LineNumber(p.Ref)) == p.Line {
			place = in.Places().NameAlone(p.Ref)
		}
		rows.Add("  "+place, wording.Printable(p.Text), wording.Printable(p.Label))
	}
	return rows.String()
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
