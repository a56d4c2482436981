package checker_test

import (
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace/tracetest"
)

// Each send of a burst is a hang, at which all the earlier ones are loose ends.
func TestABurstOfBufferedSendsIsCountedOnlySoFar(t *testing.T) {
	for sends, stopsEarly := range map[int]bool{200: false, 3000: true} {
		tr := tracetest.Parse(t, strings.Repeat("1 send 0 0 1 0\n", sends)+"1 send 0 1 1 0\n0 recv 1 1 1 0\n"+
			strings.Repeat("0 recv 1 0 1 0\n", sends))
		report, err := checker.Check(t.Context(), tr, replay.DefaultConfig(2))
		if err != nil || len(report.Findings) != 1 {
			t.Fatalf("%d sends: got %+v and %v, want one finding", sends, report, err)
		}
		if f := report.Findings[0]; f.AtLeast != stopsEarly || (f.Count < sends) != stopsEarly {
			t.Errorf("%d sends are counted as %d, and the counting stopped early: %v", sends, f.Count, f.AtLeast)
		}
	}
}
