package view

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"rankstep/trace"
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
	var table, text strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for column, cell := range row {
			if used[column] {
				fmt.Fprint(w, cell, "\t")
			}
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for line := range strings.Lines(table.String()) {
		if line = strings.TrimRight(line, " \n"); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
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

func (s Sheet) String() string {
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

// mostRuns is how many runs of ranks a label spells out.
const mostRuns = 4

// Label lists ranks, which must be in rising order, in short: "0,4-7", "1,3,5,7,… (512)".
func Label(ranks []trace.Rank) string {
	var runs []string
	for i := 0; i < len(ranks); i++ {
		if len(runs) == mostRuns {
			return fmt.Sprintf("%s,… (%d)", strings.Join(runs, ","), len(ranks))
		}
		first := ranks[i]
		for i+1 < len(ranks) && ranks[i+1] == ranks[i]+1 {
			i++
		}
		run := strconv.Itoa(int(first))
		if ranks[i] > first {
			run += "-" + strconv.Itoa(int(ranks[i]))
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, ",")
}

// RanksNamed is "rank 3" or "ranks 0,4-7".
func RanksNamed(ranks []trace.Rank) string {
	if len(ranks) == 1 {
		return "rank " + Label(ranks)
	}
	return "ranks " + Label(ranks)
}
