package report

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Table lays out text in columns, some of them flush right, which text/tabwriter cannot mix.
type Table struct {
	right []bool
	rows  [][]string
	added int
}

// NewTable starts a table. Each heading begins with < or > for the side that its column keeps
// to. If that is all there is to each, the table has no line of headings.
func NewTable(headings ...string) *Table {
	t := &Table{}
	var names []string
	for _, heading := range headings {
		t.right, names = append(t.right, heading[0] == '>'), append(names, heading[1:])
	}
	if slices.Max(names) != "" {
		t.rows = append(t.rows, names)
	}
	return t
}

// Add appends a row, which may stop short of the last column.
func (t *Table) Add(cells ...string) { t.rows, t.added = append(t.rows, cells), t.added+1 }

// Len is the number of rows, without the headings.
func (t *Table) Len() int { return t.added }

// String is the table, indented by two spaces.
func (t *Table) String() string {
	var b strings.Builder
	for _, line := range Align(t.rows, t.right) {
		b.WriteString("  " + line + "\n")
	}
	return b.String()
}

// Align makes a line of each row, with its cells in columns. Those that right marks are flush right.
func Align(rows [][]string, right []bool) []string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if gap := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)); i < len(right) && right[i] {
				line.WriteString(gap + cell + "  ")
			} else {
				line.WriteString(cell + gap + "  ")
			}
		}
		lines[n] = strings.TrimRight(line.String(), " ")
	}
	return lines
}
