package trace

import (
	"embed"
	"fmt"
	"strings"
)

// ExamplePrefix starts the path of a built-in example.
const ExamplePrefix = "example:"

// An Example is a small built-in trace.
type Example struct {
	Name  string // Load opens it as "example:" and this
	Title string // what it shows, in one line
	Text  string
}

//go:embed examples/*.txt
var exampleFiles embed.FS

// exampleNames are in the order in which a newcomer should meet them.
var exampleNames = []string{"deadlock", "ring", "halo", "collectives", "imbalance", "truncation", "mismatch", "race", "buffering"}

// Examples lists the built-in traces.
func Examples() []Example {
	examples := make([]Example, len(exampleNames))
	for i, name := range exampleNames {
		text, err := exampleFiles.ReadFile("examples/" + name + ".txt")
		if err != nil {
			panic(err) // the files are part of the program
		}
		title, _, _ := strings.Cut(strings.TrimPrefix(string(text), "# "), "\n")
		examples[i] = Example{name, title, string(text)}
	}
	return examples
}

func findExample(name string) (Example, error) {
	for _, example := range Examples() {
		if example.Name == name {
			return example, nil
		}
	}
	return Example{}, notFoundError(fmt.Sprintf("there is no example %q; the examples are %s", name, strings.Join(exampleNames, ", ")))
}
