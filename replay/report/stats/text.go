package stats

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay/report/traffic"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// The text is for reading, so its lists are short. The JSON has them whole.
const (
	shownRanks = 16
	shownRows  = 5
)

// Text has the conclusion and all the tables.
func (s *Stats) Text() string {
	return strings.Join([]string{wrap(s.sentences()), s.timeText(), s.WaitsText(), s.CriticalText(), s.TrafficText()},
		"\n")
}

func (s *Stats) timeLine() string {
	if !s.Completed {
		return fmt.Sprintf("The replay stops at %v. All figures run up to there.\n", s.Time)
	}
	return fmt.Sprintf("Simulation time %v\n", s.Time)
}

// timeText has the efficiencies, and the time by rank and by action.
func (s *Stats) timeText() string {
	text := s.timeLine()
	if s.Estimate.Is {
		text += "Estimate: " + strings.Join(s.Estimate.Reasons, "; ") + "\n"
	}
	if s.Estimate.Advice != "" {
		text += s.Estimate.Advice + "\n"
	}
	if e := s.Efficiency; e.Parallel != nil {
		t := table.New("", ">", "")
		t.Add("load balance", percent(*e.LoadBalance, 1), "mean computing time / greatest")
		t.Add("communication efficiency", percent(*e.Communication, 1), "greatest computing time / simulation time")
		t.Add("parallel efficiency", percent(*e.Parallel, 1), "their product")
		text += t.Indented()
	}
	t := table.New("action", ">count", ">computing", ">communicating", ">waiting", ">share")
	for _, k := range s.Kinds {
		if k.Total() > 0 {
			t.Add(k.Action, wording.Count(k.Count), k.Computing.String(), k.Communicating.String(),
				k.Waiting.String(), percent(k.Total(), s.Total.Total()))
		}
	}
	return text + s.rankTable() + section("Time by action, over all ranks", t)
}

func (s *Stats) rankTable() string {
	title, ranks := "Time by rank", s.Ranks
	if len(ranks) > shownRanks {
		title = fmt.Sprintf("Time by rank: of %s, the %d that compute most and least",
			wording.Count(len(ranks)), shownRanks)
		ranks = slices.Delete(s.byComputing(), shownRanks/2, len(ranks)-shownRanks/2)
	}
	t := table.New("rank", ">computing", ">communicating", ">waiting", ">clock", ">sent", ">received")
	for _, r := range ranks {
		t.Add(fmt.Sprint(r.Rank), r.Computing.String(), r.Communicating.String(), r.Waiting.String(), r.Clock.String(),
			unit.RoundBytes(r.Sent.Bytes), unit.RoundBytes(r.Received.Bytes))
	}
	s.addShares(t)
	return section(title, t)
}

// addShares ends a table of ranks with the shares of all their time.
func (s *Stats) addShares(t *table.Table) {
	if all := s.Total; all.Total() > 0 {
		t.Add("all", percent(all.Computing, all.Total()), percent(all.Communicating, all.Total()),
			percent(all.Waiting, all.Total()))
	}
}

// WaitsText has the wait states, each with the step of its worst case.
func (s *Stats) WaitsText() string {
	if len(s.Waits.States) == 0 {
		return "No rank waits for another.\n"
	}
	sums := func(heading string, list []Sum, key func(Case) string) *table.Table {
		t := table.New(heading, "state", ">time", ">count", ">worst", "at")
		for _, sum := range head(list) {
			t.Add(key(sum.Worst), sum.State.String(), sum.Time.String(), wording.Count(sum.Count),
				sum.Worst.Time.String(), sum.Worst.stepBeside(key))
		}
		return t
	}
	states := table.New("state", ">time", ">share", ">count", ">worst", "at")
	for _, sum := range s.Waits.States {
		states.Add(sum.State.String(), sum.Time.String(), percent(sum.Time, s.Total.Total()),
			wording.Count(sum.Count), sum.Worst.Time.String(), sum.Worst.stepBeside(Case.action))
	}
	text := "Wait states\n" + states.Indented() +
		section("Most waiting by rank", sums("rank", headSums(s.Waits.Ranks), Case.rank))
	if len(s.Waits.Sources) > 0 {
		return text + section("Most waiting by source line", sums("source", s.Waits.Sources, Case.Place))
	}
	lines := table.New("line", "action", ">rank", "state", ">for", ">time", ">step")
	lines.Columns[4].Min = 1 // keep "for" even if no wait is for a single rank
	for _, c := range head(s.Waits.Lines) {
		late := ""
		if c.For != nil {
			late = fmt.Sprint(*c.For)
		}
		lines.Add(c.Where, c.Action, c.rank(), c.State.String(), late, c.Time.String(), fmt.Sprint(c.Step))
	}
	return text + section("Most waiting by trace line", lines)
}

