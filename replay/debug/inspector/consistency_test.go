package inspector_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/history"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/tracetest"
)

var programs = flag.Uint64("programs", 200, "random faulty programs on which check and the debugger must agree")

// faultyProgram is a small correct program in which one line is lost, doubled, moved or changed.
func faultyProgram(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 15))
	options := replaytest.Options{Ranks: 2 + random.IntN(4), Phases: 6, NoPolling: seed%2 == 0}
	ranks := replaytest.Random(seed, options).ByRank()
	lines := &ranks[random.IntN(len(ranks))]
	at := 1 + random.IntN(len(*lines)-2) // between init and finalize
	switch fields := strings.Fields((*lines)[at]); random.IntN(4) {
	case 0:
		*lines = slices.Delete(*lines, at, at+1)
	case 1:
		*lines = slices.Insert(*lines, at, (*lines)[at])
	case 2:
		to := max(1, at-1)
		(*lines)[at], (*lines)[to] = (*lines)[to], (*lines)[at]
	default:
		if len(fields) > 1 {
			fields[1+random.IntN(len(fields)-1)] = strconv.Itoa(random.IntN(len(ranks)))
			(*lines)[at] = strings.Join(fields, " ")
		}
	}
	return replaytest.FromRanks(ranks...).String()
}

// answers has what check says of a trace, and the debugger's views at the end of its replay.
type answers struct {
	*testing.T
	tr      *trace.Trace
	report  *diagnose.Report
	history *history.History
	views   *view.Builder
}

func ask(t *testing.T, tr *trace.Trace) answers {
	config := replay.DefaultConfig(tr.Ranks())
	report, err := checker.Check(context.Background(), tr, config)
	if err != nil {
		t.Fatal(err)
	}
	e := replay.MustNew(tr, config)
	h := history.Record(e, func(e *replay.Engine) { _ = e.Run(context.Background()) }) // the views tell of a failure
	views := view.Context{Engine: e, Places: view.PlacesOf(tr), Findings: func() *diagnose.Report { return report }}
	return answers{t, tr, report, h, view.NewBuilder(views)}
}

func (a answers) findings(kinds ...diagnose.Kind) []diagnose.Finding {
	others := func(f diagnose.Finding) bool { return !slices.Contains(kinds, f.Kind) }
	return slices.DeleteFunc(slices.Clone(a.report.Findings), others)
}

// sameCulprit compares who is blamed for the first collective on which the ranks disagree.
func (a answers) sameCulprit() (compared bool) {
	index := inspector.NewIndex(a.tr)
	for n := 1; n <= index.Len(); n++ {
		row := inspect(a.views.Engine, index.At(n)).Rows(0, 0, 1).Rows[0]
		if row.Odd == "" {
			continue
		}
		set, _ := rankset.Parse(row.Label)
		odd, _ := set.Ranks(a.tr.Ranks())
		blamesThem := func(f diagnose.Finding) bool { return slices.Contains(odd, f.Places[0].Rank) }
		if !slices.ContainsFunc(a.findings(diagnose.CollectiveMismatch, diagnose.InvalidArgument), blamesThem) {
			a.Errorf("in collective %d the inspector blames %v for %q, and check does not", n, odd, row.Odd)
		}
		return true
	}
	if len(a.findings(diagnose.CollectiveMismatch)) > 0 {
		a.Error("check finds a collective mismatch, and the inspector none")
	}
	return false
}

// sameWaits compares who waits for whom at the end of a replay that is stuck.
func (a answers) sameWaits() (compared bool) {
	failure := a.views.Engine.Failure()
	if failure == nil || failure.Reason != replay.Deadlock {
		return false
	}
	for _, f := range a.report.Findings {
		for _, wait := range slices.Concat(f.Cycle, f.Behind) {
			i := slices.IndexFunc(failure.Stuck, func(s replay.Stuck) bool { return s.Action == wait.Ref })
			if i < 0 {
				a.Errorf("check has %v wait, where the replay is not stuck", wait.Ref)
				continue
			}
			want := a.views.WaitsFor(failure.Stuck[i])
			if slices.Contains(want, trace.AnySource) {
				continue // check goes further, and names the ranks that have a fitting send to come
			}
			if !slices.Equal(slices.Sorted(slices.Values(wait.For)), want) {
				a.Errorf("%v waits for %v in check, and for %v in the narration", wait.Ref, wait.For, want)
			}
		}
	}
	narration := strings.ToLower(a.views.Narration())
	if strings.Contains(narration, "deadlock") && len(a.findings(diagnose.Deadlock)) == 0 {
		a.Errorf("check finds no deadlock, and the narration is %q", narration)
	}
	return true
}

