package lesson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/keymap"
)

const (
	// timeLimit bounds validation, which takes milliseconds unless a rank polls for hours.
	timeLimit = 20 * time.Second
)

var errTooLong = errors.New("the replay takes too long for a lesson")

// allowedCommands lists the commands that a lesson may run. None touches a file or starts a program,
// and a command that is new to the debugger is refused until it is added here.
var allowedCommands = strings.Fields(`
	step back next prev continue reverse-continue goto until finding message message-back
	move move-back undo bookmark bookmarks rank select search search-back match request break tbreak breakpoints ignore
	disable enable delete where ranks requests queues list inspect findings assumptions types collective matrix rounds
	collectives next-collective prev-collective why stats traffic waits worst critical critical-next critical-prev
	filter pin unfold hide-compute whatif comms`)

// A namedView is what a view line can ask for.
type namedView struct {
	name   string
	screen view.Screen
	zoom   Pane
}

var views = []namedView{
	{"replay", view.ReplayScreen, NoPane}, {"collective", view.CollectiveScreen, NoPane},
	{"findings", view.FindingsScreen, NoPane}, {"timeline", view.TimelineScreen, NoPane},
	{"traffic", view.TrafficScreen, NoPane}, {"types", view.TypesScreen, NoPane},
	{"ranks", view.ReplayScreen, RanksPane}, {"trace", view.ReplayScreen, TracePane},
	{"source", view.ReplayScreen, SourcePane},
	{"rounds", view.CollectiveScreen, RoundsPane}, {"pairs", view.CollectiveScreen, PairsPane},
	{"type-list", view.TypesScreen, TypeListPane},
}

// A validator plays a draft as a student would who does just what it says.
type validator struct {
	ctx     context.Context
	lesson  *Lesson
	log     *mistakes
	session *command.Interpreter
	labels  map[string]trace.Ref
	// replays has the whole replay under each what-if that a figure has needed.
	replays map[string]*fullReplay

	view    view.Screen
	zoom    Pane
	overlay string
	hidden  Hidden
}

func validate(ctx context.Context, written *draft, l *Lesson, log *mistakes) (*Lesson, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errTooLong)
	defer cancel()
	r := validator{ctx: ctx, lesson: l, log: log,
		labels: map[string]trace.Ref{}, replays: map[string]*fullReplay{}, view: view.ReplayScreen}
	var err error
	r.session, err = r.lesson.newSession()
	if err != nil {
		return nil, err
	}
	defer r.session.Close()
	for _, label := range slices.Sorted(maps.Keys(written.labels)) {
		r.labels[label], err = l.trace.Find(l.trace.Name(), written.labels[label])
		if err != nil {
			log.add(written.labels[label], "%w", err)
		}
	}
	if _, err := r.replayUnder(""); err != nil {
		return nil, fmt.Errorf("%s: %w", log.file, err)
	}
	for _, page := range written.pages {
		r.page(page)
		if ctx.Err() != nil {
			log.add(page.heading.number, "%w", context.Cause(ctx))
			break
		}
	}
	if log.any() {
		return nil, log.err()
	}
	return r.lesson, nil
}

func (r *validator) page(written *draftPage) {
	page := Page{Heading: written.heading.text, hasSetup: len(written.setup) > 0}
	// An overlay stays for the page after the one that told the student to open it.
	if n := len(r.lesson.Pages); page.hasSetup || n > 0 && len(r.lesson.Pages[n-1].Moves) == 0 {
		r.overlay = ""
	}
	for _, d := range written.setup {
		if err := r.setUp(d); err != nil {
			r.log.add(d.number, "%w", err)
		}
	}
	if written.hide != nil {
		r.hide(*written.hide)
	}
	page.Start, page.Zoom, page.Hidden, page.commandsBefore = r.state(), r.zoom, r.hidden, len(r.lesson.script)
	for _, d := range written.task {
		if err := r.addMoves(&page, d); err != nil {
			r.log.add(d.number, "%w", err)
		}
	}

	// The figures come last, so that a page can ask what its own what-if will do.
	r.addText(&page, written)
	r.lesson.Pages = append(r.lesson.Pages, page)
}

func (r *validator) addText(page *Page, written *draftPage) {
	if written.answer != nil && letterIn(written.answer.text) != "" {
		r.multipleChoice(page, written, letterIn(written.answer.text))
		return
	}
	page.Text, page.Explanation = r.prose(written.text), r.prose(written.explanation)
	if written.answer != nil {
		var err error
		page.Answer, err = r.answer(written.answer.text)
		if err != nil {
			r.log.add(written.answer.number, "%w", err)
		}
	}
}

func (r *validator) state() State { return StateOf(r.session, r.view, r.overlay) }

// StateOf is the state of a debugger that shows a session in a view, under a command's overlay or none.
func StateOf(s *command.Interpreter, screen view.Screen, overlay string) State {
	header := s.Header()
	return State{header.Position, header.WhatIf, s.Selected(), screen, overlay}
}

