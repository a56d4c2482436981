package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rankstep/replay/debug/command"
	"rankstep/replay/replaytest"
)

// lateSender has rank 1 wait one second for rank 0, on hosts of 1 Gflop/s.
const lateSender = `0 init
0 compute 1e9
0 send 1 5 16 0
0 finalize
1 init
1 recv 0 5 16 0
1 compute 1e9
1 finalize
`

func TestReplayView(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "late.txt", lateSender))
	r.press(":goto late.txt:6", "enter")
	r.expect("▸ 1 0.000000 • blocked recv ← 0 tag 5", "▶ 6 0.000000 recv", "1 ← 0 recv tag 5 16 × double (8 B) = 128 B")
	r.press("enter")
	r.expect("late.txt:6", "source rank 0", "tag 5")
	r.press("esc", "v")
	r.expect("Queues of rank 1")

	r.press("left", "tab", "home", "down", "down", "b")
	r.expect("Rank 0", "▸ ● 3")
	r.press("c")
	r.expect("t 1.000000 s", "● ▶ 3 1.000000 send → 1 tag 5")
	r.press("z")
	r.expectNo("Ranks")
	r.press("esc", "/recv", "enter")
	r.expect("Ranks", "Rank 1", "▸ ┃▶ 6")
}

func TestRanksBlameAReceiveThatTakesTheMessageOfAnother(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "stolen.txt",
		"0 send 1 5 4 0\n0 send 1 6 4 1\n1 recv 0 -444 4 1\n1 recv 0 5 4 0\n"))
	r.press("G")
	r.expect("failed recv ← 0 any tag")
}

func TestSourceStandsBesideTheTrace(t *testing.T) {
	path := writeFile(t, "trace.txt", "0 init\n0 location main.c 2\n0 barrier\n0 finalize\n")
	source := []byte("int main() {\n\tMPI_Barrier(world);\n}\n")
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "main.c"), source, 0o644); err != nil {
		t.Fatal(err)
	}
	r := openRig(t, 80, 24, path)
	r.press("nn")
	r.expect("main.c:2", "▶ 2 MPI_Barrier(world);")
}

func TestCollectiveView(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "counts.txt",
		"0 bcast 4 0 1\n0 alltoallv 3 1 2 4 1 3 1 1\n1 bcast 4 0 1\n1 alltoallv 7 3 4 9 5 4 1 1\n"))
	r.press("2")
	r.expect("Collective 1 of 2", "round 1", "0 ● →1", "1 ▼ ←0")
	r.press("tab", "tab", "down")
	r.expect("All collectives", "Collective 2 of 2", "◀ odd")
	r.press("tab")
	r.expect("≠ 1 pair", "Rank 0 sends 8 B; rank 1 expects 20 B.", "0 4 ≠8", "1 12 16")
	r.press("v")
	r.expect("Counts by pair", "0 1 ≠2", "1 3 4", "Rank 0 sends 2 (8 B); rank 1 expects 5 (20 B).")
	r.press("v")
	r.press("left", "down")
	r.expect("Rank 1 sends 12 B; rank 0 expects 12 B.")
}

func TestFindingsView(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "both.txt",
		"0 recv 1 0 1 0\n0 send 1 0 1 0\n1 recv 0 0 1 0\n1 send 0 0 1 0\n"))
	r.press("3")
	r.expect("✗ deadlock", "╭─▶ rank 0", "line 1 0 recv 1 0 1 0", "╰── rank 1", "Hint")
	r.press("tab", "down", "enter")
	r.expect("Rank 1", "▶ 3 0.000000 recv ← 0")
}

func TestExplanationStaysAtItsEnd(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "short.txt", "0 send 1 0 2 0\n1 recv 0 0 1 0\n"))
	r.press("3", "tab", "end")
	end := r.text()
	if r.press("down"); r.text() != end {
		t.Errorf("the cursor leaves the end:\n%s\n%s", end, r.text())
	}
}

