package tracefile_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

func TestCurrentDialect(t *testing.T) {
	checkReadings(t, syntax.Current, []readingCase{
		{"local", "0 compute 1.23457e+06|0 sleep 0.0015|0 comm_size 4|0 migrate 100|0 IO - read_at_all 12",
			"compute 1.23457e+06|sleep 0.0015|comm_size|migrate >none#0:100*1/6|IO <none#0:12*1/6", "no-cost"},
		{"messages", "0 send 1 7 3 1|0 irecv 1 8 1e3 0|0 wait 1 0 8|0 Ssend 1 7 2.9", "send >1#7:3*4/1|irecv <1#8:1000*8/0|wait 1 0 8|Ssend >1#7:2*1/6", ""},
		{"default type", "0 init 1|0 bcast 5", "init|bcast >5*8/0 <5*8/0 root=0", ""},
		{"the last init wins", "1 init|0 init 1|0 bcast 5", "init|bcast >5*1/6 <5*1/6 root=0", ""},
		{"invalid arguments stay", "0 send -1 -5 -3 1|0 recv 4 0 -1 1|0 bcast 1 9 1", "send >-1#-5:-3*4/1|recv <4#0:-1*4/1|bcast >1*4/1 <1*4/1 root=9", ""},
		{"wildcards", "0 irecv -555 -444 1 1|0 wait -556 0 -444", "irecv <any#-444:1*4/1|wait any 0 -444", ""},
		{"letter case, tabs, comments", "0\tSEND 1  7 3 1 # note|  0 Compute 5#x", "send >1#7:3*4/1|compute 5", ""},
		{"extra fields", "0 compute 1 000", "compute 1", "extra-fields"},
		{"derived", "0 send 1 7 2 -1", "send >1#7:2*0/-1", "derived-size"},
		{"undecidable", "0 send 1 1000 1", "send >1#1000:1*1/6", "dialect"},
		{"reduce", "0 reduce 5 2e3 1 0", "reduce >5*8/0 <5*8/0 root=1 2000", ""},
		{"one-sided", "0 Put 1 0 3 1|0 Rget 1 0 3 1|0 wait 1 0 -6664|0 Raccumulate 1 0 1 1|0 wait 0 1 -6671",
			"Put >1#0:3*4/1|Rget <1#0:3*4/1|wait 1 0 -6664|Raccumulate >1#0:1*4/1|wait 0 1 -6669", "one-sided"},

		{"scatterv keeps its types apart", "0 scatterv 2 4 8 0 1 6|1 scatterv 0 0 16 0 1 6", "scatterv >[2 4]*4/1 <8*1/6 root=0", ""},
		{"vanished count", "0 gather 3 1 1 -1|1 gather 3 3 1 1 1|0 allgather 0 1 1", "gather >3*4/1 <0*0/-1 root=1|allgather >0*4/1 <0*4/1", "zero-count"},
		{"typed gather, root out of range", "0 gather 9 9 0 0|1 gather 9 9 0 0", "gather >9*8/0 <9*1/6 root=0", ""},
		{"typed gather, sizes decide", "0 gather 1 1 0 6|1 gather 1 1 0 6", "gather >1*1/6 <1*1/6 root=0", ""},
		{"derived only at the root", "0 scatter 1 3 0 -1 1|1 scatter 1 3 0 -1 1", "scatter >1*0/-1 <3*4/1 root=0", "derived-size"},
		{"unsigned -1", "0 gather 3 18446744073709551615 1 1 -1|1 gather 3 3 1 1 1", "gather >3*4/1 <-1*0/-1 root=1", ""},
		{"gatherv in place", "0 gatherv 2 2 2 0 1 1|1 gatherv 2 0 0 0 0 1 1|2 gatherv 2 0 0 0 0 1 1", "gatherv >0*4/1 <[2 2 2]*4/1 root=0", ""},
		{"short lists", "0 gatherv 1 1 1 1 1|1 gatherv 1 1 1 1 1|2 gatherv 1 1 1 1 1", "gatherv >1*1/6 <[1 1 1]*1/6 root=1", ""},
		{"short alltoallv", "0 alltoallv 30 10 20 30 10 20|1 alltoallv 30 20 10 30 20 10", "alltoallv >[10 20]*1/6 <[10 20]*1/6", ""},
		{"displacements", "0 allgatherv 5 5 7 0 0 0 5|1 allgatherv 7 5 7 0 0 0 5", "allgatherv >5*8/0 <[5 7]*8/0", ""},
		{"sub-communicator", "0 gatherv 2 0 0 1 1 1|1 gatherv 2 0 0 1 1 1|2 gatherv 2 2 2 1 1 1|3 gatherv 2 2 2 1 1 1", "gatherv >2*4/1 <[0 0]*4/1 root=1", ""},
		{"block", "0 reducescatter 0 0 0 1 |1 reducescatter 0 0 0 1 ", "reducescatter >3*4/1 <3*4/1", "block-zeros"},
		{"reducescatter of nothing", "0 reducescatter 0 0 0 1|1 reducescatter 0 0 0 1", "reducescatter >[0 0]*4/1 <[0 0]*4/1", ""},
		{"huge block", "0 reducescatter " + strings.Repeat("0 ", 3_000_000) + "1 ", "reducescatter >3000000*4/1 <3000000*4/1", "block-zeros"},
		{"alltoallw", "0 alltoallv 24 2 2 24 2 2 1 1|1 alltoallv 24 2 2 24 2 2 0 0", "alltoallv >[8 16]*1/6 <[2 2]*0/-1", "mixed-types"},
		{"roomy buffers", "0 alltoallv 99 2 2 99 2 2 1 1|1 alltoallv 99 2 2 99 2 2 1 1", "alltoallv >[2 2]*4/1 <[2 2]*4/1", ""},
	})
}

