package full_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// A line must mean the same whether it is parsed or made from another of its shape. A comment that never repeats
// makes each line be parsed.
func TestLinesOfOneShape(t *testing.T) {
	calls := []string{
		"send 1 T 5", "send  1\tT 5 col", "send null T 5", "recv any T 5 => from=1 tag=T bytes=5", "recv 1 any 5 => tag=T",
		"recv 1 T 5 # tag=T", "probe 1 T => tag=T", "sendRecv 1 1 1 1 stag=T", "sendRecv 1 1 1 1 stag=T rtag=T => tag=T",
		"irecv 1 T 5 req=a; irecv any any 5 req=b thread=1; waitall req=null,a,b => tag=T,T,T",
		"irecv 1 T 5 req=a; isend 1 T 5 req=b; waitall req=b,a => from=-,1 tag=-,T",
		"isend 1 T 5; wait 0 1 T", "recv_init 1 T 5 req=p; start req=p; wait req=p => tag=T; request_free req=p",
		"mprobe 1 T msg=m => tag=T; mrecv 5 msg=m", "location tag=T,x.c T; barrier",
		"irecv 1 T 5 req=rN; test req=rN => done=no polls=P; wait req=rN => from=1 tag=T bytes=5",
		"irecv 1 T 5 req=rN thread=1; test req=rN => polls=P done=no; wait req=rN => from=1 tag=T bytes=5",
		"isend 1 T 5 req=sN; irecv 1 T 5 req=rN; waitall req=sN,rN => tag=-,T", "wait req=sN => tag=T",
		"waitall req=rN,sN", "waitall req=rN,rN", "waitall req=null,rN", "waitall req=freed:rN,sN", "waitall req=rN",
		"isend 1 T 5 req=sN; isend 1 T 5 req=t100; waitAny req=sN,t100 => req=t100; wait req=sN",
		"irecv 1 T 5 req=rN; cancel req=rN; wait req=rN => cancelled", "iprobe 1 T => done=no polls=P seconds=P",
		"irecv 1 T 5 req=rN; cancel req=rN; waitall req=a,rN => cancelled=rN",
		"irecv 1 7 5 req=a => tag=7; irecv 1 T 5 req=b; waitall req=a,b => tag=-,T cancelled=a",
		"recv_init 1 T 5 req=pN; start req=pN; wait req=pN => tag=T; request_free req=pN",
		"mprobe 1 T msg=mN => tag=T; imrecv 5 msg=mN req=rN; wait req=rN => tag=T",
	}
	random, tag := rand.New(rand.NewPCG(1, 6)), regexp.MustCompile("T")
	var plain, commented strings.Builder
	for n := range 12000 {
		base := []int{random.IntN(3), n, n << 17}[random.IntN(3)]
		text := tag.ReplaceAllStringFunc(calls[random.IntN(len(calls))], func(string) string {
			return fmt.Sprintf([]string{"%d", "%d", "%d", "0%d", "%de0"}[random.IntN(5)], base+random.IntN(4)/3)
		})
		number := fmt.Sprint([]int{100 + random.IntN(3), n}[random.IntN(2)])
		text = strings.NewReplacer("N", number, "P", fmt.Sprint(1+random.IntN(300))).Replace(text)
		for line := range strings.SplitSeq(text, "; ") {
			fmt.Fprintf(&plain, "0 %s\n", line)
			fmt.Fprintf(&commented, "0 %s # %d\n", line, n)
		}
	}
	got, want := tracetest.Parse(t, preamble+plain.String()), tracetest.Parse(t, preamble+commented.String())
	if got.Problem() != nil || want.Problem() != nil || got.Len(0) != want.Len(0) {
		t.Fatalf("%d and %d actions, with the problems %v and %v", got.Len(0), want.Len(0), got.Problem(), want.Problem())
	}
	for ref := (trace.Ref{}); ref.Index < want.Len(0); ref.Index++ {
		a, b := got.Action(ref), want.Action(ref)
		if !a.Equal(&b) || !reflect.DeepEqual(a.Details(), b.Details()) {
			t.Fatalf("line %d is %s, want %s", got.LineNumber(ref), describe(got, ref), describe(want, ref))
		}
	}
}

func TestRepeatsAmongOtherTags(t *testing.T) {
	const line = "0 recv 1 any 5 => tag=%d\n"
	tags := []trace.Tag{7, 9, 0, 7, 2147483647, 9, 7}
	text := preamble
	for _, tag := range tags {
		text += fmt.Sprintf(line, tag)
	}
	tr := tracetest.Parse(t, text)
	for i, tag := range tags {
		ref := trace.Ref{Index: trace.Index(i)}
		a := tr.Action(ref)
		repeats := tr.Fingerprint(ref) == tr.Fingerprint(trace.Ref{})
		if got := a.Details().Observed().Tag; got != tag || repeats != (tag == tags[0]) {
			t.Errorf("action %d observed tag %d, want %d; it repeats the first: %t", i, got, tag, repeats)
		}
	}
}