func TestFocusLeavesAPaneThatGoesAway(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "two.txt",
		"0 alltoallv 2 1 1 2 1 1 1 1\n0 barrier\n1 alltoallv 2 1 1 2 1 1 1 1\n1 barrier\n"))
	r.press("2", "tab", "tab", "tab")
	r.expect("Bytes by pair")
	r.debugger().session.SelectCollective(2)
	if next := r.text(); !strings.Contains(next, "Collective 2 of 2") {
		t.Errorf("the next frame hides the members:\n%s", next)
	}
}

func TestTimelineNamesAHiddenCompute(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "late.txt", lateSender))
	r.press("H", "4", "right")
	r.expect("rank 0 compute 1 Gflop")
}

func TestTimelineView(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "late.txt", lateSender))
	r.press("4", "x")
	// Each rank computes for half of the run, so for half of the 72 columns.
	r.expect("▇compute"+strings.Repeat("▇", 27), "ecv"+strings.Repeat("░", 31)+"▇compute", "late sender 1 s 100%")
	r.press("right", "right") // the pointer would cut the name
	r.expect("▇┊" + strings.Repeat("▇", 33))
	r.press("down", "end", "+", "+")
	r.expect("▏1.8 s")
	r.expectNo("░░")
	r.press("enter")
	r.expect("t 2.000")
	r.press("0", "tab", "enter")
	r.expect("t 0.000000 s", "rank 1 recv ← 0 tag 5", "S sent by 0 at 1.000000")
}

func TestTimelineGroupsRanksThatOutnumberRows(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "halo.txt", replaytest.Halo(64, 2).String()))
	r.press("4")
	r.expect("▸ 0-", "-63 ")
	r.press("v")
	r.expect("▸ 0 ")
	r.expectNo("-63 ")
}

func TestTrafficView(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "late.txt", lateSender))
	r.press("5", "right")
	r.expect("0 → 1 1 message, 128 B", "≥ 128 B", "eager limit 65,536 B", "host0_link_UP")
	r.press("t")
	r.expect("up to this step", "0 → 1 0 messages")
	r.press("G", "v")
	r.expect("Messages sent", "0 → 1 1 message")
}

func TestTrafficShowsNumbersWhereTheyFit(t *testing.T) {
	ring := func(ranks int) string {
		var text strings.Builder
		for r := range ranks {
			fmt.Fprintf(&text, "%d isend %d 0 16384 0\n%[1]d recv %[3]d 0 16384 0\n%[1]d waitall\n",
				r, (r+1)%ranks, (r+ranks-1)%ranks)
		}
		return writeFile(t, "ring.txt", text.String())
	}
	for ranks, want := range map[int]string{4: "0 · 131,072 · ·", 9: "0 · 128K · ·", 40: "up to 128 KiB"} {
		r := openRig(t, 80, 24, ring(ranks))
		r.press("5")
		r.expect(want)
	}
}

// Of the largest count, 5, one message is in the first quarter and two are in the second.
func TestTrafficShadesByQuarters(t *testing.T) {
	var text strings.Builder
	for i, n := range []int{1, 2, 5} {
		text.WriteString(strings.Repeat(fmt.Sprintf("0 send %d 0 1 0\n%[1]d recv 0 0 1 0\n", i+1), n))
	}
	r := openRig(t, 80, 60, writeFile(t, "few.txt", text.String()+"39 init\n"))
	r.press("5", "v")
	r.expect("0 +░▒█·")
}

func TestTimelineCutsNothingBesideSpareColumns(t *testing.T) {
	r := openRig(t, 120, 34, writeFile(t, "late.txt", "0 compute 1e9\n0 allreduce 1 0 0\n1 allreduce 1 0 0\n"))
	r.press("4")
	r.expect("allreduce wait at collective")
	r.expectNo("…")
}

func TestMembersThatShareASiteKeepTheirRoom(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "counts.txt", `0 location solver_main.c 20
0 alltoallv 3000 1000 2000 4000 1000 3000 0 0
1 location solver_main.c 20
1 alltoallv 7000 3000 4000 9000 5000 4000 0 0
`))
	r.press("2")
	r.expect("alltoallv solver_main.c:20", "7,000 × double in all 9,000 × double in all ◀ odd counts")
}

