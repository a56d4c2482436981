package critical_test

import (
	"slices"
	"testing"

	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/report"
	"rankstep/replay/report/critical"
	"rankstep/trace"
	"rankstep/trace/unit"
)

func segment(rank trace.Rank, index trace.Index, from, to unit.Seconds) critical.Segment {
	return critical.Segment{Action: trace.Ref{Rank: rank, Index: index}, From: from, To: to}
}

const lateSender = "0 compute 3; 0 send 1 0 Large; 0 compute 1; 1 compute 1; 1 recv 0 0 Large; 1 compute 2"

func TestWorkedByHand(t *testing.T) {
	for _, c := range []struct {
		name, lines string
		want        []critical.Segment
	}{
		{"a late sender takes the path over", lateSender,
			[]critical.Segment{segment(0, 0, 0, 3), segment(1, 1, 3, 4.5), segment(1, 2, 4.5, 6.5)}},
		{"so does a late receiver", "0 send 1 0 Large; 0 compute 2; 1 compute 3; 1 recv 0 0 Large",
			[]critical.Segment{segment(1, 0, 0, 3), segment(0, 0, 3, 4.5), segment(0, 1, 4.5, 6.5)}},
		{"computing that a transfer hides is off the path",
			"0 irecv 1 0 Large; 0 compute 2; 0 wait 1 0 0; 0 compute 1; 1 compute 1; 1 send 0 0 Large",
			[]critical.Segment{segment(1, 0, 0, 1), segment(0, 2, 1, 2.5), segment(0, 3, 2.5, 3.5)}},
		{"a transfer that computing hides is off it",
			"0 irecv 1 0 Large; 0 compute 5; 0 wait 1 0 0; 1 compute 1; 1 send 0 0 Large",
			[]critical.Segment{segment(0, 0, 0, 0), segment(0, 1, 0, 5), segment(0, 2, 5, 5)}},
		{"a collective leads to the last to enter", "0 barrier; 1 barrier; 1 compute 1; 2 compute 5; 2 barrier",
			[]critical.Segment{segment(2, 0, 0, 5), segment(1, 0, 5, 6.000048), segment(1, 1, 6.000048, 7.000048)}},
		{"a receive that probes leads to its sender", "0 recv 1 0 -1 6; 0 compute 1; 1 sleep 0.00005; 1 send 0 0 Large",
			[]critical.Segment{segment(1, 0, 0, 0.00005), segment(0, 0, 0.00005, 1.5001),
				segment(0, 1, 1.5001, 2.5001)}},
		{"a deadlock cuts it short", "0 compute 1; 0 recv 1 0 Small; 1 compute 2; 1 recv 0 0 Small",
			[]critical.Segment{segment(1, 0, 0, 2)}},
		{"at once", "0 recv 1 0 Small; 1 recv 0 0 Small", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := slices.Collect(critical.Find(historytest.Of(t, c.lines)).All())
			if !slices.EqualFunc(got, c.want, func(a, b critical.Segment) bool {
				return a.Action == b.Action && historytest.Near(a.From, b.From) && historytest.Near(a.To, b.To)
			}) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestWalk(t *testing.T) {
	p := critical.Find(historytest.Of(t, lateSender))
	var forwards []critical.Segment
	for s, ok := p.Next(trace.Ref{Index: -1}); ok; s, ok = p.Next(s.Action) {
		forwards = append(forwards, s)
	}
	if !slices.Equal(forwards, slices.Collect(p.All())) {
		t.Errorf("Next gives %v", forwards)
	}
	if s, _ := p.Prev(forwards[2].Action); s != forwards[1] {
		t.Errorf("before the last comes %v", s)
	}
	if s, ok := p.Prev(forwards[0].Action); ok {
		t.Errorf("before the first comes %v", s)
	}
	off := trace.Ref{Index: 2} // which starts at 4.5
	next, _ := p.Next(off)
	if prev, _ := p.Prev(off); p.Contains(off) || next != forwards[2] || prev != forwards[1] {
		t.Errorf("beside the path, %v comes before and %v after", prev, next)
	}
}

func TestLengthIsTheSimulationTime(t *testing.T) {
	historytest.Each(t, 100, func(t *testing.T, h *history.History) {
		p := critical.Find(h)
		var reached unit.Seconds
		for n, s := range slices.Collect(p.All()) {
			if s.From != reached || s.To < s.From {
				t.Fatalf("%v follows a segment that ends at %v", s, reached)
			}
			if number, on := p.Number(s.Action); !on || number != n || p.At(n) != s {
				t.Fatalf("segment %d has number %d (%v)", n, number, on)
			}
			reached = s.To
		}
		if reached != h.Now() || p.Length() != h.Now() {
			t.Errorf("the path ends at %v and has length %v, in a replay of %v", reached, p.Length(), h.Now())
		}
	})
}

func TestVisits(t *testing.T) {
	// Long enough for a search by rank.
	pingPong := ""
	for range 100 {
		pingPong += "0 compute 1; 0 send 2 0 Small; 0 recv 2 0 Small; 2 recv 0 0 Small; 2 compute 1; 2 send 0 0 Small;"
	}
	const overlap = "0 irecv 1 0 Large; 0 compute 2; 0 wait 1 0 0; 0 compute 1; 1 compute 1; 1 send 0 0 Large; 2 init"
	for _, c := range []struct {
		lines    string
		from, to unit.Seconds
		want     []bool
	}{
		{pingPong, 0, 300, []bool{true, false, true}},
		{pingPong, 0, 1, []bool{true, false, false}},
		{pingPong, 1, 2, []bool{false, false, true}},
		{pingPong, 400, 500, []bool{false, false, false}},
		{overlap, 1.2, 1.8, []bool{false, false, false}},
		{overlap, 0.5, 2.1, []bool{true, true, false}},
	} {
		got := make([]bool, 3)
		critical.Find(historytest.Of(t, c.lines)).Visits(c.from, c.to, report.Ranks{}.Group(3, 3), got)
		if !slices.Equal(got, c.want) {
			t.Errorf("from %v to %v: %v, want %v", c.from, c.to, got, c.want)
		}
	}
}