func TestEarlyTaggedDialect(t *testing.T) {
	const shifted = "0 isend 1 5 1 1|0 wait 1 2 5|"
	const shiftedRead = "isend >1#5:1*4/1|wait 0 1 5|"
	checkReadings(t, syntax.EarlyTagged, []readingCase{
		{"byte counts", shifted + "0 bcast 32 0 26 |0 alltoallv 8 4 4 8 4 4 1 1|1 init",
			shiftedRead + "bcast >32*1/26 <32*1/26 root=0|alltoallv >[4 4]*1/1 <[4 4]*1/1", "shifted-keys byte-counts"},
		{"missing source", shifted + "0 recv 5 1 1", shiftedRead + "recv <any#5:1*4/1", "shifted-keys missing-source"},
		{"any size", shifted + "0 recv 1 5 0 1", shiftedRead + "recv <1#5:0*0/-1", "shifted-keys any-size"},
		{"scan", "0 scan -1 0 5 1", "scan >5*4/1 <5*4/1", ""},
		{"unit", "0 allgatherv 2 1 2 4 1 1|1 allgatherv 4 1 2 4 1 1", "allgatherv >2*4/1 <[2 4]*4/1", ""},
		{"no unit beside shifted waits", shifted + "0 gatherv 4 4 2 0 1 1|1 gatherv 2 0 0 0 1 1", shiftedRead + "gatherv >4*4/1 <[4 2]*4/1 root=0", "shifted-keys"},
		{"no list off the root", "0 gatherv 2 1 1 1 1|1 gatherv 4 1 2 4 1 1 1", "gatherv >2*4/1 <[0 0]*4/1 root=1", ""},
		{"reducescatter", shifted + "0 reducescatter 1 2 4 1|0 reducescatter 0 0 0 0 0 1 |1 reducescatter 1 2 4 1",
			shiftedRead + "reducescatter >[2 4]*4/1 <[2 4]*4/1|reducescatter >4*4/1 <4*4/1", "shifted-keys block-zeros"},
		{"Start by process id", "0 Start 2 7 12 1|0 wait 1 2 7|0 Start 1 8 4 1|0 wait 2 1 8|1 Start 2 7 12 1|1 wait 1 2 7",
			"Start >1#7:12*1/1|wait 0 1 7|Start <1#8:4*1/1|wait 1 0 8", "shifted-keys shifted-peers start-source"},
		{"sendRecv by process id", shifted + "0 sendRecv 1 2 1 2 1 1|1 sendRecv 1 1 1 1 1 1",
			shiftedRead + "sendRecv >1#0:1*4/1 <1#0:1*4/1", "shifted-keys shifted-peers"},
	})
}

