package inspector_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug/inspector"
	"rankstep/replay/debug/view"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracefile"
)

func parse(t *testing.T, text string) *trace.Trace {
	tr, err := tracefile.Parse("t.txt", text)
	if err != nil || tr.Problem() != nil {
		t.Fatal(err, tr.Problem())
	}
	return tr
}

func inspect(e *replay.Engine, c trace.CollectiveID) *inspector.Inspection {
	at := inspector.Moment{
		Context: view.Context{Engine: e, Places: view.PlacesOf(e.Trace())},
		Doing:   func(trace.Rank) string { return "" },
	}
	return inspector.Inspect(inspector.Compare(e.Trace(), c), at)
}

func first(t *testing.T, calls ...string) *inspector.Inspection {
	var text strings.Builder
	for r, call := range calls {
		fmt.Fprintln(&text, r, call)
	}
	tr := parse(t, text.String())
	return inspect(replay.MustNew(tr, replay.DefaultConfig(tr.Ranks())), inspector.NewIndex(tr).At(1))
}

func TestTheOddOneStandsOut(t *testing.T) {
	for _, c := range []struct {
		calls []string
		want  string
	}{
		{[]string{"barrier", "bcast 1 0 0", "barrier"}, "1 call"},
		{[]string{"bcast 1 2 0", "bcast 1 0 0", "bcast 1 0 0"}, "0 root"},
		{[]string{"bcast 2 0 1", "bcast 2 0 1", "bcast 2 0 5"}, "2 type"},
		{[]string{"gather 2 3 0 0 0", "gather 2 9 0 0 0", "gather 2 9 0 0 0"}, "0 size"},
		{[]string{"gather 2 2 0 0 0", "gather 2 9 0 0 1", "gather 2 7 0 0 2"}, ""}, // MPI ignores those
		{[]string{"bcast 1 0 0", "bcast 8 0 6", "bcast 1 0 0"}, ""},                // bytes fit any type
		{[]string{"allgatherv 1 1 2 3 0 0", "allgatherv 5 1 2 3 0 0", "allgatherv 3 1 2 3 0 0"}, "1 counts"},
		{[]string{"scatterv 1 2 3 1 0 0 0", "scatterv 0 0 0 2 0 0 0", "scatterv 0 0 0 3 0 0 0"}, ""},
	} {
		var got []string
		for _, row := range first(t, c.calls...).Rows(0, 0, 10).Rows {
			if row.Odd != "" {
				got = append(got, row.Label+" "+row.Odd)
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%q: the odd ones are %q, want %q", c.calls, got, c.want)
		}
	}
}

func TestMatrixFindsOnePairAmongAMillion(t *testing.T) {
	const ranks = 1024
	ones := strings.Repeat(" 1", ranks)
	calls := make([]string, ranks)
	for r := range calls {
		calls[r] = fmt.Sprintf("alltoallv %d%s %[1]d%[2]s 1 1", ranks, ones)
	}
	calls[700] = fmt.Sprintf("alltoallv %d%s 2%s %d%s 1 1", ranks+1, ones[:2*300], ones[2*301:], ranks, ones)
	in := first(t, calls...)
	m := in.Matrix(0, view.Follow, 3, view.Follow, 3)
	want := view.Pair{From: 700, To: 300, Sent: 8, Expected: 4, SentCount: 2, ExpectedCount: 1, Disagrees: true}
	if m.Disagreements != 1 || m.Cells[1][1] != want {
		t.Errorf("%d pairs disagree, and the window is on %+v", m.Disagreements, m.Cells[1][1])
	}
	if rows := in.Rows(0, 0, 10).Total; rows != 3 {
		t.Errorf("%d rows, want the two ends of the pair and all the others", rows)
	}
}

// Correct programs have no odd member, and the rounds show the messages that the engine sends.
func TestRandomPrograms(t *testing.T) {
	for seed := range uint64(60) {
		tr := parse(t, replaytest.Random(seed, replaytest.Options{}).String())
		index := inspector.NewIndex(tr)
		e := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
		type message struct {
			collective, round int
			from, to          trace.Rank
		}
		balance := map[message]int{}
		e.Observe(func(event replay.Event) {
			m, sends := event.Message, event.Kind == replay.Posted && event.Side == replay.Sender
			if sends && m.InCollective() && tr.Kind(event.Action).IsCollective() {
				number := index.Number(tr.CollectiveOf(event.Action))
				balance[message{number, int(m.Round), event.Action.Rank, m.Send().Peer}]++
			}
		})
		if f := e.Run(context.Background()); f != nil {
			t.Fatalf("seed %d: %v", seed, f)
		}
		for n := 1; n <= index.Len(); n++ {
			in := inspect(e, index.At(n))
			if v := in.Overview(index, 0); v.Problem != "" || v.Left != tr.Ranks() {
				t.Errorf("seed %d: %+v", seed, v)
			}
			rounds := in.Rounds(0, 0, tr.Ranks(), 0, 1000)
			if alone := in.Rounds(0, 0, 0, 0, 0).Rounds.Total; alone != rounds.Rounds.Total {
				t.Errorf("seed %d, collective %d: %d or %d rounds, by the window", seed, n, alone, rounds.Rounds.Total)
			}
			for _, member := range rounds.Members.Rows {
				for round, cell := range member.Cells {
					for _, to := range cell.To {
						balance[message{n, round, member.Rank, rounds.Members.Rows[to].Rank}]--
					}
				}
			}
		}
		for m, excess := range balance {
			if excess != 0 {
				t.Errorf("seed %d: %+v is sent %d times more than it is drawn", seed, m, excess)
			}
		}
	}
}
