package tui

import (
	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/tui/draw"
	"rankstep/tui/keymap"
)

// A tabView is one of the debugger's six views. It keeps its own cursors and options.
type tabView interface {
	draw(body draw.Area)
	// handle reports whether the input meant something here. If not, the command table gets it.
	handle(input) bool
	// hints lists the keys that apply now, the most useful first.
	hints() []key.Binding
	// Zoom fills the view with one of its panes.
	Zoom(pane int)
}

// newView makes the view for a screen of [keymap.Views].
func newView(screen view.Screen, h *host) tabView {
	switch screen {
	case view.CollectiveScreen:
		return &collectiveTab{host: h}
	case view.FindingsScreen:
		return &findingsTab{host: h}
	case view.TimelineScreen:
		return &timelineTab{host: h}
	case view.TrafficScreen:
		return &trafficTab{host: h}
	case view.TypesScreen:
		return newTypesTab(h)
	}
	return &replayTab{host: h, requests: requestList{session: h.session}}
}

// A host is what the views have of the debugger around them.
type host struct {
	session *command.Interpreter
	// derived is the expression that defines type -1, if there is one.
	derived string

	// revision rises whenever the session's background work has found something. A view that reads the
	// growing history asks again only then, or each answer would cause a frame and so a new question.
	revision int
	// wake asks for a new frame, from any goroutine.
	wake chan<- struct{}

	// run executes a command line. runIn does so and shows the given view, whichever the command would show.
	run   func(line string)
	runIn func(screen view.Screen, line string)
	// lastLine is the command line that ran last.
	lastLine func() string
	// say shows a message below the view, and ask opens a prompt there.
	say func(draw.Line)
	ask func(*prompt)
}

// goTo moves the replay to the start of an action, and shows it in the given view.
func (h *host) goTo(action trace.Ref, screen view.Screen) {
	h.session.Select(action)
	h.runIn(screen, "goto selected")
}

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