func TestUntaggedDialect(t *testing.T) {
	checkReadings(t, syntax.Untagged, []readingCase{
		{"stack", "0 Irecv 1 10|0 Isend 2 5 0|0 test|0 wait|0 wait",
			"irecv <1#0:10*1/6|isend >2#0:5*8/0|test 0 2 0 newest|wait 0 2 0 newest|wait 1 0 0 newest", "newest-request"},
		{"names decide", "0 Isend 1 5 0|0 waitAll", "isend >1#0:5*8/0|waitall -1", ""},
		{"replayable rule", "0 Isend 1 20 -1", "isend >1#0:20*1/-1", ""},
		{"empty type", "0 allToAll 4 1  1|0 allToAll 1 4 1 ", "alltoall >4*1/6 <1*4/1|alltoall >1*4/1 <4*1/6", ""},
		{"scatterV", "0 scatterV 1 2 8 0 0 2|1 scatterV 1 2 16 0 0 2", "scatterv >[1 2]*8/0 <8*1/2 root=0", ""},
		{"reduceScatter", "0 reduceScatter 3 4 1e3 0|1 reduceScatter 3 4 1e3 0", "reducescatter >[3 4]*8/0 <[3 4]*8/0 1000", ""},
		{"unit", "0 allGatherV 2 1 2 4 1 1|1 allGatherV 4 1 2 4 1 1", "allgatherv >2*4/1 <[2 4]*4/1", ""},
		{"missing source", "0 recv 9 1|0 recv 9 |1 send 0 9 1|1 send 0 9 ", "recv <any#0:9*4/1|recv <any#0:9*1/6", "missing-source"},
		{"typed receive", "0 recv 1 1|1 send 0 1", "recv <1#0:1*1/6", ""},
		{"typed receive among full sends", "0 Irecv 1 4|1 send 0 1 1", "irecv <1#0:4*1/6", ""},
		{"typed reduceScatter has no unit", "0 reduceScatter 1 1 5 0|0 waitAll 0|1 reduceScatter 1 1 5 0", "reducescatter >[1 1]*8/0 <[1 1]*8/0 5|waitall -1", ""},
		{"glued to another rank's line", "0 allGather 2 1 1 01 allGather 2 1 1 00 barrier|1 barrier", "allgather >2*4/1 <1*8/0|barrier", ""},
		{"header", "# dialect: untagged|0 send 1 5 0", "send >1#0:5*8/0", ""},
	})
}

func TestLostPeers(t *testing.T) {
	checkReadings(t, syntax.Current, []readingCase{
		{"surplus", "0 irecv -333 7 1 1|0 wait -333 0 7|1 send 0 7 1 1", "irecv <any#7:1*4/1|wait any 0 7", "any-source"},
		{"no surplus", "0 irecv -333 7 1 1|0 wait -333 0 7|0 recv 1 7 1 1|1 send 0 7 1 1", "irecv <none#7:1*4/1|wait none 0 7|recv <1#7:1*4/1", "null-peer"},
		{"stuck in its wait", "0 irecv -333 7 1 1|0 wait -333 0 7", "irecv <any#7:1*4/1|wait any 0 7", "any-source"},
		{"stuck in a waitall", "0 irecv -333 7 1 1|0 waitall 1", "irecv <any#7:1*4/1|waitall 1", "any-source"},
		{"stuck on another request", "0 irecv -333 7 1 1|0 irecv 1 7 1 1|0 waitall 2", "irecv <none#7:1*4/1|irecv <1#7:1*4/1|waitall 2", "null-peer"},
		{"one of each", "0 irecv -333 -444 1 1|0 irecv -333 7 1 1|0 waitall|1 send 0 7 1 1", "irecv <none#-444:1*4/1|irecv <any#7:1*4/1|waitall -1", "any-source null-peer"},
		{"a wildcard with the tag of a halo", "0 irecv -333 7 1 1|0 isend -333 7 1 1|0 waitall|0 irecv -333 7 1 1|0 waitall|1 send 0 7 1 1",
			"irecv <none#7:1*4/1|isend >none#7:1*4/1|waitall -1|irecv <any#7:1*4/1|waitall -1", "any-source null-peer"},
		{"any tag after a shift", "0 irecv -333 7 1 1|0 send 1 7 1 1|0 waitall|0 irecv -333 -444 1 1|0 waitall|1 recv 0 7 1 1|1 send 0 7 1 1",
			"irecv <none#7:1*4/1|send >1#7:1*4/1|waitall -1|irecv <any#-444:1*4/1|waitall -1", "any-source null-peer"},
		{"null send", "0 isend -333 7 1 1|0 wait 0 -333 7", "isend >none#7:1*4/1|wait 0 none 7", "null-peer"},
		{"persistent", "0 Start 0 7 12 1|0 Start 0 7 12 1|0 test 2 0 7|0 wait 1 0 7|0 wait 2 0 7|0 wait 2 0 7",
			"Start <2#7:12*1/1|Start <1#7:12*1/1|test 2 0 7|wait 1 0 7|wait 2 0 7|wait 2 0 7 untraced", "untraced-request start-source"},
		{"persistent, as 3.29 records it", "0 location m.c 1|0 Start 2 7 12 1|0 wait 0 1 7|1 Start 2 7 12 1|1 wait 0 1 7",
			"Start >1#7:12*1/1|wait 0 1 7", "shifted-peers start-source"},
		{"persistent, to itself", "0 Start 0 7 4 1|0 Start 0 7 4 1|0 wait 0 0 7|0 wait 0 0 7", "Start >0#7:4*1/1|Start <0#7:4*1/1|wait 0 0 7|wait 0 0 7", "start-source"},
	})
}

