package condition_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug/condition"
	"rankstep/trace"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

const program = `0 compute 5e6
0 isend 1 7 8193 0
0 wait 0 1 7
0 recv -555 -444 3 1
0 sendRecv 1 1 2 2 0 0
0 bcast 8 2 1
0 barrier
2 init
`

func load(t testing.TB) *trace.Trace { return tracetest.Parse(t, program) }

// fitting lists the lines of rank 0 for which a condition holds. Line n starts at step n and at n ms.
func fitting(t testing.TB, c *condition.Condition) (lines []int) {
	tr := load(t)
	var subject condition.Subject
	for i := range tr.Len(0) {
		line := int(i) + 1
		subject.Reset(tr, condition.Start{Ref: trace.Ref{Index: i}, Step: replay.Step(line),
			Time: unit.Seconds(line) / 1000})
		if c.Holds(&subject) {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestHolds(t *testing.T) {
	for text, want := range map[string][]int{
		"bytes > 64KiB":                        {2},
		"bytes > 64 KiB and bytes <= 65544":    {2},
		"bytes == 16B && peer == 2":            {5},
		"bytes == 16 && peer == 1":             nil, // of different sides
		"peer == 1":                            {2, 3, 5},
		"tag != 0":                             {2, 3, 4},
		"peer == any_source || root == 2":      {4, 6},
		"tag == MPI_ANY_TAG":                   {4},
		"type == int":                          {4, 6},
		"type == 1 && count == 8":              {6},
		`action in [Isend, "barrier"]`:         {2, 7},
		"action not in [compute] && step < 3":  {2},
		"!(step in 2..6)":                      {1, 7},
		"time > 5.5ms":                         {6, 7},
		"time < 1500µs || step % 4 == 0":       {1, 4},
		"step > 6 or flops >= 1e6":             {1, 7},
		"rank == 0 && -step + 10 == 2 * 3 - 1": {5},
		"step / rank < 0":                      nil,
	} {
		c, err := condition.Compile(load(t), text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := fitting(t, c); !slices.Equal(got, want) {
			t.Errorf("%s holds at lines %v, want %v", text, got, want)
		}
	}
}

func TestCaret(t *testing.T) {
	for text, want := range map[string]int{
		"rank = 3": 5, "time > 1µs && ranc == 1": 14, "rank": 0, "rank == ": 8, "rank % 0 == 1": 7, "action == 3": 10,
		"bytes > 1ms": 8, "bytes > 2parsecs": 8, "rank in 3": 8, "rank == 1 )": 10, "rank == 1 && tag": 13,
		"rank % nope == 1": 7,
	} {
		_, err := condition.Compile(load(t), text)
		if mistake, ok := errors.AsType[*condition.Error](err); !ok || mistake.Offset != want {
			t.Errorf("%s: got %v, want a caret at %d", text, err, want)
		}
	}
}

func TestNegationWithoutParenthesesSaysHowToWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"not rank == 0": "not (rank == 0)", "!rank == 0": "! (rank == 0)", "not rank in 0..3": "not (rank == 0)",
		"tag == 1 and not rank + 1 > 2": "not (rank == 0)", "not action in [send]": "not (rank == 0)",
	} {
		if _, err := condition.Compile(load(t), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want the advice %s", text, err, want)
		}
		if _, err := condition.Compile(load(t), want); err != nil {
			t.Errorf("the advice fails: %v", err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("rank in 0..7 && bytes > 64KiB || !(time < 3 ms)")
	f.Add("tag % 0 == [1, 2]")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := condition.Compile(load(t), text)
		if err == nil {
			fitting(t, c)
		} else if mistake, ok := errors.AsType[*condition.Error](err); !ok || mistake.Offset < 0 ||
			mistake.Offset > len(text) {
			t.Errorf("the error has no place in the text: %#v", err)
		}
	})
}
