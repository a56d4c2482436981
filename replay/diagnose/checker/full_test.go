package checker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/trace/tracetest"
)

// fullCase is a run as a full trace has it.
type fullCase struct {
	name string
	// ranks has the declarations, and then each rank's lines, between semicolons. The first finding must be on a line
	// that starts with "!". A rank starts with init. It ends with finalize, unless it is stuck, aborts or ends.
	ranks []string
	// want is the verdict, and the kind of each finding.
	want, mention string
}

func (c fullCase) text() (text string, marked []int) {
	lines := []string{"# rankstep trace 1"}
	lines = append(lines, strings.Split(c.ranks[0], ";")...)
	for r, calls := range c.ranks[1:] {
		calls = "init;" + calls
		if strings.HasSuffix(calls, "stuck") {
			calls += ";end stopped"
		} else if !strings.Contains(calls, ";end ") && !strings.Contains(calls, "abort") {
			calls += ";finalize"
		}
		for call := range strings.SplitSeq(calls, ";") {
			call, isMarked := strings.CutPrefix(call, "!")
			if call != "" {
				lines = append(lines, fmt.Sprint(r, " ", call))
			}
			if isMarked {
				marked = append(marked, len(lines))
			}
		}
	}
	return strings.Join(lines, "\n") + "\n", marked
}

func (c fullCase) run(t *testing.T) {
	text, marked := c.text()
	tr := tracetest.Parse(t, text)
	r, err := checker.Check(t.Context(), tr, replay.DefaultConfig(tr.Ranks()))
	if err != nil {
		t.Fatal(err)
	}
	got, report := string(r.Verdict), r.Text("")
	for _, f := range r.Findings {
		got += " " + string(f.Kind)
	}
	if got != c.want || !strings.Contains(report, c.mention) {
		t.Fatalf("got %q, want %q with %q:\n%s", got, c.want, c.mention, report)
	}
	if r.Verdict != diagnose.Clean && !slices.Contains(marked, r.Findings[0].Places[0].Line) {
		t.Errorf("the first finding is on none of lines %v:\n%s", marked, report)
	}
	for _, word := range []string{"SimGrid", "smpirun", "--groups", "-555", "-666", "-444", "assumption"} {
		if strings.Contains(report, word) {
			t.Errorf("the report speaks of %s:\n%s", word, report)
		}
	}
	t.Log("\n" + report)
}

// four is a program of four ranks. In its lines, ME, LEFT and RIGHT are a rank and its neighbours in a ring.
func four(declarations string, ranks ...string) []string {
	all := []string{declarations}
	for r := range 4 {
		ring := strings.NewReplacer("ME", fmt.Sprint(r), "LEFT", fmt.Sprint((r+3)%4), "RIGHT", fmt.Sprint((r+1)%4))
		all = append(all, ring.Replace(ranks[min(r, len(ranks)-1)]))
	}
	return all
}

const (
	inFinalize = "finalize => stuck"
	inBarrier  = "barrier => stuck"
	truncated  = " => error=truncate;end status=15"
	teams      = "comm low 0,1;comm high 2,3"
	joinLow    = "comm_split color=0 key=ME => new=low;"
	joinHigh   = "comm_split color=1 key=ME => new=high;"
)

