package debug

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// mostRows is where a printed list is cut. It has room for a row for each rank of a large trace.
const mostRows = 20_000

// sheet is the result of a command whose text has no pane of its own.
func sheet(text string) (Result, error) {
	return Result{Text: strings.TrimRight(text, "\n"), Show: view.TextScreen}, nil
}

// show turns to a screen, or without one prints what it would hold.
func (s *Session) show(screen view.Screen, text func() (string, error)) (Result, error) {
	if s.live {
		return Result{Show: screen}, nil
	}
	page, err := text()
	return Result{Text: strings.TrimRight(page, "\n")}, err
}

func mark(set bool, sign string) string {
	if set {
		return sign
	}
	return ""
}

// whereLine has the position, the time, and the action that has just started.
func (s *Session) whereLine() string {
	e := s.Engine()
	line := fmt.Sprintf("step %v  t %v s  ", e.Position(), e.Now())
	switch ref := e.Latest(); {
	case e.Done() && e.Failure() != nil:
		return line + "end: " + e.Failure().Reason.String()
	case e.Done():
		return line + "end"
	case ref.Index < 0:
		return line + "start"
	default:
		return line + s.quote(ref)
	}
}

// quote is the rank, place and text of an action.
func (s *Session) quote(ref trace.Ref) string {
	text := fmt.Sprintf("rank %d  %v  %s", ref.Rank, s.stage.Places.Of(ref), wording.Printable(s.Trace().Text(ref)))
	if source := s.Trace().Source(ref); source.Line > 0 {
		text += fmt.Sprintf("  (%s)", wording.Printable(source.String()))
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

func (s *Session) where(string) (Result, error) {
	return Result{Text: paragraphs(s.whereLine(), s.scene().Culprits())}, nil
}

// transcript is what a script prints for a result: after a motion, also where that ended.
func (s *Session) transcript(r Result) string {
	if r.Stop == NoMotion {
		return r.Text
	}
	return paragraphs(r.Text, s.whereLine(), s.Narration(), s.scene().Culprits())
}

func (s *Session) ranks(string) (Result, error) {
	return s.show(view.ReplayScreen, func() (string, error) {
		return view.Tabulate(s.Ranks(0, mostRows), []string{"rank", "clock", "since", "state", "action", "line"}, func(r view.RankRow) []string {
			since := mark(r.Since > 0, "+"+r.Since.Short())
			return []string{r.Label, r.Clock.String(), since, string(r.State), r.Action, r.Places.String()}
		}), nil
	})
}

func (s *Session) requests(string) (Result, error) {
	return s.show(view.ReplayScreen, func() (string, error) {
		w := s.Requests(0, mostRows)
		if w.Total == 0 {
			return "No request is pending.", nil
		}
		return view.Tabulate(w, []string{"ranks", "action", "tag", "size", "state", "line"}, func(r view.RequestRow) []string {
			return []string{r.Ends, r.Kind.String(), r.Tag, r.Size, r.State, s.stage.Places.Of(r.Ref).String()}
		}), nil
	})
}

func (s *Session) queues(args string) (Result, error) {
	ranks, err := s.parseRanks(cmp.Or(args, "all"))
	if err != nil {
		return Result{}, err
	}
	w := s.scene().Queues(ranks, s.selected.Rank, 0, mostRows)
	if w.Total == 0 {
		return say("The queues are empty.")
	}
	headings := []string{"rank", "queue", "ranks", "tag", "size", "protocol", "age", "moved", "limited by", "line"}
	return sheet(view.Tabulate(w, headings, func(r view.QueueRow) []string {
		return []string{fmt.Sprint(r.Rank), r.Queue, r.Ends, r.Tag, r.Size, r.Protocol, r.Age.Short(), r.Moved, r.Limit, s.stage.Places.Of(r.Ref).String()}
	}))
}

func (s *Session) list(args string) (Result, error) {
	n, err := parseCount(cmp.Or(args, strconv.Itoa(listed)))
	if err != nil {
		return Result{}, err
	}
	return s.show(view.ReplayScreen, func() (string, error) {
		if _, err := s.past(); err != nil {
			return "", err
		}
		return view.Tabulate(s.Lines(view.Follow, int(min(n, mostRows))), []string{"", "line", "start", "action"}, func(r view.LineRow) []string {
			gutter := mark(r.Breakpoint, "●") + mark(r.Current, "▶") + mark(r.Ref == s.selected && !r.Current, "▸") + mark(r.Critical, "*")
			return []string{gutter, r.Place.String(), mark(r.Started, r.Start.String()), r.Action}
		}), nil
	})
}

func (s *Session) inspect(args string) (Result, error) {
	ref, err := s.parseLine(args)
	if err != nil {
		return Result{}, err
	}
	s.Select(ref)
	return s.show(view.InspectScreen, func() (string, error) {
		_, err := s.past()
		return s.Inspect(ref).String(), err
	})
}

func (s *Session) listTypes(string) (Result, error) {
	return s.show(view.TypesScreen, func() (string, error) {
		types, err := await(s, s.types, "counting datatypes")
		if len(types) == 0 {
			return "The trace names no datatype.", err
		}
		rows := [][]string{{"id", "type", "size", "uses", "bytes", "first at"}}
		for _, t := range types {
			size := mark(t.ID.Size() > 0, unit.ExactBytes(t.ID.Size()))
			rows = append(rows, []string{strconv.Itoa(int(t.ID)), t.ID.String(), size, wording.Count(t.Uses), unit.ExactBytes(t.Bytes), s.stage.Places.Of(t.First).String()})
		}
		return view.Table(rows), err
	})
}
