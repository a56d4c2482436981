package command

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"rankstep/replay/debug"
	"rankstep/replay/debug/quote"
	"rankstep/replay/debug/whatif"
	"rankstep/replay/report/compare"
	"rankstep/trace/table"
)

func (in *Interpreter) whatIf(args string) (Result, error) {
	name, value, _ := quote.Cut(args, " ")
	changes := in.Input().WhatIf
	switch name {
	case "":
		return in.listSwitches()
	case "reset", "off":
		changes.Reset()
	default:
		if before, after, joined := strings.Cut(name, "="); joined {
			name, value = before, after
		}
		if err := changes.Set(name, in.fullValue(name, quote.Fields(value))); err != nil {
			return Result{}, err
		}
	}
	if err := in.SetWhatIf(changes); err != nil {
		return Result{}, err
	}
	if changes.IsZero() {
		return say("The replay runs without changes%s.", in.outcomeClause())
	}
	if compared := in.comparedOutcome(); compared != "" {
		return say("%s", paragraphs(fmt.Sprintf("What if %v: %s.", changes, compared), in.changedLines(compare.Listed)))
	}
	return say("What if %v%s.", changes, in.outcomeClause())
}

// fullValue fills in the value of a switch from what the prompt lets a user leave out.
func (in *Interpreter) fullValue(name string, words []string) string {
	joined := false
	if len(words) > 0 {
		_, _, joined = quote.Cut(words[0], "=")
	}
	switch {
	case name == "platform":
		for i, word := range words {
			words[i] = quote.Name(ExpandHome(quote.File(word)))
		}
	case name == "groups" && len(words) == 0:
		return "inferred"
	case name == "sender" && len(words) == 1 && words[0] != "off" && !joined:
		return in.Places().Argument(in.Selected()) + "=" + words[0]
	case (name == "sender" || name == "algorithm") && len(words) == 2 && !joined:
		return words[0] + "=" + words[1]
	case name == "algorithm" && len(words) == 1 && words[0] != "off" && !joined:
		number, kind := in.FocusedCollective()
		algorithms := in.Input().Config.Settings.Algorithms
		for _, setting := range algorithms.Settings() {
			if number > 0 && setting.Kind == kind.Blocking() {
				return setting.Collective + "=" + words[0]
			}
		}
	}
	return strings.Join(words, " ")
}

func describeOutcome(o debug.Outcome) string {
	verdict := o.Report.Verdict.String() + when(len(o.Report.Findings) > 0, " ("+cause(o.Report)+")")
	return fmt.Sprintf("%s, %s%v s", verdict, when(o.Failed, "stops at "), o.Time)
}

// comparedOutcome says what the what-if did to the verdict and the time, once both outcomes are known.
func (in *Interpreter) comparedOutcome() string {
	now, nowKnown := in.Outcome()
	was, wasKnown := in.Baseline()
	if !nowKnown || !wasKnown || in.Input().WhatIf.IsZero() {
		return ""
	}
	text := describeOutcome(now) + "; was " + describeOutcome(was)
	if !now.Failed && !was.Failed && was.Time > 0 {
		text += fmt.Sprintf(" (%+.1f%%)", 100*(now.Time/was.Time-1))
	}
	return text
}

// changedLines lists the lines of source whose time the what-if changed most, once both replays have finished.
func (in *Interpreter) changedLines(rows int) string {
	now, nowKnown := in.Outcome()
	was, wasKnown := in.Baseline()
	if !nowKnown || !wasKnown || now.Failed || was.Failed || in.Input().WhatIf.IsZero() {
		return ""
	}
	return compare.Between(was.Profile(), now.Profile()).LinesText(rows, [2]string{"was", "now"})
}

// platformFiles completes the last file of "platform FILE [HOSTFILE]".
func platformFiles(begun string) (words []string) {
	folder, _ := filepath.Split(begun)
	entries, _ := os.ReadDir(cmp.Or(ExpandHome(folder), ".")) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		if name := entry.Name(); quote.Name(name) == name {
			words = append(words, folder+name+when(entry.IsDir(), "/"))
		}
	}
	return words
}

func (in *Interpreter) outcomeClause() string {
	if now, known := in.Outcome(); known {
		return ": " + describeOutcome(now)
	}
	return ""
}

func (in *Interpreter) listSwitches() (Result, error) {
	var rows table.Table
	for _, sw := range whatif.Switches {
		rows.Add(strings.TrimRight("  whatif "+sw.Name+" "+sw.Value, " "), sw.Help)
	}
	now := "Nothing is changed."
	if changes := in.Input().WhatIf.String(); changes != "" {
		now = "Changed: " + changes + ". whatif NAME off takes one back, and whatif reset all."
	}
	return page(paragraphs(now, in.changedLines(3*compare.Listed), rows.String()))
}
