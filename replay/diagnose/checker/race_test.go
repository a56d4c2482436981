package checker_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// chatter is a short program of small messages, some received from any source.
func chatter(random *rand.Rand) string {
	ranks := make([]string, 3+random.IntN(2))
	for range 3 + random.IntN(8) {
		if random.IntN(8) == 0 {
			for r := range ranks {
				ranks[r] += "waitall,barrier,"
			}
		}
		pair, tag := random.Perm(len(ranks)), random.IntN(2)
		from, to := pair[0], pair[1]
		ranks[from] += fmt.Sprintf("compute %d,%s %d %d 1 1,",
			random.IntN(1e6), []string{"send", "send", "Ssend"}[random.IntN(3)], to, tag)
		if random.IntN(2) == 0 {
			from = int(trace.AnySource)
		}
		ranks[to] += fmt.Sprintf("%s %d %d 1 1,", []string{"recv", "recv", "irecv"}[random.IntN(3)], from, tag)
	}
	for r := range ranks {
		ranks[r] += "waitall"
	}
	return program(ranks...)
}

// matches replays with some senders chosen, and returns the sender of each receive that met one.
func matches(tr *trace.Trace, chosen map[trace.Ref]trace.Rank) map[trace.Ref]trace.Rank {
	config := replay.DefaultConfig(tr.Ranks())
	config.Senders = chosen
	senders := map[trace.Ref]trace.Rank{}
	engine := replay.MustNew(tr, config)
	engine.Observe(func(e replay.Event) {
		if e.Kind == replay.Matched && !e.Message.InCollective() {
			senders[e.Message.Receive().Action] = e.Message.Send().Action.Rank
		}
	})
	engine.Run(context.Background())
	return senders
}

// canGoOtherwise tries every other sender for every receive.
func canGoOtherwise(tr *trace.Trace) bool {
	original := matches(tr, nil)
	for receive, sender := range original {
		for other := range trace.Rank(tr.Ranks()) {
			if other == sender || tr.Action(receive).Recv.Peer != trace.AnySource {
				continue
			}
			chosen := maps.Clone(original)
			chosen[receive] = other
			if _, met := matches(tr, chosen)[receive]; met {
				return true
			}
		}
	}
	return false
}

func TestRacesAreExactlyTheOtherPossibleMatches(t *testing.T) {
	seen := map[bool]int{}
	for seed := range uint64(10 * *mutants) {
		text := chatter(rand.New(rand.NewPCG(seed, 0)))
		tr := tracetest.Parse(t, text)
		r := check(t, tr)
		want := canGoOtherwise(tr)
		got := slices.ContainsFunc(r.Findings, func(f diagnose.Finding) bool { return f.Kind == diagnose.WildcardRace })
		// Messages pass by a pending receive whose sender is chosen, which MPI would not allow.
		exact := !strings.Contains(text, "irecv -555")
		seen[want]++
		if got != want && (got || exact) || r.Verdict == diagnose.Fault && cause(r, "") != "wildcard-race" {
			t.Errorf("seed %d: another match is possible: %v\n%s%s", seed, want, text, r.Text(""))
		}
	}
	if seen[true] < *mutants || seen[false] < *mutants {
		t.Errorf("too few of one kind: %v", seen)
	}
}
