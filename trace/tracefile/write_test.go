package tracefile_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/simgrid/convert"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

func converted(tr *trace.Trace, to syntax.Dialect) (string, error) {
	w, err := convert.NewWriter(tr, to)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = w.WriteMerged(&text)
	return text.String(), err
}

func mustConvert(t *testing.T, tr *trace.Trace, to syntax.Dialect) string {
	t.Helper()
	text, err := converted(tr, to)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestConvert(t *testing.T) {
	const header = "# dialect: untagged|"
	for _, c := range []struct {
		name       string
		to         syntax.Dialect
		text, want string
	}{
		{"any source", syntax.Current, "0 irecv -333 7 1 1|0 wait -333 0 7|1 send 0 7 1 1", "0 irecv -555 7 1 1|0 wait -556 0 7|1 send 0 7 1 1"},
		{"receive count", syntax.Current, "0 gather 3 1 1 -1|1 gather 3 3 1 1 1", "0 gather 3 0 1 1 -1|1 gather 3 3 1 1 1"},
		{"recorded in place", syntax.Untagged, "# recorded by SimGrid|0 init|0 gatherv 7 2 3 0 1 1|1 init",
			header + "0 init|0 gatherV 0 2 3 0 1 1|1 init"},
		{"typed, so not in place", syntax.Current, "0 gatherv 7 2 3 0 1 1|1 init", "0 gatherv 7 2 3 0 1 1|1 init"},
		{"block", syntax.Current, "0 reducescatter 0 0 0 1 |1 init", "0 reducescatter 3 3 0 1|1 init"},
		{"partial waitall", syntax.Current, "0 irecv 1 1 1 1|0 isend 1 2 1 1|0 waitall 9|0 wait 1 0 1", "0 irecv 1 1 1 1|0 isend 1 2 1 1|0 wait 0 1 2|0 wait 1 0 1"},
		{"Start", syntax.Current, "0 location m.c 3|0 Start 1 7 12 1|1 init", "0 location m.c 3|0 isend 1 7 3 1|1 init"},
		{"tags", syntax.Current, "0 sendRecv 1 1 1 1 1 1|1 recv 0 7 1 1|1 send 0 8 1 1", "0 isend 1 7 1 1|0 irecv 1 8 1 1|0 wait 0 1 7|0 wait 1 0 8|1 recv 0 7 1 1|1 send 0 8 1 1"},
		{"byte counts", syntax.Current, "0 isend 1 5 20 11|0 wait 1 2 5", "0 isend 1 5 5 11|0 wait 0 1 5"},
		{"old", syntax.Current, "0 init 1|0 Irecv 1 20 -1|0 Isend 1 3|0 wait|0 wait|1 recv 0 0", "0 init|0 irecv 1 0 20 6|0 isend 1 0 3 0|0 wait 0 1 0|0 wait 1 0 0|1 recv 0 0 24 6"},
		{"newest first", syntax.Current, "0 Irecv 1 1|0 Irecv 1 2|0 wait|0 compute 1|0 wait|1 send 0 1|1 send 0 2",
			"0 irecv 1 0 1 6|0 irecv 1 1 2 6|0 wait 1 0 1|0 compute 1|0 wait 1 0 0|1 send 0 0 1 6|1 send 0 1 2 6"},
		{"replayable rule", syntax.Untagged, "0 isend 1 0 5 11|0 irecv 1 0 5 1|0 wait 0 1 0|0 wait 1 0 0|0 allreduce 2 0 26", header + "0 Isend 1 20 -1|0 Irecv 1 5 1|0 wait|0 wait|0 allReduce 32 0 -1"},
	} {
		if got := mustConvert(t, tracetest.Parse(t, lines(c.text)), c.to); got != lines(c.want) {
			t.Errorf("%s: got\n%swant\n%s", c.name, got, lines(c.want))
		}
	}
}

func TestConvertRefuses(t *testing.T) {
	for text, line := range map[string]int{
		"0 init|0 send 1 7 1 1": 2,
		"0 scan 1 5e3 1":        1,
		"0 send 1 0 1 -1":       1,
		"0 init|0 ibarrier":     2,
		"0 irecv 1 0 1 1|0 irecv 2 0 1 1|0 wait 1 0 0|0 compute 1|0 wait 2 0 0": 3,
		"0 irecv 1 0 1 1|0 irecv 2 0 1 1|0 waitall 1":                           3,
	} {
		_, err := converted(tracetest.Parse(t, lines(text)), syntax.Untagged)
		if refusal, ok := errors.AsType[*convert.Error](err); !ok || refusal.Line != line {
			t.Errorf("%s: got %v, want a refusal of line %d", text, err, line)
		}
	}
}

// anyLine makes a line of the given kind from its syntax, with random fields.
func anyLine(random *rand.Rand, kind trace.Kind, ranks int, types int) string {
	words := []string{kind.String()}
	total := 0
	for field := range strings.FieldsSeq(strings.NewReplacer("(", "", ")", "").Replace(syntax.LayoutOf(kind, syntax.Current).Text)) {
		var value any = 1 + random.IntN(1<<random.IntN(30))
		switch {
		case strings.HasSuffix(field, "[N]"):
			count := 1 + random.IntN(99)
			value, total = strings.TrimSpace(strings.Repeat(fmt.Sprint(count, " "), ranks)), count*ranks
			if kind.Blocking() == trace.Alltoallv {
				words[len(words)-1] = fmt.Sprint(total)
			}
		case strings.HasSuffix(field, "type"):
			value = random.IntN(types)
		case field == "dst", field == "src", field == "root", field == "target":
			value = random.IntN(ranks)
		case field == "flops", field == "seconds":
			value = random.ExpFloat64()
		case field == "-", field == "0":
			value = field
		case field == "op":
			value = "write_shared"
		}
		words = append(words, fmt.Sprint(value))
	}
	return strings.Join(words, " ")
}

func TestReadWriteReadIsTheIdentity(t *testing.T) {
	for seed := range uint64(200) {
		// Programs, whose requests and messages pair up.
		tr := tracetest.Parse(t, replaytest.Random(seed, replaytest.Options{Ranks: 4}).String())
		if assumed := assumptions(tr); assumed != "" {
			t.Errorf("seed %d: SimGrid replays the program as it is, but it is read assuming %s", seed, assumed)
		}
		checkIdentity(t, tr, syntax.Current)

		// Every other kind of line, with any fields.
		random := rand.New(rand.NewPCG(seed, 0))
		var all, old strings.Builder
		for kind := range trace.Kind(trace.Kinds) {
			if kind == trace.Skipped || kind.FullOnly() || kind == trace.Start || kind.IsCompletion() || kind == trace.SendRecv || kind == trace.IsendRecv {
				continue
			}
			for rank := range 3 {
				fmt.Fprintln(&all, rank, anyLine(random, kind, 3, 55))
				if syntax.Replayed(kind) && !kind.IsPointToPoint() && kind != trace.Scan && kind != trace.Exscan || kind.IsOneSided() {
					fmt.Fprintln(&old, rank, anyLine(random, kind, 3, 7))
				}
			}
		}
		checkIdentity(t, tracetest.Parse(t, all.String()), syntax.Current)
		checkIdentity(t, tracetest.Parse(t, old.String()), syntax.Untagged)
	}
}

func checkIdentity(t *testing.T, tr *trace.Trace, to syntax.Dialect) {
	t.Helper()
	back := tracetest.Parse(t, mustConvert(t, tr, to))
	if back.Format().Name() != to.String() || back.Actions() != tr.Actions() {
		t.Fatalf("%d actions came back as %d in the %s dialect (%v)", tr.Actions(), back.Actions(), back.Format().Name(), back.Problem())
	}
	for _, ref := range refs(tr) {
		if a, b := tr.Action(ref), back.Action(ref); !a.Equal(&b) {
			t.Fatalf("%s is %s, and came back from %s as %s", tr.Text(ref), show(a), back.Text(ref), show(b))
		}
	}
}

func simulationTime(tr *trace.Trace) (float64, bool) {
	e := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
	failure := e.Run(context.Background())
	return float64(e.Now()), failure == nil
}

func TestConvertKeepsTheClocks(t *testing.T) {
	for _, path := range recordings(t) {
		tr := load(t, tracefile.Options{}, path)
		want, finishes := simulationTime(tr)
		got, stillFinishes := simulationTime(tracetest.Parse(t, mustConvert(t, tr, syntax.Current)))
		if finishes != stillFinishes || math.Abs(got-want) > 1e-9 {
			t.Errorf("%s ends at %v (%v), and converted at %v (%v)", path, want, finishes, got, stillFinishes)
		}
	}
}

// requestProgram has rank 0 post requests and complete them in every way that a recording
// can hold, while rank 1 serves them slowly, so that each choice shows in the clocks.
func requestProgram(random *rand.Rand, untagged bool) string {
	var own, partner strings.Builder
	var pending []string
	for range 12 {
		tag := fmt.Sprint(random.IntN(3), " ")
		if untagged {
			tag = ""
		}
		switch choice := random.IntN(7); {
		case choice < 2:
			fmt.Fprintf(&own, "0 Irecv 1 %s100000 \n", tag)
			fmt.Fprintf(&partner, "1 compute 3e6\n1 send 0 %s100000 \n", tag)
			pending = append(pending, "1 0 "+tag)
		case choice < 4:
			fmt.Fprintf(&own, "0 Isend 1 %s100000 \n", tag)
			fmt.Fprintf(&partner, "1 compute 3e6\n1 recv 0 %s100000 \n", tag)
			pending = append(pending, "0 1 "+tag)
		case len(pending) == 0:
		case choice < 6:
			i := random.IntN(len(pending))
			if untagged {
				pending[i] = ""
			}
			fmt.Fprintf(&own, "0 wait %s\n0 compute %de6\n", pending[i], random.IntN(9))
			pending = slices.Delete(pending, i, i+1)
		case untagged:
			own.WriteString("0 waitAll\n")
			pending = nil
		default:
			fmt.Fprintf(&own, "0 waitall 26\n0 compute %de6\n", random.IntN(9))
			pending = slices.DeleteFunc(pending, func(string) bool { return random.IntN(2) == 0 })
		}
	}
	return own.String() + "0 waitall\n0 compute 1e8\n" + partner.String()
}

func TestConvertedRequestsKeepTheClocks(t *testing.T) {
	for seed := range uint64(600) {
		text := requestProgram(rand.New(rand.NewPCG(seed, 1)), seed%2 == 0)
		tr := tracetest.Parse(t, text)
		converted := mustConvert(t, tr, syntax.Current)
		back := tracetest.Parse(t, converted)
		want, finishes := simulationTime(tr)
		if got, _ := simulationTime(back); !finishes || math.Abs(got-want) > 1e-9 || assumptions(back) != "" {
			t.Fatalf("this ends at %v:\n%s\nand this at %v, assuming %q:\n%s", want, text, got, assumptions(back), converted)
		}
	}
}

// SimGrid aborts on these traces, hangs or misreads them. Converted, each action must end at the same time there as here.
func TestConvertedTracesReplayInSimGrid(t *testing.T) {
	for _, name := range []string{
		"cases/apps/lulesh-8", "cases/apps/hpccg", "cases/apps/master-worker",
		"cases/tracer/any-source", "cases/tracer/proc-null", "cases/tracer/gather-nonroot", "cases/tracer/zero-count",
		"cases/tracer/reduce-scatter-block", "cases/tracer/sendrecv-tags", "cases/tracer/isendrecv",
		"cases/tracer/persistent-start", "cases/tracer/waitall-subset", "cases/reports/old-bare-wait.txt",
		"corpus/npb/IS.S.4", "corpus/npb/FT.S.4", "corpus/npb/MG.S.4", "corpus/simgrid-3.9/actions_with_isend.txt",
		"corpus/simgrid-3.19/replay/actions_waitall.txt", "corpus/simgrid-3.19/replay/actions_allgatherv.txt",
		"corpus/simgrid-3.19/replay/split_traces", "corpus/paraver-converted/sendrecv1/simgrid/sendrecv.tit",
	} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			tr := load(t, tracefile.Options{}, tracetest.Shared(t, name))
			converted := tracetest.Parse(t, mustConvert(t, tr, syntax.Current))
			byRank := make([][]string, tr.Ranks())
			for ref, text := range converted.Texts() {
				_, action, _ := strings.Cut(string(text), " ")
				byRank[ref.Rank] = append(byRank[ref.Rank], action)
			}
			replaytest.Check(t, replaytest.On(replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: tr.Ranks(), Cores: 1}, replaytest.FromRanks(byRank...)))
			want, _ := simulationTime(tr)
			if got, _ := simulationTime(converted); math.Abs(got-want) > 1e-9 {
				t.Errorf("it ends at %v, and converted at %v", want, got)
			}
		})
	}
}
