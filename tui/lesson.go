package tui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/lesson"
)

// Learn is like [Run], but begins with a lesson, or with the list of lessons if that is nil.
func Learn(ctx context.Context, job JobControl, options Options, first *lesson.Lesson) error {
	a, err := newLearningApp(ctx, options, first)
	if err != nil {
		return err
	}
	return a.run(job)
}

func newLearningApp(ctx context.Context, options Options, first *lesson.Lesson) (a *app, err error) {
	if a = newApp(ctx, options); first == nil {
		a.page = newCoursePage(a, 1)
	} else {
		a.page, err = stage(a, lesson.Play(first))
	}
	return a, err
}

// courseEntry leads from the start page to the lessons.
func courseEntry(a *app) entry {
	return entry{"Lessons", "learn…", "Learn to read a trace, predict its clocks and find a deadlock.", func() tea.Cmd {
		return a.turnTo(newCoursePage(a, 1))
	}}
}

// newCoursePage is the start page with the lessons in place of the examples, and the cursor on
// one of them. Past the last comes the user's own trace.
func newCoursePage(a *app, number int) *startPage {
	p := newStartPage(a)
	var lessons []entry
	for _, b := range lesson.Course() {
		lessons = append(lessons, entry{"Lessons", pad(strconv.Itoa(b.Number), 3) + b.Title, b.About, func() tea.Cmd {
			return takeLesson(a, b)
		}})
	}
	p.entries = slices.Concat(lessons, p.entries[len(p.entries)-1:], []entry{
		{"Examples", "examples…", "Small traces to explore.", func() tea.Cmd { return a.turnTo(newStartPage(a)) }},
	})
	p.list.cursor = max(number-1, 0)
	return p
}

func takeLesson(a *app, b lesson.Builtin) tea.Cmd {
	l, err := b.Load(a.ctx)
	if err != nil {
		a.failure = err
		return tea.Quit
	}
	return restage(a, lesson.Play(l))
}

// restage shows the open page of a lesson in a new debugger.
func restage(a *app, player *lesson.Player) tea.Cmd {
	d, err := stage(a, player)
	if err != nil {
		a.failure = err
		return tea.Quit
	}
	return a.turnTo(d)
}

func stage(a *app, player *lesson.Player) (*debugger, error) {
	session, err := player.Stage(a.ctx)
	if err != nil {
		return nil, err
	}
	page := player.Page()
	d := newDebugger(a, session, nil)
	if page.Scene.Sheet != "" {
		d.queued = []string{page.Scene.Sheet}
	}
	d.companion = &lessonPane{debugger: d, player: player}
	d.show(page.Scene.View)
	if focus, zoomed := zoomablePanes[page.Zoom]; zoomed {
		enlarged := panes{focus: focus, zoomed: true}
		switch t := d.tabs[d.current].tab.(type) {
		case *replayTab:
			t.panes = enlarged
		case *collectiveTab:
			t.panes = enlarged
		case *typesTab:
			t.panes = enlarged
		}
	}
	return d, nil
}

var zoomablePanes = map[lesson.Pane]int{
	lesson.RanksPane: ranksPane, lesson.TracePane: tracePane,
	lesson.RoundsPane: roundsPane, lesson.PairsPane: countsPane, lesson.TypeListPane: usedPane,
}

// A lessonPane is the companion that teaches. It lives as long as its debugger, and the player
// passes from one to the next.
type lessonPane struct {
	*debugger
	player *lesson.Player
	// sheet is the overlay that was last seen, and sheetCommand what opened it.
	sheet        *overlay
	sheetCommand string
	// peeked is set if the page's moves were made while its question was open.
	peeked bool
	// top is the first row of the text that shows, and unread counts those below the last.
	top, rows, unread int
}

func (p *lessonPane) state() lesson.State {
	return lesson.StateOf(p.session, p.tabs[p.current].screen, p.sheetCommand)
}

func (p *lessonPane) handle(in input) bool {
	asking := p.player.Asking()
	switch {
	case in.key == " " && p.unread > 0:
		p.top += p.rows
	case in.key == " " && asking:
		p.askForReply("")
	case asking && beginsReply(in.key):
		p.askForReply(in.key)
	case in.key == " ":
		p.forward()
	case in.key == "backspace":
		if p.top == 0 {
			p.player.Back()
		}
		fallthrough
	case in.key == "x":
		p.effects = append(p.effects, restage(p.app, p.player))
	case in.key == "L":
		p.effects = append(p.effects, p.app.turnTo(newCoursePage(p.app, p.player.Number)))
	default:
		return false
	}
	return true
}

// beginsReply takes nearly every letter, or one who types "rank 1" would run four commands.
func beginsReply(key string) bool {
	return len(key) == 1 && strings.Contains("0123456789.~abcdefghijklmnoprstuvwyz", strings.ToLower(key)) && key != "L"
}

func (p *lessonPane) askForReply(begun string) {
	p.message = nil
	p.ask(&prompt{label: "Your answer (" + p.player.Page().Answer.Form + "): ", submit: func(reply string) {
		p.top = 0
		if err := p.player.Predict(reply); err != nil {
			p.askForReply(reply)
			p.message = errorLine(err)
		} else {
			p.message = nil
		}
	}}, begun)
}

// observe turns the page once its moves are made.
func (p *lessonPane) observe(line string) {
	if p.app.page != p.debugger {
		return // the page has turned, and taken the player with it
	}
	if p.overlay != p.sheet {
		p.sheet, p.sheetCommand = p.overlay, either(p.overlay == nil, "", line)
	}
	// A student who has stepped ahead of their prediction still has its explanation to read.
	if p.player.Asking() && p.movesMade() {
		p.peeked = true
	}
	if p.movesMade() && !p.peeked && !p.onLastPage() {
		p.forward()
	}
}

func (p *lessonPane) movesMade() bool {
	page := p.player.Page()
	moves, astray := page.Remaining(p.state())
	return len(page.Moves) > 0 && len(moves) == 0 && !astray
}

func (p *lessonPane) onLastPage() bool { return p.player.At == len(p.player.Pages)-1 }

func (p *lessonPane) forward() {
	p.top, p.peeked = 0, false
	switch turned, inScene := p.player.Forward(p.state()); {
	case !turned:
		p.effects = append(p.effects, p.leave())
	case !inScene:
		p.effects = append(p.effects, restage(p.app, p.player))
	}
}

// leave goes on to the next lesson, and after the last to the user's own trace.
func (p *lessonPane) leave() tea.Cmd {
	switch course, number := lesson.Course(), p.player.Number; number {
	case 0:
		return p.app.turnTo(newCoursePage(p.app, 1))
	case len(course):
		page := newCoursePage(p.app, number+1)
		return tea.Batch(p.app.turnTo(page), page.askForPath())
	default:
		return takeLesson(p.app, course[number])
	}
}
