package command

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rankstep/replay/debug"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// mostRows is where a printed list is cut. It has room for a row for each rank of a large trace.
const mostRows = 20_000

// page is the result of a command whose text has no pane of its own.
func page(text string) (Result, error) {
	return Result{Text: strings.TrimRight(text, "\n"), Show: view.TextScreen}, nil
}

// show turns to a screen, or without one prints what it would hold.
func (in *Interpreter) show(screen view.Screen, text func() (string, error)) (Result, error) {
	if in.Interactive() {
		return Result{Show: screen}, nil
	}
	printed, err := text()
	return Result{Text: strings.TrimRight(printed, "\n")}, err
}

// when is the text if the condition holds, and else empty.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// whereLine has the position, the time, and the action that has just started.
func (in *Interpreter) whereLine() string {
	e := in.Engine()
	line := fmt.Sprintf("step %v  t %v s  ", e.Position(), e.Now())
	switch ref := e.Latest(); {
	case e.Done() && e.Failure() != nil:
		return line + "end: " + e.Failure().Reason.String()
	case e.Done():
		return line + "end"
	case ref.Index < 0:
		return line + "start"
	default:
		return line + in.quote(ref)
	}
}

// quote is the rank, place and text of an action.
func (in *Interpreter) quote(ref trace.Ref) string {
	text := fmt.Sprintf("rank %d  %s  %s", ref.Rank, in.Places().Name(ref), wording.Printable(in.Trace().Text(ref)))
	if in.Trace().Site(ref).Known() {
		text += "  (" + in.Trace().LineName(ref) + ")"
	}
	return text
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	var all strings.Builder
	for _, text := range texts {
		if text != "" {
			all.WriteString(strings.TrimRight(text, "\n") + "\n")
		}
	}
	return strings.TrimSuffix(all.String(), "\n")
}

func (in *Interpreter) where(string) (Result, error) {
	return Result{Text: paragraphs(in.whereLine(), in.Views().Culprits())}, nil
}

// transcript is what a script prints for a result: after a motion, also where that ended.
func (in *Interpreter) transcript(r Result) string {
	if r.Stop == debug.NoMotion {
		return r.Text
	}
	return paragraphs(r.Text, in.whereLine(), in.Narration(), in.Views().Culprits())
}

func (in *Interpreter) ranks(string) (Result, error) {
	return in.show(view.ReplayScreen, func() (string, error) {
		return view.Tabulate(in.Ranks(0, mostRows), view.RankColumns.Titles(), func(r view.RankRow) []string {
			since := when(r.Since > 0, "+"+r.Since.Short())
			return []string{r.Label, r.Clock.String(), since, string(r.State), r.Action, r.Places.String()}
		}), nil
	})
}

func (in *Interpreter) requests(string) (Result, error) {
	return in.show(view.ReplayScreen, func() (string, error) {
		w := in.Requests(0, mostRows)
		if w.Total == 0 {
			return "No request is pending.", nil
		}
		return view.Tabulate(w, view.RequestColumns.Titles(), func(r view.RequestRow) []string {
			return []string{r.Ends, r.Action, r.Tag, r.Size, r.State, in.Places().Name(r.Ref)}
		}), nil
	})
}

func (in *Interpreter) queues(args string) (Result, error) {
	ranks, err := in.parseRanks(cmp.Or(args, "all"))
	if err != nil {
		return Result{}, err
	}
	w := in.Views().Queues(ranks, in.Selected().Rank, 0, mostRows)
	if w.Total == 0 {
		return say("The queues are empty.")
	}
	headings := view.QueueColumns.Titles()
	return page(view.Tabulate(w, headings, func(r view.QueueRow) []string {
		return []string{fmt.Sprint(r.Rank), r.Queue, r.Ends, r.Tag, r.Size, r.Protocol,
			r.Age.Short(), r.Moved, r.Limit, in.Places().Name(r.Ref)}
	}))
}

func (in *Interpreter) list(args string) (Result, error) {
	n, err := parseCount(cmp.Or(args, strconv.Itoa(listedLines)))
	if err != nil {
		return Result{}, err
	}
	return in.show(view.ReplayScreen, func() (string, error) {
		if _, err := in.AwaitPast(); err != nil {
			return "", err
		}
		return view.Tabulate(in.Lines(view.Follow, int(min(n, mostRows))),
			view.LineColumns.Titles(), func(r view.LineRow) []string {
				gutter := when(r.Breakpoint, "●") + when(r.Current, "▶") + when(r.Ref == in.Selected() &&
					!r.Current, "▸") + when(r.Critical, "*")
				return []string{gutter, in.Trace().LineName(r.Ref), when(r.Started, r.Start.String()), r.Action,
					in.Trace().Site(r.Ref).String()}
			}), nil
	})
}

func (in *Interpreter) inspect(ref trace.Ref) (Result, error) {
	in.Select(ref)
	return in.show(view.InspectScreen, func() (string, error) {
		_, err := in.AwaitPast()
		return in.Inspect(ref).String(), err
	})
}

// listedLines is how many lines list and code print by default.
const listedLines = 11

func (in *Interpreter) code(string) (Result, error) {
	source := in.SourceText(in.Selected())
	switch {
	case !source.Site.Known():
		return say("The trace names no source line for this action.")
	case source.File.Len() == 0:
		return say("The action comes from %v, which is not to be found here.", source.Site)
	}
	text, extent := source.Site.String(), source.Extent()
	n := min(max(listedLines, extent.Last-extent.First+1), source.File.Len())
	first := max(min((extent.First+extent.Last+2-n)/2, source.File.Len()-n+1), 1)
	for line := first; line < first+n; line++ {
		text += strings.TrimRight(fmt.Sprintf("\n%s %5d  %s", source.Mark(line), line, source.File.Line(line)), " ")
	}
	return page(text)
}
