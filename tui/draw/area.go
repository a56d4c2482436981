package draw

import (
	"cmp"
	"slices"
)

// An Area is a rectangle of a canvas. Its methods count from its own corner and
// never paint outside it. The zero Area is empty.
type Area struct {
	canvas     *Canvas
	X, Y, W, H int
}

// Sub is the part of the given rectangle that lies within the area.
func (a Area) Sub(x, y, w, h int) Area {
	left, top := Clamp(x, 0, a.W), Clamp(y, 0, a.H)
	right, bottom := Clamp(x+w, left, a.W), Clamp(y+h, top, a.H)
	return Area{a.canvas, a.X + left, a.Y + top, right - left, bottom - top}
}

// Row is one row of the area.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// Inset leaves a margin of the given width at the left and at the right.
func (a Area) Inset(margin int) Area { return a.Sub(margin, 0, a.W-2*margin, a.H) }

// Centre is a rectangle of at most the given size in the middle of the area.
func (a Area) Centre(w, h int) Area { return a.Sub((a.W-w)/2, (a.H-h)/2, w, h) }

// CutTop splits the area below its first h rows.
func (a Area) CutTop(h int) (top, rest Area) {
	h = Clamp(h, 0, a.H)
	return a.Sub(0, 0, a.W, h), a.Sub(0, h, a.W, a.H)
}

// CutBottom splits the area above its last h rows.
func (a Area) CutBottom(h int) (rest, bottom Area) { return a.CutTop(a.H - h) }

// CutLeft splits the area after its first w columns.
func (a Area) CutLeft(w int) (left, rest Area) {
	w = Clamp(w, 0, a.W)
	return a.Sub(0, 0, w, a.H), a.Sub(w, 0, a.W, a.H)
}

// Contains reports whether a point of the canvas lies within the area.
func (a Area) Contains(x, y int) bool {
	return a.X <= x && x < a.X+a.W && a.Y <= y && y < a.Y+a.H
}

// Put paints as much of the text as fits, and returns the column after it.
func (a Area) Put(x, y int, style Style, text string) int {
	if y < 0 || y >= a.H {
		return x
	}
	for glyph, w := range glyphs(text) {
		if x+w > a.W {
			return a.W
		}
		if x >= 0 {
			if w == 2 {
				a.canvas.set(a.X+x+1, a.Y+y, blank)
			}
			a.canvas.set(a.X+x, a.Y+y, cell{glyph, style})
			if w == 2 {
				a.canvas.row(a.Y + y)[a.X+x+1] = cell{"", style}
			}
		}
		x += w
	}
	return x
}

// Line paints a line from the given column. One that is too long ends in an ellipsis.
func (a Area) Line(x, y int, line Line) int {
	start := x
	for _, span := range line {
		x = a.Put(x, y, span.Style, span.Text)
	}
	if x >= a.W && start < a.W && start+line.Width() > a.W {
		a.Put(a.W-1, y, Faint, "…")
	}
	return x
}

// Right paints a line against the right edge, and returns the column where it starts.
func (a Area) Right(y int, line Line) int {
	x := max(a.W-line.Width(), 0)
	a.Line(x, y, line)
	return x
}

// Lines paints one line per row. If some do not fit, the last row ends in an ellipsis.
func (a Area) Lines(lines []Line) {
	for y, line := range lines[:min(len(lines), a.H)] {
		x := a.Line(0, y, line)
		if y == a.H-1 && len(lines) > a.H {
			a.Put(min(x, a.W-1), y, Faint, "…")
		}
	}
}

// Fill paints every cell with one narrow glyph.
func (a Area) Fill(style Style, glyph string) {
	for y := range a.H {
		for x := range a.W {
			a.canvas.set(a.X+x, a.Y+y, cell{glyph, style})
		}
	}
}

// Clear blanks the area.
func (a Area) Clear() { a.Fill(Plain, " ") }

// Emphasise adds attributes to all that is painted in the area.
func (a Area) Emphasise(attributes Style) {
	for y := range a.H {
		row := a.canvas.row(a.Y + y)[a.X : a.X+a.W]
		for x := range row {
			row[x].style |= attributes
		}
	}
}

// A Border is the frame of a pane.
type Border struct {
	Title Line
	// Note stands at the top right, if there is room.
	Note    Line
	Focused bool
}

// Box blanks the area, frames it, and returns the inside. If its first row is the last of
// a box above it, or its first column the last of a box beside it, the two share that edge.
func (a Area) Box(b Border) Area {
	if a.W < 2 || a.H < 2 {
		return Area{}
	}
	style := Faint
	if b.Focused {
		style = Accent
	}
	first, last := a.canvas.row(a.Y)[a.X:][:a.W], a.canvas.row(a.Y + a.H - 1)[a.X]
	left, right := first[0], first[a.W-1]
	// A shared edge shows the focus of either box.
	above, beside := style, style
	if right.style == Accent {
		above = Accent
	}
	if last.style == Accent {
		beside = Accent
	}
	fork := slices.IndexFunc(first, func(c cell) bool { return c.text == "┴" })
	inside := a.Sub(1, 1, a.W-2, a.H-2)
	inside.Clear()
	a.Sub(0, 0, 1, a.H).Fill(beside, "│")
	a.Sub(a.W-1, 0, 1, a.H).Fill(style, "│")
	a.Row(a.H-1).edge(style, "╰", "╯")
	if last.text == "╯" {
		a.Put(0, a.H-1, beside, "┴")
	}
	a.Row(0).edge(above, cmp.Or(junctions[left.text], "╭"), cmp.Or(junctions[right.text], "╮"))
	a.Put(fork, 0, above, "┴")

	top := a.Row(0).Inset(1)
	end := top.Line(0, 0, padded(b.Title))
	if note := padded(b.Note); end+note.Width() < top.W {
		top.Right(0, note)
	}
	return inside
}

// junctions has what a piece of another box's edge becomes when a box starts on it.
var junctions = map[string]string{"╰": "├", "╯": "┤", "─": "┬", "╮": "┬", "┬": "┬"}

func (a Area) edge(style Style, left, right string) {
	a.Fill(style, "─")
	a.Put(0, 0, style, left)
	a.Put(a.W-1, 0, style, right)
}

func padded(l Line) Line {
	if l.Width() == 0 {
		return nil
	}
	return append(Text(Plain, " "), l...).Add(Plain, " ")
}

// Clamp limits v to a range. The low end wins if the range is empty.
func Clamp(v, low, high int) int { return max(low, min(v, high)) }
