package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"rankstep/replay/diagnose"
)

// column counts some of the results in a row of the table.
type column struct {
	title  string
	counts func(result) bool
}

var columns = []column{
	{"Faulty", func(r result) bool { return r.faulty }},
	{"Reported", ends(wrongClass, wrongLine, right)},
	{"As error", func(r result) bool { return r.faulty && r.report.Verdict == diagnose.Fault }},
	{"Right class", ends(wrongLine, right)},
	{"And line", ends(right)},
	{"No call marked", func(r result) bool { return r.faulty && !r.callMarked }},
	{"Note only", ends(noteOnly)},
	{"Correct", func(r result) bool { return !r.faulty }},
	{"Fault", ends(falseFault)},
	{"Risky", ends(warned)},
	{"Inconclusive", ends(inconclusive)},
	{"Failed", ends(failed)},
}

func ends(outcomes ...outcome) func(result) bool {
	return func(r result) bool { return slices.Contains(outcomes, r.outcome()) }
}

// printMisses lists the programs on which rankstep and the label do not fully agree.
func printMisses(out io.Writer, results []result) {
	for _, r := range results {
		if o := r.outcome(); o != right && o != clean {
			fmt.Fprintf(out, "%s: %s: %s\n", o, r.name, r)
		}
	}
}

// printTable prints a row for each class, and one for all.
func printTable(out io.Writer, results []result) error {
	byClass := map[class][]result{}
	for _, r := range results {
		byClass[r.class] = append(byClass[r.class], r)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nClass")
	for _, c := range columns {
		fmt.Fprint(table, "\t", c.title)
	}
	fmt.Fprintln(table)
	for _, c := range slices.Sorted(maps.Keys(byClass)) {
		printRow(table, string(c), byClass[c])
	}
	printRow(table, "All", results)
	return table.Flush()
}

func printRow(table io.Writer, title string, results []result) {
	fmt.Fprint(table, title)
	for _, c := range columns {
		n := 0
		for _, r := range results {
			if c.counts(r) {
				n++
			}
		}
		fmt.Fprint(table, "\t", n)
	}
	fmt.Fprintln(table)
}