// The traces are those that a real MPI gives for mistakes that people report.
func TestRunsThatWentWrong(t *testing.T) {
	const mismatch = "fault collective-mismatch"
	for _, c := range []fullCase{
		{"allgather total", four("", "!allgather 5 20 int int"+truncated), mismatch, "for one rank's block"},
		{"gather total", four("", "!gather 5 20 0 int int", "gather 5 20 0 int int"), mismatch, "for one rank's block"},
		{"bcast count", four("", "bcast 120 0 int;"+inBarrier, "bcast 120 0 int;"+inBarrier,
			"!bcast 90 0 int"+truncated, "bcast 120 0 int => stuck"), mismatch, "rank 2 expects 90 × int"},
		{"bcast derived", four("type v vector(6,2,3,int)", "!bcast 1 0 v;"+inFinalize, "!bcast 6 0 int"+truncated),
			mismatch, "6 × int"},
		{"bcast size unknown", four("", "!bcast 50 0 int;barrier", "bcast 0 0 int;barrier"), mismatch, "50 × int"},
		{"bcast met by recv", four("", "bcast 10 0 int;"+inFinalize, "!recv 0 0 10 int => stuck"),
			"fault unmatched-recv", "never matches a collective"},
		{"bcast root absent", four("", "reduce 1 0 0 double op=sum => stuck", "!bcast 10 0 double => stuck"),
			mismatch, "rank 0 skips the bcast"},
		{"bcast wrong team", four(teams, joinLow+"!bcast 70 0 int;bcast 4 0 int;"+inFinalize,
			joinLow+"!bcast 70 0 int;bcast 4 0 int;"+inFinalize, joinHigh+"bcast 4 0 int"+truncated,
			joinHigh+"bcast 4 0 int => stuck"), mismatch, "call it on low"},
		{"early return", four("", "!allreduce 3 0 double => stuck", inFinalize, "!allreduce 3 0 double => stuck"),
			mismatch, "rank 1 skips the allreduce"},
		{"gather by two", four("", "!gather 1 1 0 int int => stuck",
			"gather 1 1 0 int int;sendRecv 4 0 4 0 int int => stuck", inBarrier),
			mismatch, "ranks 0 and 1 call gather"},
		{"scatterv remainder", four("",
			"!scatterv 3 3 2 2 2 0 int int"+truncated, "scatterv 0 0 0 0 2 0 int int => stuck"),
			mismatch, "3 × int"},
		{"reducescatter in place", four("", "!reducescatter_block 12 0 int inplace => stuck",
			"reducescatter_block 3 0 int inplace => stuck"), mismatch, "12 × int"},
		{"no stop message", four("", "send 1 1 1 int;recv any 2 1 int => from=1;send 1 9 0 int;"+inFinalize,

			"recv 0 any 1 int => tag=1;send 0 2 1 int;recv 0 any 1 int => tag=9;"+inFinalize, "!recv 0 any 1 int => stuck"),
			"fault unmatched-recv", "never sends it"},
		{"irecv too small", four("", "!irecv 1 77 8 byte req=q;wait req=q"+truncated, "send 0 77 16 byte;"+inBarrier,
			inBarrier), "fault truncation", "stuck: ranks 1"},
		{"wrong tag", four("", "send 1 0 4 int;"+inBarrier, "!recv 0 1 4 int => stuck", inBarrier),
			"fault unmatched-recv", "sends tag 0"},
		{"sendrecv tags", four("", "!sendRecv 4 RIGHT 4 LEFT int int stag=ME rtag=ME => stuck"),
			"fault unmatched-recv", "same tag"},
		{"small ring", four("", "!send RIGHT 5 100 int;recv LEFT 5 100 int"), "risky unsafe-buffering", ""},
		{"small ring that hung", four("", "!send RIGHT 5 100 int => stuck"), "fault deadlock", "cycle: 0 → 1 → 2 → 3"},
		{"send before irecv", four("", "irecv RIGHT 0 20000 double req=q;!send RIGHT 0 20000 double => stuck"),
			"fault deadlock", "cycle"},
		{"send past the end", four("", "send 1 0 4 int;"+inBarrier, "send 2 0 4 int;recv 0 0 4 int;"+inBarrier,
			"send 3 0 4 int;recv 1 0 4 int;"+inBarrier, "!send null 0 4 int raw=4 => error=rank;end status=6"),
			"fault invalid-argument", "MPI_PROC_NULL"},
		{"a rejected call beside a hang", []string{"", "!send null 0 1 int raw=4 => error=rank;end signal=6",
			"recv 1 0 1 int => stuck;end stopped"}, "fault invalid-argument deadlock", "MPI_PROC_NULL"},
		{"any tag steals", []string{"", "!recv any any 500 double => from=1 tag=0 bytes=4;irecv 1 0 1 int req=q;" +
			"wait req=q => stuck", "send 0 0 1 int;" + inBarrier, "send 0 1 30 double;" + inBarrier},
			"fault type-mismatch", "Name the tag"},
		{"probe, then any", []string{"", "probe any any => from=1 tag=1;!recv any any 10 int" + truncated,
			"send 0 1 10 int;" + inFinalize, "send 0 2 20 int;" + inFinalize},
			"fault truncation wildcard-race wildcard-race", "probe's status"},
		{"probe, then any, survived", []string{"",
			"probe any any => from=1 tag=1;!recv any any 10 int => from=1 tag=1;" +
				"probe any any => from=2 tag=2;recv any any 20 int => from=2 tag=2", "send 0 1 10 int", "send 0 2 20 int"},
			"risky wildcard-race wildcard-race", "probe's status"},
		{"a race that starves", []string{"", "!recv any 0 1 int => from=1;recv 1 0 1 int => stuck",
			"send 0 0 1 int;" + inFinalize, "send 0 0 1 int;" + inFinalize}, "fault wildcard-race", "starves"},

		{"abort", four("", inBarrier, "!abort 3", "recv any 0 1 int => stuck", "compute 1;end stopped"),
			"fault crash", "rank 1 calls MPI_Abort with code 3"},
		{"segmentation fault", four("", "recv 2 0 1 int => stuck;end signal=15", inBarrier,
			"!send 0 7 1 int;end signal=11", inBarrier), "fault crash",
			"rank 2 is killed by signal 11 (SIGSEGV) after"},
		{"exit without finalize", four("", "!barrier;end status=0", "barrier"), "fault crash", "exits with status 0"},
		{"rejected for a reason that the trace lacks", []string{"", "!send 1 0 1 int => error=buffer;end status=1",
			"recv 0 0 1 int => stuck"}, "fault invalid-argument", "MPI_ERR_BUFFER"},
		{"an unused buffer is refused", []string{"type none contiguous(0,int)",
			"Win_fence;!Put 1 0 1 none => error=buffer;Win_fence", "Win_fence;Win_fence"},
			"risky invalid-argument", "pass any valid address"},
		{"a needed buffer is refused", []string{"",
			"Win_fence;!Put 1 0 1 int => error=buffer;Win_fence", "Win_fence;Win_fence"},
			"fault invalid-argument", "MPI_ERR_BUFFER"},
		{"the library aborts in a call", []string{"", "!barrier => stuck;end signal=6", "barrier => stuck"},
			"fault crash", "may not implement it"},
		{"rejected, and the run went on", []string{"", "!bsend 1 0 1 int => error=buffer;send 1 0 1 int",
			"recv 0 0 1 int"}, "fault invalid-argument", "MPI_ERR_BUFFER"},
		{"stopped while computing", four("", "recv 1 0 1 int => stuck", "!compute 1;end stopped", inBarrier),
			"inconclusive incomplete-trace", "outside MPI"},
		{"killed unseen", four("", inBarrier, "!compute 1;end stopped", inBarrier),
			"inconclusive incomplete-trace", "a rank that was killed"},
		{"stopped in a transfer", []string{"", "!send 1 0 1 int => stuck", "recv 0 0 1 int => stuck"},
			"inconclusive incomplete-trace", "could still return"},
		{"stopped in a collective", four("", "!"+inBarrier), "inconclusive incomplete-trace", "could still return"},
		{"stopped with a hang beside it", four("", "!recv 1 0 1 int => stuck", "recv 0 0 1 int => stuck",
			"compute 1;end stopped"), "fault deadlock", ""},
		{"any source may hear from a running rank", []string{"", "recv any 0 1 int => stuck", "recv 0 0 1 int => stuck",
			"!compute 1;end stopped"}, "inconclusive incomplete-trace", ""},
		{"polls for what never comes", []string{"", "!irecv 1 0 1 int req=q;test req=q => done=no polls=99;end stopped",
			inFinalize}, "fault unmatched-recv", ""},
		{"probe for another tag", []string{"", "!probe 1 3 => stuck", "send 0 4 1 int"}, "fault unmatched-recv",
			"expects a message from rank 1 with tag 3, but rank 1 sends tag 4"},
		{"probes wait for each other", four("", "!probe LEFT 0 => stuck"), "fault deadlock", "probe from rank 3"},
		{"waits on buffered sends", four("", "isend RIGHT 0 1 int req=q;!wait req=q => stuck"), "fault deadlock", ""},
	} {
		t.Run(c.name, c.run)
	}
}