func TestLostRequests(t *testing.T) {
	const a, b = "0 irecv 1 1 1 1|", "0 irecv 1 2 1 1|"
	const readA, readB = "irecv <1#1:1*4/1", "irecv <1#2:1*4/1"
	checkReadings(t, syntax.Current, []readingCase{
		{"array mostly null", a + b + "0 waitall 26|0 wait 1 0 1", readA + " reserved|" + readB + "|waitall 26|wait 1 0 1", "partial-waitall"},
		{"typed count means all", a + b + "0 waitall 2|0 wait 1 0 1", readA + "|" + readB + "|waitall 2|wait 1 0 1", ""},
		{"recorded count may not", "0 location m.c 1|" + a + b + "0 waitall 2|0 wait 1 0 1", readA + " reserved|" + readB + "|waitall 2|wait 1 0 1", "partial-waitall"},
		{"no count", a + "0 waitall|0 wait 1 0 1", readA + "|waitall -1|wait 1 0 1", ""},
		{"key used again", a + "0 waitall 5|" + a + "0 wait 1 0 1", readA + "|waitall 5|" + readA + "|wait 1 0 1", ""},
		{"one key on both sides", a + a + "0 wait 1 0 1|0 waitall 5|0 wait 1 0 1", readA + " reserved|" + readA + " reserved|wait 1 0 1|waitall 5|wait 1 0 1", "partial-waitall"},
		{"tested before", a + "0 test 1 0 1|0 waitall 1", readA + "|test 1 0 1|waitall 1", ""},
		{"tested to its end", a + "0 test 1 0 1|" + b + "0 waitall 1", readA + "|test 1 0 1|" + readB + "|waitall -1", ""},
		{"unknown choice", a + b + "0 waitall 1|0 waitall 1", readA + "|" + readB + "|waitall 1|waitall 1", "first-to-finish"},
		{"waitAny", a + b + "0 waitAny 2|0 wait 1 0 2", readA + "|" + readB + " reserved|waitAny|wait 1 0 2", "first-to-finish"},
		{"bare test", a + b + "0 test", readA + "|" + readB + "|test 1 0 2 newest", "newest-request"},
		{"collective", "0 ibarrier|0 wait -333 -333 -779", "ibarrier|wait none none -779", ""},
		{"Startall", "0 Startall|0 wait 0 1 7", "Startall|wait 0 1 7 untraced", "untraced-request startall"},
		{"isendRecv", "0 isendRecv 1 1 1 1 1 1|0 wait 0 0 7|1 sendRecv 1 0 1 0 1 1", "isendRecv >1#0:1*4/1 <1#0:1*4/1|wait 1 1 -2", ""},
	})
}

