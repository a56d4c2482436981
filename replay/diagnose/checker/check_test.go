package checker_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/platform"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

// program has each rank's actions between commas. A rank ends with finalize unless its last is "…".
func program(ranks ...string) string {
	var text strings.Builder
	for r, actions := range ranks {
		actions = strings.TrimSuffix("init,"+actions+",finalize", ",…,finalize")
		for action := range strings.SplitSeq(actions, ",") {
			action = strings.TrimSpace(action)
			if action != "" {
				fmt.Fprintln(&text, r, action)
			}
		}
	}
	return text.String()
}

func loop(n int, actions string) string { return strings.Repeat(actions+",", n) }

// recorded marks a rank's lines as the recorder's, as only it writes peer -333.
const recorded = "send -333 0 1 1,"

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		name  string
		ranks []string
		// want is the verdict, then the kind and the culprit's line of each finding.
		want    string
		mention string
	}{
		{"hung: both receive", []string{"recv 1 0 1 1,…", "recv 0 0 1 1,…", "barrier,…"},
			"fault; deadlock 0 recv 1 0 1 1", "stuck: rank 2 in barrier"},
		{"hung: sends that we would buffer", []string{"send 1 0 1 -1,…", "send 0 0 1 -1,…"},
			"fault; deadlock 0 send 1 0 1 -1", "whatever its size"},
		{"hung: wrong tag", []string{"send 1 7 1 1,barrier,…", "recv 0 8 1 1,…"},
			"fault; unmatched-recv 1 recv 0 8 1 1", "with tag 8, but rank 0 sends tag 7 at line 2"},
		{"hung: a barrier that one rank passes by", []string{"barrier,…", "", "barrier,…"},
			"fault; collective-mismatch 1 finalize", ""},
		{"hung: two and two in different collectives",
			[]string{"barrier,…", "barrier,…", "allreduce 1 0 0,…", "allreduce 1 0 0,…"},
			"fault; collective-mismatch 2 allreduce 1 0 0", ""},
		{"hung: any source with no sender left", []string{"recv -333 0 1 1,recv -333 0 1 1,…", "send 0 0 1 1"},
			"fault; unmatched-recv 0 recv -333 0 1 1", "no rank has one left"},
		{"hung: everyone receives from any source",
			[]string{"recv -333 0 1 1,…", "recv -333 0 1 1,…", "recv -333 0 1 1,…"},
			"fault; deadlock 0 recv -333 0 1 1", "any of ranks"},
		{"hung by a race that our replay wins",
			[]string{"recv -333 0 1 1,recv 1 0 1 1,…", "compute 1e9,send 0 0 1 1", "send 0 0 1 1"},
			"fault; wildcard-race 0 recv -333 0 1 1", "where the recorded run hung"},
		{"the sender's record is cut short", []string{"recv 1 0 1 1", "compute 1,…"},
			"inconclusive; unmatched-recv 0 recv 1 0 1 1", "cut short"},
		{"all records are cut short", []string{"recv 1 0 1 1,…", "compute 1,…"},
			"inconclusive; unmatched-recv 0 recv 1 0 1 1", "cut short"},
		{"cut after an isend", []string{"isend 0 0 100000 1,…", ""},
			"inconclusive; unmatched-send 0 isend 0 0 100000 1", "cut short"},
		{"cut after both have posted", []string{"irecv 1 0 1 1,…", "irecv 0 0 1 1,…"},
			"inconclusive; unmatched-recv 0 irecv 1 0 1 1", "cut short"},
		{"cut after an ibarrier", []string{"ibarrier,…", "compute 1,…"}, "inconclusive; collective-mismatch 0 ibarrier",
			"cut short"},
		{"a cut gives a wildcard the wrong message",
			[]string{"recv -555 0 1 1,send 2 0 1 1,recv 2 0 9 0", "compute 1,…", "send 0 0 9 0,recv 0 0 1 1"},
			"inconclusive; unmatched-recv 0 recv -555 0 1 1", "cut short"},
		{"one cut is one finding", []string{"send 1 0 1 1,recv 1 0 1 1,barrier", "compute 1,…", "barrier"},
			"inconclusive; unmatched-send 0 send 1 0 1 1", "as a result, rank 0 has no partner for its recv"},

		{"any source waits behind a cycle", []string{"recv -555 0 1 1,send 3 0 1 1,recv -555 0 1 1",
			"recv 2 1 1 1,send 2 1 1 1,send 0 0 1 1", "recv 1 1 1 1,send 1 1 1 1", "recv 0 0 1 1,send 0 0 1 1"},
			"fault; deadlock 1 recv 2 1 1 1", "stuck: ranks 0 and 3"},
		{"a rank waits for itself", []string{"Ssend 0 0 1 1,recv 0 0 1 1"}, "fault; deadlock 0 Ssend 0 0 1 1",
			"waits for itself"},
		{"waitAny with nothing to finish", []string{"irecv 1 0 1 1,irecv 1 1 1 1,waitAny 2,send 1 0 1 1,waitAny 2",
			"recv 0 0 1 1,send 0 0 1 1,send 0 1 1 1"},
			"fault; deadlock 0 waitAny 2", ""},
		{"a non-blocking collective in a cycle",
			[]string{"ibarrier,wait -333 -333 -779,send 1 0 1 1", "recv 0 0 1 1,ibarrier,wait 0 0 -779"},
			"fault; deadlock 1 recv 0 0 1 1", ""},
		{"a waitall with null entries", []string{"irecv 1 9 1 1,isend 1 0 1 1,waitall 8,send 1 1 1 1,waitall 8",
			"recv 0 0 1 1,recv 0 1 1 1,send 0 9 1 1"},
			"inconclusive; deadlock 0 waitall 8", "null entries"},
		{"a waitall without",
			[]string{"irecv 1 9 1 1,isend 1 0 1 1,waitall 2,send 1 1 1 1", "recv 0 0 1 1,recv 0 1 1 1,send 0 9 1 1"},
			"fault; deadlock 0 waitall 2", ""},

		{"a skipped send looks like a cycle", []string{"send 1 0 1 1,barrier,barrier,send 1 0 1 1,barrier",
			"recv 0 0 1 1,barrier,recv 0 0 2 1,barrier,recv 0 0 1 1,barrier"},
			"fault; unmatched-recv 1 recv 0 0 2 1", "only 2 sends for its 3 receives"},
		{"a skipped receive truncates the next",
			[]string{"send 1 0 9 1,send 1 0 5 1,send 1 0 3 1", "recv 0 0 5 1,recv 0 0 3 1"},
			"fault; unmatched-send 0 send 1 0 9 1", "as a result"},
		{"wrong destination", []string{"send 2 0 1 1", "recv 0 0 1 1", "", ""}, "fault; unmatched-recv 1 recv 0 0 1 1",
			"Correct the destination"},
		{"a wrong peer in a sendRecv", []string{"sendRecv 1 2 1 2 1 1", "sendRecv 1 2 1 0 1 1", "sendRecv 1 0 1 1 1 1"},
			"fault; unmatched-recv 1 sendRecv 1 2 1 0 1 1", ""},
		{"a sendRecv skipped once", []string{loop(3, "sendRecv 1 1 1 1 1 1"), loop(2, "sendRecv 1 0 1 0 1 1")},
			"fault; unmatched-recv 0 sendRecv 1 1 1 1 1 1", ""},
		{"a swap has no ends", []string{"sendRecv 1 1 1 1 1 1", ""}, "fault; unmatched-recv 0 sendRecv 1 1 1 1 1 1",
			"fault: 1 error;"},
		{"nor has a ring", []string{"sendRecv 1 1 1 2 1 1", "", "sendRecv 1 0 1 1 1 1"},
			"fault; unmatched-recv 2 sendRecv 1 0 1 1 1 1", ""},
		{"a skipped irecv", []string{"send 1 0 1 1", "wait 0 1 0"}, "fault; bad-wait 1 wait 0 1 0",
			"as a result, rank 0 has no partner"},
		{"a skipped irecv that is polled", []string{"send 1 0 1 1", "test 0 1 0,wait 0 1 0"},
			"fault; bad-wait 1 test 0 1 0", "(2 times)"},
		{"hung by a skipped isend", []string{"wait 0 1 0,barrier,…", "recv 0 0 1 1,…"}, "fault; bad-wait 0 wait 0 1 0",
			"stuck: rank 1"},
		{"a skipped isend", []string{"wait 0 1 0", "recv 0 0 1 1"}, "fault; bad-wait 0 wait 0 1 0", "stuck: rank 1"},
		{"a skipped wait in a loop", []string{"isend 1 0 1 1,wait 0 1 0,isend 1 0 2 1," +
			loop(3, "isend 1 0 3 1,wait 0 1 0"), loop(5, "recv 0 0 9 1")},
			"risky; request-leak 0 isend 1 0 2 1", "left over"},
		{"a last wait is missing from a pipeline",
			[]string{"isend 1 0 1 1,isend 1 0 2 1,wait 0 1 0,isend 1 0 3 1,wait 0 1 0", loop(3, "recv 0 0 9 1")},
			"risky; request-leak 0 isend 1 0 3 1", ""},
		{"the first reply is skipped",
			[]string{loop(5, "send 1 0 1 1,recv 1 0 1 1"), "recv 0 0 1 1," + loop(4, "recv 0 0 1 1,send 0 0 1 1")},
			"fault; unmatched-recv 0 recv 1 0 1 1", "t.txt:3: error"},
		{"a request is sent twice", []string{"send 1 0 1 1,recv 1 0 1 1,send 1 0 1 1," +
			loop(4, "send 1 0 1 1,recv 1 0 1 1"), loop(5, "recv 0 0 1 1,send 0 0 1 1")},
			"fault; unmatched-send 0 send 1 0 1 1", "t.txt:5: error"},
		{"a negative count on all ranks", []string{"alltoall -1 -1 0 0", "alltoall -1 -1 0 0"},
			"fault; invalid-argument 0 alltoall -1 -1 0 0", ""},
		{"the root of a scatter expects another count", []string{"scatter 2 3 0 1 1", "scatter 2 2 0 1 1"},
			"fault; collective-mismatch 0 scatter 2 3 0 1 1", ""},
		{"the partner starts persistent requests", []string{"recv 1 0 1 1", "Startall,waitall 1"},
			"inconclusive; unmatched-recv 0 recv 1 0 1 1", "Startall"},
		{"a wait with the wrong key", []string{"isend 1 0 1 1,wait 0 1 5", "recv 0 0 1 1"},
			"fault; bad-wait 0 wait 0 1 5", "may be the request meant"},

		{"one of many like collectives is skipped", []string{
			loop(3, "send 1 0 1 1,allreduce 1 0 0"), "recv 0 0 1 1,Ssend 2 0 1 1," +
				loop(2, "recv 0 0 1 1,Ssend 2 0 1 1,allreduce 1 0 0"), loop(3, "recv 1 0 1 1,allreduce 1 0 0")},
			"fault; collective-mismatch 1 recv 0 0 1 1", "rank 1 skips the allreduce"},
		{"one of many like collectives is repeated", []string{
			loop(3, "recv 1 0 1 1,barrier"), "barrier," + loop(3, "send 0 0 1 1,send 2 0 1 1,barrier"),
			loop(3, "recv 1 0 1 1,barrier")},
			"fault; collective-mismatch 1 barrier", "t.txt:10: error: rank 1 calls an extra barrier"},
		{"groups that differ only in how often they meet", []string{
			loop(2, "barrier,barrier,send 2 0 1 1,recv 2 0 1 1"), loop(4, "barrier"),
			loop(2, "barrier,recv 0 0 1 1,send 0 0 1 1"), loop(2, "barrier")},
			"inconclusive; collective-mismatch 2 finalize", "--groups 0,1/2,3"},
		{"persistent receives are no wildcards",
			[]string{"Start 0 0 4 1,Start 0 0 4 1,waitall 2", "send 0 0 1 1", "send 0 0 1 1"}, "clean", ""},
		{"a rank leaves the loop early",
			[]string{loop(3, "send 1 0 1 1,barrier"), "recv 0 0 1 1,barrier", loop(3, "barrier")},
			"fault; collective-mismatch 1 finalize", "as a result, rank 0 has no partner"},
		{"a record that ends early but replays", []string{"barrier", "barrier,…"}, "clean", "ends without finalize"},
		{"two collectives in the other order",
			[]string{"bcast 1 0 1,barrier", "bcast 1 0 1,barrier", "barrier,bcast 1 0 1"},
			"fault; collective-mismatch 2 barrier", "bcast of rank 2 comes too late"},
		{"the root is the odd rank", []string{"bcast 4 0 1", "bcast 5 0 1", "bcast 5 0 1"},
			"fault; collective-mismatch 0 bcast 4 0 1", ""},
		{"every rank is its own root", []string{"bcast 1 0 1", "bcast 1 1 1", "bcast 1 2 1", "bcast 1 3 1"},
			"fault; collective-mismatch 1 bcast 1 1 1", ""},
		{"blocking meets non-blocking", []string{"barrier", "barrier", "ibarrier,wait 1 1 -779"},
			"fault; collective-mismatch 2 ibarrier", ""},
		{"ignored and in-place arguments",
			[]string{"gatherv 0 3 2 2 0 1 1", "gatherv 2 7 7 7 0 1 0", "gatherv 8 0 0 0 0 6 -1"}, "clean", ""},
		{"a pair type is its elements", []string{"send 1 0 3 34", "recv 0 0 6 1"}, "clean", ""},
		{"in a collective too", []string{"bcast 3 0 34", "bcast 6 0 1"}, "clean", ""},
		{"rows and columns", []string{
			"allreduce 1 0 0,allreduce 3 0 0", "allreduce 1 0 0,allreduce 4 0 0", "allreduce 2 0 0,allreduce 3 0 0",
			"allreduce 2 0 0,allreduce 4 0 0"},
			"inconclusive; collective-mismatch 2 allreduce 2 0 0", "sub-communicators"},
		{"short count lists", slices.Repeat([]string{"allgatherv 2 2 2 1 1"}, 6),
			"inconclusive; collective-mismatch 0 allgatherv 2 2 2 1 1", "--groups 0,1/2,3/4,5"},
		{"an odd rank within a group", []string{"barrier,barrier", "barrier,barrier", "bcast 1 0 1,bcast 2 0 1",
			"bcast 1 0 1,bcast 3 0 1", "bcast 1 0 1,bcast 2 0 1"},
			"fault; collective-mismatch 3 bcast 3 0 1; collective-mismatch 0 barrier", "--groups 0,1/2-4"},
		{"a fault beside sub-communicators",
			[]string{"barrier,send 1 0 9 1", "barrier,recv 0 0 1 1", "allreduce 1 0 0", "allreduce 1 0 0"},
			"fault; truncation 1 recv 0 0 1 1; collective-mismatch 2 allreduce 1 0 0", ""},

		{"a bcast that must not synchronise", []string{"bcast 1 0 1,send 1 0 1 1", "recv 0 0 1 1,bcast 1 0 1"},
			"risky; unsafe-buffering 0 bcast 1 0 1", "if the collective synchronises"},
		{"unsafe in a loop", []string{loop(20, "send 1 0 1 0,recv 1 0 1 0"), loop(20, "send 0 0 1 0,recv 0 0 1 0")},
			"risky; unsafe-buffering 0 send 1 0 1 0", "8,192 × double (65,536 B) (20 times)"},
		{"only the small send is buffered",
			[]string{"send 1 0 100000 0,recv 1 0 1 0", "send 0 0 1 0,recv 0 0 100000 0"},
			"risky; unsafe-buffering 1 send 0 0 1 0", "when the message reaches"},
		{"a large send across a bcast", []string{"bcast 1 0 1,recv 1 0 100000 0", "send 0 0 100000 0,bcast 1 0 1"},
			"risky; unsafe-buffering 0 bcast 1 0 1", "if the collective synchronises"},
		{"buffered on purpose", []string{"bsend 1 0 1 0,recv 1 0 1 0", "bsend 0 0 1 0,recv 0 0 1 0"}, "clean", ""},

		{"time alone orders the senders",
			[]string{loop(2, "recv -555 0 1 1"), "send 0 0 1 1", "compute 1e12,send 0 0 1 1"},
			"risky; wildcard-race 0 recv -555 0 1 1", ""},
		{"a message orders the senders", []string{"recv -555 0 1 1,send 3 1 1 1,recv -555 0 1 1", "send 0 0 1 1",
			"recv 3 1 1 1,send 0 0 1 1", "recv 0 1 1 1,send 2 1 1 1"}, "clean", ""},
		{"a synchronous send orders them", []string{loop(2, "recv -555 0 1 1"), "Ssend 0 0 1 1,send 2 1 1 1",
			"recv 1 1 1 1,send 0 0 1 1"}, "clean", ""},
		{"a standard send does not",
			[]string{loop(2, "recv -555 0 1 1"), "send 0 0 1 1,send 2 1 1 1", "recv 1 1 1 1,send 0 0 1 1"},
			"risky; wildcard-race 0 recv -555 0 1 1", ""},
		{"a bcast from the receiver orders them", []string{"recv -555 0 1 1,bcast 1 0 1,recv -555 0 1 1",
			"send 0 0 1 1,bcast 1 0 1", "bcast 1 0 1,send 0 0 1 1"}, "clean", ""},
		{"a reduce to it does not", []string{"recv -555 0 1 1,reduce 1 0 0 1,recv -555 0 1 1",
			"send 0 0 1 1,reduce 1 0 0 1", "reduce 1 0 0 1,send 0 0 1 1"},
			"risky; wildcard-race 0 recv -555 0 1 1", ""},
		{"a pending receive spans a barrier", []string{"irecv -555 0 1 1,barrier,waitall,recv -555 0 1 1",
			"send 0 0 1 1,barrier", "barrier,send 0 0 1 1"},
			"risky; wildcard-race 0 irecv -555 0 1 1", ""},
		{"the last test of a loop has succeeded",
			[]string{loop(2, "irecv -555 0 1 1,test -555 0 0,test -555 0 0,barrier"),
				"compute 1e9,send 0 0 1 1,barrier,barrier", "barrier,send 0 0 1 1,barrier"}, "clean", ""},
		{"so has the last testany", []string{loop(2, "irecv -555 0 1 1,testany,testany,barrier"),
			"compute 1e9,send 0 0 1 1,barrier,barrier", "barrier,send 0 0 1 1,barrier"}, "clean", ""},
		{"a test before a wait need not",
			[]string{"irecv -555 0 1 1,test -555 0 0,barrier,wait -555 0 0,recv -555 0 1 1",
				"compute 1e9,send 0 0 1 1,barrier", "barrier,send 0 0 1 1"}, "risky; wildcard-race 0 irecv -555 0 1 1",
			""},
		{"an earlier receive takes the rival",
			[]string{"irecv 2 0 1 1,recv -555 0 1 1,waitall", "send 0 0 1 1", "compute 1e9,send 0 0 1 1"}, "clean", ""},
		{"a race truncates", []string{"recv -555 0 1 1,recv -555 0 9 1", "compute 1e9,send 0 0 1 1", "send 0 0 9 1"},
			"fault; wildcard-race 0 recv -555 0 1 1", "wrong message"},
		{"a race starves in every turn", []string{loop(50, "recv -555 0 1 1,recv 1 0 1 1,barrier"),
			loop(50, "send 0 0 1 1,barrier"), loop(50, "compute 1e9,send 0 0 1 1,barrier")},
			"fault; wildcard-race 0 recv -555 0 1 1", "starves"},
		{"the recorded run chose another sender",
			[]string{"recv -333 0 1 1,recv 1 0 1 1", "send 0 0 1 1", "compute 1e9,send 0 0 1 1"},
			"inconclusive; wildcard-race 0 recv -333 0 1 1", "does not say which sender"},
		{"no sender's choice makes room",
			[]string{loop(2, "recv -333 0 1 1"), "send 0 0 1 1", "compute 1e9,send 0 0 2 1"},
			"fault; truncation 0 recv -333 0 1 1; wildcard-race 0 recv -333 0 1 1", ""},
		{"a wildcard receive is skipped in a loop", []string{"recv -555 0 9 1,barrier,barrier,recv -555 0 9 1,barrier",
			"send 0 0 1 1,barrier,barrier,send 0 0 3 1,barrier", "barrier,send 0 0 2 1,barrier,barrier"},
			"fault; unmatched-send 2 send 0 0 2 1", ""},
		{"a skipped barrier is no race", []string{"recv -555 0 1 1,barrier,recv -555 0 1 1,barrier",
			"send 0 0 1 1,barrier,barrier", "send 0 0 1 1,barrier"},
			"fault; collective-mismatch 2 finalize", ""},
		{"a harmless race excuses nothing", []string{loop(2, "recv -555 0 1 1") + "recv 1 1 1 1,send 1 1 1 1",
			"send 0 0 1 1,recv 0 1 1 1,send 0 1 1 1", "send 0 0 1 1"},
			"fault; deadlock 0 recv 1 1 1 1; wildcard-race 0 recv -555 0 1 1", ""},
		{"two solvers with like calls", []string{
			recorded + "barrier,send 2 0 1 1", "barrier,send 3 0 1 1", "recv 0 0 1 1,barrier", "recv 1 0 1 1,barrier"},
			"inconclusive; deadlock 2 recv 0 0 1 1", "sub-communicators"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := check(t, tracetest.Parse(t, program(c.ranks...)))
			got := r.Verdict.String()
			for _, f := range r.Findings {
				got += fmt.Sprintf("; %v %s", f.Kind, f.Places[0].Text)
			}
			if text := r.Text(""); got != c.want || !strings.Contains(text, c.mention) {
				t.Errorf("got %q, want %q with %q:\n%s", got, c.want, c.mention, text)
			}
		})
	}
}