func TestCommunicatorsAndRequests(t *testing.T) {
	const (
		mismatch = "fault collective-mismatch"
		twins    = "comm a 0-3;comm b 0-3"
		inter    = "comm i 0,1/2,3"
		ring     = " int int sources=LEFT dests=RIGHT"
	)
	for _, c := range []fullCase{
		{"teams", four(teams, joinLow+"barrier comm=low", joinLow+"barrier comm=low",
			joinHigh+"bcast 1 1 int comm=high"),
			"clean", ""},
		{"a message on another communicator", []string{"comm back 1,0", "send 1 0 1 int", "!recv 0 0 1 int comm=back"},
			"fault unmatched-recv", "sends it on world"},
		{"ranks have their own numbers", []string{"comm back 1,0", "", "!recv 0 0 1 int comm=back"},
			"fault unmatched-recv", "World rank 0 is rank 1 in back"},
		{"one collective on two communicators", four(twins, "barrier comm=a", "!barrier comm=b", "barrier comm=a"),
			mismatch, "rank 1 calls barrier on b where rank 0 calls it on a"},
		{"the same in a run that hung", four(twins, "barrier comm=a => stuck", "!barrier comm=b => stuck",
			"barrier comm=a => stuck"), mismatch, "rank 1 calls barrier on b"},
		{"a constructor is skipped", four("comm a 0-3", "!comm_dup => new=a", "", "comm_dup => new=a"),
			mismatch, "skips"},
		{"another constructor", four("comm a 0-3", "!comm_create => new=a", "comm_dup => new=a"), mismatch, ""},
		{"a colour is not its communicator's", four(teams, "!"+joinLow, "comm_split color=2 key=1 => new=low",
			joinHigh),
			mismatch, "colour 2"},
		{"keys give another order", four(teams, "!comm_split color=0 key=5 => new=low", joinLow, joinHigh),
			mismatch, "key 5 before"},
		{"operations", four("", "allreduce 1 0 int op=sum", "!allreduce 1 0 int op=max", "allreduce 1 0 int op=sum"),
			mismatch, "op max"},
		{"in place on one rank", four("", "!allreduce 1 0 int inplace", "allreduce 1 0 int"), mismatch, "MPI_IN_PLACE"},
		{"in place at the root", four("", "gather 0 2 0 int int inplace", "gather 2 0 0 int int"), "clean", ""},
		{"in place off the root", four("", "reduce 1 0 0 int", "!reduce 1 0 0 int inplace"),
			"fault invalid-argument", "only the root"},
		{"a root that sends nothing", four("", "!gather 0 2 0 int int", "gather 2 0 0 int int"), mismatch, ""},
		{"neighbours", four("", "neighbor_alltoall 2 2"+ring), "clean", ""},
		{"neighbours' amounts", four("", "!neighbor_alltoall 2 3"+ring, "neighbor_alltoall 2 2"+ring),
			mismatch, "3 × int"},
		{"a neighbour on one side", four("", "!neighbor_alltoall 2 2 int int sources=3,2 dests=1",
			"neighbor_alltoall 2 2"+ring), mismatch, "has rank 2 as a source"},
		{"between groups", four(inter, "bcast 2 root int comm=i;allgather 1 3 int int comm=i",
			"bcast 9 null int comm=i;allgather 1 3 int int comm=i",
			"bcast 2 0 int comm=i;allgather 3 1 int int comm=i"),
			"clean", ""},
		{"two roots", four(inter, "bcast 2 root int comm=i", "!bcast 2 root int comm=i", "bcast 2 0 int comm=i"),
			mismatch, "MPI_ROOT"},
		{"a null communicator", four("", "!barrier comm=null", ""), "fault invalid-argument", "MPI_COMM_NULL"},
		{"a freed type", []string{"", "!send 1 0 1 int type=freed:t", "recv 0 0 1 int"},
			"fault invalid-argument", "last use"},

		{"a name is used again", []string{"", "!isend 1 0 1 int req=q;isend 1 1 1 int req=q;wait req=q",
			"recv 0 0 1 int;recv 0 1 1 int"}, "risky request-leak", "another request in its place"},
		{"a name that nothing made", []string{"", "!wait req=q"}, "fault bad-wait", "request q"},
		{"cancelled, freed and inactive", []string{"", "irecv 1 9 1 int req=c;cancel req=c;wait req=c => cancelled;" +
			"isend 1 0 1 int req=f;request_free req=f;send_init 1 5 1 int req=p;wait req=p",
			"recv 0 0 1 int"}, "clean", ""},
		{"a cancel beside a fault", []string{"", "irecv 1 9 1 int req=c;cancel req=c;wait req=c;!send 1 0 1 int", ""},
			"fault unmatched-send", ""},
		{"started twice", []string{"", "send_init 1 0 1 int req=p;start req=p;!start req=p;wait req=p",
			"recv 0 0 1 int;recv 0 0 1 int"}, "fault invalid-argument", "still active"},
		{"probes race", []string{"", "!probe any 0 => from=2;recv 2 0 1 int;probe any 0 => from=1;recv 1 0 1 int",
			"send 0 0 1 int", "send 0 0 1 int"}, "risky wildcard-race", "it was rank 2"},
		{"matched probes race", []string{"", "!mprobe any 0 msg=m => from=2;mrecv 1 int msg=m;" +
			"mprobe any 0 msg=m => from=1;mrecv 1 int msg=m", "send 0 0 1 int",
			"send 0 0 1 int"}, "risky wildcard-race", ""},
		{"no race across communicators", []string{"comm a 0-2", "recv any 0 1 int => from=1;recv any 0 1 int comm=a",
			"send 0 0 1 int", "send 0 0 1 int comm=a"}, "clean", ""},
		{"an unsupported call", four("", "!unsupported MPI_Comm_spawn", ""), "inconclusive incomplete-trace", "spawn"},
		{"it may be the partner", []string{"", "unsupported MPI_Psend_init", "!recv 0 0 1 int"},
			"inconclusive unmatched-recv", "MPI_Psend_init"},
		{"but not of other ranks", four("", "unsupported MPI_Psend_init", "!recv 2 0 1 int", ""),
			"fault unmatched-recv", ""},
		{"threads", []string{"", "!recv 1 0 1 int;send 1 0 1 int thread=1", "recv 0 0 1 int;send 0 0 1 int"},
			"inconclusive deadlock", "threads of rank 0"},
	} {
		t.Run(c.name, c.run)
	}
}
