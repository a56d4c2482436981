package tracefile_test

import (
	"fmt"
	"strings"
	"testing"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/tracetest"
	"rankstep/trace/wording"
)

func TestSummaryAndBytes(t *testing.T) {
	for _, c := range []struct {
		line, summary string
		bytes         datatype.Bytes
	}{
		{"recv 5 4 16 0", "recv ← 5 tag 4", 128},
		{"irecv -555 -444 1 1", "irecv ← any any tag", 4},
		{"sendRecv 1 2 9 3 1 1", "sendRecv → 2 ← 3", 4},
		{"wait 0 3 8", "wait → 3 tag 8", 0},
		{"wait -333 -333 -779", "wait for ibarrier", 0},
		{"bcast 8 0 1", "bcast 8 × int from 0", 32},
		{"scatter 0 3 2 -1 1", "scatter 3 × int from 2", 12},
		{"compute 686123", "compute 686.1 kflop", 0},
		{"compute 999999", "compute 1 Mflop", 0},
		{"compute 0", "compute 0 flop", 0},
		{"sleep 0.0015", "sleep 1.5 ms", 0},
		{"IO - read 4096", "IO read 4,096 B", 4096},
	} {
		tr := tracetest.Parse(t, "0 "+c.line)
		a, summary := tr.Action(trace.Ref{}), tr.Summary(trace.Ref{})
		if summary != c.summary || a.Bytes() != c.bytes {
			t.Errorf("%s: got %q and %d bytes, want %q and %d", c.line, summary, a.Bytes(), c.summary, c.bytes)
		}
	}
}

func TestFields(t *testing.T) {
	for text, want := range map[string]string{
		"0 recv -333 7 16 0":                   "source -333: any source|tag 7: 7|count 16: 16 × double (8 B) = 128 B|type 0: double, 8 B",
		"0 gather 3 1 1 -1|1 gather 3 3 1 1 1": "send count 3: 3 × int (4 B) = 12 B|root 1: rank 1|send type 1: int, 4 B|receive type -1: ignored|receive count : ignored",
		"0 allgatherv 1 1 2 0 0|1 init":        "send count 1: 1 × double (8 B) = 8 B|receive counts 1 2: 3 × double (8 B) = 24 B in all|send type 0: double, 8 B|receive type 0: double, 8 B",
		"0 Start 1 7 12 1":                     "destination 1: rank 1|tag 7: 7|bytes 12: 12 B of int|type 1: int, 4 B",
		"0 bcast 5":                            "count 5: 5 × byte (1 B) = 5 B|root : rank 0|type : byte, 1 B",
	} {
		var got []string
		for _, f := range tracetest.Parse(t, lines(text)).Fields(trace.Ref{}) {
			got = append(got, fmt.Sprintf("%s %s: %s", f.Name, f.Text, f.Value))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got\n%s\nwant\n%s", text, strings.Join(got, "|"), want)
		}
	}
}

func TestFieldsSayWhatIsCounted(t *testing.T) {
	tr := tracetest.Parse(t, lines("0 Isend 1 20 -1|0 Isend 1 5 1"))
	inBytes, inElements := tr.Fields(trace.Ref{})[1], tr.Fields(trace.Ref{Index: 1})[1]
	if !strings.Contains(inBytes.Note, "bytes") || inElements.Note == "" || inElements.Note == inBytes.Note {
		t.Errorf("got %+v and %+v", inBytes, inElements)
	}
}

func TestAssumptionsNameTheirLines(t *testing.T) {
	tr := tracetest.Parse(t, lines("1 send 0 1 1 -1|0 init|"+strings.Repeat("0 send 1 1 1 -1|", 100)))
	a := tr.Assumptions()[0]
	if a.Count != 101 || a.Refs[0] != (trace.Ref{Rank: 1}) || a.Refs[1] != (trace.Ref{Index: 1}) {
		t.Errorf("got %+v", a)
	}
	last := trace.Ref{Index: 100}
	if len(tr.AssumptionsAt(last)) != 1 || tr.Action(last).Flags&trace.Assumed == 0 || len(tr.AssumptionsAt(trace.Ref{})) != 0 {
		t.Error("the assumption must touch the sends and nothing else")
	}
}

func TestKindNames(t *testing.T) {
	for kind := range trace.Kind(trace.Kinds) {
		if parsed, ok := trace.ParseKind(strings.ToUpper(kind.String())); ok != (kind != trace.Skipped) || ok && parsed.String() != kind.String() {
			t.Errorf("%s is read as %s", kind, parsed)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got := wording.Printable("a\tb\x1b[2J\u009b\u202e\xff→"); got != "a b\ufffd[2J\ufffd\ufffd\ufffd→" {
		t.Errorf("got %q", got)
	}
}
