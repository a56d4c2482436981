package tui

import "rankstep/tui/draw"

// A tab is one of the debugger's six views. It keeps its own cursors and options.
type tab interface {
	draw(body draw.Area)
	// handle reports whether the input meant something here. If not, the command table gets it.
	handle(input) bool
	// hints lists the keys that apply now, the most useful first.
	hints() []hint
}

// panes says which of a view's panes has the focus, and whether it fills the view.
type panes struct {
	focus  int
	zoomed bool
	areas  []draw.Area
}

// arrange takes the place of each pane, in the order of the Tab key. It returns the places
// to draw in: a zoomed pane has the whole body, as has one that is too small to show a row.
func (p *panes) arrange(body draw.Area, areas ...draw.Area) []draw.Area {
	p.focus = min(p.focus, len(areas)-1)
	if p.zoomed || areas[p.focus].H <= borderRows {
		clear(areas)
		areas[p.focus] = body
	}
	p.areas = areas
	return areas
}

// border is the frame of a pane. The focus also shows without colour.
func (p *panes) border(pane int, name string) draw.Border {
	if pane != p.focus {
		return draw.Border{Title: plain(name)}
	}
	b := draw.Border{Title: draw.Text(draw.Accent|draw.Bold, name), Focused: true}
	if p.zoomed {
		b.Note = hint{"z", "unzoom"}.line()
	}
	return b
}

// handle moves the focus or zooms. The mouse focuses a pane and is then left to that pane.
func (p *panes) handle(in input) bool {
	n := max(len(p.areas), 1)
	switch {
	case in.mouse:
		for i, area := range p.areas {
			if area.Contains(in.x, in.y) {
				p.focus = i
			}
		}
		return false
	case in.key == "tab":
		p.focus = (p.focus + 1) % n
	case in.key == "shift+tab":
		p.focus = (p.focus + n - 1) % n
	case in.key == "z":
		p.zoomed = !p.zoomed
	case in.key == "esc" && p.zoomed:
		p.zoomed = false
	default:
		return false
	}
	return true
}

// wideScreen is the width from which panes stand side by side without cutting their text.
const wideScreen = 120

// next is the hint for the Tab key, given the names of the panes. Some may be out of sight.
func (p *panes) next(names ...string) hint {
	return hint{"tab", names[(p.focus+1)%max(len(p.areas), 1)]}
}

// pass gives an input to the handler of the focused pane.
func (p *panes) pass(in input, handlers ...func(input) bool) bool { return handlers[p.focus](in) }

// stack puts a pane of the given height above another. Where rows are scarce, the two share
// an edge, and the upper one must then be drawn first.
func stack(a draw.Area, height int) (upper, lower draw.Area) {
	if upper, lower = a.CutTop(height); sharesEdges(a) && upper.H > 0 {
		_, lower = a.CutTop(upper.H - 1)
	}
	return upper, lower
}

func sharesEdges(a draw.Area) bool { return a.W < wideScreen }

// beside puts a pane of the given width left of another on a narrow screen. The two share an
// edge, and the left one must be drawn first.
func beside(a draw.Area, width int) (left, right draw.Area) {
	left, _ = a.CutLeft(width)
	_, right = a.CutLeft(width - 1)
	return left, right
}

// share gives one place to the first or the second of two panes, where there is no room for both.
func share(place draw.Area, second bool) (_, _ draw.Area) {
	if second {
		return draw.Area{}, place
	}
	return place, draw.Area{}
}
