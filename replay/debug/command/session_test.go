package command_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func openText(t testing.TB, text string) *command.Interpreter {
	tr := tracetest.Parse(t, text)
	return open(t, tr, replay.DefaultConfig(tr.Ranks()))
}

// finish runs a command to its end, as a screen does.
func finish(s *command.Interpreter, line string) (command.Result, error) {
	result, err := s.Exec(line)
	for s.Moving() {
		result, err = s.Advance(8 * time.Millisecond)
	}
	return result, err
}

func must(t testing.TB, s *command.Interpreter, line string) command.Result {
	t.Helper()
	result, err := finish(s, line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return result
}

// settle starts a session's background work, and waits for its end.
func settle(s *command.Interpreter) {
	for s.Start(); s.Findings() == nil || s.Critical() == nil; {
		<-s.Changed()
	}
}

// picture is all that the position alone decides.
func picture(s *command.Interpreter) []any {
	const all = 1 << 20
	s.SelectRank(0)
	return []any{s.Engine().Position(), s.Engine().Now(), s.Narration(), s.Ranks(0, all), s.Requests(0, all),
		s.AllQueues(0, all)}
}

// drawAll asks for every view, as a screen may at any position.
func drawAll(s *command.Interpreter) {
	s.Header()
	s.Narration()
	s.Ranks(view.Follow, 40)
	s.Lines(view.Follow, 40)
	s.Requests(view.Follow, 40)
	s.Queues(0, 40)
	s.Inspect(s.Selected())
	s.SourceText(s.Selected())
	s.Collective()
	s.Members(view.Follow, 40)
	s.Matrix(view.Follow, 40, view.Follow, 40)
	s.Rounds(view.Follow, 40, view.Follow, 12)
	s.Collectives(view.Follow, 40)
}

func randomMotion(t *rapid.T, tr *trace.Trace) string {
	n := rapid.IntRange(0, tr.Actions()+1).Draw(t, "n")
	rank := n % tr.Ranks()
	return rapid.SampledFrom([]string{
		"step", "back", fmt.Sprint("step ", n), fmt.Sprint("back ", n), fmt.Sprint("next ", rank),
		fmt.Sprint("prev ", rank),
		"continue", "reverse-continue", "goto start", "goto end", fmt.Sprint("goto ", n),
		fmt.Sprintf("goto %d.%d", n, n%5),
		fmt.Sprintf("goto %dus", 50*n), fmt.Sprint("goto t.txt:", max(1, n-1)),
		"move 3", "move-back 3", "message", "message-back",
		"next-collective", "prev-collective", "undo", "finding", "match", "critical-next",
		fmt.Sprint("tbreak if step % 7 == ", n%7),
	}).Draw(t, "motion")
}

func TestEveryRouteGivesTheSameState(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lines := replaytest.Random(rapid.Uint64Range(0, 1000).Draw(r, "seed"),
			replaytest.Options{Ranks: 5, Phases: 8}).ByRank()
		if rapid.Bool().Draw(r, "broken") {
			cut := rapid.IntRange(0, len(lines[1])-1).Draw(r, "cut")
			lines[1] = slices.Delete(lines[1], cut, cut+1)
		}
		text := replaytest.FromRanks(lines...).String()
		s := openText(t, text)
		if rapid.Bool().Draw(r, "live") {
			s.Start()
		}
		for range 12 {
			if _, err := finish(s, randomMotion(r, s.Trace())); err != nil {
				r.Fatal(err)
			}
			drawAll(s)
			direct := openText(t, text)
			must(t, direct, "goto "+s.Engine().Position().String())
			if diff := cmp.Diff(picture(direct), picture(s)); diff != "" {
				r.Fatalf("(-direct +this route):\n%s", diff)
			}
		}
	})
}

func TestGoingBackRetracesTheWayForwards(t *testing.T) {
	text := replaytest.Solver(5, 2).String()
	for _, motion := range []string{"move", "message"} {
		s := openText(t, text)
		var way []replay.Position
		for ; !s.Engine().Done(); must(t, s, motion) {
			way = append(way, s.Engine().Position())
		}
		way = append(way, s.Engine().Position())
		for from, p := range way {
			for _, n := range []int{1, 2, 7, 40, 1e9} {
				must(t, s, fmt.Sprint("goto ", p))
				must(t, s, fmt.Sprint(motion, "-back ", n))
				if got, want := s.Engine().Position(), way[max(from-n, 0)]; got != want {
					t.Fatalf("%s-back %d from %v comes to %v, want %v", motion, n, p, got, want)
				}
			}
		}
	}
}

