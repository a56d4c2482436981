package command_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/replay/network"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

const switchingRanks = 72

// switching has two all-to-alls of uneven messages, which end one by one. The incremental solver takes over in the
// first, hands back as that drains, and takes over again in the second.
func switching(t *testing.T) *trace.Trace {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for rank := range switchingRanks {
		for range 2 {
			for peer := range switchingRanks {
				fmt.Fprintln(&text, rank, "irecv", peer, "0 20000 0")
				fmt.Fprintln(&text, rank, "isend", peer, 0, 10_000+random.IntN(10_000), 0)
			}
			fmt.Fprintln(&text, rank, "waitall", 2*switchingRanks)
			fmt.Fprintln(&text, rank, "barrier")
		}
	}
	return tracetest.Parse(t, text.String())
}

func TestEveryRouteAgreesAcrossTheSwitchOfSolvers(t *testing.T) {
	tr := switching(t)
	config := replay.DefaultConfig(tr.Ranks())
	look := func(s *command.Interpreter) any {
		e, rank := s.Engine(), trace.Rank(5)
		s.SelectRank(rank)
		solver, since := e.Solver()
		progress := map[replay.MessageID]network.Progress{}
		for m := range e.Messages() {
			progress[m.ID] = e.Progress(m)
		}
		return []any{e.Position(), e.Now(), solver, since, progress, s.Narration(), s.Ranks(0, switchingRanks),
			s.Requests(view.Follow, 50), s.Queues(0, 2*switchingRanks)}
	}

	// One session goes only forwards, and stops on both sides of the switch and all along the way.
	forwards := open(t, tr, config)
	var positions []replay.Position
	want := map[replay.Position]any{}
	for scout, moves := replay.MustNew(tr, config), 0; !scout.Done(); moves++ {
		before := scout.Position()
		was, _ := scout.Solver()
		scout.Next()
		const spacing = 5000 // moves
		is, _ := scout.Solver()
		if is != was {
			positions = append(positions, before, scout.Position())
		} else if moves%spacing == 0 && is != network.Exact || scout.Done() {
			positions = append(positions, scout.Position())
		}
	}
	if len(positions) < 4 {
		t.Fatalf("the replay hardly switches: %v", positions)
	}
	var remarks []replay.Position
	for _, p := range positions {
		if strings.Contains(must(t, forwards, "goto "+p.String()).Text, "incremental solver took over") {
			remarks = append(remarks, p)
		}
		want[p] = look(forwards)
	}
	if diff := cmp.Diff(positions[1:2], remarks); diff != "" {
		t.Errorf("remarks on the switch (-want +got):\n%s", diff)
	}

	s := open(t, tr, config)
	s.Start()
	check := func(route string, p replay.Position) {
		t.Helper()
		if !reflect.DeepEqual(look(s), want[p]) {
			t.Fatalf("%s to %v gives another state", route, p)
		}
	}
	for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(len(positions)) {
		p := positions[i]
		s.Exec("goto " + positions[(i+2)%len(positions)].String())
		s.Interrupt()
		if s.Moving() {
			if result, _ := s.Advance(0); result.Stop != debug.Interrupted || s.Moving() {
				t.Fatalf("an interrupt gives %+v", result)
			}
		}
		must(t, s, "goto "+p.String())
		check("a jump", p)
	}
	must(t, s, "goto "+positions[1].String())
	must(t, s, "move-back")
	check("a move back", positions[0])
	must(t, s, "move")
	check("a move", positions[1])

	// The first waitall spans the switch and the way back.
	for _, session := range []*command.Interpreter{forwards, s} {
		session.Select(trace.Ref{Rank: 3, Index: 2 * switchingRanks})
	}
	why := must(t, forwards, "why").Text
	if diff := cmp.Diff(why, must(t, s, "why").Text); diff != "" || !strings.Contains(why, "contention") {
		t.Errorf("why says:\n%s\n(-forwards +other routes):\n%s", why, diff)
	}
	if !s.SlowedByContention(debug.MovingCursor) {
		t.Error("contention is not found to slow it")
	}
}

func TestOnlyContentionIsBlamedOnContention(t *testing.T) {
	s := openText(t, strings.Repeat("0 compute 1000\n0 send 1 0 8 0\n1 recv 0 0 8 0\n", 100))
	must(t, s, "continue")
	if s.SlowedByContention(debug.MovingCursor) {
		t.Error("one message at a time is taken for contention")
	}
}