// CriticalText has the critical path, summed by rank and by line.
func (s *Stats) CriticalText() string {
	c := &s.Critical
	if c.Length == 0 {
		return "The critical path takes no time.\n"
	}
	sums := func(heading string, list []Sum, key func(Case) string) *table.Table {
		t := table.New(heading, ">time", ">share", ">count", ">longest", "at")
		for _, sum := range head(list) {
			t.Add(key(sum.Worst), sum.Time.String(), percent(sum.Time, c.Length), wording.Count(sum.Count),
				sum.Worst.Time.String(), sum.Worst.stepBeside(key))
		}
		return t
	}
	text := fmt.Sprintf("Critical path %v: %s computing, %s communicating, through %s\n",
		c.Length, percent(c.Computing, c.Length), percent(c.Communicating, c.Length),
		wording.Counted(len(c.Ranks), "rank")) +
		sums("rank", headSums(c.Ranks), Case.rank).Indented() +
		section("Critical path by action", sums("action", c.Actions, Case.action))
	if len(c.Sources) > 0 {
		return text + section("Critical path by source line", sums("source", c.Sources, Case.Place))
	}
	lines := table.New("line", "action", ">rank", ">time", ">share", ">step")
	for _, l := range head(c.Lines) {
		lines.Add(l.Where, l.Action, l.rank(), l.Time.String(), percent(l.Time, c.Length), fmt.Sprint(l.Step))
	}
	return text + section("Critical path by trace line", lines)
}

// TrafficText has the messages by size, and the busiest pairs and links.
func (s *Stats) TrafficText() string {
	all := &s.Traffic
	if all.Messages == 0 {
		return "No message is sent.\n"
	}
	sizes := table.New(">from", ">to bytes", ">messages", ">bytes", "")
	for _, c := range all.Sizes.Classes {
		if side := "below"; c.Messages > 0 {
			if !c.Eager {
				side = "not below"
			}
			sizes.Add(wording.Count(c.Least), wording.Count(c.Most), wording.Count(c.Messages),
				unit.RoundBytes(c.Bytes), side+" the eager limit")
		}
	}
	pairs := table.New("pair", ">messages", ">bytes")
	for _, p := range head(all.Pairs) {
		pairs.Add(fmt.Sprintf("%d → %d", p.From, p.To), wording.Count(p.Messages), unit.RoundBytes(p.Bytes))
	}
	links := table.New("link", ">bandwidth", ">messages", ">bytes", ">busy")
	for _, l := range head(all.Links) {
		links.Add(wording.Printable(l.Name), l.Bandwidth.String(), wording.Count(l.Messages),
			unit.RoundBytes(l.Bytes), percent(l.Busy, s.Time))
	}
	return fmt.Sprintf("Traffic: %s; without collectives, %s\n", volume(all.Volume), volume(all.PointToPoint)) +
		sizes.Indented() + section("Busiest pairs", pairs) + section("Busiest links", links)
}

func volume(v traffic.Volume) string {
	return unit.RoundBytes(v.Bytes) + " in " + wording.Counted(v.Messages, "message")
}

// section is a table under a title, or nothing if it has no row.
func section(title string, t *table.Table) string {
	if len(t.Rows) == 0 {
		return ""
	}
	return "\n" + title + "\n" + t.Indented()
}

func head[T any](list []T) []T { return list[:min(len(list), shownRows)] }

func headSums(ranks []RankSum) (sums []Sum) {
	for _, r := range head(ranks) {
		sums = append(sums, r.Sum)
	}
	return sums
}

func percent[T ~float64](part, whole T) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", float64(100*part/whole))
}

func (c Case) rank() string { return fmt.Sprint(c.Rank) }

func (c Case) action() string { return c.Action }

// stepBeside is the step of a case with its place, or with its rank in a row that begins with that place.
func (c Case) stepBeside(key func(Case) string) string {
	if key(c) == c.Place() {
		return fmt.Sprintf("step %d, rank %d", c.Step, c.Rank)
	}
	return fmt.Sprintf("step %d, %s", c.Step, c.Place())
}
