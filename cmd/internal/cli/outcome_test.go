package cli

import (
	"fmt"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/trace/tracetest"
)

func TestOnlyContentionGetsAdviceOnContention(t *testing.T) {
	const ranks = 200
	var pingPong, gather strings.Builder
	for rank := 1; rank < ranks; rank++ {
		fmt.Fprintf(&pingPong, "0 send %[1]d 0 8 0\n0 recv %[1]d 0 8 0\n%[1]d recv 0 0 8 0\n%[1]d send 0 0 8 0\n", rank)
		for tag := range 10 {
			fmt.Fprintf(&gather, "0 irecv %[1]d %[2]d %[3]d 0\n%[1]d isend 0 %[2]d %[3]d 0\n", rank, tag, 9000+10*rank+tag)
		}
	}
	for rank := range ranks {
		fmt.Fprintln(&gather, rank, "waitall")
	}
	for _, c := range []struct {
		name, text string
		exact      bool
		want       string
	}{
		{"ping-pong", pingPong.String(), false, ""},
		{"gather", gather.String(), false, "--no-contention"},
		{"exact gather", gather.String(), true, "--exact"},
	} {
		config := replay.DefaultConfig(ranks)
		config.Exact = c.exact
		engine := replay.MustNew(tracetest.Parse(t, c.text), config)
		if err := engine.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		flag := ""
		if advice := contentionAdvice(engine); advice != nil {
			flag, _, _ = strings.Cut(*advice, " ")
		}
		if flag != c.want {
			t.Errorf("%s: the advice is about %q, want %q", c.name, flag, c.want)
		}
	}
}
