// Package examples has the small traces that are built into the program.
package examples

import (
	"embed"
	"fmt"
	"strings"
)

// Prefix starts the path of a built-in example.
const Prefix = "example:"

// An Example is a small built-in trace.
type Example struct {
	Name  string // tracefile.Load opens it as "example:" and this
	Title string // what it shows, in one line
	Text  string
}

//go:embed *.txt
var files embed.FS

// names are in the order in which a newcomer should meet them.
var names = []string{
	"deadlock", "ring", "halo", "collectives", "imbalance", "truncation", "mismatch", "race", "buffering",
	"grid", "types",
}

// All lists the built-in traces.
func All() []Example {
	examples := make([]Example, len(names))
	for i, name := range names {
		text, err := files.ReadFile(name + ".txt")
		if err != nil {
			panic(err) // the files are part of the program
		}
		examples[i] = Example{name, title(string(text)), string(text)}
	}
	return examples
}

// title is the first comment, after the line that starts a full trace.
func title(text string) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(text, "# rankstep trace 1\n"), "\n")
	return strings.TrimPrefix(line, "# ")
}

// Find is the example with this name.
func Find(name string) (Example, error) {
	for _, example := range All() {
		if example.Name == name {
			return example, nil
		}
	}
	return Example{}, fmt.Errorf("there is no example %q; the examples are %s", name, strings.Join(names, ", "))
}
