package collective

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// needs reports whether the result at one member depends on the data of another.
func needs(kind trace.Kind, root, member, source int) bool {
	switch kind {
	case trace.Bcast, trace.Scatter, trace.Scatterv:
		return source == root
	case trace.Reduce, trace.Gather, trace.Gatherv:
		return member == root
	case trace.Scan, trace.Exscan:
		return source < member
	}
	return true
}

// defaults is the choice in which nothing is set.
var defaults Choice

// eachAlgorithm runs a subtest for every collective's default and for everything that can be set.
func eachAlgorithm(t *testing.T, test func(*testing.T, trace.Kind, Choice)) {
	for kind := trace.Barrier; kind <= trace.ReduceScatter; kind++ {
		t.Run(fmt.Sprint(kind), func(t *testing.T) { test(t, kind, Choice{}) })
	}
	for _, s := range defaults.Settings() {
		for _, name := range slices.Concat(s.Algorithms[1:], s.Selectors) {
			var choice Choice
			if name == "lr" || name == "redbcast" { // these run the chosen reduce and bcast
				set(t, &choice, "reduce", "binomial")
				set(t, &choice, "bcast", "scatter_rdb_allgather")
			}
			set(t, &choice, s.Collective, name)
			t.Run(s.Collective+":"+name, func(t *testing.T) { test(t, s.Kind, choice) })
		}
	}
}

func set(t *testing.T, c *Choice, collective, name string) {
	t.Helper()
	if err := c.Set(collective, name); err != nil {
		t.Fatal(err)
	}
}

func TestMessagesMeetAndDataArrives(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		counts := []int64{0, 1, 7, 100, 1001, 150_000}
		for size := 1; size <= 35; size++ {
			for root := range size {
				if !kind.IsRooted() && root == len(counts) {
					break
				}
				count := counts[(root+size)%len(counts)]
				w := newWorld(kind, size, root, count)
				w.choice = choice
				if err := w.check(root, count > 0 || kind == trace.Barrier); err != nil {
					t.Fatalf("%d members, root %d, count %d: %v", size, root, count, err)
				}
			}
		}
	})
}

func (w *world) check(root int, hasData bool) error {
	heard, sends, err := w.play()
	if err != nil {
		return err
	}
	for _, s := range sends {
		if r := s.peer; s.Round != r.Round || s.Round < 0 || s.Bytes != r.Bytes || s.Type != r.Type ||
			s.owner == r.owner && w.choice.Algorithm(w.call(0)) != "mvapich2_scatter_dest" {
			return fmt.Errorf("%+v of %d meets %+v of %d", s.Op, s.owner, r.Op, r.owner)
		}
	}
	for member := range heard {
		for source := range heard {
			if hasData && needs(w.actions[0].Kind, root, member, source) && heard[member].Bit(source) == 0 {
				return fmt.Errorf("nothing from %d reaches %d", source, member)
			}
		}
	}
	return nil
}

// Members of a correct program may describe the same data as ints, bytes or a derived type.
func TestOtherTypesStopNothing(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		if trace.Reduce <= kind && kind <= trace.Exscan || kind == trace.ReduceScatter || kind == trace.Barrier {
			return // all members give one type
		}
		random := rand.New(rand.NewPCG(1, uint64(kind)))
		for range 40 {
			size := 2 + random.IntN(33)
			w := newWorld(kind, size, random.IntN(size), []int64{1, 20, 200, 150_000}[random.IntN(4)])
			w.choice, w.first = choice, random.IntN(size)
			for r := range w.actions {
				a := &w.actions[r]
				retype(&a.Send, random)
				retype(&a.Recv, random)
				if kind == trace.Bcast {
					a.Recv = a.Send
				}
			}
			_, sends, err := w.play()
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range sends {
				if r := s.peer; s.Bytes > r.Bytes && !r.Unsized ||
					datatype.Compare(datatype.Data{Bytes: s.Bytes, ID: s.Type}, datatype.Data{ID: r.Type}) != nil {
					t.Fatalf("%d members: %+v does not fit %+v", size, s.Op, r.Op)
				}
			}
		}
	})
}

func retype(side *trace.Side, random *rand.Rand) {
	switch choice := random.IntN(3); {
	case choice == 0:
		side.Type, side.Unit = datatype.Derived, 0
	case choice == 1 && side.Counts == nil:
		*side = trace.Side{Count: int64(side.Bytes()), Unit: 1, Type: datatype.Byte}
	}
}

