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
		{"no complete before a buffer is used again", onWindow("Win_start group=2;Put 2 @0 sbuf=0x10;!"+
			locked("shared", "Get 2 @1 rbuf=0x10"), "", "Win_post group=0;Win_wait"), bad, "Win_complete"},
		{"no unlock before a buffer is used again", []string{"comm w 0",
			"Win_create win=w size=8 disp_unit=4 => new=w;!Win_lock target=0 comm=w win=w;" +
				"Get 0 0 1 int rbuf=0x10 comm=w win=w;Win_free comm=w win=w;bcast 1 0 int sbuf=0x10"}, bad, "unlock"},
		{"one buffer under two locks", onWindow("Win_lock target=1;Get 1 @0 rbuf=0x10;"+
			locked("shared", "!Get 2 @0 rbuf=0x10")+";Win_unlock target=1", ""), "fault buffer-conflict", ""},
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
		{"a name that is used again", []string{"comm w 0", strings.Repeat(
			"Win_create win=w size=8 disp_unit=4 base=0x10 => new=w;isend 0 0 1 int sbuf=0x10 req=a;"+
				"recv 0 0 1 int rbuf=0x14;wait req=a;Win_free comm=w win=w;", 2)}, "clean", ""},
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

func TestWindowsOrderWildcardReceives(t *testing.T) {
	const recv, send = "recv any 0 1 int => from=", "send 0 0 1 int"
	for _, c := range []fullCase{
		{"a fence", onWindow(recv+"1;Win_fence;"+recv+"2", send+";Win_fence", "Win_fence;"+send), "clean", ""},
		{"a complete", onWindow(recv+"1;Win_start group=2;Win_complete;"+recv+"2", send,
			"Win_post group=0;Win_wait;"+send), "clean", ""},
		{"a complete that a test sees", onWindow(recv+"1;Win_start group=2;Win_complete;"+recv+"2", send,
			"Win_post group=0;Win_test => done=yes;"+send), "clean", ""},
		{"a complete before the receive", onWindow("Win_start group=2;Win_complete;!"+recv+"1;"+recv+"2", send,
			"Win_post group=0;Win_wait;"+send), "risky wildcard-race", ""},
		{"a start need not wait for the post", onWindow("!"+recv+"1;Win_post group=2;Win_wait;"+recv+"2", send,
			"Win_start group=0;isend 0 0 1 int req=a;Win_complete;wait req=a"), "risky wildcard-race", ""},
	} {
		t.Run(c.name, c.run)
	}
}

func TestHangsInWindowCalls(t *testing.T) {
	const deadlock, exclusive = "fault deadlock", "Win_lock lock=exclusive target="
	// stuck is a program that never frees its window.
	stuck := func(ranks ...string) []string {
		all := onWindow(ranks...)
		for i := range all {
			all[i], _, _ = strings.Cut(all[i], ";Win_free")
			if strings.HasSuffix(all[i], "stuck") {
				all[i] += ";end stopped"
			}
		}
		return all
	}
	for _, c := range []fullCase{
		{"no start", stuck("Win_post group=1;!Win_wait => stuck", ""), deadlock, "never completes an epoch"},
		{"no post", stuck("!Win_start group=1 => stuck", ""), deadlock, "never posts"},
		{"no start, and the others free the window",
			onWindow("Win_post group=1;!Win_wait", "", ""), deadlock, ""},
		{"waits before starts", stuck("Win_post group=1;!Win_wait => stuck", "Win_post group=0;!Win_wait => stuck",
			""), deadlock, "MPI_Win_complete"},
		{"locks in two orders", stuck(exclusive+"0;!"+exclusive+"1 => stuck", exclusive+"1;!"+exclusive+"0 => stuck",
			""), deadlock, "same order"},
		{"a receive inside a lock", stuck(exclusive+"2;!recv 1 0 1 int => stuck", "!"+exclusive+"2 => stuck",
			""), deadlock, ""},
		{"a lock that is never given up", stuck("!"+exclusive+"2", exclusive+"2 => stuck", ""),
			"fault bad-epoch", "MPI_Win_unlock"},
		{"an epoch that is never completed", stuck("!Win_start group=1", "Win_post group=0;Win_wait => stuck",
			""), "fault bad-epoch", "MPI_Win_complete"},
		{"a missing complete holds up a later barrier", stuck("!Win_start group=1;barrier",
			"Win_post group=0;Win_wait;barrier", "barrier"), "fault bad-epoch", "MPI_Win_complete"},
	} {
		t.Run(c.name, c.run)
	}
}
