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
	widths := make([]int, len(t.right))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, row := range t.rows {
		line := ""
		for i, cell := range row {
			if gap := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)); t.right[i] {
				line += "  " + gap + cell
			} else {
				line += "  " + cell + gap
			}
		}
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}
