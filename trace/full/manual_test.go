package full_test

import (
	"os"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func TestManualExample(t *testing.T) {
	manual, err := os.ReadFile("../../docs/full-traces.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(manual), "```text file=even.txt\n")
	text, _, _ = strings.Cut(text, "```")
	tr := tracetest.Parse(t, text)
	if tr.Problem() != nil {
		t.Fatal(tr.Problem())
	}
	send, recv := tr.Action(trace.Ref{Rank: 0, Index: 1}), tr.Action(trace.Ref{Rank: 2, Index: 1})
	if send.Bytes() != 24 || send.Send.Declared == nil || tr.Comm(send.Comm).Name() != "even" {
		t.Errorf("the send is %+v", send)
	}
	if seen := recv.Details().Observed(); recv.Self != 1 || seen.Source != 0 || seen.Tag != 7 || seen.Bytes != 24 {
		t.Errorf("the receive is %+v, and observed %+v", recv, seen)
	}
}
