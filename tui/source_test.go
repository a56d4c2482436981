package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rankstep/tui/screentest"
)

const exchangeSource = `int main() {
  MPI_Barrier(world);
  relax(grid);
  MPI_Sendrecv(outgoing_halo_cells, cells_in_a_row, MPI_DOUBLE, northern_neighbour, halo_tag,
               incoming_halo_cells, cells_in_a_row, MPI_DOUBLE, southern_neighbour, halo_tag,
               world, &last_argument);
}
`

// writeExchange writes a program and its trace, with a file for each rank as SimGrid names them. It returns the index.
func writeExchange(t *testing.T, source string) string {
	folder := t.TempDir()
	files := map[string]string{source: exchangeSource}
	for rank := range 2 {
		name := fmt.Sprintf("1798901591.585539_rank-%d.txt", rank+1)
		files["app.txt"] += name + "\n"
		files[name] = fmt.Sprintf("%[1]d init\n%[1]d location %[2]s 2\n%[1]d barrier\n%[1]d location %[2]s 4\n"+
			"%[1]d compute 1e6\n%[1]d location %[2]s 4\n%[1]d sendRecv 1 %[3]d 1 %[3]d 0 0\n%[1]d finalize\n",
			rank, source, 1-rank)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "app.txt")
}

func (r *rig) command(line string) { r.press(":", line, "enter") }

func TestSourceShowsAWholeCall(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {120, 34}, {150, 40}, {200, 50}} {
		r := openRig(t, size[0], size[1], writeExchange(t, "halo.c"))
		r.command("until halo.c:4")
		r.expect("Source halo.c:4", "Rank 0 (halo.c:4)")
		r.expect(strings.Fields(exchangeSource[strings.Index(exchangeSource, "MPI_Sendrecv"):])[:12]...)
		r.expectNo("585539")
	}
}

func TestRequestsKeepTheirSizeOnANarrowScreen(t *testing.T) {
	r := openRig(t, 80, 24, writeFile(t, "sizes.txt", `# rankstep trace 1
comm cart1 0,1
0 location halo.c 28
0 irecv 1 1 512 double comm=cart1 req=r1
0 location halo.c 29
0 isend 1 2 512 double comm=cart1 req=r2
0 wait req=r1
1 recv 0 2 512 double comm=cart1
`))
	r.press("G")
	r.expect("4,096 B halo.c:28")
}

func TestCommandsTakeThePlacesThatAreShown(t *testing.T) {
	r := openRig(t, 120, 34, writeExchange(t, "halo.c"))
	r.command("break halo.c:2→4")
	r.press("c")
	r.expect("hit 1: halo.c:2→4", "compute 1 Mflop halo.c:2→4")
	r.expect("╭ 2 MPI_Barrier", "│ 3 relax", "╰ 4 MPI_Sendrecv")
	r.command("goto rank 1 line 7")
	r.expect("Rank 1 (halo.c:4)")
	r.command("until halo.c:4->2")
	r.expect("no computation lies between")
}

func TestComputationAroundALoopShowsInTheOrderItRuns(t *testing.T) {
	source := writeFile(t, "loop.c", "for (;;) {\nfirst();\n"+strings.Repeat("other();\n", 40)+"last();\n}\n")
	r := openRig(t, 80, 24, writeFile(t, "loop.txt", fmt.Sprintf(
		"0 location %[1]s 43\n0 barrier\n0 compute 1\n0 location %[1]s 2\n0 barrier\n", source)))
	r.command("until loop.c:43->2")
	text := strings.Join(strings.Fields(r.text()), " ")
	if !regexp.MustCompile(`╭ 43 last.* 44 }.*┆.* 1 for.*╰ 2 first`).MatchString(text) {
		t.Errorf("the source does not run from line 43 round to line 2:\n%s", r.text())
	}
}