func TestATraceWithoutInitIsNotCutShort(t *testing.T) {
	if r := check(t, tracetest.Parse(t, "0 recv 1 0 1 1\n1 compute 1\n")); r.Verdict != diagnose.Fault {
		t.Error(r.Summary())
	}
}

func TestCycleIsApartFromTheRanksBehindIt(t *testing.T) {
	r := check(t, tracetest.Parse(t, program("barrier", "recv 3 0 1 1,send 3 0 1 1,send 2 0 1 1,barrier",
		"recv 1 0 1 1,barrier", "barrier,send 1 0 1 1,recv 1 0 1 1")))
	var got []string
	for _, waits := range [][]diagnose.Wait{r.Findings[0].Cycle, r.Findings[0].Behind} {
		for _, w := range waits {
			got = append(got, fmt.Sprint(w.Rank, " ", w.What, " ", w.For))
		}
		got = append(got, "|")
	}
	want := "1 recv from rank 3 with tag 0 [3] 3 barrier [1 2] | 0 barrier [1 2] 2 recv from rank 1 with tag 0 [1] |"
	if strings.Join(got, " ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func TestText(t *testing.T) {
	r := check(t, tracetest.Parse(t, program("location a.c 3,send 1 0 3 2 # \x1b[2J", "recv 0 0 2 2")))
	want := `t.txt:6: error: rank 1 has room for 2 × char (2 B), but rank 0 sends 3 × char (3 B) with tag 0 [truncation]
     6 | 1 recv 0 0 2 2
a.c:3: note: rank 0: sends it
         t.txt:3  0 send 1 0 3 2 # �[2J
  hint: Make the receive at least as large as the send.

fault: 1 error; the replay does not finish (2 ranks, 6 actions)
To debug it: rankstep t.txt -x 'finding 1'
`
	if got := r.CauseText("rankstep t.txt"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestJSONOfUnreadableInput(t *testing.T) {
	got, err := json.Marshal(diagnose.FromError(errors.New("no such file")))
	want := `{"verdict":"unreadable","ranks":0,"actions":0,"completed":false,` +
		`"findings":[{"kind":"bad-line","severity":"error",` +
		`"message":"no such file","hint":"","count":1,"places":[],"stops":true}],"assumptions":[],"notes":[]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestExitStatus(t *testing.T) {
	for verdict, want := range map[diagnose.Verdict][2]int{
		diagnose.Clean: {0, 0}, diagnose.Risky: {0, 1}, diagnose.Fault: {1, 1}, diagnose.Unreadable: {2, 2},
		diagnose.Inconclusive: {3, 3},
	} {
		if got := [2]int{verdict.ExitStatus(false), verdict.ExitStatus(true)}; got != want {
			t.Errorf("%v exits with %v, want %v", verdict, got, want)
		}
	}
}

func TestExplainBlamesThePlatformForAnEndlessAction(t *testing.T) {
	config := replay.DefaultConfig(1)
	config.Platform = platform.Uniform(1, 1e-300, platform.DefaultBandwidth, platform.DefaultLatency)
	engine := replay.MustNew(tracetest.Parse(t, program("compute 1e99")), config)
	engine.Run(context.Background())
	if r, err := checker.Explain(t.Context(), engine); err != nil || r.Verdict != diagnose.Unreadable ||
		r.Findings[0].Places[0].Line != 2 {
		t.Errorf("got %+v, %v", r, err)
	}
}

// countdown is a context that is cancelled once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingAtAnyPoint(t *testing.T) {
	for _, m := range mutations {
		s := newSubject(t, correct(2), 2)
		m.plant(s)
		tr := tracetest.Parse(t, replaytest.FromRanks(s.lines...).String())
		for n := 0; ; n++ {
			ctx := &countdown{t.Context(), n}
			r, err := checker.Check(ctx, tr, replay.DefaultConfig(tr.Ranks()))
			if (r == nil) != (ctx.left < 0) || (err != nil) != (ctx.left < 0) {
				t.Fatalf("%s, cancelled at %d: got %v, %v", m.name, n, r, err)
			}
			if err == nil {
				break
			}
		}
	}
}

// Whatever lines are lost, doubled or swapped, the report must agree with the replay.
func TestReportAgreesWithTheReplay(t *testing.T) {
	for seed := range uint64(15 * *mutants) {
		s := newSubject(t, replaytest.Random(seed, replaytest.Options{Ranks: 2 + int(seed%5), Phases: 10}), seed)
		for range 1 + s.IntN(3) {
			r := s.IntN(len(s.lines))
			lines := s.lines[r]
			switch i, j := s.IntN(len(lines)), s.IntN(len(lines)); s.IntN(4) {
			case 0:
				lines[i] = "compute 1"
			case 1:
				lines[i] = lines[j]
			case 2:
				lines[i], lines[j] = lines[j], lines[i]
			default:
				s.lines[r] = lines[:i+1]
			}
		}
		for _, header := range []string{"", "# recorded by SimGrid\n"} {
			tr := tracetest.Parse(t, header+replaytest.FromRanks(s.lines...).String())
			checkReport(t, check(t, tr), replaytest.Finish(replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))))
		}
	}
}

func TestALineCutOffByAnAbortAccusesNobody(t *testing.T) {
	dir := t.TempDir()
	for i, text := range []string{"0 init\n0 send 1 7 300 1\n0 finalize\n", "1 init\n1 recv 0 7 30"} {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("1800000000.2_rank-%d.txt",
			i+1)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if r := checkFile(t, dir); r.Verdict != diagnose.Inconclusive || cause(r, "") != "truncation" {
		t.Error(r.Summary())
	}
}
