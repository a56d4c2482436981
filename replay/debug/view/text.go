package view

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay/report"
)

// Table lays out rows in columns. It leaves out a column that is empty in every row but the
// first, which holds the headings.
func Table(rows [][]string) string {
	used := map[int]bool{}
	for _, row := range rows[1:] {
		for column, cell := range row {
			used[column] = used[column] || cell != ""
		}
	}
	kept := make([][]string, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			if used[column] {
				kept[i] = append(kept[i], cell)
			}
		}
	}
	return strings.Join(slices.DeleteFunc(report.Align(kept, nil), func(line string) bool { return line == "" }), "\n")
}

// Tabulate lays out a window under headings, and says how many rows it leaves out.
func Tabulate[Row any](w Window[Row], headings []string, cells func(Row) []string) string {
	rows := [][]string{headings}
	for _, row := range w.Rows {
		rows = append(rows, cells(row))
	}
	if len(w.Rows) < w.Total {
		return fmt.Sprintf("%s\n(rows %d to %d of %d)", Table(rows), w.First+1, w.First+len(w.Rows), w.Total)
	}
	return Table(rows)
}

func (s Details) String() string {
	parts := []string{s.Title}
	for _, section := range s.Sections {
		rows := [][]string{nil}
		for _, field := range section.Fields {
			rows = append(rows, []string{"  " + field.Name, field.Value})
		}
		parts = append(parts, section.Title, Table(rows))
	}
	return strings.Join(parts, "\n")
}
