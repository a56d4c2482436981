package checker_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/estimate"
	"rankstep/trace/tracetest"
)

var (
	findingHeading = regexp.MustCompile(`(?m)^(?:\S.*: )?(?:error|unsure|warning): `)
	tallied        = regexp.MustCompile(`(\d+) (?:error|unsure finding|warning)`)
)

// checkText holds the text of any report to what the manual promises.
func checkText(t *testing.T, r *diagnose.Report) {
	t.Helper()
	text := r.Text("rankstep t")
	// A line is left for the what-if note of check, or for record's way into the debugger.
	if r.Verdict == diagnose.Clean && (strings.Count(text, "\n") > 4 || !strings.HasPrefix(text, "clean: ")) {
		t.Errorf("the verdict is buried in\n%s", text)
	}
	var decoded struct{ Findings []struct{} }
	if encoded, _ := json.Marshal(r); json.Unmarshal(encoded, &decoded) != nil {
		t.Errorf("bad JSON: %s", encoded)
	}
	sum := 0
	for _, match := range tallied.FindAllStringSubmatch(r.Tally(), -1) {
		var n int
		_, _ = fmt.Sscan(match[1], &n)
		sum += n
	}
	verbose := r.VerboseText("")
	for _, n := range []int{sum, len(findingHeading.FindAllString(text, -1)),
		len(findingHeading.FindAllString(verbose, -1))} {
		if n != len(decoded.Findings) {
			t.Errorf("the JSON has %d findings, but %d are counted in\n%s", len(decoded.Findings), n, text)
		}
	}
	for _, remark := range slices.Concat(r.Assumptions, r.Notes) {
		if !strings.Contains(verbose, remark.Message) {
			t.Errorf("%q is not in\n%s", remark.Message, verbose)
		}
	}
	for _, a := range r.Assumptions {
		if !a.Bears && strings.Contains(text, a.Message) {
			t.Errorf("%q bears on nothing in\n%s", a.Message, text)
		}
	}
	if n := strings.Count(text, "note: SimGrid"); n > 1 {
		t.Errorf("smpirun takes %d lines in\n%s", n, text)
	}
	if len(r.Findings) > 0 && len(r.Findings[0].Places) > 0 {
		source := r.Findings[0].Places[0].Source
		if line, _, _ := strings.Cut(text, ": "); strings.Contains(source, ":") &&
			filepath.Base(line) != filepath.Base(source) {
			t.Errorf("%s does not come first in\n%s", source, text)
		}
	}
}

func TestSourceComesFirstAndIsQuotedOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	const lines = `# rankstep trace 1
0 location /moved/ring.c 2
0 recv 1 0 1 int => stuck
1 location /moved/ring.c 2
1 recv 2 0 1 int => stuck
2 location /moved/ring.c 2
2 recv 0 0 1 int => stuck
3 location /moved/ring.c 3
3 barrier => stuck
`
	if err := os.Mkdir("run", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"run/t": lines, "run/ring.c": "\n\tMPI_Recv(\x1b[2J);\nMPI_Barrier();\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := checkFile(t, "run/t")
	text := r.Text("")
	for _, want := range []string{
		`\Arun/ring.c:2: error: ranks 0.*\n     2 \| MPI_Recv\(�\[2J\);\n +run/t:3  0 recv 1`,
		`\n +run/t:7  2 recv 0 .*\(waits for rank 0\)\n`, `stuck: rank 3 in barrier at run/ring.c:3\n`,
	} {
		if !regexp.MustCompile(want).MatchString(text) || strings.Count(text, "MPI_Recv(") != 1 {
			t.Errorf("want %s, and one quote, in\n%s", want, text)
		}
	}
	if place := r.Findings[0].Places[0]; place.File != "run/t" || place.Line != 3 || place.Source != "/moved/ring.c:2" {
		t.Errorf("the JSON has %+v", place.Place)
	}
}

func TestWording(t *testing.T) {
	const full = "# rankstep trace 1\n"
	for name, c := range map[string]struct{ lines, want, unwanted string }{
		"a function is no file": {full + "0 location main 0\n0 recv 0 0 1 int => stuck\n", `\At.txt:3: error`, "main:"},
		"a message names the source": {full + "0 location a.c 4\n0 send 1 2 1 int\n1 location a.c 9\n" +
			"1 recv 0 3 1 int => stuck\n", `\Aa.c:9: error: .* at a.c:4 `, "at line"},
		"repeats of one rank": {full + strings.Repeat("0 location a.c 4\n0 send 0 0 1 int => error=buffer\n", 3),
			`\Aa.c:4: error: .*\(3 times\)`, "again"},
		"alltoallw": {full + "0 ialltoallv 1 1 1 1 int int stypes=int rtypes=int req=a\n", `ialltoallw.*request-leak`,
			"the ialltoallv"},
		"an assumption that bears":        {program("send 1 0 1 1", "recv -333 0 1 0"), `assumption: Peer -333`, "\x00"},
		"one that does not":               {program("send 1 0 1 -1", "recv 0 1 1 -1"), `spells out 1 assumption`, "derived"},
		"a full trace is not for smpirun": {full + "0 ibarrier req=a\n0 wait req=a\n", `\Aclean: .*\n\z`, "SimGrid"},
	} {
		t.Run(name, func(t *testing.T) {
			text := check(t, tracetest.Parse(t, c.lines)).Text("")
			if !regexp.MustCompile(c.want).MatchString(text) || strings.Contains(text, c.unwanted) {
				t.Errorf("want %s without %q in\n%s", c.want, c.unwanted, text)
			}
		})
	}
}

func TestAFullTraceGivesAnEstimateUnlessItsReplayShowsItsEnd(t *testing.T) {
	for end, want := range map[string]bool{
		"0 recv 0 0 1 int => stuck": false, "0 abort 1": true, "0 end signal=11": true, "0 compute 1": true,
	} {
		tr := tracetest.Parse(t, "# rankstep trace 1\n0 init\n"+end+"\n")
		engine := replay.MustNew(tr, replay.DefaultConfig(1))
		_ = engine.Run(t.Context()) // it may well fail
		if err := tr.Problem(); err != nil {
			t.Fatal(err)
		}
		if got := estimate.Of(t.Context(), engine); got.Is != want {
			t.Errorf("after %q: %+v", end, got)
		}
	}
}