// In a faulty program the members give different counts. That may truncate, but never hangs.
func TestUnequalCountsDoNotHang(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		random := rand.New(rand.NewPCG(2, uint64(kind)))
		for range 50 {
			size := 2 + random.IntN(33)
			root := random.IntN(size)
			w := &world{choice: choice, first: random.IntN(size)}
			counts := []int64{-1, 0, 1, 40, 1001, 150_000}
			var calls [2]*world
			for i := range calls {
				calls[i] = newWorld(kind, size, root, counts[random.IntN(len(counts))])
			}
			for r := range size {
				w.actions = append(w.actions, calls[random.IntN(2)].actions[r])
			}
			if _, _, err := w.play(); err != nil {
				t.Fatalf("%d members: %v", size, err)
			}
		}
	})
}

func TestSettingsLeaveNonBlockingFormsAlone(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		w := newWorld(kind, 6, 3, 10)
		w.actions[3].Kind += trace.Ibarrier - trace.Barrier
		want := defaults.Schedule(nil, w.call(3))
		if got := choice.Schedule(nil, w.call(3)); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// A sparse algorithm is run in full however many members it has, so none may be called that wrongly.
func TestOutlinesHaveFewMessages(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		const size = 256
		for _, form := range []trace.Kind{kind, kind + trace.Ibarrier - trace.Barrier} {
			w, ops := newWorld(kind, size, 1, 10_000), 0
			for r := range size {
				w.actions[r].Kind = form
				ops += len(choice.Outline(nil, w.call(r), 1<<16))
			}
			if ops > 8*size*levels(size) {
				t.Errorf("%v has %d operations", form, ops)
			}
		}
	})
}

func TestAlgorithmInUse(t *testing.T) {
	for _, test := range []struct {
		kind          trace.Kind
		size          int
		count         int64
		setting, want string
	}{
		{trace.Alltoall, 16, 127, "", "bruck"},
		{trace.Alltoall, 16, 128, "", "basic_linear"},
		{trace.Alltoall, 256, 8191, "", "basic_linear"},
		{trace.Alltoall, 256, 8192, "", "pair"},
		{trace.Alltoall, 16, 127, "alltoall:ring", "ring"},
		{trace.Allreduce, 8, 8, "allreduce:lr", "lr"},
		{trace.Allreduce, 8, 7, "allreduce:lr", "redbcast"},
		{trace.ReduceScatter, 2, 262143, "", "mpich_rdb"},
		{trace.ReduceScatter, 2, 262144, "", "mpich_pair"},
	} {
		w := newWorld(test.kind, test.size, 1, test.count)
		if collective, name, ok := strings.Cut(test.setting, ":"); ok {
			set(t, &w.choice, collective, name)
		}
		if got := w.choice.Algorithm(w.call(0)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestSet(t *testing.T) {
	var choice Choice
	for _, test := range []struct{ collective, name, want string }{
		{"bcast", "mvapich2", `"mvapich2" is not supported; choose from default, `},
		{"alltoall", "impi", `"impi" is not supported`},
		{"reduce", "flattree", "did you mean flat_tree?"},
		{Selector, "impi", "choose from default, ompi, mpich"},
		{"bcast", "Binomial_Tree", "did you mean binomial_tree?"},
		{Selector, "mvapich2", `the "mvapich2" selector is not supported`},
		{"scan", Default, "allgather, allgatherv"},
	} {
		if err := choice.Set(test.collective, test.name); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
	set(t, &choice, "allgather", "bruck")
	if got := choice.Settings()[0]; got.Collective != "allgather" || got.Chosen != "bruck" {
		t.Errorf("listed as %+v", got)
	}
	set(t, &choice, "allgather", Default)
	if !reflect.DeepEqual(choice.Settings(), defaults.Settings()) {
		t.Errorf("refusals and a reset leave %v", choice)
	}
}

func TestManualListsEveryAlgorithm(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(tracetest.Root(t), "docs", "algorithms.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range defaults.Settings() {
		for _, name := range s.Algorithms[1:] {
			if row := fmt.Sprintf("| `%s` | `%s` |", s.Collective, name); !strings.Contains(string(page), row) {
				t.Errorf("no row %s", row)
			}
		}
	}
}

// Otherwise the two ends of a message would differ in their rounds, in any algorithm that follows.
func TestMembersEndInTheSameRound(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		for size := 2; size <= 13; size++ {
			for _, count := range []int64{0, 5, 20_001} {
				w := newWorld(kind, size, size/2, count)
				var ends []int
				for rank := range size {
					b, call := builder{choice: &choice}, w.call(rank)
					b.setCall(&call)
					b.runCall(&call)
					ends = append(ends, b.round)
				}
				if slices.Min(ends) != slices.Max(ends) {
					t.Fatalf("with a count of %d, the members end in the rounds %v", count, ends)
				}
			}
		}
	})
}
