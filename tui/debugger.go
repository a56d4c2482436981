package tui

import (
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/draw"
)

// motionSlice is how long a long motion runs before keys are read again.
const motionSlice = 12 * time.Millisecond

// A debugger is the page that shows a session. It routes input by mode: a running motion
// first, then the prompt, the companion, an overlay, the view, and last the command table.
type debugger struct {
	app     *app
	session *command.Interpreter

	tabs    []namedTab
	current int
	// overlay covers the view, if it is not nil.
	overlay   *overlay
	companion companion
	// prompt is the one that was opened last.
	prompt          *prompt
	command, search prompt
	// message stands in for the narration until the next command.
	message draw.Line
	// statusHeight is the room that it, or the narration, last had.
	statusHeight int

	// queued holds the command lines that wait for a motion to end.
	queued []string
	// began is when the running motion started, and held is the line that started it.
	began time.Time
	held  string
	// staying keeps the running command from turning to another view.
	staying bool
	// effects collects what Bubble Tea is to do after the present message.
	effects []tea.Cmd
	// edition counts the news. A view that reads the growing history asks again only when it
	// changes, or else each answer would bring a frame, and each frame a new question.
	edition int
	// wake asks for a new frame, from any goroutine.
	wake, closed chan struct{}
}

type namedTab struct {
	tab
	name   string
	screen view.Screen
	// label is where the name was drawn, for the mouse.
	label draw.Area
}

// A companion is a pane that stays with every view, such as a lesson.
type companion interface {
	// place draws the pane in a part of the body, and returns what is left for the view.
	place(body draw.Area) (rest draw.Area)
	// handle sees input before the view does, and reports whether it used it.
	handle(input) bool
	// observe is called after each command has ended, with its line, and with an empty
	// line after any other input.
	observe(line string)
	// hints makes the line of keys from that of the view or overlay.
	hints(others []hint) []hint
	// hides names the parts of the screen that are to stay blank.
	hides() (verdict, narration bool)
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
	d.command = prompt{label: ":", complete: session.Complete, submit: func(line string) { d.run(line) }}
	d.search = prompt{label: "/", submit: func(text string) { d.run(strings.TrimSpace("search " + text)) }}
	d.prompt = &d.command
	d.tabs = []namedTab{
		{name: "Replay", screen: view.ReplayScreen, tab: newReplayTab(d)},
		{name: "Collective", screen: view.CollectiveScreen, tab: &collectiveTab{debugger: d}},
		{name: "Findings", screen: view.FindingsScreen, tab: &findingsTab{debugger: d}},
		{name: "Timeline", screen: view.TimelineScreen, tab: &timelineTab{debugger: d}},
		{name: "Traffic", screen: view.TrafficScreen, tab: &trafficTab{debugger: d}},
		{name: "Types", screen: view.TypesScreen, tab: newTypesTab(d)},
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
		d.edition++
		d.effects = append(d.effects, d.awaitNews)
	case woken:
		d.effects = append(d.effects, d.awaitNews)
	case advance:
		if d.session.Moving() {
			d.conclude(d.session.Advance(motionSlice))
			d.runQueued()
		}
	case resumed:
		if m.err != nil {
			d.message = errorLine(m.err)
		} else if m.edited {
			d.run("reload")
		}
	}
	return d.flush()
}

func (d *debugger) handle(in input) tea.Cmd {
	if !d.session.Moving() || d.handleWhileMoving(in) {
		d.route(in)
	}
	if d.companion != nil && !d.session.Moving() {
		d.companion.observe("")
	}
	return d.flush()
}

// handleWhileMoving stops the motion, unless the key is the held one that started it.
// It reports whether the key is also to have its usual meaning.
func (d *debugger) handleWhileMoving(in input) bool {
	const mostQueued = 32
	if line, _ := command.LineForKey(in.key); line != "" && line == d.held && slices.Contains(repeatable, line) {
		if len(d.queued) < mostQueued {
			d.queued = append(d.queued, line)
		}
		return false
	}
	d.queued = nil
	d.session.Interrupt()
	for d.session.Moving() {
		d.conclude(d.session.Advance(motionSlice))
	}
	return in.key == ":" || in.key == "/" // or the rest of the line would be taken for keys
}

