package checker_test

import (
	"fmt"
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

func TestBufferConflicts(t *testing.T) {
	const (
		conflict = "fault buffer-conflict"
		column   = "type col vector(3,1,4,int)"
		sends    = "send 0 0 3 int;send 0 1 3 int"
		receive  = "irecv 1 0 3 int rbuf=0x100 req=a;"
		send     = "isend 1 0 3 int sbuf=0x100 req=a;"
		exchange = "sendRecv 2 0 2 0 int int"
	)
	for _, c := range []fullCase{
		{"two receives", []string{"", receive + "!recv 1 1 3 int rbuf=0x108;wait req=a", sends},
			conflict, "writes memory that its pending irecv from rank 1 with tag 0 still writes"},
		{"they touch", []string{"", receive + "recv 1 1 3 int rbuf=0x10c;wait req=a", sends}, "clean", ""},
		{"after the wait", []string{"", receive + "wait req=a;recv 1 1 3 int rbuf=0x100", sends}, "clean", ""},
		{"after a failed test", []string{"",
			receive + "test req=a => done=no;!recv 1 1 3 int rbuf=0x100;wait req=a", sends}, conflict, ""},
		{"two columns", []string{column,
			"irecv 1 0 1 col rbuf=0x100 req=a;recv 1 1 1 col rbuf=0x104;wait req=a", sends}, "clean", ""},
		{"a column and a row", []string{column,
			"irecv 1 0 1 col rbuf=0x100 req=a;!recv 1 1 3 int rbuf=0x118;wait req=a", sends}, conflict, ""},
		{"two sends", []string{"", send + "send 1 1 3 int sbuf=0x100;wait req=a", "recv 0 1 3 int;recv 0 0 3 int"},
			"clean", ""},
		{"a null peer", []string{"", receive + "recv null 1 3 int rbuf=0x100;wait req=a", "send 0 0 3 int"},
			"clean", ""},
		{"persistent", []string{"", "recv_init 1 0 3 int rbuf=0x100 req=a;start req=a;" +
			"!recv 1 1 3 int rbuf=0x100;wait req=a;request_free req=a", sends}, conflict, ""},
		{"persistent and inactive", []string{"", "recv_init 1 0 3 int rbuf=0x100 req=a;" +
			"recv 1 1 3 int rbuf=0x100;start req=a;wait req=a;request_free req=a", "send 0 1 3 int;send 0 0 3 int"},
			"clean", ""},
		{"modified", []string{"", "!" + send + "wait req=a => modified=0x100", "recv 0 0 3 int"},
			conflict, "changes before the operation is complete"},
		{"modified by a receive", []string{"", send + "!recv 1 0 3 int rbuf=0x100;wait req=a => modified=0x100",
			"recv 0 0 3 int;send 0 0 3 int"}, conflict, "still reads"},
		{"an exchange", []string{"", "!sendRecv 2 1 2 1 int int sbuf=0x100 rbuf=0x104", exchange},
			conflict, "MPI_Sendrecv_replace"},
		{"the last block of a gather", []string{"", "!gather 1 1 0 int int sbuf=0x104 rbuf=0x100",
			"gather 1 1 0 int int"}, conflict, "MPI_IN_PLACE"},
		{"off the root", []string{"", "reduce 1 0 0 int", "reduce 1 0 0 int sbuf=0x100 rbuf=0x100"}, "clean", ""},
		{"blocks of a derived type", []string{"type pair resized(0,4,contiguous(2,int))",
			"!gather 2 1 0 int pair rbuf=0x100", "gather 2 1 0 int pair"}, "fault invalid-argument", "twice"},
		{"interleaved blocks", []string{"type pair resized(0,4,vector(2,1,2,int))",
			"gather 2 1 0 int pair rbuf=0x100", "gather 2 1 0 int pair"}, "clean", ""},
	} {
		t.Run(c.name, c.run)
	}
}

func TestATransferIsPendingUntilItsOwnTargetIsFlushed(t *testing.T) {
	const (
		create = "Win_create size=64 disp_unit=4 win=w => new=w;"
		on     = " comm=w win=w;"
		free   = "Win_free comm=w win=w"
		get    = " 0 1 int rbuf=0x100 tdisp=0 tcount=1 ttype=int" + on
	)
	program := func(first, between, mark string) []string {
		return []string{"comm w 0,1", create + "Win_lock_all" + on + "Get " + first + get + between + on +
			mark + "Get 0" + get + "Win_unlock_all" + on + free, create + free}
	}
	for _, c := range []fullCase{
		{"another target", program("1", "Win_flush target=0", "!"), "fault buffer-conflict", "still writes"},
		{"its target", program("1", "Win_flush target=1", ""), "clean", ""},
		{"its target, locally", program("1", "Win_flush_local target=1", ""), "clean", ""},
		{"all targets", program("1", "Win_flush_all", ""), "clean", ""},
		{"a null target", program("null", "Win_flush target=0", ""), "clean", ""},
	} {
		t.Run(c.name, c.run)
	}
}

func TestPlantedBufferConflictsAreFound(t *testing.T) {
	for seed := range uint64(*mutants) {
		s := newSubject(t, correct(seed), seed)
		refs, shift := s.cut(2), s.IntN(32)
		from, to := fmt.Sprint(refs[1].Rank, " ", spareTag), fmt.Sprint(refs[0].Rank, " ", spareTag)
		s.insert(refs[0], "irecv "+from+" 4 int rbuf=0x100 req=first",
			fmt.Sprintf("recv %s 4 int rbuf=%#x%s", from, 0x100+shift, planted), "wait req=first")
		s.insert(refs[1], "send "+to+" 4 int", "send "+to+" 4 int")
		r := check(t, tracetest.Parse(t, "# rankstep trace 1\n"+replaytest.FromRanks(s.lines...).String()))
		found := len(r.Findings) == 1 && r.Findings[0].Kind == diagnose.BufferConflict &&
			strings.HasSuffix(r.Findings[0].Places[0].Text, planted)
		if overlap := shift < 16; overlap && !found || !overlap && r.Verdict != diagnose.Clean {
			t.Errorf("seed %d, %d bytes apart:\n%s", seed, shift, r.Text(""))
		}
	}
}
