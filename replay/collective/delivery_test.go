package collective

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"rankstep/datatype"
	"rankstep/trace"
)

// Schedules do not say which data a message holds. So these tests ask whether the messages, in the order of each
// member's posts and waits, have room for all that must travel: a maximum flow, in bytes. That is necessary,
// but not sufficient: it misses a member's own data that leaves it to be reduced elsewhere and comes back.

// A demand is data that must be able to travel at the same time, because no two bytes of it are the same.
// The members give and take so many bytes each.
type demand struct{ give, take map[int]datatype.Bytes }

// owed is how many bytes of a source's data the result of a member depends on.
func (w *world) owed(source, member int) datatype.Bytes {
	a := &w.actions[source]
	switch {
	case source == member || !needs(a.Kind, int(a.Root), member, source):
		return 0
	case a.Kind == trace.Scatterv || a.Kind == trace.Alltoallv || a.Kind == trace.ReduceScatter:
		return a.Send.BytesFor(member)
	}
	return a.Send.Bytes()
}

// demands has one for all that a member gathers, one for all that it scatters and, where data is
// copied or combined on the way, one for each pair.
func (w *world) demands() (all []demand) {
	kind := w.actions[0].Kind
	allToAll := kind == trace.Alltoall || kind == trace.Alltoallv
	gathers := allToAll ||
		slices.Contains([]trace.Kind{trace.Gather, trace.Gatherv, trace.Allgather, trace.Allgatherv}, kind)
	scatters := allToAll || slices.Contains([]trace.Kind{trace.Scatter, trace.Scatterv, trace.ReduceScatter}, kind)
	add := func(sources, members []int) {
		d := demand{map[int]datatype.Bytes{}, map[int]datatype.Bytes{}}
		for _, source := range sources {
			for _, member := range members {
				if bytes := w.owed(source, member); bytes > 0 {
					d.give[source] += bytes
					d.take[member] += bytes
				}
			}
		}
		if len(d.give) > 0 {
			all = append(all, d)
		}
	}
	everyone := make([]int, len(w.actions))
	for r := range everyone {
		everyone[r] = r
	}
	for r := range everyone {
		if gathers {
			add(everyone, []int{r})
		}
		if scatters {
			add([]int{r}, everyone)
		}
		if !gathers && !scatters {
			for source := range everyone {
				add([]int{source}, []int{r})
			}
		}
	}
	return all
}

// network is a flow network. Edges come in pairs, so that the reverse of edge e is e^1.
type network struct {
	leaving [][]int
	to      []int
	room    []datatype.Bytes
}

func (n *network) node() int {
	n.leaving = append(n.leaving, nil)
	return len(n.leaving) - 1
}

func (n *network) edge(from, to int, room datatype.Bytes) int {
	e := len(n.to)
	n.leaving[from], n.leaving[to] = append(n.leaving[from], e), append(n.leaving[to], e+1)
	n.to, n.room = append(n.to, to, from), append(n.room, room, 0)
	return e
}

// maxFlow uses up the room along shortest paths until none is left.
func (n *network) maxFlow(source, sink int) (total datatype.Bytes) {
	back, queue := make([]int, len(n.leaving)), make([]int, 0, len(n.leaving))
	for {
		for i := range back {
			back[i] = -1
		}
		queue = append(queue[:0], source)
		for i := 0; i < len(queue) && back[sink] < 0; i++ {
			for _, e := range n.leaving[queue[i]] {
				if next := n.to[e]; n.room[e] > 0 && back[next] < 0 && next != source {
					back[next], queue = e^1, append(queue, next)
				}
			}
		}
		if back[sink] < 0 {
			return total
		}
		flow := datatype.Bytes(math.MaxInt64)
		for at := sink; at != source; at = n.to[back[at]] {
			flow = min(flow, n.room[back[at]^1])
		}
		for at := sink; at != source; at = n.to[back[at]] {
			n.room[back[at]^1] -= flow
			n.room[back[at]] += flow
		}
		total += flow
	}
}

