package stats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"rankstep/replay/history"
	"rankstep/trace/rankset"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

const (
	// The summary leaves two lines of a screen of 80×24 for a note and the prompt.
	summaryWidth, summaryHeight = 80, 22
	// The name of a place gets at most so many columns in a table, and in a sentence.
	placeWidth, sentencePlaceWidth = 25, 60
	// A sentence counts ranks, where it would have to name more than so many.
	mostNamed = 3
)

// Summary is the conclusion and the figures behind it, on one screen.
func (s *Stats) Summary() string {
	opening := wrap(s.sentences()) + "\n" + s.timeLine()
	if e := s.Estimate; e.Is {
		reason := "Estimate: " + e.Reasons[0]
		if len(e.Reasons) > 1 {
			reason += fmt.Sprintf(", and %s", wording.Counted(len(e.Reasons)-1, "more reason"))
		}
		opening += wrap(reason) + wrap(e.Advice)
	}
	if e := s.Efficiency; e.Parallel != nil {
		opening += fmt.Sprintf("Load balance %s, communication efficiency %s, parallel efficiency %s\n",
			percent(*e.LoadBalance, 1), percent(*e.Communication, 1), percent(*e.Parallel, 1))
	}
	if s.Time == 0 {
		return opening
	}
	const closing = "\n`stats --verbose` has the rest.\n"
	// The table of ranks has a blank line, its titles, a total and at least three rows.
	// Up to four ranks get their rows before any place does.
	const aroundRanks, fewestRanks, fewRanks = 3, 3, 4
	room := summaryHeight - strings.Count(opening+closing, "\n") - aroundRanks
	places := s.placeRows(room - min(fewRanks, len(s.Ranks)) - 1)
	return opening + s.rankRows(max(fewestRanks, room-strings.Count(places, "\n"))) + places + closing
}

// sentences says what limits the run, where, and what could be gained.
func (s *Stats) sentences() string {
	c := s.Conclusion
	switch {
	case !s.Completed:
		return "The replay does not finish, so what limits the run is unknown. `check` tells why it stops."
	case s.Time == 0:
		return "The replay takes no time, so nothing limits it and there is nothing to gain."
	case c == nil:
		return "No action takes any time: all of it passes in MPI_Init."
	}
	text := s.limitSentence() + " " + s.placeSentence() + " " + s.gainSentence()
	if s.Estimate.Is {
		text = "These figures are estimates. " + text
	}
	return text
}

func (s *Stats) limitSentence() string {
	c, path := s.Conclusion, &s.Critical
	var text string
	switch c.Limit {
	case Imbalance:
		return "Uneven load limits the run: " + s.loadClause() + "."
	case Communication:
		text = "Communication limits the run: it is " + percent(path.Communicating, s.Time) + " of the critical path"
	case Dependencies:
		text = fmt.Sprintf("Ranks that compute in turn limit the run: the critical path computes for %s, "+
			"but no rank for more than %s", path.Computing.Short(), s.mostComputing().Short())
	case Computation:
		text = "Computation limits the run: it is " + percent(path.Computing, s.Time) + " of the critical path"
	}
	if load := s.loadClause(); load != "" {
		text += "; also, " + load
	}
	return text + "."
}

// loadClause names the ranks that make the load uneven, if any do.
func (s *Stats) loadClause() string {
	var clauses []string
	if len(s.Conclusion.LightRanks) > 0 {
		clauses = append(clauses, s.lightClause())
	}
	if len(s.Conclusion.SlowRanks) > 0 {
		clauses = append(clauses, s.slowClause())
	}
	return strings.Join(clauses, "; ")
}

func (s *Stats) lightClause() string {
	light, ranks := s.Conclusion.LightRanks, s.byComputing()
	busy := len(ranks) - len(light)
	who := rankset.Named(slices.Sorted(slices.Values(light))...)
	if len(light) > mostNamed {
		who = wording.Counted(len(light), "rank")
	}
	span := func(ranks []Rank) string {
		least, most := ranks[len(ranks)-1].Computing.Short(), ranks[0].Computing.Short()
		if least == most {
			return most
		}
		return least + " to " + most
	}
	little := "for only " + span(ranks[busy:])
	if ranks[busy].Computing == 0 {
		little = "nothing"
	}
	return fmt.Sprintf("%s %s %s, while the other %s ranks compute for %s", who,
		wording.Agree(len(light), "computes", "compute"), little, wording.Count(busy), span(ranks[:busy]))
}

func (s *Stats) slowClause() string {
	slow := s.Conclusion.SlowRanks
	text := fmt.Sprintf("rank %d computes for %s, %.1f times the mean", slow[0], s.mostComputing().Short(),
		float64(s.mostComputing()/s.meanComputing()))
	switch others := slices.Sorted(slices.Values(slow[1:])); {
	case len(others) > mostNamed:
		text += fmt.Sprintf(", and %s more ranks are slow", wording.Count(len(others)))
	case len(others) > 0:
		text += fmt.Sprintf(", and %s %s slow too", rankset.Named(others...), wording.Agree(len(others), "is", "are"))
	}
	return text
}

