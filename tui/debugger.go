package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/views"
	"rankstep/tui/widget"
)

// motionSlice is how long a long motion runs before keys are read again.
const motionSlice = 12 * time.Millisecond

// A debugger is the page that shows a session. It routes input by mode: a running motion
// first, then the prompt, the lesson, an overlay, the view, and last the command table.
type debugger struct {
	app     *app
	session *command.Interpreter

	host *views.Host
	tabs []tab
	// current is the index of the tab that shows.
	current int
	// overlay covers the view, if it is not nil.
	overlay *overlay
	// lesson stays above every view, if it is not nil.
	lesson *lessonPane
	// prompt is the one that was opened last.
	prompt          *widget.Prompt
	command, search widget.Prompt
	// message stands in for the narration until the next command.
	message draw.Line
	// statusHeight is the room that it, or the narration, last had.
	statusHeight int

	// queued holds the command lines that wait for a motion to end.
	queued []string
	// began is when the running motion started, and lastLine is the command line that started it.
	began    time.Time
	lastLine string
	// keepView stops the running command from showing another view.
	keepView bool
	// effects collects what Bubble Tea is to do after the present message.
	effects []tea.Cmd
	// wake asks for a new frame, from any goroutine. closed is closed when the page leaves the screen.
	wake, closed chan struct{}
}

// A tab is a view with its key and name.
type tab struct {
	keymap.View
	content views.View
	// label is where the name was drawn, for the mouse.
	label draw.Area
}

type (
	// advance asks for the next slice of a motion.
	advance struct{}
	// news says that the session's background work has found something.
	news struct{}
	// woken says that a view has the answer to its question.
	woken struct{}
)

func newDebugger(a *app, session *command.Interpreter, commands []string) *debugger {
	d := &debugger{app: a, session: session, queued: slices.Clone(commands),
		wake: make(chan struct{}, 1), closed: make(chan struct{})}
	d.command = widget.Prompt{Label: ":", Complete: session.Complete, Submit: d.run}
	d.search = widget.Prompt{Label: "/", Submit: func(text string) { d.run(strings.TrimSpace("search " + text)) }}
	d.prompt = &d.command
	d.host = &views.Host{
		Session: session, Derived: a.options.Derived, Wake: d.wake, Run: d.run, RunIn: d.runIn,
		LastLine: func() string { return d.lastLine },
		Say:      func(message draw.Line) { d.message = message },
		Ask:      func(p *widget.Prompt) { d.ask(p, "") },
	}
	for _, v := range keymap.Views {
		d.tabs = append(d.tabs, tab{View: v, content: views.New(v.Screen, d.host)})
	}
	return d
}

func (d *debugger) open() tea.Cmd {
	d.session.Start()
	d.effects = append(d.effects, d.awaitNews)
	d.runQueued()
	return d.flush()
}

func (d *debugger) close() {
	close(d.closed)
	d.session.Close()
}

func (d *debugger) awaitNews() tea.Msg {
	select {
	case <-d.session.Changed():
		return news{}
	case <-d.wake:
		return woken{}
	case <-d.closed:
		return nil
	}
}

func (d *debugger) flush() tea.Cmd {
	effects := d.effects
	d.effects = nil
	return tea.Batch(effects...)
}

func (d *debugger) update(message tea.Msg) tea.Cmd {
	switch m := message.(type) {
	case news:
		d.host.Revision++
		d.effects = append(d.effects, d.awaitNews)
	case woken:
		d.effects = append(d.effects, d.awaitNews)
	case advance:
		if d.session.Moving() {
			d.showResult(d.session.Advance(motionSlice))
			d.runQueued()
		}
	case resumed:
		if m.err != nil {
			d.message = widget.ErrorLine(m.err)
		} else if m.edited {
			d.run("reload")
		}
	}
	return d.flush()
}

func (d *debugger) handle(in widget.Input) tea.Cmd {
	if !d.session.Moving() || d.handleWhileMoving(in) {
		d.route(in)
	}
	if d.lesson != nil && !d.session.Moving() {
		d.lesson.observe("")
	}
	return d.flush()
}

// handleWhileMoving stops the motion, unless the key is the held one that started it.
// It reports whether the key is also to have its usual meaning.
func (d *debugger) handleWhileMoving(in widget.Input) bool {
	const mostQueued = 32
	line, _ := command.LineForKey(in.String())
	if in.Is(repeatable...) && line == d.lastLine {
		if len(d.queued) < mostQueued {
			d.queued = append(d.queued, line)
		}
		return false
	}
	d.queued = nil
	d.session.Interrupt()
	for d.session.Moving() {
		d.showResult(d.session.Advance(motionSlice))
	}
	return in.Is(keymap.TypeCommand, keymap.Search) // otherwise the rest of the line would be taken for keys
}