// repeatable lists the commands whose keys people hold down.
var repeatable = []string{"step", "back", "next", "prev", "message", "message-back", "move", "move-back"}

func (d *debugger) route(in input) {
	switch {
	case d.prompt.open:
		d.prompt.handle(in)
	case in.key == "ctrl+c":
		d.effects = append(d.effects, tea.Quit)
	case in.key == "ctrl+o":
		d.effects = append(d.effects, d.app.turnTo(newStartPage(d.app)))
		d.companion = nil
	case in.key == ":":
		d.ask(&d.command, "")
	case in.key == "/":
		d.ask(&d.search, "")
	case d.companion != nil && d.companion.handle(in):
	case d.overlay != nil && d.handleOverlay(in):
	case d.handleTabs(in):
	case d.overlay == nil && d.tabs[d.current].handle(in):
	case in.key == "esc":
		d.message, d.current = nil, 0
	default:
		if line, ok := command.LineForKey(in.key); ok {
			d.run(line)
		}
	}
}

func (d *debugger) ask(p *prompt, text string) {
	d.prompt = p
	p.begin(text)
}

func (d *debugger) handleTabs(in input) bool {
	for i, t := range d.tabs {
		if in.key == string(rune('1'+i)) || in.key == click && t.label.Contains(in.x, in.y) {
			d.show(t.screen)
			d.message = nil
			return true
		}
	}
	return false
}

// show turns to one of the six views.
func (d *debugger) show(screen view.Screen) {
	if i := slices.IndexFunc(d.tabs, func(t namedTab) bool { return t.screen == screen }); i >= 0 {
		d.current, d.overlay = i, nil
	}
}

// run executes command lines in order, each once the motion of the one before has ended.
func (d *debugger) run(lines ...string) {
	d.queued = append(d.queued, lines...)
	d.runQueued()
}

// runIn runs a command whose outcome is to be seen in the given view, whichever it would show itself.
func (d *debugger) runIn(screen view.Screen, line string) {
	d.show(screen)
	d.staying = true
	d.run(line)
}

// goTo moves the replay to the start of an action, and shows it in the given view.
func (d *debugger) goTo(action trace.Ref, screen view.Screen) {
	d.session.Select(action)
	d.runIn(screen, "goto selected")
}

func (d *debugger) runQueued() {
	for len(d.queued) > 0 && !d.session.Moving() {
		d.held, d.queued = d.queued[0], d.queued[1:]
		d.began, d.message = time.Now(), nil
		d.conclude(d.session.Exec(d.held))
	}
}

// conclude shows what a command did, or asks for more time if it has not ended.
func (d *debugger) conclude(result command.Result, err error) {
	if d.session.Moving() {
		d.effects = append(d.effects, func() tea.Msg { return advance{} })
		return
	}
	if d.staying {
		d.staying, result.Show = false, view.NoScreen
	}
	if err != nil {
		d.message, d.queued = errorLine(err), nil
		return
	}
	d.present(result)
	if d.companion != nil {
		d.companion.observe(d.held)
	}
}

func (d *debugger) present(result command.Result) {
	text := strings.TrimRight(result.Text, "\n")
	switch {
	case result.Quit:
		d.queued, d.effects = nil, append(d.effects, tea.Quit)
	case result.Edit != nil:
		d.effects = append(d.effects, d.app.edit(result.Edit.Path, result.Edit.Line))
	case result.Prompt != "":
		d.ask(&d.command, result.Prompt)
	case result.Show == view.HelpScreen:
		d.overlay = helpOverlay()
	case result.Show == view.InspectScreen:
		d.overlay = inspectOverlay(d.session)
	case result.Show == view.TextScreen, result.Show == view.NoScreen && strings.Count(text, "\n") >= statusRows:
		d.overlay = textOverlay(d.held, text)
	default:
		d.show(result.Show)
		if d.overlay != nil && !d.overlay.live {
			d.overlay = nil
		}
		if text != "" {
			d.message = draw.Text(either(result.Stop == debug.NoMotion, draw.Plain, draw.Bold), text)
		}
	}
}
