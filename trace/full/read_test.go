package full_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

const (
	header = "# rankstep trace 1\n"
	// preamble has five lines.
	preamble = header + "ranks 4\ncomm even 2,0\ncomm bridge 0/3-1\ntype col vector(3, 2, 4, int)\n"
)

func lines(text string) string { return strings.ReplaceAll(text, "; ", "\n") + "\n" }

// describe shows what is not zero in an action.
func describe(tr *trace.Trace, ref trace.Ref) string {
	a := tr.Action(ref)
	d, parts := a.Details(), []string{a.Kind.String()}
	add := func(set bool, format string, args ...any) {
		if set {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(a.Comm != trace.World, "on %s as %d", tr.Comm(a.Comm).Name(), a.Self)
	add(a.Kind.IsRooted(), "root %d", a.Root)
	for i, s := range []trace.Side{a.Send, a.Recv} {
		add(s.Peer != trace.NullPeer, "%s %d tag %d", []string{"to", "from"}[i], s.Peer, s.Tag)
		add(s.Bytes() > 0, "%s %dB", []string{"out", "in"}[i], s.Bytes())
		add(s.Counts != nil, "%v", s.Counts)
	}
	for _, id := range d.Requests {
		add(true, "req %s", tr.RequestName(id))
	}
	for _, s := range d.Statuses {
		add(true, "{%s %d %d %d}", tr.RequestName(s.Request), s.Source, s.Tag, s.Bytes)
	}
	add(d.Mode != 0, "mode %s", d.Mode)
	add(d.Cancelled, "cancelled")
	add(d.Polls > 0, "polls %d", d.Polls)
	add(d.Seconds > 0, "seconds %g", d.Seconds)
	add(d.Outcome == trace.Stuck, "stuck")
	add(len(d.Bad) > 0, "bad %v", d.Bad)
	add(a.Flags != 0, "flags %d", a.Flags)
	return strings.Join(parts, " ")
}

// readings have lines, and the actions that they give rank 0.
var readings = [][2]string{
	{"0 isend 2 7 1 -1 type=col comm=even req=a", "isend on even as 1 to 2 tag 7 out 24B req a"},
	{"0 irecv any any 6 int req=b; 0 test req=b => done=no polls=9 seconds=2.5e-3; 0 waitAny req=b,c => req=b from=1 tag=7 bytes=24",
		"irecv from -555 tag -444 in 24B req b {b 1 7 24}; test req b polls 9 seconds 0.0025; waitAny req b req c {b 1 7 24}"},
	{"0 irecv 1 0 1 req=a; 0 wait req=a; 0 wait req=a => from=1",
		"irecv from 1 tag 0 in 1B req a; wait req a; wait req a {a 1 -444 -1}"},
	{"0 irecv 1 0 1 req=a; 0 cancel req=a; 0 waitall req=null,a => cancelled=a",
		"irecv from 1 tag 0 in 1B req a cancelled; cancel req a; waitall req null req a {a -555 -444 -1}"},
	{"0 ssend_init 2 1 2 int comm=even req=p; 0 recv_init any 1 8 req=q; 0 startall req=p,q,r; 0 wait req=q => from=3",
		"send_init on even as 1 to 2 tag 1 out 8B req p mode ISsend; recv_init from -555 tag 1 in 8B req q; " +
			"Start on even as 1 to 2 tag 1 out 8B req p mode ISsend; " +
			"Start from -555 tag 1 in 8B req q {q 3 -444 -1}; " +
			"Start req r bad [{req r}]; wait req q {q 3 -444 -1}"},
	{"0 recv_init 1 1 8 req=q; 0 request_free req=q; 0 start req=q",
		"recv_init from 1 tag 1 in 8B req q; request_free req q; Start req q bad [{req q}]"},
	{"0 mprobe any 4 comm=even msg=m => from=2; 0 mrecv 2 int msg=m",
		"mprobe on even as 1 from -555 tag 4 {null 2 -444 -1}; " +
			"recv on even as 1 from -555 tag 4 in 8B {null 2 -444 -1}"},
	{"0 sendRecv 1 null 2 1 int col stag=3 rtag=any", "sendRecv out 4B from 1 tag -444 in 48B"},
	{"0 gatherv 0 1 2 1 null int comm=even inplace", "gatherv on even as 1 root 1 out 8B in 12B [1 2]"},
	{"0 scatter 1 2 1 null int", "scatter root 1 in 8B"},
	{"0 alltoallv 0 1 1 0 0 2 comm=even stypes=int,col rtypes=null,double",
		"alltoallv on even as 1 out 28B [4 24] in 16B [0 16]"},
	{"0 reducescatter_block 2 0 int op=sum", "reducescatter out 8B in 8B"},
	{"0 neighbor_alltoallv 1 2 3 int int dests=1,null sources=2", "neighbor_alltoallv out 12B [1 2] in 12B [3]"},
	{"0 bcast 1 2 comm=bridge; 0 bcast 1 root comm=bridge",
		"bcast on bridge as 0 root 3 out 1B in 1B; bcast on bridge as 0 root 0 out 1B in 1B"},
	{"1 barrier comm=self; 0 barrier comm=self", "barrier on self as 0"},
	{"0 comm_create_group => new=even stuck; 0 end stopped", "comm_create_group on even as 1 stuck; end"},
	{"0 send null 0 1 raw=9; 0 send 1 0 1 comm=freed:even; 0 send 1 0 1 unknown",
		"send out 1B bad [{raw 9}]; send bad [{comm freed:even}]; send to 1 tag 0 bad [{type unknown}]"},
	{"0 isend 1 0 1; 0 isend 2 0 1; 0 waitall 1; 0 wait 0 1 0",
		"isend to 1 tag 0 out 1B flags 1; isend to 2 tag 0 out 1B; waitall; wait"},
}

func TestActions(t *testing.T) {
	for _, c := range readings {
		tr := tracetest.Parse(t, preamble+lines(c[0]))
		var got []string
		for i := range tr.Len(0) {
			got = append(got, describe(tr, trace.Ref{Index: i}))
		}
		if text := strings.Join(got, "; "); text != c[1] || tr.Problem() != nil || len(tr.Assumptions()) > 0 {
			t.Errorf("%s\n got %s\nwant %s\n%v", c[0], text, c[1], tr.Problem())
		}
	}
}

// mistakes have lines of which the last is bad, and a part of the message.
var mistakes = [][2]string{
	{"0 send 1 0 1 com=even", "Did you mean comm?"},
	{"0 sned 1 0 1", "Did you mean send?"},
	{"0 send 1 0 1 comm=evne", "Did you mean even?"},
	{"0 send 1 0 1 cols", "Did you mean col?"},
	{"0 send 1 0 1 comm=world comm=world", "only once"},
	{"0 send 1 0 1 comm=", "the comm field is missing"},
	{"0 send 1 0 1 op=sum", "send has no op"},
	{"0 recv 1 0 1 from=1", "goes after =>"},
	{"0 recv 1 0 1 => comm=even", "goes before =>"},
	{"0 recv 1 0 1 =>", "a result after =>"},
	{"0 send 1 0 1 int 5", "no further field"},
	{"0 send 1 0", "the count field is missing"},
	{"0 send 1 0 1.5", "a whole number"},
	{"0 send 1 0 1 -1", `the type field is "-1"`},
	{"0 recv -333 0 1", "say which"},
	{"0 send 4 0 1", "from 0 to 3"},
	{"0 send 1 0 1 comm=even", "a member of even"},
	{"1 send 2 0 1 comm=bridge", "the other group"},
	{"0 barrier comm=even; 1 barrier comm=even", "of which rank 1 is a member"},
	{"0 comm_dup => new=even; 1 comm_dup => new=even", "of which rank 1 is a member"},
	{"4 barrier", "from 0 to 3"},
	{"0 allgatherv 1 1 1", "a list of 4"},
	{"0 allgatherv 1 1 1 comm=even displs=0", "a list of 2"},
	{"0 waitall req=a,b => from=1", "a list of 2"},
	{"0 waitAny req=a,b => req=c", "names before =>"},
	{"0 waitAny req=a,b => from=1", "=> req=NAME"},
	{"0 wait req=a => done=no", "expected yes"},
	{"0 test req=a => done=no from=1", "beside done=no"},
	{"0 test req=a => error=request seconds=1", "a call that failed"},
	{"0 test req=a => seconds=1", "beside another result"},
	{"0 test req=a => done=no seconds=-1", "a number from 0"},
	{"0 isend 1 0 1 req=1a", "a name"},
	{"0 isend 1 0 1 req=" + strings.Repeat("a", 256), "up to 255"},
	{"0 start", "req=NAME"},
	{"0 comm_dup", "new=NAME"},
	{"0 mrecv 1 msg=m", "has set aside"},
	{"0 barrier => stuck; 0 compute 1", "after a call that is stuck"},
	{"0 end; 0 barrier", "after the rank's end"},
	{"0 isend 1 0 1; 0 isend 2 0 1; 0 waitall 1", "nothing to a guess"},
	{"0 isend 1 0 1; 0 isend 2 0 1; 0 wait", "nothing to a guess"},
	{"comm even 0", "a new name"},
	{"comm twice 0-2,1", "Rank 1 is there twice"},
	{"comm far 0-4", "from 0 to 3"},
	{"comm odd 1 3", "with commas"},
	{"type int contiguous(2,int)", "a new name"},
	{"type t vector(1", "the expression field"},
	{"ranks 4", "one such line"},
	{"com odd 1,3", "Did you mean comm?"},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		text := preamble + "0 init\n" + lines(c[0])
		tr := tracetest.Parse(t, text)
		e, last := tr.Problem(), strings.Count(text, "\n")
		if e == nil || e.Line != last || !strings.Contains(e.Error(), c[1]) || tr.Actions() != last-6 {
			t.Errorf("%s: got %v after %d actions, want %q at line %d", c[0], e, tr.Actions(), c[1], last)
		}
	}
}

func TestWorldWithoutDeclaration(t *testing.T) {
	tr := tracetest.Parse(t, header+lines("0 allgatherv 1 1 2 3 int; 1 init; comm last 2"))
	if got := describe(tr, trace.Ref{}); tr.Problem() != nil || got != "allgatherv out 4B in 6B [1 2 3]" {
		t.Errorf("got %s, %v", got, tr.Problem())
	}
	if e := tracetest.Parse(t, header+lines("0 send 2 0 1; 1 init")).Problem(); e == nil || e.Line != 2 {
		t.Errorf("a peer outside the world gives %v", e)
	}
}

func TestWithoutFirstLine(t *testing.T) {
	for _, text := range []string{
		"0 send 1 0 1 0 comm=even", "0 barrier => stuck", "0 comm_split color=0 key=0", "0 wait req=a",
		"0 probe 1 0", strings.Repeat("comm a 0; ", 9) + "0 init", "0 allgatherv 1 1 0 0 inplace",
	} {
		if e := tracetest.Parse(t, lines(text)).Problem(); e == nil || !strings.Contains(e.Hint, "# rankstep trace 1") {
			t.Errorf("%s: got %v", text, e)
		}
	}
}

func TestRefusals(t *testing.T) {
	var crowded strings.Builder
	for i := range 17 {
		fmt.Fprintf(&crowded, "comm c%d 0-1048575\n", i)
	}
	for _, text := range []string{
		"ranks 2000000", "ranks 100000", "comm c 0-99999999999", "comm c 99999", crowded.String(),
	} {
		if _, err := tracefile.Parse("t.txt", header+lines(text)+"0 init\n"); !errors.Is(err, trace.ErrLimit) {
			t.Errorf("%.30s: got %v", text, err)
		}
	}
	_, err := tracefile.Parse("t.txt", "# rankstep trace 2\n0 init\n")
	if !strings.Contains(fmt.Sprint(err), "t.txt:1") {
		t.Errorf("a later version gives %v", err)
	}
	options := tracefile.Options{Dialect: syntax.Untagged, Stdin: strings.NewReader(header + "0 init\n")}
	if _, err := tracefile.Load([]string{"-"}, options); !strings.Contains(fmt.Sprint(err), "leave out --dialect") {
		t.Errorf("a dialect gives %v", err)
	}
}

func TestFolderWithWindowsFile(t *testing.T) {
	folder := t.TempDir()
	text := "\ufeff" + strings.ReplaceAll(preamble+"0 barrier comm=even\n", "\n", "\r\n")
	if err := os.WriteFile(filepath.Join(folder, "run.txt"), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	tr, err := tracefile.Load([]string{folder}, tracefile.Options{})
	if err != nil || tr.Problem() != nil || describe(tr, trace.Ref{}) != "barrier on even as 1" {
		t.Errorf("got %v, %v", tr, err)
	}
}

func TestManyRequestNames(t *testing.T) {
	var posts, waits strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&posts, "0 irecv any any 1 req=r%d\n", i)
		fmt.Fprintf(&waits, "0 wait req=r%d => tag=%[1]d\n", i)
	}
	tr := tracetest.Parse(t, header+posts.String()+waits.String())
	for i := range trace.Index(5000) {
		want := fmt.Sprintf("irecv from -555 tag -444 in 1B req r%d {r%[1]d -555 %[1]d -1}", i)
		if got := describe(tr, trace.Ref{Index: i}); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestTextsAndFields(t *testing.T) {
	tr := tracetest.Parse(t, preamble+lines(
		"0 send_init 2 1 1 col comm=even req=p; 0 location my file.c 7; 0 start req=p,p # twice"))
	var texts []string
	for ref, text := range tr.Texts() {
		texts = append(texts, string(text)+"|"+tr.Source(ref).String())
	}
	const start = "0 start req=p,p # twice|my file.c:7"
	if want := []string{"0 send_init 2 1 1 col comm=even req=p|", start, start}; !slices.Equal(texts, want) {
		t.Errorf("got %q", texts)
	}
	for i := range trace.Index(2) {
		fields := fmt.Sprint(tr.Fields(trace.Ref{Index: i}))
		for _, want := range []string{"rank 2, which is 0 in even", "vector(3,2,4,int), 24 B", "even, of size 2"} {
			if !strings.Contains(fields, want) {
				t.Errorf("%s lacks %q", fields, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range slices.Concat(readings, mistakes) {
		f.Add(preamble[len(header):] + lines(c[0]))
		f.Add(lines(c[0]))
	}
	f.Fuzz(func(t *testing.T, text string) {
		tr, err := tracefile.Parse("t.txt", header+text)
		if err != nil {
			return
		}
		texts := 0
		for ref := range tr.Texts() {
			texts++
			describe(tr, ref)
			tr.Fields(ref)
			if _, member := tr.Comm(tr.CommOf(ref)).RankOf(ref.Rank); !member {
				t.Errorf("%v is on a communicator that lacks its rank", ref)
			}
		}
		if texts != tr.Actions() {
			t.Errorf("%d texts for %d actions", texts, tr.Actions())
		}
	})
}
