package wording_test

import (
	"testing"

	"rankstep/trace/wording"
)

func TestNearest(t *testing.T) {
	words := []string{"stats", "step", "stop", "list"}
	for written, want := range map[string]string{"stpe": "step", "stap": "step",
		"stop": "stop", "lits": "list", "continue": ""} {
		if got, _ := wording.Nearest(words, 2,
			func(word string) int { return wording.Slips(written, word) }); got != want {
			t.Errorf("%q is taken for %q, want %q", written, got, want)
		}
	}
}