func (r *validator) setUp(d directive) error {
	if d.name == "start" {
		_, err := r.run(d.text)
		return err
	}
	var names []string
	for _, v := range views {
		if strings.EqualFold(v.name, d.text) {
			if v.zoom == SourcePane && len(r.lesson.trace.SourceTexts()) == 0 {
				return errors.New("view: the trace has no location lines, so there is no source to show")
			}
			r.view, r.zoom = v.screen, v.zoom
			return nil
		}
		names = append(names, v.name)
	}
	return fmt.Errorf("there is no view %q; the views are %s", d.text, strings.Join(names, ", "))
}

func (r *validator) hide(l line) {
	r.hidden = Hidden{}
	for part := range strings.FieldsSeq(strings.ReplaceAll(l.text, ",", " ")) {
		switch strings.ToLower(part) {
		case "verdict":
			r.hidden.Verdict = true
		case "narration":
			r.hidden.Narration = true
		case "nothing":
		default:
			r.log.add(l.number, "a page can hide verdict, narration or nothing, but not %q", part)
		}
	}
}

func (r *validator) addMoves(page *Page, d directive) error {
	words, perform := strings.Fields(d.text), r.press
	if d.name == "type" {
		words, perform = []string{strings.TrimPrefix(d.text, ":")}, r.run
	}
	for _, word := range words {
		if len(page.Moves) == maxMoves {
			return fmt.Errorf("a page has at most %d keys and commands", maxMoves)
		}
		move, err := perform(word)
		if err != nil {
			return err
		}
		move.After = r.state()
		if slices.Contains(page.path(), move.After) {
			return fmt.Errorf("%q leads to a state that this page has already been in, at step %v, "+
				"so the lesson could not tell that it was done", word, move.After.Position)
		}
		page.Moves = append(page.Moves, move)
	}
	return nil
}

// press does what a key does on the screen.
func (r *validator) press(name string) (Move, error) {
	if len(name) > 1 {
		name = strings.ToLower(name)
	}
	key := keymap.Key(name)
	for _, v := range keymap.Views {
		if key.Is(v.Binding) {
			r.view, r.zoom, r.overlay = v.Screen, NoPane, ""
			return Move{Key: key, Does: strings.ToLower(v.Help().Desc) + " view"}, nil
		}
	}
	if key.Is(keymap.ChangeRank) && r.view == view.ReplayScreen && r.overlay == "" {
		_, err := r.run(fmt.Sprint("rank ", r.session.Selected().Rank+trace.Rank(key.Sideways())))
		return Move{Key: key, Does: keymap.ChangeRank.Help().Desc}, err
	}
	for _, c := range command.Table {
		if i := slices.IndexFunc(c.Keys, func(k command.Key) bool { return k.Key == name }); i >= 0 {
			_, err := r.run(c.Keys[i].Line)
			return Move{Key: key, Does: c.Keys[i].Label}, err
		}
	}
	return Move{}, fmt.Errorf("a lesson cannot follow the key %q here; it follows the keys of commands, "+
		"1 to 6, and in the open Replay view left and right", key)
}

func (r *validator) run(command string) (Move, error) {
	command, err := r.fill(strings.TrimSpace(command))
	if err != nil {
		return Move{}, err
	}
	if name, _, _ := strings.Cut(command, " "); !slices.Contains(allowedCommands, name) {
		return Move{}, fmt.Errorf("a lesson cannot run %q; "+
			"give the full name of a command that moves, selects or shows, or whatif", name)
	}
	result, err := r.session.Run(r.ctx, command)
	if err != nil {
		return Move{}, err
	}
	r.lesson.script = append(r.lesson.script, command)
	r.overlay = ""
	if result.Show == view.InspectScreen || result.Show == view.TextScreen {
		r.overlay = command
	} else if next := cmp.Or(result.Show, r.view); next != r.view {
		r.view, r.zoom = next, NoPane
	}
	return Move{Command: command}, nil
}

// prose joins lines into paragraphs. One that is indented keeps a row to itself.
func (r *validator) prose(lines []line) string {
	var text strings.Builder
	separator := ""
	for _, l := range lines {
		filled, err := r.fill(l.text)
		if err != nil {
			r.log.add(l.number, "%w", err)
		}
		if strings.Count(l.text, "`")%2 == 1 {
			r.log.add(l.number, "a backquote is not closed on its line")
		}
		if filled == "" {
			separator = "\n"
			continue
		}
		next := " "
		if strings.HasPrefix(filled, " ") {
			filled, separator, next = "  "+strings.TrimSpace(filled), "\n", "\n"
		}
		text.WriteString(separator + filled)
		separator = next
	}
	return strings.TrimPrefix(text.String(), "\n")
}
