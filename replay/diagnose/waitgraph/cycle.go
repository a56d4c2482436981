package waitgraph

import (
	"iter"
	"math"
	"slices"
)

// Cycle lists ranks of which each waits for the next, and the last for the first.
type Cycle []*Node

// Cycles yields cycles of ranks that no finding accounts for, each before those that only wait
// for it. The caller must blame each one on a finding.
func (g *Graph) Cycles() iter.Seq[Cycle] {
	return func(yield func(Cycle) bool) {
		for _, component := range g.components() {
			for _, n := range component {
				for n.Unexplained() && !g.pass.Cancelled() {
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

// Unexplained reports whether a node is stuck and no finding accounts for that.
func (n *Node) Unexplained() bool { return n.Stuck && n.Cause == nil }

// components lists the strongly connected components by Tarjan's method, which gives each
// before those that need it.
func (g *Graph) components() (components [][]*Node) {
	const done = math.MaxInt
	low := map[*Node]int{}
	var stack []*Node
	var visit func(n *Node)
	visit = func(n *Node) {
		number, base := len(low)+1, len(stack)
		low[n], stack = number, append(stack, n)
		for _, need := range n.Needs {
			if need.Unexplained() {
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
	for _, n := range g.Nodes {
		if n.Unexplained() && low[n] == 0 {
			visit(n)
		}
	}
	return components
}

// cycleFrom follows waits from a node until they repeat, and returns the ranks of the shortest
// cycle there. It is nil if they lead to a dead end.
func cycleFrom(n *Node) Cycle {
	var path []*Node
	seen := map[*Node]int{}
	for seen[n] == 0 {
		seen[n] = len(path) + 1
		i := slices.IndexFunc(n.Needs, (*Node).Unexplained)
		if i < 0 {
			return nil
		}
		path, n = append(path, n), n.Needs[i]
	}
	// A collective waits for bystanders too, so the short way round starts from it.
	path = path[seen[n]-1:]
	start := slices.IndexFunc(path, func(n *Node) bool { return !n.IsRank() && !n.Any })
	if start < 0 {
		start = slices.IndexFunc(path, (*Node).IsRank)
	}
	return shortestCycle(path[start])
}

func shortestCycle(start *Node) (cycle Cycle) {
	before := map[*Node]*Node{}
	var queue []*Node
	visit := func(n, from *Node) {
		if n.Unexplained() && before[n] == nil {
			before[n], queue = from, append(queue, n)
		}
	}
	for _, need := range start.Needs {
		if need.IsRank() || !need.Any {
			visit(need, start)
			continue
		}
		// A rank answers its own any-source receive only if no other can.
		for _, sender := range need.Needs {
			if sender != start {
				visit(sender, start)
			}
		}
	}
	for ; len(queue) > 0 && before[start] == nil; queue = queue[1:] {
		for _, need := range queue[0].Needs {
			visit(need, queue[0])
		}
	}
	if before[start] == nil {
		before[start] = start
	}
	for n := before[start]; ; n = before[n] {
		if n.IsRank() {
			cycle = append(cycle, n)
		}
		if n == start {
			break
		}
	}
	slices.Reverse(cycle)
	return cycle
}

// StartAt turns a cycle so that it begins with its lowest rank for which culpable holds.
func (cycle Cycle) StartAt(culpable func(n, next *Node) bool) Cycle {
	first, found := 0, false
	for i, n := range cycle {
		if is := culpable(n, cycle.After(i)); is && !found || is == found && n.At.Rank < cycle[first].At.Rank {
			first, found = i, is
		}
	}
	return slices.Concat(cycle[first:], cycle[:first])
}

// After is the node that the ith of a cycle waits for.
func (cycle Cycle) After(i int) *Node { return cycle[(i+1)%len(cycle)] }
