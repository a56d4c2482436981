package assemble_test

import (
	"context"
	"errors"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rankstep/trace"
	"rankstep/trace/record/assemble"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
	"rankstep/trace/record/symbols"
	"rankstep/trace/tracefile"
)

func locate(path string, address uint64) symbols.Location {
	return symbols.Location{File: path + ".c", Line: int(address)}
}

type failer interface{ Fatalf(string, ...any) }

// assembled is the text of a folder's trace, which must open, without the addresses of buffers.
func assembled(t failer, folder string, options assemble.Options) (string, assemble.Summary) {
	var out strings.Builder
	summary, err := assemble.Write(context.Background(), &out, folder, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if tr, err := tracefile.Parse("run", out.String()); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	} else if tr.Problem() != nil {
		t.Fatalf("%v\n%s", tr.Problem(), &out)
	}
	return addresses.ReplaceAllString(out.String(), ""), summary
}

var addresses = regexp.MustCompile(` [sr]buf=0x\w+`)

var noStatus = list{0, 0, 0}

// Each case has three ranks. Its text leaves out the header, the locations and the ends of ranks that were stopped.
var cases = map[string]struct {
	run  func(a, b, c *rank)
	want string
}{
	"wildcards have results": {func(a, _, _ *rank) {
		a.flops = 1500
		a.call("Recv", 1, 4, doubleType, anySource, 7, world, list{2, 7, 0})
		a.call("Recv", 1, 4, intType, 1, 7, world, list{1, 7, 0})
		a.call("Irecv", 1, 4, intType, 1, anyTag, world, list{800, 50})
		a.poll(9, "Test", list{800, 50})
		a.call("Waitany", 2, list{792, requestNull, 50}, 1, list{1, 3, 0})
		a.call("Mprobe", procNull, anyTag, world, messageNoProc, noStatus)
		a.call("Mrecv", 1, 4, intType, messageNoProc, noStatus)
	}, `0 compute 1500
		0 recv any 7 4 double => from=2
		0 recv 1 7 4 int
		0 irecv 1 any 4 int req=r1
		0 test req=r1 => done=no polls=9
		0 waitAny req=null,r1 => req=r1 tag=3
		0 mprobe null any
		0 mrecv 4 int msg=null`},
	"the last failure of a timed poll on a list has its own line": {func(a, _, _ *rank) {
		a.call("Irecv", 1, 4, intType, 1, 0, world, list{800, 50})
		a.call("Irecv", 1, 4, intType, 2, 0, world, list{808, 51})
		a.timedPoll(9, 5, 2, "Testany", 2, list{800, 50, 51})
		a.timedPoll(9, 5, 2, "Test", list{800, 50})
	}, `0 irecv 1 0 4 int req=r1
		0 irecv 2 0 4 int req=r2
		0 testany req=r1,r2 => done=no polls=8 seconds=3
		0 testany req=r1,r2 => done=no seconds=2
		0 test req=r1 => done=no polls=9 seconds=5`},
	"an inquiry that orders nothing is left out": {func(a, _, _ *rank) {
		a.call("Irecv", 1, 4, intType, 1, 0, world, list{800, 50})
		a.poll(9, "Request_get_status")
		a.call("Barrier", world)
		a.call("Request_get_status", 1)
		a.call("Wait", list{800, 50}, noStatus)
	}, `0 irecv 1 0 4 int req=r1
		0 barrier
		0 wait req=r1`},
	"an inquiry that may order calls is unsupported": {func(a, _, _ *rank) {
		a.call("Irecv", 1, 4, intType, 1, 0, world, list{800, 50})
		a.call("Irecv", 1, 4, intType, 2, 0, world, list{808, 51})
		a.call("Request_get_status", 1)
		a.call("Wait", list{800, 50}, noStatus)
		a.poll(9, "Request_get_status")
	}, `0 irecv 1 0 4 int req=r1
		0 irecv 2 0 4 int req=r2
		0 unsupported MPI_Request_get_status
		0 wait req=r1
		0 unsupported MPI_Request_get_status`},
	"requests that share a handle": {func(a, _, _ *rank) {
		for i := range int64(3) {
			a.call("Isend", 1, 1, intType, 1, i, world, list{800 + 8*i, 50})
		}
		a.call("Wait", list{808, 50}, noStatus)
		a.call("Isend", 1, 1, intType, 1, 3, world, list{808, 50})
		a.call("Waitall", 3, list{900, 50, 50, 50}, list{})
	}, `0 isend 1 0 1 int req=r1
		0 isend 1 1 1 int req=r2
		0 isend 1 2 1 int req=r3
		0 wait req=r2
		0 isend 1 3 1 int req=r2
		0 waitall req=r1,r3,r2`},
	"cancels, persistent and generalised requests": {func(a, _, _ *rank) {
		a.call("Ssend_init", 1, 1, intType, 1, 0, world, list{800, 50})
		a.call("Start", list{800, 50})
		a.call("Cancel", list{800, 50})
		a.call("Wait", list{800, 50}, noStatus)
		a.call("Wait", list{800, 50}, noStatus)
		a.call("Request_free", list{800, 50})
		a.fail(errReq, "Wait", list{808, 50})
		a.call("Grequest_start", list{800, 51})
		a.call("Wait", list{800, 51}, noStatus)
	}, `0 ssend_init 1 0 1 int req=r1
		0 start req=r1
		0 cancel req=r1
		0 wait req=r1 => done=yes
		0 wait req=r1
		0 request_free req=r1
		0 wait req=freed:r1 => error=request
		0 wait req=null`},
	"communicators have one name": {func(a, b, c *rank) {
		a.call("Comm_split", world, 0, 9, newComm(60, list{2, 0}, nil))
		b.call("Comm_split", world, 1, 0, newComm(61, list{1}, nil))
		c.call("Comm_split", world, 0, 1, newComm(62, list{2, 0}, nil))
		a.call("Send", 1, 1, intType, 0, 0, 60)
		a.call("Comm_free", 60)
		a.fail(errComm, "Barrier", 60)
		a.call("Comm_dup", world, newComm(60, list{0, 1, 2}, nil))
		c.call("Comm_dup", world, newComm(63, list{0, 1, 2}, nil))
		c.call("Comm_set_name", 63, text("my solver"))
	}, `comm split1.0 2,0
		comm my_solver 0-2
		comm split1.1 1
		0 comm_split color=0 key=9 => new=split1.0
		0 send 2 0 1 int comm=split1.0
		0 comm_free comm=split1.0
		0 barrier comm=freed:split1.0 => error=comm
		0 comm_dup => new=my_solver
		1 comm_split color=1 key=0 => new=split1.1
		2 comm_split color=0 key=1 => new=split1.0
		2 comm_dup => new=my_solver`},
	"an intercommunicator": {func(a, b, _ *rank) {
		a.call("Intercomm_create", self, 0, world, 1, 5, newComm(60, list{0}, list{1}))
		b.call("Intercomm_create", self, 0, world, 0, 5, newComm(61, list{1}, list{0}))
		a.call("Gather", 0, -9, 999, 1, 2, intType, root, 60)
		b.call("Gather", 1, 2, intType, 0, -9, 999, 0, 61)
	}, `comm inter1 0/1
		0 intercomm_create => new=inter1
		0 gather 0 2 root null int comm=inter1
		1 intercomm_create => new=inter1
		1 gather 2 0 0 int null comm=inter1`},
	"types keep MPI's size and extent": {func(a, b, _ *rank) {
		a.call("Type_vector", 3, 2, 4, intType, list{70, 24, 0, 40})
		b.call("Type_vector", 3, 2, 4, intType, list{71, 24, 0, 40})
		b.call("Type_set_name", 71, text("int"))
		a.call("Type_contiguous", 2, 70, list{71, 48, 0, 96})
		a.call("Type_create_darray", intType, list{72, 16, 0, 64})
		a.call("Type_free", 70)
		a.fail(errType, "Send", 1, 1, 70, 1, 0, world)
	}, `type int_0 vector(3,2,4,int)
		type contiguous1 resized(0,96,contiguous(2,int_0))
		type darray1 resized(0,64,contiguous(16,byte))
		0 type_free int_0
		0 send 1 0 1 null type=freed:int_0 => error=type`},
	"only a handle that MPI rejects is wrong": {func(a, _, _ *rank) {
		a.call("Barrier", 60)
		a.fail(errComm, "Barrier", 60)
		a.call("Isend", 1, 1, 999, 1, 0, world, list{800, 50})
		a.call("Wait", list{800, 50}, noStatus)
		a.fail(errRank, "Send", 1, -5, intType, 3, -7, world)
	}, `0 unsupported MPI_Barrier
		0 barrier comm=unknown => error=comm
		0 unsupported MPI_Isend
		0 wait req=null
		0 send null -7 -5 int raw=3 => error=rank`},
	"a window": {func(a, _, _ *rank) {
		a.call("Win_create", 1, 8, 4, world, 60)
		a.call("Get", 1, 2, intType, 1, 0, 2, intType, 60)
		a.call("Win_free", 60)
	}, `comm win1 0-2
		0 Win_create size=8 disp_unit=4 base=0x1 win=win1 => new=win1
		0 Get 1 0 2 int tdisp=0 tcount=2 ttype=int comm=win1 win=win1
		0 Win_free comm=win1 win=win1`},
	"endings inside a call": {func(a, b, c *rank) {
		a.start("Barrier", world)
		a.thread = 2
		a.start("Barrier", self)
		b.start("Send", 1, 1, intType, 7, 0, world)
		b.RejectedThread, b.RejectedClass, b.Exited, b.Status = 1, errRank, 1, errRank
		c.start("Abort", world, 3)
	}, `0 barrier thread=1 => stuck
		0 barrier comm=self thread=2 => stuck
		1 send null 0 1 int raw=7 => error=rank
		1 end status=6
		2 abort 3`},
}