func TestLostTags(t *testing.T) {
	const exchange = "0 sendRecv 1 1 1 1 1 1|"
	const plain = "sendRecv >1#0:1*4/1 <1#0:1*4/1"
	checkReadings(t, syntax.Current, []readingCase{
		{"halves meet", exchange + "0 send 1 5 1 1|1 sendRecv 1 0 1 0 1 1|1 recv 0 5 1 1", plain + "|send >1#5:1*4/1", ""},
		{"tagged partner", exchange + "1 recv 0 7 1 1|1 send 0 8 1 1", "sendRecv >1#7:1*4/1 <1#8:1*4/1", "sendrecv-tags"},
		{"both in turn", exchange + exchange + "1 sendRecv 1 0 1 0 1 1|1 recv 0 7 1 1|1 send 0 8 1 1", plain + "|sendRecv >1#7:1*4/1 <1#8:1*4/1", "sendrecv-tags"},
		{"wildcard partner", exchange + "1 recv -555 7 1 1|1 send 0 0 1 1", "sendRecv >1#7:1*4/1 <1#0:1*4/1", "sendrecv-tags"},
		{"any source", "0 sendRecv 1 1 1 -555 1 1|1 recv 0 0 1 1|1 send 0 8 1 1", "sendRecv >1#0:1*4/1 <any#-444:1*4/1", "sendrecv-tags"},
		{"a wrong tag is not hidden", "0 send 1 10 1 1|" + exchange + "1 recv 0 11 1 1|1 sendRecv 1 0 1 0 1 1", "send >1#10:1*4/1|" + plain, ""},
		{"partner not recorded", exchange + "0 finalize|1 finalize", plain + "|finalize", "lone-sendrecv"},
		{"rank past the last is not shifted", "0 sendRecv 1 1 1 1 1 1|1 sendRecv 1 2 1 2 1 1", plain, ""},
	})
}

