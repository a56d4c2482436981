package syntax

import (
	"os"
	"strings"
	"testing"

	"rankstep/trace"
)

// The manual's tables must have every action with its fields, and every assumption.
func TestManualMatchesTheTables(t *testing.T) {
	page, err := os.ReadFile("../../../docs/trace-format.md")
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
	for k := range trace.Kind(trace.Kinds) {
		if k != trace.Skipped && !k.FullOnly() && k == k.Blocking() && !hasRow(k.String(), syntaxes[k].fields) {
			t.Errorf("no row has `%s` with the fields `%s`", k, syntaxes[k].fields)
		}
	}
	for k := range trace.AssumptionKind(trace.AssumptionKinds) {
		if !hasRow(k.String(), "") {
			t.Errorf("no row has the assumption `%s`", k)
		}
	}
}
