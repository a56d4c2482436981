// Package views holds the debugger's six views. Each draws values that it gets from the session, and only
// the rows that are visible.
package views

import (
	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

// A View is one of the debugger's six views. It keeps its own cursors and options.
type View interface {
	Draw(body draw.Area)
	// Handle reports whether the input meant something here. If not, the command table gets it.
	Handle(widget.Input) bool
	// Hints lists the keys that apply now, the most useful first.
	Hints() []key.Binding
	// Zoom fills the view with one of its panes.
	Zoom(pane int)
}

// New makes the view for a screen of [keymap.Views].
func New(screen view.Screen, h *Host) View {
	switch screen {
	case view.CollectiveScreen:
		return &collectiveTab{Host: h}
	case view.FindingsScreen:
		return &findingsTab{Host: h}
	case view.TimelineScreen:
		return &timelineTab{Host: h}
	case view.TrafficScreen:
		return &trafficTab{Host: h}
	case view.TypesScreen:
		return newTypesTab(h)
	}
	return &replayTab{Host: h, requests: requestList{session: h.Session}}
}

// A Host is what the views have of the debugger around them.
type Host struct {
	Session *command.Interpreter
	// Derived is the expression that defines type -1, if there is one.
	Derived string

	// Revision rises whenever the session's background work has found something. A view that reads the
	// growing history asks again only then, or each answer would cause a frame and so a new question.
	Revision int
	// Wake asks for a new frame, from any goroutine.
	Wake chan<- struct{}

	// Run executes a command line. RunIn does so and shows the given view, whichever the command would show.
	Run   func(line string)
	RunIn func(screen view.Screen, line string)
	// LastLine is the command line that ran last.
	LastLine func() string
	// Say shows a message below the view, and Ask opens a prompt there.
	Say func(draw.Line)
	Ask func(*widget.Prompt)
}

// goTo moves the replay to the start of an action, and shows it in the given view.
func (h *Host) goTo(action trace.Ref, screen view.Screen) {
	h.Session.Select(action)
	h.RunIn(screen, "goto selected")
}

// siteLine names a place in the program. It is empty if that is unknown.
func siteLine(site trace.Site) draw.Line { return draw.Text(draw.Accent, site.String()) }

// steppingHints are for a view with nothing to show, whose own keys do nothing.
func steppingHints() []key.Binding { return []key.Binding{keymap.Step, keymap.Back, keymap.Continue} }

// Hints that several views give.
var (
	stepHint = keymap.Pair(keymap.Step, keymap.Back, "step")
	paneHint = keymap.As(keymap.NextPane, "pane")
	zoomHint = keymap.As(keymap.ZoomPane, "zoom")
	// Where plus and minus zoom too, the hint for the pane's key says so.
	scaleHint    = keymap.Pair(keymap.Plus, keymap.Minus, "zoom")
	zoomPaneHint = keymap.As(keymap.ZoomPane, "zoom pane")
)
