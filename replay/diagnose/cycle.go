package diagnose

import (
	"iter"
	"math"
	"slices"
)

// cycles yields cycles of ranks that no finding accounts for, each before those that only wait
// for it. The caller must blame each one on a finding.
func (s *graph) cycles() iter.Seq[[]*node] {
	return func(yield func([]*node) bool) {
		for _, component := range s.components() {
			for _, n := range component {
				for open(n) && !s.x.cancelled() {
					cycle := cycleFrom(n)
					if cycle == nil {
						break
					}
					if !yield(cycle) {
						return
					}
				}
			}
		}
	}
}

// open reports whether a node is stuck and no finding accounts for that.
func open(n *node) bool { return n.stuck && n.owner == nil }

// components lists the strongly connected components by Tarjan's method, which gives each
// before those that need it.
func (s *graph) components() (components [][]*node) {
	const done = math.MaxInt
	low := map[*node]int{}
	var stack []*node
	var visit func(n *node)
	visit = func(n *node) {
		number, base := len(low)+1, len(stack)
		low[n], stack = number, append(stack, n)
		for _, need := range n.needs {
			if open(need) {
				if low[need] == 0 {
					visit(need)
				}
				low[n] = min(low[n], low[need])
			}
		}
		if low[n] == number {
			components, stack = append(components, slices.Clone(stack[base:])), stack[:base]
			for _, member := range components[len(components)-1] {
				low[member] = done
			}
		}
	}
	for _, n := range s.nodes {
		if open(n) && low[n] == 0 {
			visit(n)
		}
	}
	return components
}

// cycleFrom follows waits from a node until they repeat, and returns the ranks of the shortest
// cycle there. It is nil if they lead to a dead end.
func cycleFrom(n *node) []*node {
	var path []*node
	seen := map[*node]int{}
	for seen[n] == 0 {
		seen[n] = len(path) + 1
		i := slices.IndexFunc(n.needs, open)
		if i < 0 {
			return nil
		}
		path, n = append(path, n), n.needs[i]
	}
	// A collective waits for bystanders too, so the short way round starts from it.
	path = path[seen[n]-1:]
	start := slices.IndexFunc(path, func(n *node) bool { return !n.isRank() && !n.any })
	if start < 0 {
		start = slices.IndexFunc(path, (*node).isRank)
	}
	return shortestCycle(path[start])
}

func shortestCycle(start *node) (cycle []*node) {
	before := map[*node]*node{}
	var queue []*node
	visit := func(n, from *node) {
		if open(n) && before[n] == nil {
			before[n], queue = from, append(queue, n)
		}
	}
	for _, need := range start.needs {
		if need.isRank() || !need.any {
			visit(need, start)
			continue
		}
		// A rank answers its own any-source receive only if no other can.
		for _, sender := range need.needs {
			if sender != start {
				visit(sender, start)
			}
		}
	}
	for ; len(queue) > 0 && before[start] == nil; queue = queue[1:] {
		for _, need := range queue[0].needs {
			visit(need, queue[0])
		}
	}
	if before[start] == nil {
		before[start] = start
	}
	for n := before[start]; ; n = before[n] {
		if n.isRank() {
			cycle = append(cycle, n)
		}
		if n == start {
			break
		}
	}
	slices.Reverse(cycle)
	return cycle
}

// startAt turns a cycle so that it begins with its lowest rank for which culpable holds.
func startAt(cycle []*node, culpable func(n, next *node) bool) []*node {
	first, found := 0, false
	for i, n := range cycle {
		if is := culpable(n, following(cycle, i)); is && !found || is == found && n.at.Rank < cycle[first].at.Rank {
			first, found = i, is
		}
	}
	return slices.Concat(cycle[first:], cycle[:first])
}

// following is the node that the ith of a cycle waits for.
func following(cycle []*node, i int) *node { return cycle[(i+1)%len(cycle)] }
