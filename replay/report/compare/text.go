package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"rankstep/trace/rankset"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Listed is how many ranks, and how many lines, fit a screen with the rest of a comparison.
const Listed = 4

var names = [2]string{"A", "B"}

// Text leads with the first difference if a run fails, and otherwise with the time. Each of its tables has at most
// so many rows.
func (c *Comparison) Text(rows int) string {
	var runs table.Table
	for i, run := range c.Runs {
		size := ""
		if c.ranks[0] != c.ranks[1] {
			size = wording.Counted(c.ranks[i], "rank")
		}
		runs.Add(names[i], wording.Printable(run.Label), size, run.time(), run.verdict())
	}
	outcomes := runs.Indented() + estimateNote(c.Runs[:]) + c.noiseNote()
	a, b := c.Runs[0], c.Runs[1]
	if a.Failing || b.Failing {
		text := c.callsText() + "\n" + outcomes
		if !a.Completed || !b.Completed {
			return text // the times of a part of a run say nothing about those of a whole one
		}
		return text + c.Changes.text(rows)
	}
	return c.timeText() + outcomes + "\n" + c.callsText() + c.Changes.text(rows)
}

// noiseNote warns if the computing of some rank changed by at least a tenth of the change in time.
func (c *Comparison) noiseNote() string {
	a, b := c.Runs[0], c.Runs[1]
	matters := func(r RankChange) bool {
		return 10*math.Abs(float64(r.Usage.computing())) > distance(a.Time, b.Time)
	}
	if !c.measured || !a.Completed || !b.Completed || !slices.ContainsFunc(c.Ranks, matters) {
		return ""
	}
	return "  Recorded computing is noisy; record one program twice to see how much.\n"
}

func (c *Comparison) timeText() string {
	a, b := c.Runs[0].Time, c.Runs[1].Time
	change := delta(a, b)
	if change == 0 {
		return "A and B take the same time.\n"
	}
	text := "B takes " + longer(change) + " than A"
	if a > 0 {
		text += " (" + percent(a, b) + ")"
	}
	return text + ".\n" + c.computingText(change)
}

// computingText names the rank whose computing changed most with the time of the run, if by at least half as much.
func (c Changes) computingText(change unit.Seconds) string {
	share := func(u Usages) unit.Seconds { return u.computing() / change }
	byShare := func(a, b Usages) int { return cmp.Compare(share(a), share(b)) }
	if len(c.Ranks) == 0 {
		return ""
	}
	rank := slices.MaxFunc(c.Ranks, func(a, b RankChange) int { return byShare(a.Usage, b.Usage) })
	if share(rank.Usage) < 0.5 {
		return ""
	}
	text := fmt.Sprintf("Rank %d computes for %s.", rank.Rank, longer(rank.Usage.computing()))
	if len(c.Lines) > 0 {
		line := slices.MaxFunc(c.Lines, func(a, b LineChange) int { return byShare(a.of(rank.Rank), b.of(rank.Rank)) })
		if share(line.of(rank.Rank)) > 0 {
			text += " Its computing changes most " + line.Site.Preposition() + line.Source + "."
		}
	}
	return text + "\n"
}

func longer(change unit.Seconds) string {
	if change < 0 {
		return (-change).Short() + " less"
	}
	return change.Short() + " longer"
}

func (c *Comparison) callsText() string {
	text := "All ranks make the same calls in both runs.\n"
	if d := c.First; d != nil {
		title := "first difference"
		if d.What == Race {
			title = "the runs part by a race"
		}
		text = c.differenceText(d, title)
	}
	if d := c.AfterRace; d != nil {
		text += c.differenceText(d, "next, perhaps only as its effect")
	}
	if c.ranks[0] != c.ranks[1] {
		text += "  The numbers of ranks differ, so peers and counts are not compared.\n"
	}
	if d := c.Choice; d != nil {
		when := "But"
		if c.First != nil {
			when = "Before that,"
		}
		text += wording.Printable(fmt.Sprintf("%s at %s, %s.", when, d.Places[1].where, d.choiceClause())) + "\n"
	}
	return text
}

func (c *Comparison) differenceText(d *Difference, title string) string {
	lead := 1
	if c.Runs[0].Failing && !c.Runs[1].Failing || d.Places[1].where == "" {
		lead = 0
	}
	text := d.headline(title, lead) + d.calls()
	if len(d.Alike) > 0 {
		text += fmt.Sprintf("  The same goes for %s.\n", rankset.Named(d.Alike...))
	}
	return text
}

