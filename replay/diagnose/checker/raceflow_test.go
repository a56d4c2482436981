package checker_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/replay/diagnose"
	"rankstep/trace/tracetest"
)

func hasRace(r *diagnose.Report) bool {
	return slices.ContainsFunc(r.Findings, func(f diagnose.Finding) bool { return f.Kind == diagnose.WildcardRace })
}

// randomCollective is a collective among four ranks with some empty blocks: each rank's line, and
// how many items go from one rank to another.
func randomCollective(random *rand.Rand) (line func(rank int) string, items func(from, to int) int) {
	var counts [4][4]int
	for i := range 16 {
		counts[i/4][i%4] = random.IntN(2)
	}
	n, parts, root := counts[1][1], counts[0], random.IntN(4)
	list := func(counts [4]int) string { return strings.Trim(fmt.Sprint(counts), "[]") }
	same := func(format string, values ...any) func(int) string {
		return func(int) string { return fmt.Sprintf(format, values...) }
	}
	only := func(condition bool, items int) int {
		if condition {
			return items
		}
		return 0
	}
	switch random.IntN(11) {
	case 0:
		return same("bcast %d %d 1", n, root), func(from, _ int) int { return only(from == root, n) }
	case 1:
		return same("scatter %d %[1]d %d 1 1", n, root), func(from, _ int) int { return only(from == root, n) }
	case 2:
		return same("reduce %d 0 %d 1", n, root), func(_, to int) int { return only(to == root, n) }
	case 3:
		return same("gather %d %[1]d %d 1 1", n, root), func(_, to int) int { return only(to == root, n) }
	case 4:
		format := []string{"allreduce %d 0 1", "allgather %d %[1]d 1 1", "alltoall %d %[1]d 1 1"}[root%3]
		return same(format, n), func(_, _ int) int { return n }
	case 5:
		scan := []string{"scan", "exscan"}[root%2]
		return same("%s %d 0 1", scan, n), func(from, to int) int { return only(from < to, n) }
	case 6:
		return same("reducescatter %s 0 1", list(parts)), func(_, to int) int { return parts[to] }
	case 7:
		return func(r int) string { return fmt.Sprintf("gatherv %d %s %d 1 1", parts[r], list(parts), root) },
			func(from, to int) int { return only(to == root, parts[from]) }
	case 8:
		return func(r int) string { return fmt.Sprintf("scatterv %s %d %d 1 1", list(parts), parts[r], root) },
			func(from, to int) int { return only(from == root, parts[to]) }
	case 9:
		return func(r int) string { return fmt.Sprintf("allgatherv %d %s 1 1", parts[r], list(parts)) },
			func(from, _ int) int { return parts[from] }
	}
	return func(r int) string {
		column := [4]int{counts[0][r], counts[1][r], counts[2][r], counts[3][r]}
		return fmt.Sprintf("alltoallv 4 %s 4 %s 1 1", list(counts[r]), list(column))
	}, func(from, to int) int { return counts[from][to] }
}

// A receive before a collective races with a send after it unless data goes from the receiver to that sender.
func TestOnlyTheDataOfACollectiveOrdersItsRanks(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(3, 0)), map[bool]int{}
	for range 600 {
		line, items := randomCollective(random)
		form := []string{"%s", "i%s,waitall"}[random.IntN(2)]
		ranks := make([]string, 4)
		for r := range ranks {
			ranks[r] = fmt.Sprintf(form, line(r))
		}
		roles := random.Perm(4)
		receiver, early, late := roles[0], roles[1], roles[2]
		ranks[receiver] = fmt.Sprintf("recv -555 0 1 0,%s,recv %d 0 1 0", ranks[receiver], late)
		ranks[early] = fmt.Sprintf("send %d 0 1 0,%s", receiver, ranks[early])
		ranks[late] = fmt.Sprintf("%s,compute 1e9,send %d 0 1 0", ranks[late], receiver)
		text, want := program(ranks...), items(receiver, late) == 0
		seen[want]++
		if r := check(t, tracetest.Parse(t, text)); hasRace(r) != want || !r.Completed {
			t.Fatalf("a race is possible: %v\n%s%s", want, text, r.Text(""))
		}
	}
	if min(seen[true], seen[false]) < 100 {
		t.Errorf("too few of one kind: %v", seen)
	}
}

// SimGrid's empty alltoallv synchronises, so the other choice cannot be replayed. That is no failure of it.
func TestRaceAcrossAnEmptyCollectiveIsNotSaidToFail(t *testing.T) {
	const empty = "alltoallv 0 0 0 0 0 0 0 0 0 0"
	text := program("recv -555 0 1 0,"+empty+",recv -555 0 1 0", "send 0 0 1 0,"+empty, empty+",send 0 0 1 0")
	if r := check(t, tracetest.Parse(t, text)); !hasRace(r) || strings.Contains(r.Text(""), "fails") {
		t.Error(r.Text(""))
	}
}

func TestRaceIsFoundAcrossManyMessages(t *testing.T) {
	// Each turn of the loop is a step in the order, and rank 2 never hears from rank 0.
	const turns = 550_000
	text := program(
		"recv -555 0 1 0,recv 2 0 1 0",
		"send 0 0 1 0",
		"sleep 1,"+loop(turns, "recv -555 1 1 0")+"send 0 0 1 0",
		loop(turns, "send 2 1 1 0"))
	if r := check(t, tracetest.Parse(t, text)); !hasRace(r) {
		t.Error(r.Text(""))
	}
}