func TestDateInFileNames(t *testing.T) {
	for name, want := range map[string]string{
		"1543939126.626388_rank-1.txt": "bcast >32*1/26 <32*1/26 root=0",
		"1700000000.000000_rank-1.txt": "bcast >32*16/26 <32*16/26 root=0",
	} {
		dir := folder(t, name, "0 bcast 32 0 26 \n")
		if got := showRank(load(t, tracefile.Options{}, filepath.Join(dir, name)), 0); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDatedMessagesWithThreeFieldsHaveNoTag(t *testing.T) {
	tr := load(t, tracefile.Options{}, folder(t, "1700000000.000000_rank-0.txt", "0 send 1 5 0\n"))
	if got := showRank(tr, 0); got != "send >1#0:5*8/0" || assumptions(tr) != "" {
		t.Errorf("got %s assuming %q", got, assumptions(tr))
	}
}

func TestGluedActionsKeepTheirOwnText(t *testing.T) {
	tr := tracetest.Parse(t, "0 allGather 2 2 1 10 allGather 8 8  0 Isend 0 3 1\n0 allGather 2 2 1 10 wiat\n")
	want := []string{"1: 0 allGather 2 2 1 1", "1: 0 allGather 8 8", "1: 0 Isend 0 3 1", "2: 0 allGather 2 2 1 1"}
	var got []string
	for ref, text := range tr.Texts() {
		if place := tr.Place(ref); place.Text == string(text) {
			got = append(got, fmt.Sprint(place.Line, ": ", place.Text))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if p := tr.Problem(); p == nil || p.Line != 2 || p.Found != "wiat" {
		t.Errorf("got %v", p)
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		opts                tracefile.Options
		text, want, assumed string
	}{
		{tracefile.Options{Dialect: syntax.Untagged}, "0 send 1 1000 1", "send >1#0:1000*4/1", ""},
		{tracefile.Options{Dialect: syntax.Current}, "0 send 1 1000 1", "send >1#1000:1*1/6", ""},
		{tracefile.Options{Dialect: syntax.Current}, "0 isend 1 5 1 1|0 wait 1 2 5", "isend >1#5:1*4/1|wait 1 2 5", ""},
		{tracefile.Options{Derived: 12}, "0 send 1 7 2 -1", "send >1#7:2*12/-1", ""},
		{tracefile.Options{Skip: []string{"m_usage"}}, "0 m_usage 0.5 9|0 compute 1", "skipped|compute 1", "skipped"},
	} {
		c.opts.Stdin = strings.NewReader(lines(c.text))
		if tr := load(t, c.opts, "-"); showRank(tr, 0) != c.want || assumptions(tr) != c.assumed {
			t.Errorf("%s: got %s assuming %q, want %s assuming %q", c.text, showRank(tr, 0), assumptions(tr), c.want, c.assumed)
		}
	}
}

// The probe at the start of a large trace sees nothing of what decides its dialect.
func TestEvidenceFarIntoTheFile(t *testing.T) {
	tr := tracetest.Parse(t, strings.Repeat("0 send 1 5 0\n", 200_000)+"0 Isend 1 5\n0 wait\n")
	if got := show(tr.Action(trace.Ref{})); got != "send >1#0:5*8/0" {
		t.Errorf("got %s", got)
	}
}

func TestBadLines(t *testing.T) {
	for text, want := range map[string]string{
		"0 allreduce 4096":            "t.txt:1: the flops field is missing",
		"0 init|0 sned 1 0 1 1":       `t.txt:2: unknown action "sned". Did you mean send?`,
		"compute 1e9":                 `t.txt:1: the line must start with a rank, not "compute"`,
		"p0 init":                     "MSG replay",
		"0 init|-1 init":              `t.txt:2: the line must start with a rank, not "-1"`,
		"0,init|0,compute,5":          "with blanks between them",
		"0 init|0":                    "the action field is missing",
		"0 compute NaN":               `the flops field is "NaN": expected a finite number, 0 or more`,
		"0 compute 1e999":             "expected a finite number",
		"0 compute 1e200":             "expected at most 1e+100",
		"0 compute 1,5":               `the flops field is "1,5"`,
		"0 sleep -1":                  `the seconds field is "-1"`,
		"0 send 1 0 1 60":             `the type field is "60": expected a datatype id from -1 to 59`,
		"0 send 1 0 1 256":            `the type field is "256"`,
		"0 send 1.5 0 1 1":            `the destination field is "1.5": expected a rank`,
		"0 send 1 4294967296 1 1":     `the tag field is "4294967296"`,
		"0 send 1 0 1e30 1":           "expected at most 4398046511104",
		"0 send 1 0 1e12 0":           "at most 4 TiB",
		"0 waitall -2":                `the requests field is "-2"`,
		"0 location main.c":           "location FILE LINE",
		"0 IO - erase 1":              `the operation field is "erase"`,
		"0 gatherv 1 1|1 init|2 init": "one number for each of the 3 ranks",
		"0 send 1 0 1 1|0 send 1 0 1 1|0 send 1 9": "t.txt:3: the count field is missing",
		"0 \x1b[2Jx 1|0 init":                      `"\x1b[2Jx"`,
	} {
		problem := tracetest.Parse(t, lines(text)).Problem()
		if problem == nil || !strings.Contains(problem.Error(), want) || strings.Contains(problem.Error(), "\x1b") {
			t.Errorf("%q: got %v, want %s", text, problem, want)
		}
	}
}

func TestBadLineCutsOnlyItsRank(t *testing.T) {
	tr := tracetest.Parse(t, lines("0 init|1 init|0 oops|0 finalize|1 finalize"))
	if tr.Len(0) != 1 || !tr.Cut(0) || tr.Len(1) != 2 || tr.Cut(1) || tr.Problem().Rank != 0 {
		t.Errorf("got\n%s", showAll(tr))
	}
	tr = tracetest.Parse(t, lines("0 finalize|1 init|oops|1 finalize|2 init"))
	if tr.Ranks() != 3 || tr.Actions() != 2 || tr.Cut(0) || !tr.Cut(1) || !tr.Cut(2) || tr.Problem().Rank != trace.NoRank {
		t.Errorf("a line without a rank must cut every rank that it may belong to; got\n%s", showAll(tr))
	}
}

func TestCutOffLastLine(t *testing.T) {
	tr := tracetest.Parse(t, "0 recv 1 7 3 1\n0 send 1 7")
	if p := tr.Problem(); tr.Format().Name() != syntax.Current.String() || p == nil || p.Line != 2 || !strings.Contains(p.Hint, "cut off") {
		t.Errorf("got %v in the %s dialect", p, tr.Format().Name())
	}
}

func TestQuirks(t *testing.T) {
	for text, want := range map[string]string{
		"0 init\n0 compute 1":              "no-last-newline@2",
		"0 init\n00 init\n0 Barrier # x\n": "rank-spelling@2 trailing-comment@3 spelling@3",
		"0 init\n0 Ssend -333 0 1 1\n":     "unknown-action@2 undefined-peer@2",
		"0 init\n0 send 1 0 1 1\n":         "",
	} {
		var got []string
		for _, q := range tracetest.Parse(t, text).Notes() {
			got = append(got, q.Name+"@"+strings.TrimPrefix(q.Place.String(), "t.txt:"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