func (d *Difference) choiceClause() string {
	return fmt.Sprintf("rank %d takes %s in A, and %s in B", d.Rank, d.Values[0], d.Values[1])
}

// headline starts with the place in one run, as a compiler would.
func (d *Difference) headline(title string, lead int) string {
	var what string
	switch d.What {
	case Race:
		what = d.choiceClause()
	case OtherCall:
		what = fmt.Sprintf("rank %d has %s in A, and %s in B", d.Rank, d.Values[0], d.Values[1])
	case ExtraCall:
		run := 1 - slices.Index(d.Values[:], "")
		what = fmt.Sprintf("rank %d has this %s only in %s", d.Rank, d.Values[run], names[run])
		lead = run
	case Stop:
		what = fmt.Sprintf("rank %d %s in A, and %s in B", d.Rank, d.Values[0], d.Values[1])
	case OtherSize:
		what = fmt.Sprintf("the calls match, but only one run has rank %d", d.Rank)
	default:
		what = fmt.Sprintf("on rank %d, the %s is %s in A, and %s in B", d.Rank, d.What, d.Values[0], d.Values[1])
	}
	text := title + ": " + what
	if where := cmp.Or(d.Places[lead].where, d.Places[1-lead].where); where != "" {
		text = where + ": " + text
	}
	return wording.Printable(text) + "\n"
}

// calls has the call of each run in a few words, or as its line in the trace if only that shows the difference.
func (d *Difference) calls() string {
	a, b := d.Places[0], d.Places[1]
	if a.Call == b.Call && a.Text != b.Text {
		a.Call, b.Call = a.Text, b.Text
	}
	var calls table.Table
	for i, place := range []Place{a, b} {
		calls.Add(names[i], place.where, wording.Printable(cmp.Or(place.Call, "no call")), place.line)
	}
	return calls.Indented()
}

func (c Changes) text(rows int) (text string) {
	if lines := c.LinesText(rows, names); lines != "" {
		text = "\n" + lines
	}
	if len(c.Ranks) == 0 {
		return text
	}
	ranks := table.New(">rank", ">computing", ">communicating", ">waiting")
	for _, r := range c.Ranks[:min(rows, len(c.Ranks))] {
		a, b := r.Usage[0], r.Usage[1]
		ranks.Add(number(r.Rank), signed(a.Computing, b.Computing), signed(a.Communicating, b.Communicating),
			signed(a.Waiting, b.Waiting))
	}
	return text + "\nChange by rank" + largest(rows, len(c.Ranks)) + ":\n" + ranks.Indented()
}

// LinesText is a table of at most so many lines of source, with these titles for the two runs. It is empty if no line
// is known to have changed.
func (c Changes) LinesText(rows int, titles [2]string) string {
	if len(c.Lines) == 0 {
		return ""
	}
	lines := table.New("source", ">"+titles[0], ">"+titles[1], ">change", "most on", ">by", "mostly", "")
	for _, l := range c.Lines[:min(rows, len(c.Lines))] {
		moved := ""
		if l.Was != "" {
			moved = "was " + l.Was
		}
		a, b := l.Usage[0].Total(), l.Usage[1].Total()
		rank, by, most := "", "", l.Usage
		if l.Most != nil && !c.alone {
			most = l.Most.Usage
			rank, by = "rank "+number(l.Most.Rank), signed(most[0].Total(), most[1].Total())
		}
		lines.Add(l.Source, a.Short(), b.Short(), signed(a, b), rank, by, most.mostly(), moved)
	}
	return "Change by source line, summed over ranks" + largest(rows, len(c.Lines)) + ":\n" + lines.Indented()
}

// mostly names the part of the time that changed most.
func (u Usages) mostly() string {
	computing, waiting := distance(u[0].Computing, u[1].Computing), distance(u[0].Waiting, u[1].Waiting)
	switch max(computing, waiting, distance(u[0].Communicating, u[1].Communicating)) {
	case computing:
		return "computing"
	case waiting:
		return "waiting"
	}
	return "communicating"
}

func largest(rows, of int) string {
	if of <= rows {
		return ""
	}
	return fmt.Sprintf(" (the largest %d of %s)", rows, wording.Count(of))
}

func signed(before, after unit.Seconds) string {
	switch change := delta(before, after); {
	case change > 0:
		return "+" + change.Short()
	case change < 0:
		return "-" + (-change).Short()
	}
	return "0"
}

