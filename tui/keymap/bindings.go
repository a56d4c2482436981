package keymap

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"

	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
)

// Keys that move a cursor or act on what it points at.
var (
	Up       = Bind("up", "up", "k")
	Down     = Bind("down", "down", "j")
	Left     = Bind("left", "left", "h")
	Right    = Bind("right", "right", "l")
	PageUp   = Bind("page up", "pgup")
	PageDown = Bind("page down", "pgdown")
	Home     = Bind("first", "home")
	End      = Bind("last", "end")
	Enter    = Bind("go there", "enter")

	ChangeRank = Arrows("change rank", Left, Right)
)

// Keys that several views have.
var (
	NextPane     = Bind("next pane", "tab")
	PreviousPane = Bind("previous pane", "shift+tab")
	ZoomPane     = Bind("zoom the pane", "z")
	Plus         = Bind("zoom in", "+", "=")
	Minus        = Bind("zoom out", "-")
	Fit          = Bind("fit", "0")
	// Vary switches between a pane's ways of listing or counting.
	Vary = Bind("vary", "v")
)

// Keys of the whole screen.
var (
	Escape      = Bind("back", "esc")
	TypeCommand = Bind("type a command", ":")
	Search      = Bind("search", "/")
	OpenTrace   = Bind("open a trace", "ctrl+o")
	Interrupt   = Bind("quit", "ctrl+c")
	Suspend     = Bind("suspend", "ctrl+z")
)

// Keys that a lesson adds.
var (
	NextPage     = Bind("next", " ")
	PreviousPage = Bind("back", "backspace")
	ResetPage    = Bind("reset", "x")
	Lessons      = Bind("lessons", "L")
)

// The keys of the commands that the screen itself refers to.
var (
	Step, Back                         = ofLine("step"), ofLine("back")
	Next, Prev                         = ofLine("next"), ofLine("prev")
	Message, MessageBack               = ofLine("message"), ofLine("message-back")
	Move, MoveBack                     = ofLine("move"), ofLine("move-back")
	NextCollective, PreviousCollective = ofLine("next-collective"), ofLine("prev-collective")
	CriticalNext, CriticalPrevious     = ofLine("critical-next"), ofLine("critical-prev")

	Continue = ofLine("continue")
	Break    = ofLine("break")
	Finding  = ofLine("finding")
	Inspect  = ofLine("inspect")
	Match    = ofLine("match")
	Why      = ofLine("why")
	Edit     = ofLine("edit")
	Help     = ofLine("help")
	Quit     = ofLine("quit")
)

// OfCommand is the binding for a key of the command table.
func OfCommand(k command.Key) key.Binding { return Bind(k.Label, k.Key) }

func ofLine(line string) key.Binding {
	for _, c := range command.Table {
		for _, k := range c.Keys {
			if k.Line == line {
				return OfCommand(k)
			}
		}
	}
	panic("no key runs the command " + line)
}

// A View is one of the debugger's views, and the key that shows it. The key's description is the view's name.
type View struct {
	Screen view.Screen
	key.Binding
}

// Views lists the views in the order of their tabs.
var Views = []View{
	{view.ReplayScreen, Bind("Replay", "1")},
	{view.CollectiveScreen, Bind("Collective", "2")},
	{view.FindingsScreen, Bind("Findings", "3")},
	{view.TimelineScreen, Bind("Timeline", "4")},
	{view.TrafficScreen, Bind("Traffic", "5")},
	{view.TypesScreen, Bind("Types", "6")},
}

// Show is the binding that shows a view.
func Show(screen view.Screen) key.Binding {
	return Views[slices.IndexFunc(Views, func(v View) bool { return v.Screen == screen })].Binding
}

// Screen lists the keys that the help shows beside those of commands.
func Screen() []key.Binding {
	return []key.Binding{
		join("…", "choose a view", Views[0].Binding, Views[len(Views)-1].Binding),
		withLetters(Arrows("select", Up, Down)), withLetters(ChangeRank),
		NextPane, ZoomPane, Escape, TypeCommand, Search, OpenTrace,
	}
}
