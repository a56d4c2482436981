package collective

import (
	"math"

	"rankstep/datatype"
)

// This file holds the all-to-alls that lay the members out on a mesh, in row-major order.

// mesh2D has rows at least as long as its columns. It gives 0 where SimGrid finds no mesh.
func mesh2D(size int) (row int) {
	for side := int(math.Sqrt(float64(size))); side <= size/2; side++ {
		if size%side == 0 {
			return max(side, size/side)
		}
	}
	return 0
}

// mesh3D is a stack of square planes. It gives 0 where SimGrid finds no mesh.
func mesh3D(size int) (row int) {
	for side := int(math.Cbrt(float64(size))); side <= size/3; side++ {
		if size%(side*side) == 0 {
			return side
		}
	}
	return 0
}

// linearWithout serves the numbers of members that have no mesh.
func linearWithout(mesh func(size int) int) func(*builder) string {
	return func(b *builder) string {
		if mesh(b.size) == 0 {
			return "basic_linear"
		}
		return ""
	}
}

// alltoall2DMesh shares whole buffers along each row. Each member then sends the others of its column
// what the row has for them.
func (b *builder) alltoall2DMesh() {
	row := mesh2D(b.size)
	b.swapAlong(axis{stride: 1, length: row}, b.size)
	b.swapAlong(axis{stride: row, length: b.size / row}, row)
}

// alltoall3DMesh shares whole buffers within each plane. Each member then sends its counterpart in each
// other plane what the plane has for it.
func (b *builder) alltoall3DMesh() {
	row := mesh3D(b.size)
	plane := row * row
	b.swapAlong(axis{stride: 1, length: row}, b.size)
	b.swapAlong(axis{stride: row, length: row}, b.size*row)
	b.swapAlong(axis{stride: plane, length: b.size / plane, first: b.rank / plane}, plane)
}

// An axis is a line of members, stride ranks apart. They are served cyclically from the coordinate first.
type axis struct{ stride, length, first int }

// swapAlong is a round that posts a receive for each other member of the caller's line, then sends to one at a time.
func (b *builder) swapAlong(line axis, blocks int) {
	if line.length == 1 {
		return
	}
	own := b.rank / line.stride % line.length
	postToOthers := func(verb Verb, bytes datatype.Bytes) {
		for i := range line.length {
			if other := (line.first + i) % line.length; other != own {
				b.post(verb, b.rank+(other-own)*line.stride, bytes, 0)
			}
		}
	}
	postToOthers(Irecv, times(&b.in, blocks))
	postToOthers(Send, times(&b.out, blocks))
	b.finishRound()
}