func percent(before, after unit.Seconds) string {
	return fmt.Sprintf("%+.1f%%", 100*delta(before, after)/before)
}

func (r Run) time() string {
	text := r.Time.Short()
	if !r.Completed {
		return "stops at " + text
	}
	if r.Estimate {
		return "~" + text
	}
	return text
}

func (r Run) verdict() string {
	if r.Finding == "" {
		return r.Verdict
	}
	return r.Verdict + " (" + r.Finding + ")"
}

func estimateNote(runs []Run) string {
	if slices.ContainsFunc(runs, func(r Run) bool { return r.Estimate && r.Completed }) {
		return "  ~ marks an estimate; \"rankstep run\" says why.\n"
	}
	return ""
}

// slight is the share of a time within which a difference hardly matters.
const slight = 0.02

// Table sets runs of one trace side by side, after a sentence that names the fastest, if that matters. Changes are
// from the first run that finishes.
func Table(runs []Run) string { return tabulate(runs, runs) }

// Ranking is Table with the fastest run on top. Changes are still measured from the first run given that finishes.
func Ranking(runs []Run) string {
	rank := func(r Run) float64 {
		if !r.Completed {
			return math.Inf(1)
		}
		return float64(r.Time)
	}
	ranked := slices.SortedStableFunc(slices.Values(runs), func(a, b Run) int { return cmp.Compare(rank(a), rank(b)) })
	return tabulate(runs, ranked)
}

func tabulate(runs, inOrder []Run) string {
	finished := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !r.Completed })
	lead := "No replay finishes."
	var first, fastest, slowest Run
	if len(finished) > 0 {
		byTime := func(a, b Run) int { return cmp.Compare(a.Time, b.Time) }
		first, fastest, slowest = finished[0], slices.MinFunc(finished, byTime), slices.MaxFunc(finished, byTime)
		all := "all"
		if len(finished) < len(runs) {
			all = "all that finish"
		}
		near := slices.DeleteFunc(slices.Clone(finished), func(r Run) bool { return r.Time > fastest.Time*(1+slight) })
		switch {
		case len(finished) == 1:
			lead = fmt.Sprintf("%s takes %s.", first.Label, first.time())
		case delta(fastest.Time, slowest.Time) == 0:
			lead = fmt.Sprintf("The time does not change: %s take %s.", all, first.time())
		case len(near) == len(finished):
			lead = fmt.Sprintf("The time hardly changes: %s are within %.1f%% of %s.",
				all, max(0.1, 100*float64(slowest.Time/fastest.Time-1)), fastest.time())
		case len(near) > 1:
			lead = fmt.Sprintf("%s takes %s, the least, but %d more %s within %g%%.",
				fastest.Label, fastest.time(), len(near)-1, wording.Agree(len(near)-1, "is", "are"), 100*slight)
		default:
			lead = fmt.Sprintf("%s is the fastest, at %s.", fastest.Label, fastest.time())
		}
		if n := len(runs) - len(finished); n > 0 {
			lead += fmt.Sprintf(" %d of %d %s not finish.", n, len(runs), wording.Agree(n, "does", "do"))
		}
	}
	prefix := sharedName(runs)
	rows := table.New(wording.Printable(strings.TrimSuffix(prefix, "=")), ">time", ">change", "", "verdict")
	for _, run := range inOrder {
		var change, length string
		if run.Completed && first.Time > 0 {
			length = bar(float64(run.Time / slowest.Time))
			if run.Label != first.Label {
				change = percent(first.Time, run.Time)
			}
		}
		label := wording.Printable(strings.TrimPrefix(run.Label, prefix))
		rows.Add(label, run.time(), change, length, run.verdict())
	}
	return wording.Printable(lead) + "\n\n" + rows.Indented() + estimateNote(runs)
}

// sharedName is the longest start of all labels that ends in "=", such as "algorithm=bcast=".
func sharedName(runs []Run) string {
	name := runs[0].Label
	for _, run := range runs {
		for !strings.HasPrefix(run.Label, name) {
			name = name[:len(name)-1]
		}
	}
	return name[:strings.LastIndex(name, "=")+1]
}

// bar draws a share from 0 to 1, to an eighth of a cell.
func bar(share float64) string {
	const cells = 16
	eighths := max(1, int(math.Round(share*cells*8)))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
