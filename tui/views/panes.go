package views

import (
	"github.com/charmbracelet/bubbles/key"

	"rankstep/tui/draw"
	"rankstep/tui/keymap"
	"rankstep/tui/widget"
)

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
	if p.zoomed || areas[p.focus].H <= widget.BorderRows {
		clear(areas)
		areas[p.focus] = body
	}
	p.areas = areas
	return areas
}

// Zoom fills the view with one pane.
func (p *panes) Zoom(pane int) { p.focus, p.zoomed = pane, true }

// border is the frame of a pane. The focus also shows without colour.
func (p *panes) border(pane int, name string) draw.Border {
	if pane != p.focus {
		return draw.Border{Title: plain(name)}
	}
	b := draw.Border{Title: draw.Text(draw.Accent|draw.Bold, name), Focused: true}
	if p.zoomed {
		b.Note = widget.Hint(keymap.As(keymap.ZoomPane, "unzoom"))
	}
	return b
}

// handle moves the focus or zooms. The mouse focuses a pane and is then left to that pane.
func (p *panes) handle(in widget.Input) bool {
	n := max(len(p.areas), 1)
	switch {
	case in.Mouse:
		for i, area := range p.areas {
			if area.Contains(in.X, in.Y) {
				p.focus = i
			}
		}
		return false
	case in.Is(keymap.NextPane):
		p.focus = (p.focus + 1) % n
	case in.Is(keymap.PreviousPane):
		p.focus = (p.focus + n - 1) % n
	case in.Is(keymap.ZoomPane):
		p.zoomed = !p.zoomed
	case in.Is(keymap.Escape) && p.zoomed:
		p.zoomed = false
	default:
		return false
	}
	return true
}

// next is the hint for the Tab key, given the names of the panes. Some may be out of sight.
func (p *panes) next(names ...string) key.Binding {
	return keymap.As(keymap.NextPane, names[(p.focus+1)%max(len(p.areas), 1)])
}

// pass gives an input to the handler of the focused pane.
func (p *panes) pass(in widget.Input, handlers ...func(widget.Input) bool) bool {
	return handlers[p.focus](in)
}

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