// The lines lie further apart than a search looks before it reads the file.
func TestSearchMeetsLinesInOrder(t *testing.T) {
	var text strings.Builder
	var want []trace.Ref
	for _, rank := range []trace.Rank{0, 2} {
		for i := range trace.Index(1000) {
			amount := 1000 + i
			if i%300 == 0 {
				amount, want = 77777, append(want, trace.Ref{Rank: rank, Index: i})
			}
			fmt.Fprintln(&text, rank, "compute", amount)
		}
	}
	for _, pattern := range []string{"77777", "77.78 KFLOP"} {
		s := openText(t, text.String())
		for command, by := range map[string]int{"search ": 1, "search-back ": len(want) - 1} {
			for i := range want {
				must(t, s, command+pattern)
				if next := want[(i+1)*by%len(want)]; s.Selected() != next {
					t.Fatalf("%s%s selects %v, want %v", command, pattern, s.Selected(), next)
				}
			}
		}
	}
}

// The steps at which continue stops are known here from a plain run of the engine.
func TestBreakpointsStopAlikeInBothDirections(t *testing.T) {
	text := replaytest.Halo(9, 30).String()
	tr := tracetest.Parse(t, text)
	var want []replay.Step
	e := replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
	e.Observe(func(event replay.Event) {
		if event.Kind == replay.Started && event.Action.Rank == 4 && tr.Kind(event.Action) == trace.Waitall {
			want = append(want, e.Position().Step)
		}
	})
	e.Run(context.Background())
	if len(want) < 30 {
		t.Fatalf("only %d stops to check", len(want))
	}
	for _, live := range []bool{false, true} {
		s := openText(t, text)
		if live {
			s.Start()
		}
		must(t, s, "break waitall if rank == 4")
		stops := func(motion string) (steps []replay.Step) {
			for must(t, s, motion).Stop == debug.AtBreakpoint {
				steps = append(steps, s.Engine().Position().Step)
			}
			return steps
		}
		ahead, behind := stops("continue"), stops("reverse-continue")
		slices.Reverse(behind)
		if !slices.Equal(ahead, want) || !slices.Equal(behind, want) {
			t.Errorf("live %v: stopped at %v and back at %v, want %v", live, ahead, behind, want)
		}
	}
}

func TestMotionsSayWhyTheyStop(t *testing.T) {
	s := openText(t, "0 init\n0 finalize\n")
	hung := openText(t, "0 recv 1 0 1 0\n1 init\n")
	for _, c := range []struct {
		s    *command.Interpreter
		line string
		want debug.Stop
	}{
		{s, "where", debug.NoMotion}, {s, "step", debug.Arrived}, {s, "", debug.Arrived}, {s, "", debug.AtEnd},
		{s, "reverse-continue", debug.AtStart}, {hung, "continue", debug.AtFailure},
	} {
		if got := must(t, c.s, c.line).Stop; got != c.want {
			t.Errorf("%q stops with %v, want %v", c.line, got, c.want)
		}
	}
}

func TestInterruptInsideAHugeCollective(t *testing.T) {
	s := openText(t, replaytest.AllToAll(512, 4).String())
	s.Exec("continue")
	if !s.Moving() || s.Header().Motion == "" {
		t.Fatalf("moving: %v, progress: %q", s.Moving(), s.Header().Motion)
	}
	before := s.Engine().Position()
	s.Interrupt()
	result, err := s.Advance(time.Hour)
	if err != nil || result.Stop != debug.Interrupted || s.Moving() || s.Engine().Position() != before {
		t.Fatalf("got %+v, %v at %v; want an interruption at %v", result, err, s.Engine().Position(), before)
	}
	must(t, s, "goto 3")
	if s.Engine().Position().Step != 3 {
		t.Errorf("after the interruption, goto 3 leads to %v", s.Engine().Position())
	}
}

func TestScriptEndsWithItsContext(t *testing.T) {
	s := openText(t, replaytest.AllToAll(512, 4).String())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Script(ctx, []string{"continue", "where"}, nil, new(strings.Builder)); !errors.Is(err,
		context.Canceled) || s.Engine().Done() {
		t.Errorf("got %v, done: %v", err, s.Engine().Done())
	}
}

func TestScriptWorksOnlyForItsCommands(t *testing.T) {
	s := openText(t, replaytest.Halo(9, 30).String())
	script(t, s, "step 50", "back", "next", "break if rank == 99", "continue", "where", "ranks", "requests", "goto 7")
	if s.History() != nil || s.Findings() != nil {
		t.Error("a history or a verdict was worked out that no command needed")
	}
}