// sameRequests compares which requests are never completed, and which waits complete none.
func (a answers) sameRequests() (compared bool) {
	if a.views.Engine.Failure() != nil {
		return false
	}
	shows := func(ref trace.Ref, field string) bool {
		return strings.Contains(a.views.Details(ref, a.history).String(), fmt.Sprintf("\n  %s  ", field))
	}
	polls := a.tr.Has(trace.Test) || a.tr.Has(trace.Testall) || a.tr.Has(trace.Testany)
	var leaked, idle []trace.Ref
	for r := range trace.Rank(a.tr.Ranks()) {
		for ref := (trace.Ref{Rank: r}); ref.Index < a.tr.Len(r); ref.Index++ {
			if kind := a.tr.Kind(ref); kind.PostsRequest() && !shows(ref, "completed by") {
				leaked = append(leaked, ref)
			} else if (kind == trace.Wait || kind == trace.Test) && !shows(ref, "completed") {
				idle = append(idle, ref)
			}
		}
	}
	for kind, refs := range map[diagnose.Kind][]trace.Ref{diagnose.RequestLeak: leaked, diagnose.BadWait: idle} {
		for _, f := range a.findings(kind) {
			// The first place may be an earlier request, whose missing wait shifts all later ones.
			if !slices.ContainsFunc(f.Places, func(p diagnose.Place) bool { return slices.Contains(refs, p.Ref) }) {
				a.Errorf("check finds a %v at %v, and the debugger at %v", kind, f.Places[0].Ref, refs)
			}
		}
		// Whether a test succeeds depends on timing, so check accepts both outcomes and the debugger shows one.
		if len(refs) > 0 && len(a.report.Findings) == 0 && !polls {
			a.Errorf("the debugger shows a %v at %v, and check finds nothing", kind, refs)
		}
	}
	return len(leaked)+len(idle) > 0
}

func TestCheckAndTheDebuggerGiveOneAnswer(t *testing.T) {
	questions := map[string]func(answers) bool{
		"culprits": answers.sameCulprit, "waits": answers.sameWaits, "requests": answers.sameRequests,
	}
	compared := map[string]uint64{}
	for seed := range *programs {
		text := faultyProgram(seed)
		tr := tracetest.Parse(t, text)
		if tr.Problem() != nil {
			continue
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			a := ask(t, tr)
			for name, same := range questions {
				if same(a) {
					compared[name]++
				}
			}
			if t.Failed() {
				t.Logf("%s\n%s", text, a.report.Text(""))
			}
		})
	}
	t.Log("programs compared:", compared)
	for name := range questions {
		if compared[name] < *programs/50 {
			t.Errorf("only %d programs had %s to compare", compared[name], name)
		}
	}
}

func parseLines(t *testing.T, lines string) *trace.Trace {
	return tracetest.Parse(t, strings.ReplaceAll(lines, " / ", "\n")+"\n")
}

func TestATieIsSettledOnce(t *testing.T) {
	a := ask(t, parseLines(t, "0 barrier / 1 bcast 4 1 1 / 1 barrier"))
	index := inspector.NewIndex(a.tr)
	if got := a.findings(diagnose.CollectiveMismatch)[0].Places[0].Rank; got != 0 {
		t.Errorf("check blames rank %d, want rank 0, which skips the bcast", got)
	}
	got := inspect(a.views.Engine, index.At(1)).Overview(index, 0).Problem
	if want := "The call differs on rank 0: barrier."; got != want {
		t.Errorf("the inspector says %q, want %q", got, want)
	}
}

// The first member of a communicator is its root 0, whatever its world rank.
func TestTheRootOfASubcommunicator(t *testing.T) {
	for _, second := range [][]trace.Rank{{2, 3}, {3, 2}} {
		root, leaf := second[0], second[1]
		lines := fmt.Sprintf("0 scatter 4 4 0 1 1 / 1 scatter 0 4 0 1 1 / %d scatter 8 8 0 1 1 / %d scatter 0 8 0 1 1",
			root, leaf)
		comms := []*trace.Comm{trace.NewComm("a", []trace.Rank{0, 1}), trace.NewComm("b", second)}
		a := ask(t, parseLines(t, lines).WithComms(comms, func(ref trace.Ref, _ *trace.Action) trace.CommID {
			return trace.CommID(1 + ref.Rank/2)
		}))
		if len(a.report.Findings) > 0 {
			t.Errorf("root %d: check finds %s", root, a.report.Text(""))
		}
		sends := map[trace.Rank]string{}
		for _, row := range inspect(a.views.Engine, inspector.NewIndex(a.tr).At(2)).Rows(0, 0, 4).Rows {
			sends[row.Ref.Rank] = row.Send + row.Odd
		}
		if want := (map[trace.Rank]string{root: "8 × int each", leaf: ""}); !maps.Equal(sends, want) {
			t.Errorf("root %d: the members send %#v, want %#v", root, sends, want)
		}
		for _, r := range second {
			details := a.views.Details(trace.Ref{Rank: r}, nil).String()
			if strings.Contains(details, "ignored") != (r == leaf) {
				t.Errorf("root %d: rank %d has\n%s", root, r, details)
			}
		}
	}
}

func TestTheNarrationOfAStuckReplay(t *testing.T) {
	for lines, want := range map[string]string{
		"0 recv 1 0 4 1 / 1 compute 1": "No rank can go on: rank 0 waits for rank 1. " +
			"Nothing more will come from rank 1, whose trace has ended.",
		"0 barrier / 1 barrier / 2 recv 1 0 4 1 / 2 barrier": "No rank can go on: " +
			"rank 0 waits for rank 2; rank 1 waits for rank 2; rank 2 waits for rank 1.",
		"0 gather 1 1 0 1 1 / 1 gather 1 1 1 1 1": "No rank can go on: " +
			"rank 0 waits in the gather; rank 1 waits in the gather.",
	} {
		if got := ask(t, parseLines(t, lines)).views.Narration(); got != want {
			t.Errorf("%s:\n got %q\nwant %q", lines, got, want)
		}
	}
}
