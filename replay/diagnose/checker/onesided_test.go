package checker_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// onWindow is a program of three ranks that share a window of 16 ints at 0x1000. In its lines, "Put 1 @3" moves
// one int to displacement 3 of rank 1.
func onWindow(ranks ...string) []string {
	all := []string{"comm w 0-2;type col vector(4,1,4,int)"}
	for r := range 3 {
		lines := []string{"Win_create win=w size=64 disp_unit=4 base=0x1000 => new=w"}
		for call := range strings.SplitSeq(ranks[min(r, len(ranks)-1)]+";Win_free", ";") {
			if head, disp, short := strings.Cut(call, "@"); short {
				call = head + "0 1 int tcount=1 ttype=int tdisp=" + disp
			}
			if strings.Contains(call, "Win_") || strings.Contains(call, "tdisp") {
				arguments, results, _ := strings.Cut(call, "=>")
				call = strings.TrimSuffix(arguments+" comm=w win=w =>"+results, " =>")
			}
			lines = append(lines, call)
		}
		all = append(all, strings.Join(lines, ";"))
	}
	return all
}

func fenced(calls string) string { return "Win_fence;" + calls + ";Win_fence" }

func locked(mode, calls string) string {
	return "Win_lock target=2 lock=" + mode + ";" + calls + ";Win_unlock target=2"
}

func TestOneSidedCalls(t *testing.T) {
	const bad, column = "fault bad-epoch", "Put 2 0 4 int tcount=1 ttype=col tdisp="
	idle := fenced("")
	started := func(calls string) string { return "Win_start group=2;" + calls + ";Win_complete" }
	for _, c := range []fullCase{
		{"no epoch", onWindow("!Put 1 @0", ""), bad, "outside any access epoch to rank 1"},
		{"no first fence", onWindow("!Put 1 @0;Win_fence", "Win_fence"), bad, "outside any"},
		{"no last fence", onWindow("Win_fence;!Put 1 @0", "Win_fence"), bad, "still open at its Win_free"},
		{"after nosucceed", onWindow("Win_fence assert=nosucceed;!Put 1 @0", "Win_fence assert=nosucceed"), bad, ""},
		{"before noprecede", onWindow("Win_fence;Put 1 @0;!Win_fence assert=noprecede", idle), bad, "NOPRECEDE"},
		{"another target", onWindow(locked("shared", "!Put 1 @0"), ""), bad, "has not locked"},
		{"no unlock", onWindow("!Win_lock target=2;Put 2 @0", ""), bad, "MPI_Win_unlock"},
		{"two unlocks", onWindow(locked("shared", "")+";!Win_unlock target=2", ""), bad, "no open epoch"},
		{"two locks", onWindow(locked("shared", "!"+locked("shared", "")), ""), bad, "still open"},
		{"two exclusive locks", onWindow(locked("exclusive", "!"+locked("exclusive", "")), ""), bad, "still open"},
		{"flush alone", onWindow("!Win_flush target=1", ""), bad, "no open epoch"},
		{"lock among fences", onWindow(fenced("Put 1 @0;!"+locked("shared", "")), idle), bad, "MPI_Win_fence"},
		{"lock after fences", onWindow(fenced("Put 1 @0")+";"+locked("shared", "Put 2 @0"), idle), "clean", ""},
		{"outside the group", onWindow(started("!Put 1 @0"), "", "Win_post group=0;Win_wait"), bad, "group"},
		{"no rank locks", onWindow("!Put 2 @0;Win_unlock target=2", "Win_unlock target=2"), bad, "outside any"},
		{"one rank lacks a fence", onWindow("!Put 1 @0;Win_fence", idle), bad, "outside any"},
		{"fence in a lock", onWindow(locked("shared", "!Win_fence"), ""), bad, "still open"},
		{"lock that holds up another", onWindow("!Win_lock target=2 lock=exclusive;Put 2 @0;barrier",
			"barrier;"+locked("exclusive", "Put 2 @0"), "barrier"), bad, "still open"},
		{"no complete", onWindow("!Win_start group=2;Put 2 @0", "", "Win_post group=0;Win_wait"), bad, "Win_complete"},
		{"no wait", onWindow(started("Put 2 @0"), "", "!Win_post group=0"), bad, "MPI_Win_wait"},
		{"rejected", onWindow("!Put 1 @0 => error=rma_sync", ""), bad, ""},

		{"last element", onWindow(fenced("Put 1 @15"), idle), "clean", ""},
		{"past the end", onWindow(fenced("!Put 1 @16"), idle), bad, "bytes 64 to 67"},
		{"column past the end", onWindow(fenced("!"+column+"4"), idle), bad, "bytes 16 to 67"},
		{"negative displacement", onWindow(fenced("!Put 1 @-1"), idle), "fault invalid-argument", "negative"},
		{"negative size", []string{"comm w 0", "!Win_create win=w size=-4 disp_unit=4 => new=w;Win_free comm=w win=w"},
			"fault invalid-argument", "negative size"},
		{"null base", []string{"comm w 0", "!Win_create win=w size=4 disp_unit=4 base=null => error=arg"},
			"fault invalid-argument", "base"},
		{"dynamic", []string{"comm w 0", "Win_create dynamic win=w => new=w;Win_lock_all comm=w win=w;" +
			"Put 0 0 1 int tdisp=4096 tcount=1 ttype=int comm=w win=w;" +
			"Win_unlock_all comm=w win=w;Win_free comm=w win=w"},
			"clean", ""},
		{"null window", []string{"", "!Win_fence win=null => error=win"}, "fault invalid-argument", "win=null"},
		{"freed twice", []string{"comm w 0", "Win_create win=w size=0 disp_unit=1 => new=w;Win_free comm=w win=w;" +
			"!Win_free win=freed:w => error=win"}, "fault invalid-argument", "has been freed"},
		{"too much", onWindow(fenced("!Put 1 0 2 int tdisp=0 tcount=1 ttype=int"), idle), "fault truncation", ""},
		{"other type", onWindow(fenced("!Get 1 0 1 float tdisp=0 tcount=1 ttype=int"), idle),
			"fault type-mismatch", ""},

		{"two puts", onWindow(fenced("Put 2 @0"), fenced("!Put 2 @0"), idle), bad, "window of rank 2"},
		{"two gets", onWindow(fenced("Get 2 @0")), "clean", ""},
		{"a barrier completes nothing",
			onWindow(fenced("!Put 2 @0;barrier"), fenced("barrier;Get 2 @0"), fenced("barrier")), bad, ""},
		{"columns", onWindow(fenced(column+"0"), fenced(column+"1"), idle), "clean", ""},
		{"column and element", onWindow(fenced(column+"1"), fenced("!Put 2 @9"), idle), bad, ""},
		{"sums", onWindow(fenced("Accumulate 2 @0 op=sum")), "clean", ""},
		{"sum and max", onWindow(fenced("Accumulate 2 @0 op=sum"), fenced("!Accumulate 2 @0 op=max"), idle), bad, ""},
		{"one origin", onWindow(locked("shared", "Put 2 @0;Win_flush_local target=2;!Get 2 @0"), ""), bad, ""},
		{"flushed", onWindow(locked("shared", "Put 2 @0;Win_flush target=2;Get 2 @0"), ""), "clean", ""},
		{"awaited", onWindow(locked("shared", "Rget 2 @0 req=a;wait req=a;Put 2 @0"), ""), "clean", ""},
		{"shared locks", onWindow(locked("shared", "Put 2 @0"), locked("shared", "!Put 2 @0"), ""), bad, ""},
		{"exclusive lock", onWindow(locked("exclusive", "Put 2 @0"), locked("shared", "Put 2 @0"), ""), "clean", ""},
		{"ordered by a message",
			onWindow(locked("shared", "Put 2 @0")+";send 1 0 0", "recv 0 0 0;"+locked("shared", "Put 2 @0"), ""),
			"clean", ""},
		{"ordered by a flag", onWindow(locked("shared", "Put 2 @0;Win_flush target=2;Accumulate 2 @1 op=sum"),
			locked("shared", "Get_accumulate 2 @1 op=no_op;Win_flush target=2;Get 2 @0"), ""), "clean", ""},
		{"one post", onWindow(started("Put 2 @0"), started("!Put 2 @0"), "Win_post group=0,1;Win_wait"), bad, ""},
		{"two posts", onWindow(started("Put 2 @0"), started("Put 2 @0"),
			"Win_post group=0;Win_wait;Win_post group=1;Win_wait"), "clean", ""},
		{"buffer of a get", onWindow(fenced("Put 1 @1"), fenced("!Get 2 @0 rbuf=0x1004"), idle), bad, "the buffer"},
		{"buffer beside it", onWindow(fenced("Put 1 @1"), fenced("Get 2 @0 rbuf=0x1008"), idle), "clean", ""},
		{"buffer of a receive", onWindow(locked("shared", "Put 2 @0"), "send 2 0 1 int",
			"!irecv 1 0 1 int rbuf=0x1000 req=a;wait req=a"), bad, "the buffer of the irecv"},
	} {
		t.Run(c.name, c.run)
	}
}

