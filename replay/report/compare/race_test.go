package compare_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rankstep/replay/report/compare"
)

// The ways in which a master takes the result of whichever worker comes. They get the worker and the count.
var takes = map[string]string{
	"recv":   "0 recv any any 99 double => from=%[1]d tag=3;",
	"probe":  "0 probe any any => from=%[1]d tag=3;0 recv %[1]d 3 %[2]d double;",
	"iprobe": "0 iprobe any any => from=%[1]d tag=3;0 recv %[1]d 3 %[2]d double;",
	"mprobe": "0 mprobe any any msg=m => from=%[1]d tag=3;0 mrecv %[2]d double msg=m;",
	"waitAny": "0 waitAny req=r1,r2,r3 => req=r%[1]d;" +
		"0 irecv %[1]d 3 99 double req=r%[1]d;",
}

// farm is a run in which three workers ask for tasks in some order, and then for their stop messages. The result of task
// n has n+1 items. The master's last stop message is replaced by last.
func farm(take string, order []int, last string) string {
	text, counts := "full 4;0 init;1 init;2 init;3 init;", map[int]int{}
	if take == "waitAny" {
		text += "0 irecv 1 3 99 double req=r1;0 irecv 2 3 99 double req=r2;0 irecv 3 3 99 double req=r3;"
	}
	for task, worker := range order {
		if take == "iprobe" && (task+worker)%2 == 0 {
			text += "0 iprobe any any => done=no polls=5;"
		}
		text += fmt.Sprintf("%[1]d send 0 3 %[2]d double;%[1]d recv 0 any 1 int;"+takes[take], worker, counts[worker])
		counts[worker] = task + 1
		answer := "0 send W 1 1 int;"
		if task == len(order)-1 {
			answer = last
		} else if task >= len(order)-3 {
			answer = stop
		}
		text += strings.ReplaceAll(answer, "W", fmt.Sprint(worker))
	}
	return text + "0 barrier;1 barrier;2 barrier;3 barrier"
}

const stop = "0 send W 2 0 int;"

func TestWhatARaceDoesNotExplainIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	order := func(first int) []int {
		list := []int{first}
		for range 12 {
			list = append(list, 1+random.IntN(3))
		}
		for _, i := range random.Perm(3) {
			list = append(list, 1+i)
		}
		return list
	}
	for take := range takes {
		race := "rank 0, race: the message of rank 1/the message of rank 2"
		if take == "waitAny" {
			race = "rank 0, race: r1 of t.txt:7/r2 of t.txt:8"
		}
		for last, want := range map[string]string{
			stop:                 race,
			"":                   "rank 0, extra call: send/",
			"0 send W 7 0 int;":  "rank 0, tag: 2/7",
			"0 send W 2 0 long;": "rank 0, type: int/long",
		} {
			for range 5 {
				c := compared(t, farm(take, order(1), stop), farm(take, order(2), last))
				text := c.Text(compare.Listed)
				if got := brief(c.First); got != want || strings.Contains(text, "part by a race") != (last == stop) {
					t.Fatalf("with %s and %q: got %s, want %s\n%s", take, last, got, want, text)
				}
			}
		}
	}
}

func TestRaces(t *testing.T) {
	// Rank 0 takes a message from each of the others, in some order. They have as many items as their rank.
	gather := func(take string, first, second int) string {
		return "1 send 0 3 1 double;2 send 0 3 2 double;" +
			fmt.Sprintf(takes[take], first, first) + fmt.Sprintf(takes[take], second, second)
	}
	const race = "rank 0, race: the message of rank 1/the message of rank 2"
	const answered, meet = "1 recv 0 0 9 int;2 recv 0 0 9 int;", "0 barrier;1 barrier;2 barrier;"
	const upwards, downwards = "0 send 1 0 1 int;0 send 2 0 1 int;" + answered, "0 send 2 0 1 int;0 send 1 0 1 int;" + answered
	for _, c := range []struct{ name, a, b, first, after string }{
		{"receives of what probes found", gather("probe", 1, 2), gather("probe", 2, 1), "none", "none"},
		{"receives of what matched probes found", gather("mprobe", 1, 2), gather("mprobe", 2, 1), "none", "none"},
		{"answers in the order of arrival", gather("recv", 1, 2) + upwards, gather("recv", 2, 1) + downwards, race, "none"},
		{"another order after a collective",
			gather("probe", 1, 2) + meet + upwards, gather("probe", 2, 1) + meet + downwards, "rank 0, destination: 1/2", "none"},
		{"a collective right after a choice", gather("probe", 1, 2) + "0 bcast 4 0 int;1 bcast 4 0 int;2 bcast 4 0 int",
			gather("probe", 2, 1) + "0 bcast 5 0 int;1 bcast 4 0 int;2 bcast 4 0 int", "rank 0, count: 4/5", "none"},
		{"a count after a race",
			gather("recv", 1, 2) + upwards + "1 send 2 0 4 int;2 recv 1 0 9 int",
			gather("recv", 2, 1) + downwards + "1 send 2 0 5 int;2 recv 1 0 9 int", race, "rank 1, count: 4/5"},
		{"a count that does not fit, after a choice", gather("recv", 1, 2) + "0 send 1 0 4 int;1 recv 0 0 4 int",
			gather("recv", 2, 1) + "0 send 1 0 9 int;1 recv 0 0 4 int", "rank 0, count: 4/9", "none"},
		{"a peer that never answers, after a choice", gather("recv", 1, 2) + "0 send 1 0 4 int;1 recv 0 0 4 int",
			gather("recv", 2, 1) + "0 send 2 0 4 int => stuck;1 recv 0 0 4 int => stuck",
			"rank 0, destination: 1/2", "none"},
		{"a root after a race", gather("recv", 1, 2) + upwards + "0 bcast 4 0 int;1 bcast 4 0 int;2 bcast 4 0 int",
			gather("recv", 2, 1) + downwards + "0 bcast 4 0 int;1 bcast 4 1 int;2 bcast 4 0 int",
			"rank 1, root: 0/1", "none"},
		{"too little room for what a probe found", gather("probe", 1, 2),
			strings.Replace(gather("probe", 2, 1), "0 recv 2 3 2", "0 recv 2 3 0", 1), "rank 0, count: 1/0", "none"},
		{"a count before a race", "0 bcast 4 0 int;1 bcast 4 0 int;2 bcast 4 0 int;" + gather("recv", 1, 2) + upwards,
			"0 bcast 5 0 int;1 bcast 5 0 int;2 bcast 5 0 int;" + gather("recv", 2, 1) + downwards,
			"rank 0, count: 4/5", "none"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := compared(t, "full 3;"+c.a, "full 3;"+c.b)
			if brief(got.First) != c.first || brief(got.AfterRace) != c.after {
				t.Errorf("got %s and %s\n%s", brief(got.First), brief(got.AfterRace), got.Text(compare.Listed))
			}
		})
	}
}
