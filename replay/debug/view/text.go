package view

import (
	"fmt"
	"strings"

	"rankstep/trace/table"
)

// Tabulate lays out a window under headings, and says how many rows it leaves out.
func Tabulate[Row any](w Window[Row], headings []string, cells func(Row) []string) string {
	rows := table.New(headings...)
	for _, row := range w.Rows {
		rows.Add(cells(row)...)
	}
	if len(w.Rows) < w.Total {
		return fmt.Sprintf("%s\n(rows %d to %d of %d)", rows.String(), w.First+1, w.First+len(w.Rows), w.Total)
	}
	return rows.String()
}

func (s Details) String() string {
	parts := []string{s.Title}
	for _, section := range s.Sections {
		var rows table.Table
		for _, field := range section.Fields {
			rows.Add("  "+field.Name, field.Value)
		}
		parts = append(parts, section.Title, rows.String())
	}
	return strings.Join(parts, "\n")
}
