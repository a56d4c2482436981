package replay_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// requestFaults holds the waits and tests of rank 0 that name no pending request, and the requests that it leaks.
type requestFaults struct {
	tr             *trace.Trace
	missed, leaked []trace.Index
}

func (f *requestFaults) observe(event replay.Event) {
	switch {
	case event.Kind == replay.Leaked:
		f.leaked = append(f.leaked, event.Request.Index)
	case event.Kind == replay.Missed && f.tr.Kind(event.Action) <= trace.Test:
		f.missed = append(f.missed, event.Action.Index)
	}
}

func dryRun(tr *trace.Trace, tests replay.TestOutcome) requestFaults {
	faults := requestFaults{tr: tr}
	replay.NewDryRun(tr, tests, faults.observe).Run(func(yield func(trace.Ref, *trace.Action) bool) {
		for ref := (trace.Ref{}); ref.Index < tr.Len(0) && yield(ref, new(tr.Action(ref))); {
			ref.Index++
		}
	})
	return faults
}

func TestADryRunGoesPastADeadlock(t *testing.T) {
	tr := tracetest.Parse(t, "0 recv 1 0 1 1\n0 irecv 1 1 1 1\n0 test 1 0 1\n"+
		"0 isend 1 2 1 1\n0 wait 1 0 3\n1 recv 0 0 1 1\n")
	leaks := map[replay.TestOutcome][]trace.Index{replay.TestsFail: {1, 3}, replay.TestsSucceed: {3}}
	for tests, leaked := range leaks {
		got := dryRun(tr, tests)
		if !slices.Equal(got.leaked, leaked) || !slices.Equal(got.missed, []trace.Index{4}) {
			t.Errorf("success %v: leaked %v, missed %v, want %v, [4]", tests, got.leaked, got.missed, leaked)
		}
	}
}

// Rank 0 posts, waits and tests at random, and rank 1 sends its messages at random times.
func TestAReplayHasTheFaultsOfItsDryRuns(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines := []string{"0 init", "1 init"}
		for range 12 {
			tag := random.IntN(3)
			post := fmt.Sprintf("0 irecv 1 %d 1 1\n1 compute %de4\n1 send 0 %[1]d 1 1", tag, random.IntN(100))
			choices := []string{
				post, post, post, fmt.Sprint("0 wait 1 0 ", tag), fmt.Sprint("0 test 1 0 ", tag),
				"0 waitAny 2", "0 waitall 2", "0 testany", "0 testall", "0 compute 1e6",
			}
			lines = append(lines, choices[random.IntN(len(choices))])
		}
		text := strings.Join(lines, "\n") + "\n"
		tr := tracetest.Parse(t, text)
		timed := requestFaults{tr: tr}
		engine := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
		engine.Observe(timed.observe)
		if err := engine.Run(t.Context()); err != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		for _, wait := range dryRun(tr, replay.TestsFail).missed {
			if !slices.Contains(timed.missed, wait) {
				t.Fatalf("only the dry run finds no request for action %d of\n%s", wait, text)
			}
		}
		if least := dryRun(tr, replay.TestsSucceed).leaked; len(timed.leaked) < len(least) {
			t.Fatalf("the dry run leaks %v, and the replay only %v of\n%s", least, timed.leaked, text)
		}
	}
}