// repeatable lists the keys that people hold down.
var repeatable = []key.Binding{
	keymap.Step, keymap.Back, keymap.Next, keymap.Prev, keymap.Message, keymap.MessageBack, keymap.Move,
	keymap.MoveBack,
}

func (d *debugger) route(in widget.Input) {
	switch {
	case d.prompt.Open:
		d.prompt.Handle(in)
	case in.Is(keymap.Interrupt):
		d.effects = append(d.effects, tea.Quit)
	case in.Is(keymap.OpenTrace):
		d.effects = append(d.effects, d.app.turnTo(newStartPage(d.app)))
		d.lesson = nil
	case in.Is(keymap.TypeCommand):
		d.ask(&d.command, "")
	case in.Is(keymap.Search):
		d.ask(&d.search, "")
	default:
		if !d.offer(in) {
			d.handleUnclaimed(in)
		}
	}
}

// offer gives an input to each part of the screen in turn, and reports whether one used it.
func (d *debugger) offer(in widget.Input) bool {
	return d.lesson != nil && d.lesson.handle(in) ||
		d.overlay != nil && d.handleOverlay(in) ||
		d.handleTabs(in) ||
		d.overlay == nil && d.view().Handle(in)
}

// handleUnclaimed returns to the first view, or runs the key's command.
func (d *debugger) handleUnclaimed(in widget.Input) {
	if in.Is(keymap.Escape) {
		d.message, d.current = nil, 0
	} else if line, ok := command.LineForKey(in.String()); ok {
		d.run(line)
	}
}

func (d *debugger) view() views.View { return d.tabs[d.current].content }

func (d *debugger) ask(p *widget.Prompt, text string) {
	d.prompt = p
	p.Begin(text)
}

func (d *debugger) handleTabs(in widget.Input) bool {
	for _, t := range d.tabs {
		if in.Is(t.Binding) || in.Click && t.label.Contains(in.X, in.Y) {
			d.show(t.Screen)
			d.message = nil
			return true
		}
	}
	return false
}

// show turns to one of the six views.
func (d *debugger) show(screen view.Screen) {
	if i := slices.IndexFunc(d.tabs, func(t tab) bool { return t.Screen == screen }); i >= 0 {
		d.current, d.overlay = i, nil
	}
}

// run executes a command line once the motions of those before it have ended.
func (d *debugger) run(line string) {
	d.queued = append(d.queued, line)
	d.runQueued()
}

// runIn runs a command whose outcome is to be seen in the given view, whichever it would show itself.
func (d *debugger) runIn(screen view.Screen, line string) {
	d.show(screen)
	d.keepView = true
	d.run(line)
}

func (d *debugger) runQueued() {
	for len(d.queued) > 0 && !d.session.Moving() {
		d.lastLine, d.queued = d.queued[0], d.queued[1:]
		d.began, d.message = time.Now(), nil
		d.showResult(d.session.Exec(d.lastLine))
	}
}

// showResult shows what a command did, or asks for more time if it has not ended.
func (d *debugger) showResult(result command.Result, err error) {
	if d.session.Moving() {
		d.effects = append(d.effects, func() tea.Msg { return advance{} })
		return
	}
	if d.keepView {
		d.keepView, result.Show = false, view.NoScreen
	}
	if err != nil {
		d.message, d.queued = widget.ErrorLine(err), nil
		return
	}
	d.present(result)
	if d.lesson != nil {
		d.lesson.observe(d.lastLine)
	}
}

func (d *debugger) present(result command.Result) {
	text := strings.TrimRight(result.Text, "\n")
	switch {
	case result.Quit:
		d.queued, d.effects = nil, append(d.effects, tea.Quit)
	case result.Edit != nil:
		d.effects = append(d.effects, d.app.edit(result.Edit.File, result.Edit.Line))
	case result.Prompt != "":
		d.ask(&d.command, result.Prompt)
	case result.Show == view.HelpScreen:
		d.overlay = helpOverlay()
	case result.Show == view.InspectScreen:
		d.overlay = inspectOverlay(d.session)
	case result.Show == view.TextScreen, result.Show == view.NoScreen && strings.Count(text, "\n") >= statusRows:
		d.overlay = textOverlay(d.lastLine, text)
	default:
		d.show(result.Show)
		if d.overlay != nil && !d.overlay.live {
			d.overlay = nil
		}
		if text != "" {
			style := draw.Bold
			if result.Stop == debug.NoMotion {
				style = draw.Plain
			}
			d.message = draw.Text(style, text)
		}
	}
}
