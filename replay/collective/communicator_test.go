package collective

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// lastCollective is the world of the calls with which the members of a communicator end a full trace.
func lastCollective(t *testing.T, members []int, lines ...string) *world {
	t.Helper()
	text := "# rankstep trace 1\n" + strings.Join(lines, "\n") + "\n"
	w := &world{trace: tracetest.Parse(t, text), actions: make([]trace.Action, len(members))}
	if problem := w.trace.Problem(); problem != nil {
		t.Fatalf("%v in\n%s", problem, text)
	}
	for i, member := range members {
		w.refs = append(w.refs, trace.Ref{Rank: trace.Rank(member), Index: w.trace.Len(trace.Rank(member)) - 1})
		w.trace.Decode(w.refs[i], &w.actions[i])
	}
	return w
}

func join(numbers []int, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", separator)
}

// checkHeard plays a world in which member i must hear from member j if needs says so, and returns its sends.
func checkHeard(t *testing.T, w *world, needs func(i, j int) bool) []*posted {
	t.Helper()
	heard, sends, err := w.play()
	if err != nil {
		t.Fatalf("%v: %v", w.actions[0].Kind, err)
	}
	for _, s := range sends {
		if r := s.peer; s.Round != r.Round || s.Bytes != r.Bytes || s.Type != r.Type {
			t.Fatalf("%v: %+v of %d meets %+v of %d", w.actions[0].Kind, s.Op, s.owner, r.Op, r.owner)
		}
	}
	for i := range heard {
		for j := range heard {
			if needs(i, j) && heard[i].Bit(j) == 0 {
				t.Fatalf("%v: nothing from %d reaches %d", w.actions[0].Kind, j, i)
			}
		}
	}
	return sends
}

func TestConstructorsReachEachNewMember(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	names := bcasts.names()
	for range 200 {
		name := []string{"comm_split", "cart_sub", "comm_create", "graph_create"}[random.IntN(4)]
		members := random.Perm(20)[:1+random.IntN(20)]
		lines, made := []string{"ranks 20", "comm parent " + join(members, ",")}, make([]string, len(members))
		first := make([]int, len(members)) // of the new communicator of each member
		for rest := random.Perm(len(members)); len(rest) > 0; {
			group := rest[:1+random.IntN(len(rest))]
			rest = rest[len(group):]
			comm, worlds := []string{"null", fmt.Sprint("c", group[0])}[min(random.IntN(4), 1)], []int{}
			for _, i := range group {
				made[i], first[i], worlds = comm, group[0], append(worlds, members[i])
			}
			if comm != "null" {
				lines = append(lines, "comm "+comm+" "+join(worlds, ","))
			}
		}
		for i, rank := range members {
			lines = append(lines, fmt.Sprintf("%d %s comm=parent => new=%s", rank, name, made[i]))
		}
		w := lastCollective(t, members, lines...)
		set(t, &w.choice, "bcast", names[random.IntN(len(names))])
		checkHeard(t, w, func(i, j int) bool {
			return made[i] != "null" && (j == first[i] || name == "comm_split" || name == "cart_sub")
		})
	}
}

func TestGroupsHearFromEachOtherAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for range 30 {
		members := random.Perm(2 + random.IntN(8))
		border, root := 1+random.IntN(len(members)-1), random.IntN(len(members))
		apart := func(i, j int) bool { return i < border != (j < border) }
		// A part is unequal within its group, and the parts of both groups have the same sum.
		part := func(i int) int {
			switch i {
			case 0:
				return 100 - 2*(border-1)
			case border:
				return 100 - 2*(len(members)-border-1)
			}
			return 2
		}
		for _, form := range []string{"barrier", "bcast 5 ROOT int", "reduce 5 0 ROOT int", "allreduce 5 0 int",
			"gather 2 2 ROOT int int", "gatherv PART THEIRS ROOT int int", "scatter 2 2 ROOT int int",
			"scatterv THEIRS PART ROOT int int", "allgather 3 3 int int", "allgatherv PART THEIRS int int",
			"alltoall 3 3 int int", "reducescatter OURS 0 int", "reducescatter_block OTHERS 0 int"} {
			lines := []string{"comm both " + join(members[:border], ",") + "/" + join(members[border:], ",")}
			for i, rank := range members {
				var ours, theirs []int
				rootField := "null"
				for j := range members {
					if !apart(i, j) {
						ours = append(ours, part(j))
						continue
					}
					if j == root {
						rootField = fmt.Sprint(len(theirs))
					}
					theirs = append(theirs, part(j))
				}
				if i == root {
					rootField = "root"
				}
				lines = append(lines, fmt.Sprint(rank, " ", strings.NewReplacer("ROOT", rootField,
					"PART", fmt.Sprint(part(i)), "OURS", join(ours, " "), "THEIRS", join(theirs, " "),
					"OTHERS", fmt.Sprint(len(theirs))).Replace(form), " comm=both"))
			}
			w := lastCollective(t, members, lines...)
			kind := w.actions[0].Kind
			for _, s := range checkHeard(t, w, func(i, j int) bool { return apart(i, j) && needs(kind, root, i, j) }) {
				if !apart(s.owner, s.peer.owner) || !needs(kind, root, s.peer.owner, s.owner) {
					t.Fatalf("in %q, %d sends to %d", lines, s.owner, s.peer.owner)
				}
			}
		}
	}
}

// Each block has a size of its own, so that a block that meets the wrong one shows.
func TestNeighborsPairAsMPISays(t *testing.T) {
	for _, constructor := range []string{"cart_create", "dist_graph_create"} {
		for shape := range 18 {
			rows, columns, periodic := 1+shape%3, 1+shape/3%3, shape < 9
			members := rand.New(rand.NewPCG(5, uint64(shape))).Perm(rows * columns)
			lines := []string{"comm grid " + join(members, ","), "comm copy " + join(members, ",")}
			edges := 0
			for i, rank := range members {
				var neighbors []string
				var sent, room []int
				for block, step := range [][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
					row, column := i/columns+step[0], i%columns+step[1]
					j, name := (row+rows)%rows*columns+(column+columns)%columns, "null"
					if periodic || row >= 0 && row < rows && column >= 0 && column < columns {
						name = fmt.Sprint(members[j])
						edges++
					}
					// A graph pairs repeated edges in order, and a grid by direction.
					from := block ^ 1
					if constructor != "cart_create" && periodic && []int{rows, columns}[block/2] <= 2 {
						from = block
					}
					neighbors, sent, room = append(neighbors, name), append(sent, 4*i+block), append(room, 4*j+from)
				}
				lines = append(lines,
					fmt.Sprintf("%d %s => new=grid\n%[1]d comm_dup comm=grid => new=copy", rank, constructor),
					fmt.Sprintf("%d neighbor_alltoallv %s %s int int comm=copy sources=%s dests=%[4]s",
						rank, join(sent, " "), join(room, " "), strings.Join(neighbors, ",")))
			}
			sends := checkHeard(t, lastCollective(t, members, lines...), func(i, j int) bool { return false })
			if len(sends) != edges {
				t.Errorf("%s of %d by %d: %d messages for %d edges", constructor, rows, columns, len(sends), edges)
			}
		}
	}
}

// A run that is stopped from outside may catch some members in a collective that others have left.
func TestHoldKeepsOnlyTheHeld(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	for size := 1; size < 20; size++ {
		var held []trace.Rank
		for _, member := range random.Perm(size)[:1+random.IntN(size)] {
			held = append(held, trace.Rank(member))
		}
		heard, _, err := play(size, func(r int) []Op {
			return Hold(nil, Call{Rank: trace.Rank(r), Size: size}, held, trace.Bcast)
		})
		if err != nil {
			t.Fatal(err)
		}
		for r := range size {
			for other := range size {
				if want := r == other || slices.Contains(held, trace.Rank(r)); want != (heard[r].Bit(other) == 1) {
					t.Fatalf("of %d members, %v are held, and %d hears from %b", size, held, r, heard[r])
				}
			}
		}
	}
}