// deliver reports the first demand that the messages of a run have no room for.
func deliver(size int, sends []*posted, demands []demand) error {
	var n network
	source, sink := n.node(), n.node()
	// A member has a node for each number of receives that it has finished, and keeps all that it has.
	nodes := make([][]int, size)
	at := func(member, received int) int {
		for len(nodes[member]) <= received {
			nodes[member] = append(nodes[member], n.node())
			if last := len(nodes[member]) - 1; last > 0 {
				n.edge(nodes[member][last-1], nodes[member][last], math.MaxInt64)
			}
		}
		return nodes[member][received]
	}
	for _, s := range sends {
		n.edge(at(s.owner, s.received), at(s.peer.owner, s.peer.received), min(s.Bytes, s.peer.Bytes))
	}
	gives, takes := make([]int, size), make([]int, size)
	for r := range size {
		gives[r] = n.edge(source, at(r, 0), 0)
		takes[r] = n.edge(at(r, len(nodes[r])-1), sink, 0)
	}
	unused := slices.Clone(n.room)
	for _, d := range demands {
		copy(n.room, unused)
		var want datatype.Bytes
		for r := range size {
			n.room[gives[r]], n.room[takes[r]] = d.give[r], d.take[r]
			want += d.give[r]
		}
		if got := n.maxFlow(source, sink); got < want {
			return fmt.Errorf("only %d of %d bytes get from %v to %v", got, want, d.give, d.take)
		}
	}
	return nil
}

// moveTo puts a world on a communicator of some ranks of a larger trace.
func (w *world) moveTo(t *testing.T, ranks int, members []int) {
	lines := []string{fmt.Sprint("ranks ", ranks), "comm some " + join(members, ",")}
	for _, rank := range members {
		lines = append(lines, fmt.Sprint(rank, " barrier comm=some"))
	}
	on := lastCollective(t, members, lines...)
	w.trace, w.refs = on.trace, on.refs
	for i := range w.actions {
		w.actions[i].Comm, w.actions[i].Self = on.actions[i].Comm, on.actions[i].Self
	}
}

func TestSchedulesHaveRoomForAllData(t *testing.T) {
	eachAlgorithm(t, func(t *testing.T, kind trace.Kind, choice Choice) {
		random := rand.New(rand.NewPCG(4, uint64(kind)))
		for _, size := range []int{2, 3, 4, 5, 6, 7, 8, 9 + random.IntN(7), 16, 17 + random.IntN(7)} {
			counts := []int{1, size - 1, size + random.IntN(100), 1 + random.IntN(20_000)}
			if size <= 6 {
				counts = append(counts, 2_000_003) // several of the largest segments
			}
			for _, count := range counts {
				root := random.IntN(size)
				w := newWorld(kind, size, root, int64(count))
				w.choice, w.first = choice, random.IntN(size)
				if random.IntN(3) == 0 {
					w.moveTo(t, 24, random.Perm(24)[:size])
				}
				// Of the demands of many pairs, a sample keeps the test quick.
				demands := w.demands()
				random.Shuffle(len(demands), func(i, j int) { demands[i], demands[j] = demands[j], demands[i] })
				_, sends, err := w.play()
				if err == nil {
					err = deliver(size, sends, demands[:min(len(demands), 42)])
				}
				if err != nil {
					t.Fatalf("%d members, root %d, count %d: %v", size, root, count, err)
				}
			}
		}
	})
}

// These algorithms send nothing twice, so every byte of every message is missed.
func TestShortenedMessageIsMissed(t *testing.T) {
	for _, test := range []struct {
		kind             trace.Kind
		collective, name string
	}{
		{trace.Bcast, "bcast", "binomial_tree"},
		{trace.Reduce, "reduce", "binomial"},
		{trace.Allreduce, "allreduce", "rab_rdb"},
		{trace.Gather, "gather", "ompi_binomial"},
		{trace.Scatter, "scatter", "ompi_binomial"},
		{trace.Allgather, "allgather", "bruck"},
		{trace.Alltoall, "alltoall", "ring"},
		{trace.ReduceScatter, "reduce_scatter", "ompi_ring"},
	} {
		const size = 6
		w := newWorld(test.kind, size, 3, 101)
		set(t, &w.choice, test.collective, test.name)
		_, sends, err := w.play()
		if err != nil || len(sends) == 0 || deliver(size, sends, w.demands()) != nil {
			t.Fatalf("%+v fails as it is: %v", test, err)
		}
		for _, s := range sends {
			s.Bytes--
			if deliver(size, sends, w.demands()) == nil {
				t.Errorf("%+v passes with %+v of %d a byte short", test, s.Op, s.owner)
			}
			s.Bytes++
		}
	}
}