func TestViewsNameTheSource(t *testing.T) {
	r := openRig(t, 120, 34, writeFile(t, "two.txt", `0 location /src/main.c 7
0 barrier
0 location /src/main.c 12
0 recv 1 0 1 0
1 location /src/main.c 9
1 barrier
`))
	r.press("2")
	r.expect("0 missing main.c:7", "1 missing main.c:9", "1 barrier main.c:7")
	r.press("3")
	r.expect("main.c:12 rank 0")
	r.press("4")
	r.expect("rank 0 barrier main.c:7")
}

func TestNarrowPanesShareAnEdge(t *testing.T) {
	r := openRig(t, 80, 24, "example:ring")
	r.press("5")
	r.expect("─┬ Busiest links", "─┴─")
	r.expectNo("││")
}

func TestFoldedRowNamesTheLinesOfAllItsRanks(t *testing.T) {
	r := openRig(t, 200, 50, writeFile(t, "alike.txt", "0 compute 1\n1 compute 2\n2 compute 1\n"))
	r.press("nnn")
	r.expect("compute 1 flop lines 1,3", "compute 2 flop line 2")
}

func TestBarrierLeavesItsRoomToTheMissingRanks(t *testing.T) {
	r := openRig(t, 80, 24, "example:deadlock")
	r.press("G", "2")
	r.expect("rank 1: stuck in recv ← 5 tag 4")
	r.expectNo("bytes out")
}

func TestShortTextTakesOnlyItsRows(t *testing.T) {
	r := openRig(t, 80, 24, "example:deadlock")
	r.press("G", "w")
	r.expect("it waits for ranks 1, 3 and 5. │ ╰")
}

func TestEmptyViewsOfferOnlyKeysThatWork(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "idle.txt", "0 compute 1\n"))
	for _, view := range []string{"2", "3"} {
		r.press(view)
		r.expect("╯ No action has started yet.", "n step p back c continue :")
	}
}

func TestMomentsSpoilNoNumberOfTheAxis(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "second.txt", "0 compute 1e9\n"))
	r.press("4")
	r.expect("▼0.0 s", "▏0.2 s")
	r.press("right", "right")
	r.expect("▼ ▽", "▏0.2 s")
	r.expectNo("▽0 s")
}

func TestTypesView(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "late.txt", lateSender))
	r.press("6")
	r.expect("0 double 8 B 2 256 B")
	r.press("t", "vector(3,2,4,int)", "enter", "left", "left", "left", "left")
	r.expect("size 24 bytes", "get_count undefined", "get_elements 5")
	r.press("t", "vector(3,2", "enter")
	r.expect("✗", "^")

	r = openRig(t, 80, 24, writeFile(t, "idle.txt", "0 init\n0 finalize\n"))
	r.press("6")
	r.expect("None. Press t")
}

func TestHelpNamesEveryCommand(t *testing.T) {
	r := openRig(t, 200, 150, "example:ring")
	r.press("?")
	for _, c := range command.Table {
		r.expect(":" + c.Usage())
		for _, k := range c.Keys {
			r.expect(fmt.Sprint(k.Key, " ", k.Label))
		}
	}
	r.press("q")
	if r.quit {
		t.Error("q in the help quits")
	}
	r.expect("Pending requests")
}

func TestCommunicatorsAndBuffers(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "full.txt", `# rankstep trace 1
comm back 1,0
0 gatherv 2 0 0 0 int int comm=back
1 gatherv 3 3 2 0 int int displs=1,3 comm=back
0 barrier
1 barrier
`))
	r.press("2")
	r.expect("gatherv to 1[0] on back", "1[0] receives", "after a gap of 1", "overlaps 1[0] by 1", "╳")
	r.press("shift+tab", "enter", "enter")
	r.expect("▸ from 0[1]")
	r.press("v")
	r.expect("Bytes by pair")
	r.press(":only comm back", "enter", "shift+tab")
	r.expect("Collectives on back")
	r.expectNo("barrier")
	r.press("K")
	r.expect("back 2 1,0")
}
