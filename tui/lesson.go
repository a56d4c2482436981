package tui

import (
	"context"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/tui/lesson"
	"rankstep/tui/views"
	"rankstep/tui/widget"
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
	a = newApp(ctx, options)
	if first == nil {
		a.page = newCoursePage(a, 1)
	} else {
		a.page, err = newLessonDebugger(a, lesson.Play(first))
	}
	return a, err
}

// courseEntry leads from the start page to the lessons.
func courseEntry(a *app) entry {
	const about = "Learn to read a trace, predict its clocks and find a deadlock."
	return entry{"Lessons", "learn…", about, func() tea.Cmd {
		return a.turnTo(newCoursePage(a, 1))
	}}
}

// newCoursePage is the start page with the lessons in place of the examples, and the cursor on
// one of them. Past the last comes the user's own trace.
func newCoursePage(a *app, number int) *startPage {
	p := newStartPage(a)
	var lessons []entry
	for _, b := range lesson.Course() {
		name := widget.Pad(strconv.Itoa(b.Number), 3) + b.Title
		lessons = append(lessons, entry{"Lessons", name, b.About, func() tea.Cmd { return takeLesson(a, b) }})
	}
	p.entries = slices.Concat(lessons, p.entries[len(p.entries)-1:], []entry{
		{"Examples", "examples…", "Small traces to explore.", func() tea.Cmd { return a.turnTo(newStartPage(a)) }},
	})
	p.list.Cursor = max(number-1, 0)
	return p
}

func takeLesson(a *app, b lesson.Builtin) tea.Cmd {
	l, err := b.Load(a.ctx)
	if err != nil {
		a.failure = err
		return tea.Quit
	}
	return showLessonPage(a, lesson.Play(l))
}

// showLessonPage shows the open page of a lesson in a new debugger.
func showLessonPage(a *app, player *lesson.Player) tea.Cmd {
	d, err := newLessonDebugger(a, player)
	if err != nil {
		a.failure = err
		return tea.Quit
	}
	return a.turnTo(d)
}

func newLessonDebugger(a *app, player *lesson.Player) (*debugger, error) {
	session, err := player.NewSession(a.ctx)
	if err != nil {
		return nil, err
	}
	page := player.Page()
	d := newDebugger(a, session, nil)
	if page.Start.Overlay != "" {
		d.queued = []string{page.Start.Overlay}
	}
	d.lesson = &lessonPane{debugger: d, player: player}
	d.show(page.Start.View)
	if pane, zoomed := zoomablePanes[page.Zoom]; zoomed {
		d.view().Zoom(pane)
	}
	return d, nil
}

var zoomablePanes = map[lesson.Pane]int{
	lesson.RanksPane: views.RanksPane, lesson.TracePane: views.TracePane, lesson.SourcePane: views.SourcePane,
	lesson.RoundsPane: views.RoundsPane, lesson.PairsPane: views.CountsPane, lesson.TypeListPane: views.UsedPane,
}
