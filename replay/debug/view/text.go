package view

import (
	"fmt"
	"strings"

	"rankstep/trace/table"
)

// Table lays out rows in columns. It leaves out a column that is empty in every row but the
// first, which holds the headings.
func Table(rows [][]string) string {
	t := table.New(rows[0]...)
	t.Rows = rows[1:]
	return t.String()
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
