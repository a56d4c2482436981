package export_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/replaytest"
	"rankstep/replay/report"
	"rankstep/replay/report/export"
	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

func written(t *testing.T, h *history.History, format export.Format, s export.Selection) string {
	t.Helper()
	var b strings.Builder
	if err := export.Write(&b, h, format, s, export.Caption{}); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// The replay ends in a deadlock at 5.5.
const worked = "0 compute 3; 0 send 1 0 Large; 0 recv 1 0 4 0; 1 recv 0 0 1e6 6; 1 compute 1"

func TestCSV(t *testing.T) {
	rows := []string{
		"step,rank,action,start,end,bytes,file,line,source,waiting,wait_state",
		"1,0,compute,0.000000000,3.000000000,0,test.txt,1,,0.000000000,",
		"2,1,recv,0.000000000,4.500000000,1000000,test.txt,4,,3.000000000,late sender",
		"3,0,send,3.000000000,4.500000000,999984,test.txt,2,,0.000000000,",
		"4,1,compute,4.500000000,5.500000000,0,test.txt,5,,0.000000000,",
		"5,0,recv,4.500000000,,32,test.txt,3,,1.000000000,never ended",
	}
	h := historytest.Of(t, worked)
	for _, c := range []struct {
		selection export.Selection
		steps     []int
	}{
		{export.Selection{}, []int{1, 2, 3, 4, 5}},
		{export.Selection{From: 3, To: 4}, []int{2, 3}},
		{export.Selection{From: 5}, []int{4, 5}},
		{export.Selection{To: 4, Ranks: rankSet("0")}, []int{1, 3}},
	} {
		want := rows[0] + "\n"
		for _, step := range c.steps {
			want += rows[step] + "\n"
		}
		if got := written(t, h, export.CSV, c.selection); got != want {
			t.Errorf("%+v gives\n%swant\n%s", c.selection, got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	tr, err := tracefile.Parse("=a,\"b\\\".txt", "0 location @c\",.c 7\n0 compute 1\n")
	if err != nil {
		t.Fatal(err)
	}
	h := historytest.Run(replay.MustNew(tr, replay.DefaultConfig(1)))
	rows, err := csv.NewReader(strings.NewReader(written(t, h, export.CSV, export.Selection{}))).ReadAll()
	if err != nil || rows[1][6] != "./=a,\"b\\\".txt" || rows[1][8] != "./@c\",.c:7" {
		t.Errorf("CSV %q, error %v", rows, err)
	}
	events := perfettoEvents(t, h, export.Selection{})
	if args := events[len(events)-1].Args; args["file"] != tr.Name() || args["source"] != "@c\",.c:7" {
		t.Errorf("JSON has %v", args)
	}
}

type fullDisk struct{}

var errFull = errors.New("no space")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestErrors(t *testing.T) {
	h := historytest.Of(t, worked)
	for _, format := range export.Formats {
		if err := export.Write(fullDisk{}, h, format, export.Selection{}, export.Caption{}); !errors.Is(err, errFull) {
			t.Errorf("%s to a full disk: %v", format, err)
		}
	}
	for _, s := range []export.Selection{{From: 2, To: 1}, {From: -1}, {From: 6}, {Ranks: rankSet("1-2")}} {
		var b bytes.Buffer
		if err := export.Write(&b, h, export.Paje, s, export.Caption{}); err == nil || b.Len() > 0 {
			t.Errorf("%+v gives %d bytes and error %v", s, b.Len(), err)
		}
	}
}

func rankSet(text string) rankset.Set {
	set, _ := rankset.Parse(text)
	return set
}

// selections are all of a replay, and its middle third for two ranks.
func selections(h *history.History) []export.Selection {
	return []export.Selection{{},
		{From: h.Now() / 3, To: h.Now() * 2 / 3, Ranks: rankSet(fmt.Sprint("0-", min(1, h.Trace().Ranks()-1)))}}
}

type event struct {
	Ph, Name, Cat string
	Tid, ID       int
	Ts, Dur       float64
	Args          map[string]any
}

func (e event) start() int64 { return int64(math.Round(e.Ts * 1e3)) }
func (e event) end() int64   { return e.start() + int64(math.Round(e.Dur*1e3)) }

func perfettoEvents(t *testing.T, h *history.History, s export.Selection) []event {
	t.Helper()
	var file struct{ TraceEvents []event }
	if err := json.Unmarshal([]byte(written(t, h, export.Perfetto, s)), &file); err != nil {
		t.Fatal(err)
	}
	return file.TraceEvents
}

func TestPerfettoWorkedByHand(t *testing.T) {
	var got []string
	for _, e := range perfettoEvents(t, historytest.Of(t, worked), export.Selection{}) {
		if e.Ph != "M" {
			got = append(got, fmt.Sprintf("%s %d %s %.3f %.0f", e.Ph, e.Tid, e.Name, e.Ts, e.Dur))
		}
	}
	want := []string{
		"X 1 compute 0.000 3000000", "X 2 recv 0.000 4500000", "X 2 late sender 0.000 3000000",
		"X 2 arrival 4499999.999 0", "X 1 send 3000000.000 1500000",
		"s 1 message 3000000.000 0", "f 2 message 4499999.999 0",
		"X 2 compute 4500000.000 1000000", "X 1 recv 4500000.000 1000000", "X 1 never ended 4500000.000 1000000",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// expectPerfettoReads holds events to the rules of Perfetto's importer. That takes them by time, and at one
// time the longest slice first. It binds each end of a flow to the innermost slice that is open, and
// points the flow at the one that starts later.
func expectPerfettoReads(t *testing.T, events []event) (actions, flows int) {
	t.Helper()
	slices.SortStableFunc(events, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(b.end(), a.end()))
	})
	stacks, tails := map[int][]event{}, map[int]event{}
	for _, e := range events {
		if e.Ph == "M" {
			continue
		}
		open := slices.DeleteFunc(stacks[e.Tid], func(outer event) bool { return outer.end() <= e.start() })
		stacks[e.Tid] = open
		switch {
		case e.Tid == 0:
			t.Fatalf("%+v has the thread id that stands for the process", e)
		case (len(open) == 0) != (e.Cat == "action") || len(open) > 3:
			t.Fatalf("%+v lies in %+v", e, open)
		case e.Ph == "X":
			if e.end() == e.start() || len(open) > 0 && e.end() > open[len(open)-1].end() {
				t.Fatalf("%+v is empty, or sticks out of %+v", e, open)
			}
			stacks[e.Tid] = append(open, e)
			if e.Cat == "action" {
				actions++
			}
		case e.Ph == "s":
			tails[e.ID] = open[len(open)-1]
		default:
			if tail, begun := tails[e.ID]; !begun || tail.start() > open[len(open)-1].start() {
				t.Fatalf("flow %d runs from %+v to %+v", e.ID, tail, open[len(open)-1])
			}
			delete(tails, e.ID)
			flows++
		}
	}
	if len(tails) > 0 {
		t.Fatalf("flows never end: %v", tails)
	}
	return actions, flows
}

func TestPerfettoSlicesNestAndFlowsPointForwards(t *testing.T) {
	historytest.Each(t, 30, func(t *testing.T, h *history.History) {
		for _, s := range selections(h) {
			expectPerfettoReads(t, perfettoEvents(t, h, s))
		}
	})
}

func TestPerfettoKeepsManyActionsOfOneInstant(t *testing.T) {
	const n = 600 // deeper than Perfetto nests
	text := strings.Repeat("0 isend 1 0 1 0; 1 irecv 0 0 1 0; ", n) + "0 waitall; 1 waitall"
	actions, flows := expectPerfettoReads(t, perfettoEvents(t, historytest.Of(t, text), export.Selection{}))
	if actions != 2*n+2 || flows != n {
		t.Errorf("%d actions and %d flows, want %d and %d", actions, flows, 2*n+2, n)
	}
}

// dump has pj_dump read an export, and returns its states and links with times in nanoseconds.
func dump(t *testing.T, tool string, h *history.History, s export.Selection) (lines []string) {
	t.Helper()
	command := exec.Command(tool, "--float-precision=9")
	command.Stdin = strings.NewReader(written(t, h, export.Paje, s))
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		switch f := strings.Split(strings.TrimSpace(line), ", "); f[0] {
		case "State":
			lines = append(lines, strings.Join([]string{f[1], f[7], f[3], f[4]}, " "))
		case "Link":
			lines = append(lines, strings.Join([]string{f[7], f[8], f[3], f[4]}, " "))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestPajeWorkedByHand(t *testing.T) {
	got := dump(t, tracetest.Tool(t, "pj_dump"), historytest.Of(t, worked), export.Selection{From: 1, To: 5})
	want := []string{
		"rank-0 compute 1.000000000 3.000000000", "rank-0 rank-1 3.000000000 4.500000000",
		"rank-0 recv 4.500000000 5.000000000",
		"rank-0 send 3.000000000 4.500000000", "rank-1 compute 4.500000000 5.000000000",
		"rank-1 recv 1.000000000 4.500000000",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPajeHasOurTimes(t *testing.T) {
	tool := tracetest.Tool(t, "pj_dump")
	historytest.Each(t, 16, func(t *testing.T, h *history.History) {
		var want []string
		add := func(rank trace.Rank, what string, from, to unit.Seconds) {
			want = append(want, fmt.Sprintf("rank-%d %s %.9f %.9f", rank, what, float64(from), float64(to)))
		}
		for r := range trace.Rank(h.Trace().Ranks()) {
			for i := range h.Trace().Len(r) + 1 {
				ref := trace.Ref{Rank: r, Index: i}
				if span, _ := h.Span(ref); !h.IsClosing(ref) || span.End > span.Start {
					add(r, report.Name(h, ref), span.Start, span.End)
				}
				if m, ok := timeline.Sent(h, ref); ok {
					add(r, "rank-"+strconv.Itoa(int(m.Receive.Rank)), m.Sent, m.Received)
				}
			}
		}
		slices.Sort(want)
		if diff := gocmp.Diff(want, dump(t, tool, h, export.Selection{})); diff != "" {
			t.Errorf("pj_dump finds (+) what we do not (-):\n%s", diff)
		}
		dump(t, tool, h, selections(h)[1]) // which fails on a link with one end
	})
}

func BenchmarkWrite(b *testing.B) {
	h := historytest.Run(historytest.Workload(b, replaytest.Halo, 64, 1e6))
	for _, format := range export.Formats {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				if err := export.Write(io.Discard, h, format, export.Selection{}, export.Caption{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