// In each epoch of the correct program, every element has one writer or only readers.
func TestPlantedOneSidedFaultsAreFound(t *testing.T) {
	for seed := range uint64(*mutants) {
		random := rand.New(rand.NewPCG(seed, 1))
		var calls [3][]string
		for range 4 {
			for r := range calls {
				calls[r] = append(calls[r], "Win_fence")
			}
			for _, element := range random.Perm(48) {
				r, place := random.IntN(3), fmt.Sprintf(" %d @%d", element/16, element%16)
				if random.IntN(2) == 0 {
					calls[r] = append(calls[r], "Put"+place)
				} else {
					calls[r], calls[0] = append(calls[r], "Get"+place), append(calls[0], "Get"+place)
				}
			}
		}
		run := func(want string, first []string) {
			ranks := []string{strings.Join(first, ";"), strings.Join(calls[1], ";"), strings.Join(calls[2], ";")}
			for r := range ranks {
				ranks[r] += ";Win_fence"
			}
			t.Run(fmt.Sprint(seed), fullCase{ranks: onWindow(ranks...), want: want}.run)
		}
		run("clean", calls[0])
		at := 1 + random.IntN(len(calls[0]))
		run("fault bad-epoch", slices.Insert(slices.Clone(calls[0]), 0, "!Put 1 @0"))
		for _, fault := range []string{"!Get 1 @16", "!Win_unlock target=1"} {
			run("fault bad-epoch", slices.Insert(slices.Clone(calls[0]), at, fault))
		}
	}
}
