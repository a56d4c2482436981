package platform

import (
	"errors"
	"fmt"
)

// A fatTree has its hosts at level 0 and switches above them.
//
// A node is known by its subtree, which says what hosts are below it, and by its copy, which tells
// it from the other nodes of its level over those hosts.
type fatTree struct {
	levels []level // the last has only its sizes and limiters
	// offset is added to a host's position wherever that picks a cable. SimGrid goes on counting
	// from the hosts of earlier fat trees.
	offset int
}

// A level is a row of nodes, with the cables to the row above.
type level struct {
	span, copies int // hosts below a node; nodes over the same hosts
	siblings     int // children of a node above
	parents      int
	parallel     int    // cables to each parent
	cables       cables // by node, then parallel cable, then parent
	limiters     bank
}

func (l *level) node(subtree, copy int) int { return subtree*l.copies + copy }
func (l *level) ports() int                 { return product(l.parents, l.parallel) }

func parseFatTree(parameters [][]int) (shape, error) {
	malformed := errors.New(`a fat tree has its number of levels, then for each level the children, ` +
		`the parents and the parallel cables, as in "2;4,4;1,2;1,2"`)
	if len(parameters) != 4 || len(parameters[0]) != 1 {
		return nil, malformed
	}
	height, children, parents, parallel := parameters[0][0], parameters[1], parameters[2], parameters[3]
	if len(children) != height || len(parents) != height || len(parallel) != height {
		return nil, malformed
	}
	t := &fatTree{levels: make([]level, height+1)}
	for k := range t.levels {
		l := &t.levels[k]
		l.span, l.copies = product(children[:k]...), product(parents[:k]...)
		if k < height {
			l.siblings, l.parents, l.parallel = children[k], parents[k], parallel[k]
		}
	}
	return t, nil
}

func (t *fatTree) hosts() int { return t.levels[len(t.levels)-1].span }

func (t *fatTree) wire(c *cluster) {
	t.offset = c.fatTreeHosts
	c.fatTreeHosts += t.hosts()
	for k := range t.levels {
		l := &t.levels[k]
		nodes := product(t.hosts()/l.span, l.copies)
		if k == 0 {
			l.limiters = c.addHostLimiters()
		} else {
			l.limiters = c.addLimiters(nodes, func(i int) string { return fmt.Sprintf("switch_%d.%d", k, i) })
		}
		l.cables = c.addCables(product(nodes, l.ports()), 1, func(i int) string {
			node, port := i/l.ports(), i%l.ports()
			parent := t.levels[k+1].node(node/l.copies/l.siblings, node%l.copies+port%l.parents*l.copies)
			return fmt.Sprintf("link_from_%d.%d_to_%d.%d_cable_%d", k, node, k+1, parent, port/l.parents)
		})
	}
}

func (t *fatTree) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	k, copy := 0, 0
	for ; k == 0 || src/t.levels[k].span != dst/t.levels[k].span; k++ {
		l := &t.levels[k]
		node, port := l.node(src/l.span, copy), (t.offset+dst)/l.copies%l.ports()
		route = append(l.limiters.appendTo(route, node), l.cables.up(node*l.ports()+port))
		copy += port % l.parents * l.copies
	}
	for lastPort := -1; k > 0; k-- {
		above, l := &t.levels[k], &t.levels[k-1]
		child := dst / l.span % l.siblings
		// The source should pick among parallel cables. But SimGrid, after a step down, goes on
		// scanning the next switch's ports from the number where it was, and takes any that fits.
		cable := (lastPort - child + l.siblings) / l.siblings
		if lastPort < 0 || cable >= l.parallel {
			cable = (t.offset + src) % l.parallel
		}
		lastPort = cable*l.siblings + child
		node, port := l.node(dst/l.span, copy%l.copies), cable*l.parents+copy/l.copies
		route = above.limiters.appendTo(append(route, l.cables.down(node*l.ports()+port)),
			above.node(dst/above.span, copy))
		copy %= l.copies
	}
	return t.levels[0].limiters.appendTo(route, dst), nil
}
