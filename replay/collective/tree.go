package collective

import (
	"math/bits"
	"slices"
)

// A link joins a member to its parent or to a child. Its level counts from 0 at the top of the tree.
type link struct{ peer, level int }

// A node is what one member knows of a tree.
type node struct {
	// parent has one link, or none at the top.
	parent, children []link
	// height is the number of levels of links in the whole tree.
	height int
}

// nodeAt makes the caller's node from places, given its depth. Places past the last are left out.
func (b *builder) nodeAt(depth, height, parent int, children ...int) node {
	n := node{height: height}
	if depth > 0 {
		n.parent = []link{{b.member(parent), depth - 1}}
	}
	for _, child := range children {
		if child < b.size {
			n.children = append(n.children, link{b.member(child), depth})
		}
	}
	return n
}

// upwards renumbers the levels in the order in which data climbs them.
func (n node) upwards() node {
	for _, links := range [][]link{n.parent, n.children} {
		for i := range links {
			links[i].level = n.height - 1 - links[i].level
		}
	}
	return n
}

// chain is the tree in which each place hangs from the one before.
func (b *builder) chain() node { return b.chains(1) }

// chains hangs runs of consecutive places from the root. They differ by one at most, and the longer come first.
func (b *builder) chains(count int) node {
	others, place := b.size-1, b.place()
	count = max(1, min(count, others))
	starts := make([]int, count+1)
	for i := range starts {
		starts[i] = 1 + i*(others/count) + min(i, others%count)
	}
	height := starts[1] - 1
	if place == 0 {
		return b.nodeAt(0, height, 0, starts...)
	}
	next, _ := slices.BinarySearch(starts, place+1)
	depth, parent := place-starts[next-1]+1, place-1
	if depth == 1 {
		parent = 0
	}
	if place+1 == starts[next] {
		return b.nodeAt(depth, height, parent)
	}
	return b.nodeAt(depth, height, parent, place+1)
}

// depthOf is the depth of a place in a binary tree that is filled row by row.
func depthOf(place int) int { return bits.Len(uint(place+1)) - 1 }

// heapTree is the binary tree in which siblings have consecutive places.
func (b *builder) heapTree() node {
	place := b.place()
	return b.nodeAt(depthOf(place), depthOf(b.size-1), (place-1)/2, 2*place+1, 2*place+2)
}

// binaryTree gives a whole row its first children, and then its second. So the odd places
// are one subtree of the root, and the even places the other.
func (b *builder) binaryTree() node {
	place := b.place()
	depth := depthOf(place)
	row := 1 << depth
	above := max(row/2, 1)
	return b.nodeAt(depth, depthOf(b.size-1), above-1+(place+1)%above, place+row, place+2*row)
}

// inOrderTree is the binary tree in which each subtree is a range of places with the highest at its top.
// The lower half of the range is the second subtree, and the rest is the first.
func (b *builder) inOrderTree() node {
	place, low, top, parent := b.place(), 0, b.size-1, 0
	for depth := 0; ; depth++ {
		middle := low + (top-low+1)/2
		switch {
		case place == top:
			tops := []int{top - 1, middle - 1}
			return b.nodeAt(depth, depthOf(b.size-1), parent, tops[:min(2, top-low)]...)
		case place < middle:
			parent, top = top, middle-1
		default:
			parent, low, top = top, middle, top-1
		}
	}
}

// knomialTree hangs each place from the one that has its last non-zero digit cleared, in a radix.
// The children come by level, the farthest level first.
func (b *builder) knomialTree(radix int) (n node) {
	place, stride := b.place(), 1
	for ; stride < b.size; stride *= radix {
		n.height++
	}
	for level := range n.height {
		span := stride
		stride /= radix
		switch offset := place % span; {
		case offset == 0:
			for child := place + stride; child < min(place+span, b.size); child += stride {
				n.children = append(n.children, link{b.member(child), level})
			}
		case offset%stride == 0:
			n.parent = []link{{b.member(place - offset), level}}
		}
	}
	return n
}

// nearestFirst reverses the order of the children.
func (n node) nearestFirst() node {
	slices.Reverse(n.children)
	return n
}

// rootedAt runs write with the places counted from another member.
func (b *builder) rootedAt(root int, write func()) {
	outer := b.root
	b.root = root
	write()
	b.root = outer
}
