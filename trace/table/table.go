// Package table describes the columns of a table once, for text and for the screen, and lays
// tables out as text. The screen's renderer is in tui/draw.
package table

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Gap is the number of spaces between two columns.
const Gap = 2

// A Column describes one column. A column whose cells are all empty is left out, unless it has a Min.
type Column struct {
	Title string
	// Text is the title in a script, where that differs from the screen's.
	Text string
	// Only keeps a column to scripts or to the screen.
	Only Medium
	// Right aligns the cells to the right.
	Right bool
	// Min is the least width, which keeps a column still while its cells change.
	Min int
	// Spare marks a column that a narrow screen leaves out. Higher values go first, and equal ones together.
	Spare int
	// Loose marks a column of prose, which a narrow screen cuts short before any other.
	Loose bool
}

// A Medium is where a column is shown. The zero value is everywhere.
type Medium uint8

const (
	InText Medium = iota + 1
	OnScreen
)

// Columns describes a table that both scripts and the screen show.
type Columns []Column

// Screen lists the columns that the screen draws.
func (all Columns) Screen() []Column {
	return slices.DeleteFunc(slices.Clone(all), func(c Column) bool { return c.Only == InText })
}

// Titles lists the titles of the columns that a script prints, all of which are aligned to the left.
func (all Columns) Titles() (titles []string) {
	for _, c := range all {
		if c.Only != OnScreen {
			titles = append(titles, cmp.Or(c.Text, c.Title))
		}
	}
	return titles
}

// Titled reports whether a table with these columns starts with a row of titles.
func Titled(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Title != "" })
}

// A Table is rows of text. Cells past its Columns are aligned to the left, so the zero value is a
// table without titles.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// New starts a table with these titles. A leading ">" aligns a column to the right.
func New(titles ...string) *Table {
	t := &Table{Columns: make([]Column, len(titles))}
	for i, title := range titles {
		t.Columns[i].Title, t.Columns[i].Right = strings.CutPrefix(title, ">")
	}
	return t
}

// Add appends a row, which may stop short of the last column.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// String lays out the table, with no newline at its end.
func (t *Table) String() string { return strings.Join(t.lines(), "\n") }

// Indented lays out the table as a block below a heading: each line has two spaces before it and a newline after.
func (t *Table) Indented() string {
	var block strings.Builder
	for _, line := range t.lines() {
		block.WriteString("  " + line + "\n")
	}
	return block.String()
}

func (t *Table) lines() (lines []string) {
	columns := t.sized()
	titles := make([]string, len(columns))
	for i, c := range columns {
		titles[i] = c.Title
	}
	for _, row := range append([][]string{titles}, t.Rows...) {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(columns[i].pad(cell))
		}
		if text := strings.TrimRight(line.String(), " "); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}

// sized returns the columns with Min set to the width that each takes, which is 0 if it is left out.
func (t *Table) sized() []Column {
	columns := slices.Clone(t.Columns)
	for _, row := range t.Rows {
		columns = append(columns, make([]Column, max(0, len(row)-len(columns)))...)
		for i, cell := range row {
			columns[i].Min = max(columns[i].Min, utf8.RuneCountInString(cell))
		}
	}
	for i, c := range columns {
		if c.Min > 0 {
			columns[i].Min = max(c.Min, utf8.RuneCountInString(c.Title))
		}
	}
	return columns
}

// pad fills a cell to the width of a sized column, and adds the gap.
func (c Column) pad(cell string) string {
	if c.Min == 0 {
		return ""
	}
	fill, gap := strings.Repeat(" ", c.Min-utf8.RuneCountInString(cell)), strings.Repeat(" ", Gap)
	if c.Right {
		return fill + cell + gap
	}
	return cell + fill + gap
}
