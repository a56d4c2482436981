package command

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/trace"
	"rankstep/trace/table"
	"rankstep/trace/unit"
)

const (
	forwards  = debug.Forwards
	backwards = debug.Backwards
)

func byDirection(d debug.Direction, ahead, behind string) string {
	if d == forwards {
		return ahead
	}
	return behind
}

// towards makes a handler of a command that can go either way.
func towards(d debug.Direction, run func(*Interpreter, debug.Direction, string) (Result, error)) handler {
	return func(in *Interpreter, args string) (Result, error) { return run(in, d, args) }
}

// counted makes a handler of a motion that takes a count.
func counted(d debug.Direction, motion func(*debug.Session, debug.Direction, int64) (debug.Stop, error)) handler {
	return func(in *Interpreter, args string) (Result, error) {
		n, err := parseCount(args)
		if err != nil {
			return Result{}, err
		}
		return stopped(motion(in.Session, d, n))
	}
}

// stopped is the result of a motion with nothing to remark.
func stopped(stop debug.Stop, err error) (Result, error) { return Result{Stop: stop}, err }

func (in *Interpreter) next(d debug.Direction, args string) (Result, error) {
	return in.nextOf(d, args, "action", func(kind trace.Kind) bool { return !in.Hides(kind) })
}

func (in *Interpreter) nextCollective(d debug.Direction, args string) (Result, error) {
	return in.nextOf(d, args, "collective", trace.Kind.IsCollective)
}

func (in *Interpreter) nextOf(d debug.Direction, args, what string, fits func(trace.Kind) bool) (Result, error) {
	r, err := in.parseRank(args)
	if err != nil {
		return Result{}, err
	}
	if ref, ok := in.NextAction(d, r, fits); ok {
		return in.until(ref)
	}
	in.SelectRank(r)
	return say("Rank %d has no %s %s.", r, byDirection(d, "later", "earlier"), what)
}

// until goes to the start of an action, and says so if the replay never gets there.
func (in *Interpreter) until(ref trace.Ref) (Result, error) {
	result, err := stopped(in.SeekAction(ref))
	if err == nil && !in.Views().Started(ref) {
		result.Text = in.notReached(ref)
	}
	return result, err
}

func (in *Interpreter) notReached(ref trace.Ref) string {
	return fmt.Sprintf("The replay stops before %v.", in.Places().Line(ref))
}

func (in *Interpreter) continueTo(d debug.Direction, _ string) (Result, error) {
	stop, hit, err := in.Continue(d)
	if hit == nil {
		return stopped(stop, err)
	}
	text := fmt.Sprintf("Breakpoint %d, hit %d: %s", hit.ID, hit.Hits, hit.Name(in.Places()))
	return Result{Stop: stop, Text: text}, err
}

// gotoWords mean something to goto, so no bookmark may have such a name.
var gotoWords = []string{"start", "end", "selected", "collective"}

func (in *Interpreter) goTo(args string) (Result, error) {
	if p, ok := parsePosition(args); ok {
		result, err := stopped(in.Seek(p))
		if err == nil && in.Position() != p {
			hint := when(p.Move > 0, " A time needs its unit: "+args+"s.")
			result.Text = fmt.Sprintf("There is no position %v.%s", p, hint)
		}
		return result, err
	}
	word, number, _ := strings.Cut(args, " ")
	bookmark, isBookmark := in.Bookmark(args)
	switch {
	case args == "":
		return Result{Prompt: "goto "}, in.needsScreen("goto needs a step, start, end, a time or FILE:LINE")
	case args == "start":
		return stopped(in.Seek(replay.Position{}))
	case args == "end":
		return stopped(in.Seek(replay.Last))
	case args == "selected":
		return onLine((*Interpreter).until)(in, "")
	case word == "collective":
		return in.goToCollective(strings.TrimSpace(number))
	case isBookmark:
		return stopped(in.SeekBookmark(bookmark))
	case strings.Contains(args, ":"), word == "line", word == "rank":
		return onLine((*Interpreter).until)(in, args)
	}
	t, err := unit.ParseSeconds(args)
	if err != nil || !(t >= 0) {
		const choices = "a step, start, end, a time such as 1.5s, FILE:LINE or a bookmark"
		return Result{}, fmt.Errorf("cannot go to %q: give %s", args, choices)
	}
	return stopped(in.SeekTime(t))
}

// undoable makes a command one that undo takes back.
func undoable(run handler) handler {
	return func(in *Interpreter, args string) (result Result, err error) {
		in.Undoable(func() { result, err = run(in, args) })
		return result, err
	}
}

func (in *Interpreter) undo(string) (Result, error) {
	stop, err := in.Undo()
	if stop == debug.NoMotion && err == nil {
		return say("There is no jump to undo.")
	}
	return stopped(stop, err)
}

var bookmarkName = regexp.MustCompile(`^\pL[\pL\d_-]*$`)

func (in *Interpreter) setBookmark(name string) (Result, error) {
	for n := 1; name == ""; n++ {
		candidate := fmt.Sprintf("m%d", n)
		if _, taken := in.Bookmark(candidate); !taken {
			name = candidate
		}
	}
	if !bookmarkName.MatchString(name) || slices.Contains(gotoWords, name) {
		reserved := strings.Join(gotoWords, ", ")
		return Result{}, fmt.Errorf("a bookmark's name is one word that starts with a letter, other than %s", reserved)
	}
	in.SetBookmark(name)
	return say("Bookmark %s is set; goto %[1]s comes back here.", name)
}

// address is what goto takes to come to a bookmark's position.
func (in *Interpreter) address(b debug.Bookmark, line func(trace.Ref) string) (string, error) {
	address, err := in.AddressOf(b)
	switch {
	case address.Action != nil:
		return line(*address.Action), err
	case address.Position == replay.Last:
		return "end", err
	}
	return address.Position.String(), err
}

func (in *Interpreter) listBookmarks(string) (Result, error) {
	if len(in.Bookmarks()) == 0 {
		return say("There are no bookmarks.")
	}
	rows := table.New("name", "position", "action")
	for _, b := range in.Bookmarks() {
		address, err := in.address(b, in.Places().Line)
		if err != nil {
			return Result{}, err
		}
		rows.Add(b.Name, address, in.Views().Mention(b.Action()))
	}
	return page(rows.String())
}