func TestHeaderLearnsTheEndInTheBackground(t *testing.T) {
	s := openFile(t, "example:deadlock")
	if h := s.Header(); h.Total != view.Unknown || h.Verdict != "" {
		t.Errorf("before Start: %+v", h)
	}
	settle(s)
	h := s.Header()
	must(t, s, "continue")
	if end := s.Engine().Position().Step; h.Total != end || h.Verdict != "fault" || h.Summary != "deadlock" ||
		h.FailsAt == nil || h.FailsAt.Step != end || h.Position.Step != 0 {
		t.Errorf("got %+v, and the replay ends at step %d", h, end)
	}
}

func TestCompletion(t *testing.T) {
	s := openFile(t, "example:deadlock")
	must(t, s, "bookmark stall")
	for line, want := range map[string][]string{
		"rev":                     {"reverse-continue"},
		"goto st":                 {"goto start", "goto stall"},
		"b re":                    {"b recv"},
		"break if rank > 1 && ty": {"break if rank > 1 && type"},
		"whatif unb":              {"whatif unbuffered"},
		"whatif platform testd":   {"whatif platform testdata/"},
		"where ":                  nil,
	} {
		if got := s.Complete(line); !slices.Equal(got, want) {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

// No command may panic on the traces that are hardest to read, or let their control characters through.
func TestEveryCommandOnOddTraces(t *testing.T) {
	for _, text := range []string{
		"0 init\n2 init\n",
		"0 bcast 1 9 0\n1 gatherv 1 1 1 7 0 0\n",
		"0 send 5 0 1 0\n1 recv 0 0 1 0\n",
		"0 wait 1 0 3\n0 isend 0 0 1 0\n0 irecv 0 0 1 0\n0 irecv -555 -444 1 0\n",
		"0 location \x1b[2Jmain.c 3\n0 ibarrier\n0 waitall\n1 b\x1b[2Jad\n",
	} {
		for _, start := range []string{"goto start", "goto 1", "continue", "rank 1"} {
			for _, c := range command.Table {
				s := openText(t, text)
				if out := script(t, s, start, c.Name); strings.Contains(out, "\x1b") {
					t.Errorf("%s prints an escape: %q", c.Name, out)
				}
				drawAll(s)
			}
		}
	}
}

func TestEveryViewAtEveryPositionOfTheRecordings(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(tracetest.Shared(t, "cases/tracer"), "*", "trace.txt"))
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		s := openFile(t, path)
		for settle(s); !s.Engine().Done(); must(t, s, "move") {
			drawAll(s)
			if text := s.Narration(); !strings.HasSuffix(text, ".") || strings.Contains(text, "%!") ||
				strings.Contains(text, "goes on inside") {
				t.Errorf("%s at %v: %s", path, s.Engine().Position(), text)
			}
		}
		drawAll(s)
	}
}

func TestRecordedApplications(t *testing.T) {
	s := openFile(t, tracetest.Shared(t, "cases/apps/nas-is/trace.txt"))
	if got := script(t, s, "continue"); !strings.Contains(got, "t 0.022288 s") { // SimGrid's answer
		t.Errorf("NAS IS ends with %s", got)
	}
	for i := 1; i <= s.Collective().Total; i++ {
		must(t, s, fmt.Sprint("collective ", i))
		if s.Collective().Problem != "" {
			t.Errorf("NAS IS, collective %d: %s", i, s.Collective().Problem)
		}
	}

	s = openFile(t, tracetest.Shared(t, "cases/apps/split-coupled/trace.txt"))
	if must(t, s, "continue").Stop != debug.AtFailure {
		t.Error("split-coupled finishes without groups")
	}
	must(t, s, "whatif groups")
	if must(t, s, "continue").Stop != debug.AtEnd {
		t.Errorf("split-coupled with groups: %s", s.Narration())
	}
}

// Two settings make a rank act outside its lines, even a rank that has none.
func TestMovesOutsideAnyAction(t *testing.T) {
	tr := tracetest.Parse(t, "1 bsend 1 0 8 6\n1 recv 1 0 8 6\n")
	config := replay.DefaultConfig(tr.Ranks())
	config.Settings.InitTime, config.Settings.FinalBarrier = 0.01, true
	s := open(t, tr, config)
	var told string
	for !s.Engine().Done() {
		told += script(t, s, "move", "requests", "queues all", "ranks", "rank 1", "inspect", "match")
	}
	for _, want := range []string{
		"Rank 0 has spent the time that comes before its first action.",
		"In round 1 of the final barrier, rank 0 posts its receive from rank 1.",
		"In round 1 of the final barrier, rank 1 sends 0 B to rank 0",
		"0 ← 1  barrier",
	} {
		if !strings.Contains(told, want) {
			t.Errorf("%q is missing from:\n%s", want, told)
		}
	}
}
