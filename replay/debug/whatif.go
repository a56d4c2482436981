package debug

import (
	"strings"

	"rankstep/replay/debug/quote"
	"rankstep/replay/debug/view"
	"rankstep/replay/debug/whatif"
	"rankstep/trace"
)

func (s *Session) whatIf(args string) (Result, error) {
	name, value, _ := quote.Cut(args, " ")
	changes := s.input.WhatIf
	switch name {
	case "":
		return s.listSwitches()
	case "reset", "off":
		changes = whatif.Changes{}
	default:
		if before, after, joined := strings.Cut(name, "="); joined {
			name, value = before, after
		}
		if err := changes.Set(name, s.spellOut(name, quote.Fields(value))); err != nil {
			return Result{}, err
		}
	}
	tr, config, err := changes.Apply(s.input.Trace, s.input.Config)
	if err != nil {
		return Result{}, err
	}
	if changes.String() != "" {
		s.needBaseline()
	}
	s.input.WhatIf = changes
	if err := s.rerun(tr, config, func(ref trace.Ref) (trace.Ref, bool) { return ref, true }); err != nil {
		return Result{}, err
	}
	if changes.String() == "" {
		return say("The replay runs without changes%s.", s.outcomeClause())
	}
	if compared := s.comparedOutcome(); compared != "" {
		return say("What if %v: %s.", changes, compared)
	}
	return say("What if %v%s.", changes, s.outcomeClause())
}

// spellOut fills in the value of a switch from what the prompt lets a user leave out.
func (s *Session) spellOut(name string, words []string) string {
	joined := false
	if len(words) > 0 {
		_, _, joined = quote.Cut(words[0], "=")
	}
	switch {
	case name == "groups" && len(words) == 0:
		return "inferred"
	case name == "sender" && len(words) == 1 && words[0] != "off" && !joined:
		return s.stage.Places.Argument(s.selected) + "=" + words[0]
	case (name == "sender" || name == "algorithm") && len(words) == 2 && !joined:
		return words[0] + "=" + words[1]
	case name == "algorithm" && len(words) == 1 && words[0] != "off" && !joined:
		c, found := s.focus()
		for _, setting := range s.input.Config.Settings.Algorithms.Settings() {
			if found && setting.Kind == s.Trace().Kind(s.stage.Collectives().Call(c, trace.NoRank)).Blocking() {
				return setting.Collective + "=" + words[0]
			}
		}
	}
	return strings.Join(words, " ")
}

func (s *Session) outcomeClause() string {
	if now, known := s.outcome(); known {
		return ": " + now.String()
	}
	return ""
}

func (s *Session) listSwitches() (Result, error) {
	rows := [][]string{nil}
	for _, sw := range whatif.Switches {
		rows = append(rows, []string{strings.TrimRight("  whatif "+sw.Name+" "+sw.Value, " "), sw.Help})
	}
	now := "Nothing is changed."
	if changes := s.input.WhatIf.String(); changes != "" {
		now = "Changed: " + changes + ". whatif NAME off takes one back, and whatif reset all."
	}
	return sheet(paragraphs(now, view.Table(rows)))
}