func TestCallsBecomeLines(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			ranks := []*rank{newRank(0, 3), newRank(1, 3), newRank(2, 3)}
			c.run(ranks[0], ranks[1], ranks[2])
			text, _ := assembled(t, save(t, ranks...), assemble.Options{Locate: locate})
			got := slices.DeleteFunc(strings.Split(strings.TrimSpace(text), "\n")[2:], func(line string) bool {
				return strings.HasSuffix(line, " location /app.c 16") || strings.HasSuffix(line, " end stopped")
			})
			if diff := cmp.Diff(strings.Split(c.want, "\n\t\t"), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRebuiltProgramGivesNoLines(t *testing.T) {
	const file, longAgo = "assemble_test.go", 1
	r := newRank(0, 1)
	r.put(moduleRecord, 0x1000, 0x1000, 0x2000, text(file), longAgo)
	r.call("Init")
	got, summary := assembled(t, save(t, r), assemble.Options{Locate: locate})
	if !strings.Contains(got, "0 location "+file+"+0x10 0\n") || summary.ChangedFile != file {
		t.Errorf("got %+v and\n%s", summary, got)
	}
}

func TestRanksThatEndEarly(t *testing.T) {
	crashed, cut, exited := newRank(0, 4), newRank(1, 4), newRank(3, 4)
	crashed.call("Init")
	crashed.Signal, crashed.FaultAddress = 11, 0x1020
	cut.start("Barrier", world)
	cut.WriteError = int32(syscall.ENOSPC)
	exited.Exited = 1
	function := func(_ string, address uint64) symbols.Location {
		return symbols.Location{Function: map[uint64]string{0x10: "main", 0x20: "solve"}[address]}
	}
	got, summary := assembled(t, save(t, crashed, cut, exited), assemble.Options{Locate: function})
	want := "# rankstep trace 1\nranks 4\n0 location main 0\n0 init\n0 location solve 0\n0 end signal=11\n" +
		"1 end stopped\n2 end stopped\n3 end\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
	if !summary.MissingLines || !slices.Equal(summary.MissingRanks, []trace.Rank{2}) ||
		!errors.Is(summary.Cut, syscall.ENOSPC) {
		t.Errorf("got %+v", summary)
	}
}

func TestFoldersThatHoldNoRun(t *testing.T) {
	write := func(ranks ...*rank) error {
		_, err := assemble.Write(t.Context(), io.Discard, save(t, ranks...), assemble.Options{})
		return err
	}
	if err := write(); !errors.Is(err, assemble.ErrNoJournals) {
		t.Errorf("for an empty folder, got %v", err)
	}
	if err := write(newRank(0, 1), newRank(0, 1)); !errors.As(err, new(*assemble.SeveralJobsError)) {
		t.Errorf("for two jobs, got %v", err)
	}
}

func TestAFolderOpensAsATrace(t *testing.T) {
	r := newRank(0, 1)
	r.start("Barrier", world)
	folder := save(t, r)
	tr, err := tracefile.Load([]string{folder}, tracefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := trace.Place{File: folder, Line: 4, Text: "0 barrier => stuck", Source: "app+0x10"}
	if got := tr.Place(trace.Ref{}); got != want {
		t.Errorf("got %#v", got)
	}
	_, err = tracefile.Load([]string{save(t, r, r)}, tracefile.Options{})
	if !errors.As(err, new(*assemble.SeveralJobsError)) {
		t.Errorf("for two jobs, got %v", err)
	}
}

// drawValues makes up the values of a call. Most are of the right sort, and any may be wrong.
func drawValues(t *rapid.T, f mpi.Function) (values []any) {
	wild := rapid.SampledFrom(list{-666, -555, -444, -333, -2, -1, root, undefined, 0, 7, math.MaxInt32, math.MinInt32})
	plausible := func(role mpi.Role) *rapid.Generator[int64] {
		choices := list{0, 1, 2}
		switch name := role.String(); {
		case strings.Contains(name, "comm"):
			choices = list{world, self, commNull, 60, 61}
		case strings.Contains(name, "type"):
			choices = list{intType, doubleType, typeNull, 70, 71}
		case strings.Contains(name, "request"), strings.Contains(name, "message"), strings.Contains(name, "win"):
			choices = list{50, 51, requestNull, messageNoProc}
		case role == mpi.Op:
			choices = list{sum, opNull}
		}
		return rapid.OneOf(rapid.SampledFrom(choices), rapid.SampledFrom(choices), rapid.SampledFrom(choices), wild)
	}
	for _, p := range f.Params {
		switch shape := p.Role.Shape(); {
		case shape == mpi.Omitted:
		case p.Role == mpi.NewComm:
			remote := rapid.SampledFrom([]list{nil, {1}, {2, 1}}).Draw(t, "remote")
			values = append(values, newComm(rapid.Int64Range(60, 61).Draw(t, "comm"), list{0}, remote))
		case p.Role == mpi.NewType:
			values = append(values, list{70, rapid.SampledFrom(list{0, 8, 1 << 50}).Draw(t, "size"), 0, 8})
		case p.Role == mpi.Name:
			name := rapid.SampledFrom([]string{"", "1 #", "world", "inplace", "é"}).Draw(t, "name")
			values = append(values, text(name))
		case p.Role == mpi.Group:
			values = append(values, rapid.SampledFrom([]list{nil, {0}, {2, 0}, {undefined}}).Draw(t, "group"))
		case p.Length == "1" && p.Role == mpi.Requests, p.Role == mpi.NewRequest:
			values = append(values, list{800, plausible(p.Role).Draw(t, "request")})
		case shape == mpi.List || shape == mpi.OutList:
			values = append(values, rapid.SliceOfN(plausible(p.Role), 0, 4).Draw(t, p.Role.String()))
		default:
			values = append(values, plausible(p.Role).Draw(t, p.Role.String()))
		}
	}
	return values
}

func TestATraceOpensWhateverTheProgramPassed(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" { // which would draw one at random
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	folder := t.TempDir()
	modelled := slices.DeleteFunc(slices.Clone(mpi.Functions), func(f mpi.Function) bool {
		return f.Class >= mpi.Unsupported
	})
	rapid.Check(t, func(rt *rapid.T) {
		r := newRank(0, 3)
		r.call("Intercomm_create", self, 0, world, 1, 5, newComm(60, list{0}, list{2, 1}))
		r.call("Win_create", 1, 8, 4, world, 50)
		for left := rapid.IntRange(1, 60).Draw(rt, "calls"); left > 0; left-- {
			f := modelled[rapid.Uint64().Draw(rt, "function")*0x9e3779b97f4a7c15>>32%uint64(len(modelled))] // evenly
			values := drawValues(rt, f)
			switch class := rapid.SampledFrom([]int{0, 0, 0, errComm, errTruncate, -1}).Draw(rt, "class"); {
			case class > 0:
				r.fail(class, f.Name, values...)
			case class < 0 && f.Class == mpi.Poll:
				r.poll(2, f.Name, values...)
			case class < 0 && left == 1:
				r.start(f.Name, values...)
			default:
				r.call(f.Name, values...)
			}
		}
		saveIn(t, folder, r)
		assembled(rt, folder, assemble.Options{Locate: locate})
	})
}

// BenchmarkTenMillionCalls assembles a halo exchange on four ranks.
func BenchmarkTenMillionCalls(b *testing.B) {
	const ranks, callsInRound, calls = 4, 4, 10_000_000
	var all []*rank
	for number := range ranks {
		r := newRank(number, ranks)
		r.call("Init")
		start := len(r.records)
		r.flops = 12345
		r.call("Irecv", 0x7ffd12345678, 100, doubleType, (number+3)%ranks, 7, world, list{0x7ffd12345600, 0x55aa000050})
		r.call("Isend", 0x7ffd12346678, 100, doubleType, (number+1)%ranks, 7, world, list{0x7ffd12345608, 0x55aa000150})
		r.call("Waitall", 2, list{0x7ffd12345600, 0x55aa000050, 0x55aa000150}, slices.Concat(noStatus, noStatus))
		r.call("Allreduce", 0x7ffd12347678, 0x7ffd12348678, 1, doubleType, sum, world)
		r.records = append(r.records, slices.Repeat(r.records[start:], calls/ranks/callsInRound-1)...)
		all = append(all, r)
	}
	folder := save(b, all...)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := assemble.Write(b.Context(), io.Discard, folder, assemble.Options{Locate: locate}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestSummaryNamesAReplacedProgram(t *testing.T) {
	program := t.TempDir() // any path that was not last written in 1970
	a, b := newRank(0, 2), newRank(1, 2)
	b.put(moduleRecord, 0x1000, 0x1000, 0x2000, text(program), 1)
	a.call("Init")
	b.call("Init")
	if _, summary := assembled(t, save(t, a, b), assemble.Options{Locate: locate}); summary.ChangedFile != program {
		t.Errorf("got %q, want %q", summary.ChangedFile, program)
	}
}

func TestAnUnwrittenJournalCostsOnlyItsRank(t *testing.T) {
	for _, size := range []int{0, 4096} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "host-9-abcdef.journal"), make([]byte, size), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := assemble.Write(t.Context(), io.Discard, folder, assemble.Options{})
		if !errors.Is(err, journal.ErrUnwritten) {
			t.Errorf("alone, %d bytes give %v", size, err)
		}
		a := newRank(0, 2)
		a.call("Init")
		saveIn(t, folder, a)
		_, summary := assembled(t, folder, assemble.Options{Locate: locate})
		if summary.Calls != 1 || !slices.Equal(summary.MissingRanks, []trace.Rank{1}) {
			t.Errorf("beside a journal, %d bytes give %+v", size, summary)
		}
	}
}

func TestTempDirReplacesTheSystems(t *testing.T) {
	folder := save(t, newRank(0, 2), newRank(1, 2))
	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	assembled(t, folder, assemble.Options{TempDir: folder})
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != 2 {
		t.Errorf("the folder holds %v (%v), want only the two journals", entries, err)
	}
}
