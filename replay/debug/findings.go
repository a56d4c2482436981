package debug

import (
	"fmt"
	"strconv"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/trace/wording"
)

func (s *Session) report() (*diagnose.Report, error) {
	return await(s, s.verdict, "checking the trace")
}

// CurrentFinding is the one that the finding command last went to, from 1, or 0. The report's
// notes are numbered after its findings.
func (s *Session) CurrentFinding() int { return s.finding }

func (s *Session) goToFinding(args string) (Result, error) {
	report, err := s.report()
	if err != nil {
		return Result{}, err
	}
	total := len(report.Findings) + len(report.Notes)
	if total == 0 {
		return say("Nothing was found: the verdict is %v.", report.Verdict)
	}
	number := s.finding%total + 1
	if args != "" {
		if number, err = strconv.Atoi(args); err != nil || number < 1 || number > total {
			return Result{}, fmt.Errorf("expected a finding from 1 to %d, not %q", total, args)
		}
	}
	s.finding = number

	var f diagnose.Finding
	label := "note"
	if number <= len(report.Findings) {
		f = report.Findings[number-1]
		label = fmt.Sprintf("%v (%v)", f.Kind, f.Severity)
	} else {
		note := report.Notes[number-1-len(report.Findings)]
		f = diagnose.Finding{Message: note.Message, Places: note.Places}
	}
	result, err := s.seekFinding(f)
	result.Text = wording.Printable(fmt.Sprintf("Finding %d of %d, %s: %s", number, total, label, f.Message))
	if !s.live {
		result.Text = paragraphs(result.Text, s.quotePlaces(f.Places), mark(f.Hint != "", "Hint: "+wording.Printable(f.Hint)))
	}
	return result, err
}

// seekFinding goes to the position that shows a finding, and selects its culprit.
func (s *Session) seekFinding(f diagnose.Finding) (Result, error) {
	placed := len(f.Places) > 0 && view.Exists(s.Trace(), f.Places[0].Ref)
	if !f.Stops && placed {
		return s.seekAction(f.Places[0].Ref)
	} else if !f.Stops {
		return Result{}, nil
	}
	err := s.cursor.Seek(replay.Last)
	if err == nil && s.Failure() != nil {
		err = s.seekFailure()
	}
	result, err := s.land(err)
	if placed {
		s.Select(f.Places[0].Ref)
	}
	return result, err
}

func (s *Session) quotePlaces(places []diagnose.Place) string {
	rows := [][]string{nil}
	for _, p := range places {
		rows = append(rows, []string{"  " + s.stage.Places.At(p.File, p.Line).String(), wording.Printable(p.Text), wording.Printable(p.Label)})
	}
	return view.Table(rows)
}

func (s *Session) listFindings(string) (Result, error) {
	return s.show(view.FindingsScreen, func() (string, error) {
		report, err := s.report()
		if err != nil {
			return "", err
		}
		return report.Text(""), nil
	})
}

func (s *Session) assumptions(string) (Result, error) {
	var texts []string
	for _, a := range s.Trace().Assumptions() {
		texts = append(texts, wording.Printable(a.Message))
		if len(a.Refs) > 0 {
			texts = append(texts, fmt.Sprintf("  actions: %s, the first at %v", wording.Count(a.Count), s.stage.Places.Of(a.Refs[0])))
		}
		texts = append(texts, mark(a.Advice != "", "  "+wording.Printable(a.Advice)))
	}
	if len(texts) == 0 {
		return say("The trace was read without assumptions.")
	}
	return sheet(paragraphs(texts...))
}
