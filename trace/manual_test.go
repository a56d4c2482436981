package trace

import (
	"os"
	"strings"
	"testing"
)

// The manual's tables must have every action with its fields, and every assumption.
func TestManualMatchesTheTables(t *testing.T) {
	page, err := os.ReadFile("../docs/trace-format.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(string(page), "\n")
	hasRow := func(name, fields string) bool {
		for _, row := range rows {
			cells := strings.Split(row, "|")
			if len(cells) > 2 && strings.Contains(cells[1], "`"+name+"`") && (fields == "" || strings.TrimSpace(cells[2]) == "`"+fields+"`") {
				return true
			}
		}
		return false
	}
	for k := range Kind(Kinds) {
		if k != Skipped && k == k.Blocking() && !hasRow(k.String(), k.Syntax()) {
			t.Errorf("no row has `%s` with the fields `%s`", k, k.Syntax())
		}
	}
	for k := range AssumptionKind(assumptionKinds) {
		if !hasRow(k.String(), "") {
			t.Errorf("no row has the assumption `%s`", k)
		}
	}
}
