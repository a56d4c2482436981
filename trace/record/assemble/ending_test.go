package assemble_test

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"rankstep/trace/record/assemble"
)

// linesOf has the lines of an action in the trace of some ranks, between semicolons.
func linesOf(t *testing.T, action string, options assemble.Options, ranks ...*rank) string {
	options.Locate = locate
	text, _ := assembled(t, save(t, ranks...), options)
	return strings.Join(regexp.MustCompile(`(?m)^\d+ `+action+`\b.*`).FindAllString(text, -1), ";")
}

func TestWhatIsLeftAtFinalizeIsWritten(t *testing.T) {
	a := newRank(0, 1)
	for range 3 {
		a.call("Comm_group", world, 200) // which counts references
	}
	a.call("Group_free", 200)
	for _, handle := range []int64{300, 301, 301} { // the second is freed unseen
		a.call("Comm_dup", world, newComm(handle, list{0}, nil))
	}
	a.call("Comm_free", 300)
	a.call("Comm_split", world, undefined, 0, list{commNull})
	a.call("Send_init", 1, 4, intType, 0, 0, world, list{800, 50})
	a.call("Recv_init", 1, 4, intType, 0, 0, world, list{808, 51})
	a.call("Request_free", list{800, 50})
	if got := linesOf(t, "unfreed", assemble.Options{}, a); got != "" {
		t.Errorf("before finalize: %s", got)
	}
	a.call("Finalize")
	const want = "0 unfreed comm 1;0 unfreed group 2;0 unfreed request 1"
	if got := linesOf(t, "unfreed", assemble.Options{}, a); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeaths(t *testing.T) {
	a, b := newRank(0, 2), newRank(1, 2)
	a.start("Barrier", world)
	a.Inside = 1
	b.call("Init")
	expect := func(options assemble.Options, want string) {
		t.Helper()
		if got := linesOf(t, "end", options, a, b); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	killed := assemble.Options{Signal: syscall.SIGKILL}
	expect(assemble.Options{}, "0 end stopped;1 end stopped")
	expect(killed, "0 end stopped;1 end signal=9")
	a.Signal, a.EndedAt = 11, 20
	expect(killed, "0 end signal=11;1 end stopped")
	b.Exited, b.Status, b.EndedAt = 1, 2, 10
	expect(killed, "0 end signal=11;1 end status=2 first")
	b.Host[0] = 'b'
	expect(killed, "0 end signal=11;1 end status=2")
}

func TestTheCodeOfAnAbortIsNoSignal(t *testing.T) {
	a, b := newRank(0, 2), newRank(1, 2)
	a.start("Abort", world, 11)
	a.Inside = 1
	b.call("Init")
	if got := linesOf(t, "end", assemble.Options{Signal: syscall.SIGSEGV}, a, b); got != "1 end stopped" {
		t.Errorf("got %q", got)
	}
}

func TestAPollIsStuckOnlyIfItsRankDiedInIt(t *testing.T) {
	a := newRank(0, 1)
	a.call("Init")
	a.start("Iprobe", 0, 0, world)
	a.Inside = 1
	for _, test := range []struct {
		signal int32
		want   string
	}{{0, "0 iprobe 0 0 => done=no"}, {11, "0 iprobe 0 0 => stuck"}} {
		a.Signal = test.signal
		if got := linesOf(t, "iprobe", assemble.Options{}, a); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
