// Package tui is rankstep's screen: a start page, and the debugger with its six views.
//
// It computes nothing about matching or timing. Every pane draws values that it gets
// from a [command.Interpreter], and only the rows that are visible. Keys that are not the
// screen's own run a line of the session's command table.
//
// This package holds the program, its pages, and all that surrounds a view. The views are in
// [rankstep/tui/views].
package tui

import (
	"context"
	"errors"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"rankstep/replay/debug/command"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// Options say what the screen opens.
type Options struct {
	// Trace holds the arguments that name the trace. Without any, the start page shows.
	Trace []string
	// Open loads a trace. It runs in the background, and may call progress from any goroutine.
	Open func(ctx context.Context, trace []string, progress func(done, total int64)) (*command.Interpreter, error)
	// Commands run once the trace is open.
	Commands []string
	// Derived is the expression that defines type -1, if there is one.
	Derived string
	// Mouse turns on clicks and the wheel, at the price of the terminal's text selection.
	Mouse bool
}

// Run shows the screen until the user leaves it or ctx is cancelled, and restores the terminal.
// If the trace of the options cannot be opened, it returns the error of Open.
func Run(ctx context.Context, job JobControl, options Options) error {
	return newApp(ctx, options).run(job)
}

// A page fills the terminal: the start page, the progress of a load, or the debugger.
type page interface {
	// open is called when the page comes to the screen, and close when it leaves.
	open() tea.Cmd
	close()
	handle(widget.Input) tea.Cmd
	// update takes the messages that are not input.
	update(tea.Msg) tea.Cmd
	draw(draw.Area)
}

// An app is the Bubble Tea model. It owns the terminal and shows one page.
type app struct {
	ctx     context.Context
	options Options
	job     JobControl
	page    page
	// failure ends the program, and is reported once the terminal is restored.
	failure error

	width, height int
	theme         *draw.Theme
	canvas        draw.Canvas
}

func newApp(ctx context.Context, options Options) *app {
	a := &app{ctx: ctx, options: options, theme: draw.NewTheme(os.Getenv("NO_COLOR") == "")}
	if len(options.Trace) == 0 {
		a.page = newStartPage(a)
	} else {
		a.page = newLoadPage(a, options.Trace, nil)
	}
	return a
}

// framesPerSecond is the most that Bubble Tea allows. A key waits for the next frame.
const framesPerSecond = 120

func (a *app) run(job JobControl) error {
	a.job = job
	program := tea.NewProgram(a, tea.WithContext(a.ctx), tea.WithoutSignalHandler(),
		tea.WithAltScreen(), tea.WithFPS(framesPerSecond))
	closed := make(chan struct{})
	defer close(closed)
	go job.forwardStops(program, closed)
	_, err := program.Run()
	a.page.close()
	return errors.Join(a.failure, err)
}

// turnTo replaces the page.
func (a *app) turnTo(next page) tea.Cmd {
	a.page.close()
	a.page = next
	return next.open()
}

func (a *app) Init() tea.Cmd { return tea.Batch(a.mouseMode(), a.page.open()) }

func (a *app) mouseMode() tea.Cmd {
	if a.options.Mouse {
		return tea.EnableMouseCellMotion
	}
	return tea.DisableMouse
}

func (a *app) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch m := message.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = m.Width, m.Height
		return a, nil
	case tea.KeyMsg, tea.MouseMsg:
		return a, a.handle(widget.SplitInput(m))
	case stopAsked:
		return a, a.suspend(false)
	case resumed:
		return a, tea.Batch(a.mouseMode(), a.page.update(m))
	}
	return a, a.page.update(message)
}

func (a *app) handle(inputs []widget.Input) tea.Cmd {
	var commands []tea.Cmd
	for i, in := range inputs {
		if i > 0 {
			a.paint() // a pane learns its size and length by being drawn
		}
		if in.Is(keymap.Suspend) {
			commands = append(commands, a.suspend(true))
		} else {
			commands = append(commands, a.page.handle(in))
		}
	}
	return tea.Batch(commands...)
}

func (a *app) paint() { a.page.draw(a.canvas.Area(a.width, a.height)) }

func (a *app) View() string {
	a.paint()
	return a.canvas.Frame(a.theme)
}
