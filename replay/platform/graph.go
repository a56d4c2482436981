package platform

import (
	"cmp"
	"container/heap"
	"sync"
)

// A graph finds shortest chains of declared routes, where a route costs its number of links.
// It searches from one member at a time, when first asked, and breaks ties as SimGrid does.
type graph struct {
	out, in [][]*edge // by member
	// mention orders the members by their first mention in a route, from 1.
	mention []int

	mutex sync.Mutex
	trees map[int]tree
}

// A tree is the result of one search: for each member, the last edge of its chain, or nil.
type tree []*edge

// maxCachedEdges bounds the memory of a graph's trees to 128 MiB.
const maxCachedEdges = 1 << 24

func newGraph(members int, edges []*edge) *graph {
	g := &graph{
		out: make([][]*edge, members), in: make([][]*edge, members),
		mention: make([]int, members), trees: map[int]tree{},
	}
	mentions := 0
	for _, e := range edges {
		g.out[e.src] = append(g.out[e.src], e)
		g.in[e.dst] = append(g.in[e.dst], e)
		for _, member := range [...]int{e.src, e.dst} {
			if g.mention[member] == 0 {
				mentions++
				g.mention[member] = mentions
			}
		}
	}
	return g
}

// dijkstraChain lists the edges between two different members, last first.
func (g *graph) dijkstraChain(ends pair) []*edge {
	from := g.tree(ends.src, g.searchFrom)
	return chain(ends, func(member int) *edge { return from[member] })
}

// floydChain lists the edges between two members, last first.
func (g *graph) floydChain(ends pair) []*edge {
	return chain(ends, func(member int) *edge { return g.tree(member, g.searchTo)[ends.src] })
}

func chain(ends pair, lastEdgeTo func(member int) *edge) []*edge {
	var edges []*edge
	for at := ends.dst; at != ends.src || edges == nil; at = edges[len(edges)-1].src {
		e := lastEdgeTo(at)
		if e == nil {
			return nil
		}
		edges = append(edges, e)
	}
	return edges
}

func (g *graph) tree(root int, search func(root int) tree) tree {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.trees[root] == nil {
		if len(g.trees)*len(g.out) > maxCachedEdges {
			clear(g.trees)
		}
		g.trees[root] = search(root)
	}
	return g.trees[root]
}

// searchFrom is Dijkstra's algorithm. Among members at one cost, the first mentioned is settled first.
func (g *graph) searchFrom(src int) tree {
	last := make(tree, len(g.out))
	f := newFrontier(len(g.out))
	f.offer(label{member: src})
	for at, ok := f.settle(); ok; at, ok = f.settle() {
		for _, e := range g.out[at.member] {
			if f.offer(label{e.dst, at.cost + len(e.links), g.mention[e.dst]}) {
				last[e.dst] = e
			}
		}
	}
	return last
}

// searchTo gives one column of Floyd-Warshall's table without computing the others.
//
// Floyd-Warshall tries the members as pivots in order and keeps the first shortest chain that it
// finds. That is the chain whose highest inner member is lowest, and it ends as the chain from that
// pivot does. So a backward search labels each member with its cost and then that pivot.
func (g *graph) searchTo(dst int) tree {
	const noPivot = -1
	last := make(tree, len(g.in))
	f := newFrontier(len(g.in))
	for _, e := range g.in[dst] {
		f.offer(label{e.src, len(e.links), noPivot})
		last[e.src] = e
	}
	for at, ok := f.settle(); ok; at, ok = f.settle() {
		if at.member == dst {
			continue
		}
		pivot := max(at.member, at.tieBreak)
		for _, e := range g.in[at.member] {
			if f.offer(label{e.src, at.cost + len(e.links), pivot}) {
				last[e.src] = last[pivot]
			}
		}
	}
	return last
}

// A label is one way to reach a member.
type label struct{ member, cost, tieBreak int }

func (l label) before(other label) bool {
	return cmp.Or(l.cost-other.cost, l.tieBreak-other.tieBreak) < 0
}

// A frontier hands out each member's best label, lowest first.
type frontier struct {
	queue   labels
	best    []label
	reached []bool
}

func newFrontier(members int) *frontier {
	return &frontier{best: make([]label, members), reached: make([]bool, members)}
}

// offer reports whether l is strictly better than what its member has.
func (f *frontier) offer(l label) bool {
	if f.reached[l.member] && !l.before(f.best[l.member]) {
		return false
	}
	f.reached[l.member], f.best[l.member] = true, l
	heap.Push(&f.queue, l)
	return true
}

func (f *frontier) settle() (label, bool) {
	for len(f.queue) > 0 {
		if l := heap.Pop(&f.queue).(label); l == f.best[l.member] {
			return l, true
		}
	}
	return label{}, false
}

// labels is a [heap.Interface].
type labels []label

func (q labels) Len() int           { return len(q) }
func (q labels) Less(i, j int) bool { return q[i].before(q[j]) }
func (q labels) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *labels) Push(l any)        { *q = append(*q, l.(label)) }
func (q *labels) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