func (s *Stats) placeSentence() string {
	place := s.Conclusion.Place
	at, share := place.Worst, percent(place.Time, s.Time)
	kind := "call"
	if at.computes() {
		kind = "computation"
	}
	switch {
	case !at.Site.Known() && place.Time == at.Time:
		return fmt.Sprintf("The longest %s on the critical path is that of rank %d at %s (%s).",
			kind, at.Rank, at.shortWhere(), share)
	case !at.Site.Known():
		return fmt.Sprintf("Rank %d has its largest excess, %s, on lines with no source, such as %s.",
			at.Rank, place.Time.Short(), at.shortWhere())
	case s.Conclusion.blamesSlowRank():
		return fmt.Sprintf("Rank %d has its largest excess, %s, %s.", at.Rank, place.Time.Short(), at.located())
	case s.Conclusion.Limit == Imbalance:
		return fmt.Sprintf("The costliest computation on the critical path is %s (%s).", at.located(), share)
	case at.computes():
		return fmt.Sprintf("The costliest computation on that path is %s (%s).", at.located(), share)
	}
	return fmt.Sprintf("The costliest call on that path is the %s %s (%s).", at.Action, at.located(), share)
}

func (s *Stats) gainSentence() string {
	c := s.Conclusion
	amount := func(gain unit.Seconds) string {
		if gain <= 1e-9*s.Time { // rounding
			return "nothing"
		}
		return fmt.Sprintf("%s (%s)", gain.Short(), percent(gain, s.Time))
	}
	balancing := func(gain unit.Seconds) string {
		if text := amount(gain); text != "nothing" {
			return "at most " + text
		}
		return "nothing"
	}
	var network string
	switch {
	case s.Traffic.Messages == 0:
		network = "no message is sent"
	case c.NetworkGain == nil:
		network = "on a perfect network the replay does not finish"
	default:
		network = "a perfect network would gain " + amount(*c.NetworkGain)
	}
	switch {
	case len(s.Ranks) == 1:
		return "One rank has no load to balance, and " + network + "."
	case s.Total.Computing == 0:
		return "There is no computation to balance, and " + network + "."
	case c.NetworkGain != nil && *c.NetworkGain > c.BalanceGain/2:
		// The bound is then mostly the network's time, and says more without it.
		return fmt.Sprintf("A perfect network would gain %s, and balancing the load would then add %s.",
			amount(*c.NetworkGain), balancing(c.BalanceGain-*c.NetworkGain))
	}
	return fmt.Sprintf("Balancing the load could gain %s, and %s.", balancing(c.BalanceGain), network)
}

// rankRows has all ranks if they fit in so many rows, and otherwise those that compute most and least.
func (s *Stats) rankRows(rows int) string {
	t := table.New("rank", ">computing", ">communicating", ">waiting")
	add := func(ranks []Rank) {
		for _, r := range ranks {
			t.Add(fmt.Sprint(r.Rank), r.Computing.Short(), r.Communicating.Short(), r.Waiting.Short())
		}
	}
	if len(s.Ranks) <= rows {
		add(s.Ranks)
	} else {
		ranks := s.byComputing()
		add(ranks[:rows-2])
		t.Add(wording.Count(len(ranks)-rows+1) + " more")
		add(ranks[len(ranks)-1:])
	}
	s.addShares(t)
	return "\n" + t.Indented()
}

// placeRows has the sites with most of the critical path and of the waiting, in at most so many rows.
// Without sites it has the names of actions.
func (s *Stats) placeRows(rows int) string {
	t := table.New("", "", "", ">", ">")
	add := func(title string, b Breakdown, n int, whole unit.Seconds) {
		sums, name := b.Sources, Case.Place
		if len(sums) == 0 {
			sums, name = b.Actions, Case.action
		}
		for _, sum := range sums[:max(0, min(n, len(sums)))] {
			what := ""
			if sum.State != history.NoWait {
				what = sum.State.String()
			} else if len(b.Sources) > 0 {
				what = sum.Worst.Action
			}
			t.Add(title, keepEnd(name(sum.Worst), placeWidth), what, sum.Time.Short(), percent(sum.Time, whole))
			title = ""
		}
	}
	add("critical path", s.Critical.Breakdown, min(3, (rows+1)/2), s.Critical.Length)
	add("waiting", s.Waits.Breakdown, min(2, rows-len(t.Rows)), s.Total.Waiting)
	if len(t.Rows) == 0 {
		return ""
	}
	return "\n" + t.Indented()
}

func (c Case) shortWhere() string { return keepEnd(c.Where, sentencePlaceWidth) }

// located is the place after a noun: "at a.c:3", or "before a.c:3" for the computation that starts a rank.
func (c Case) located() string { return c.Site.Preposition() + c.shortWhere() }

// keepEnd cuts a place to some columns. Its end has the line number.
func keepEnd(place string, width int) string {
	if over := ansi.StringWidth(place) - width; over > 0 {
		return ansi.TruncateLeft(place, over+1, "…")
	}
	return place
}

// wrap breaks text into lines at its spaces, and at no hyphen, so that the name of a file stays whole.
func wrap(text string) string {
	var all, line string
	for word := range strings.FieldsSeq(text) {
		switch {
		case line == "":
			line = word
		case ansi.StringWidth(line+" "+word) <= summaryWidth:
			line += " " + word
		default:
			all, line = all+line+"\n", word
		}
	}
	if line == "" {
		return ""
	}
	return all + line + "\n"
}