func TestRequestsTakeTheRowsThatRanksLeave(t *testing.T) {
	var text strings.Builder
	for rank := range 8 {
		for tag := range 6 {
			fmt.Fprintf(&text, "%d irecv %d %d 1 0\n", rank, (rank+1)%8, tag)
		}
		fmt.Fprintf(&text, "%d waitall\n", rank)
	}
	r := openRig(t, 150, 40, writeFile(t, "stuck.txt", text.String()))
	r.press("G")
	r.expect("1–22 of 48") // 35 rows, less 11 for the ranks and 2 for the frame
	r.command("goto start")
	if row := strings.Split(r.text(), "\n")[13]; !strings.Contains(row, "Pending requests") {
		t.Errorf("the requests moved when they became fewer:\n%s", r.text())
	}
}

func TestEditOpensWhatIsInFocus(t *testing.T) {
	const source = "-$(halo);.c"
	index := writeExchange(t, source)
	log := filepath.Join(t.TempDir(), "log")
	command := rankstep(t, index)
	command.Env = []string{"EDITOR=sh " + writeFile(t, "editor", `echo "$1 ${2##*/}" >>"$LOG"`), "LOG=" + log}
	s := screentest.Start(t, command, 80, 24)
	s.Expect("step 0/")
	s.Press(":until line 7\r")
	var want string
	for _, pane := range []string{"+4 " + source, "+7 1798901591.585539_rank-1.txt", "+4 " + source, "+4 " + source} {
		want += pane + "\n"
		s.Expect("Rank 0 (")
		s.Press("e")
		s.Until("the editor got "+want, func() bool {
			got, _ := os.ReadFile(log)
			return string(got) == want && strings.Count(s.Output(), "\x1b[?1049h") == strings.Count(want, "\n")+1
		})
		s.Expect("Reloaded")
		s.Press("\t:until line 7\r")
	}
}

// writeWrongTags writes a program in which each of seven ranks waits for a tag that is never sent, and its trace.
func writeWrongTags(t *testing.T) string {
	source := writeFile(t, "tags.c", "MPI_Irecv(in,   wanted_tag);\nMPI_Isend(out, sent_tag);\nMPI_Waitall(both);\n")
	var text strings.Builder
	for rank := range 7 {
		fmt.Fprintf(&text, "%[1]d compute %[1]d1e6\n%[1]d location %[2]s 1\n%[1]d irecv %[3]d 3 512 0\n"+
			"%[1]d location %[2]s 2\n%[1]d isend %[4]d 2 512 0\n%[1]d location %[2]s 3\n%[1]d waitall\n",
			rank, source, (rank+6)%7, (rank+1)%7)
	}
	return writeFile(t, "tags.txt", text.String())
}

func TestExplanationQuotesEachLineOfSourceOnce(t *testing.T) {
	r := openRig(t, 120, 34, writeWrongTags(t))
	r.press("f", "3")
	r.expect("tags.c:1 MPI_Irecv(in, wanted_tag);", "tags.c:2 MPI_Isend(out, sent_tag);")
	if n := strings.Count(r.text(), "MPI_Irecv("); n != 1 {
		t.Errorf("the receive is quoted %d times:\n%s", n, r.text())
	}
}

func TestRanksComeFirstOnASmallScreen(t *testing.T) {
	r := openRig(t, 80, 24, writeWrongTags(t))
	r.press("G")
	if n := len(regexp.MustCompile(`stuck +waitall`).FindAllString(r.text(), -1)); n != 7 {
		t.Errorf("%d of 7 ranks show:\n%s", n, r.text())
	}
}

func TestRequestsKeepTheirSizeBesideTheSource(t *testing.T) {
	for _, width := range []int{120, 150, 200} {
		r := openRig(t, width, 40, writeWrongTags(t))
		r.press("G")
		r.expect("4,096 B tags.c:1 no send yet")
	}
}

func TestStoppedRankMayHaveTheReceiveAhead(t *testing.T) {
	for last, claims := range map[string]bool{"end stopped": false, "finalize": true} {
		r := openRig(t, 120, 34, writeFile(t, "run.trace",
			"# rankstep trace 1\nranks 2\n0 send 1 7 100000 double => stuck\n0 end stopped\n1 "+last+"\n"))
		r.press("G")
		r.expect("no receive yet")
		if strings.Contains(r.text(), "no such receive ahead") != claims {
			t.Errorf("rank 1 ends with %q, and the screen shows:\n%s", last, r.text())
		}
	}
}
