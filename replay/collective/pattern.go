package collective

import (
	"math/bits"

	"rankstep/datatype"
)

// This file holds the stars, trees, rings and butterflies that the algorithms share.

// floorPower is the greatest power of two that is at most n.
func floorPower(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

// levels is the number of doublings that reach at least n. For a power of two, it is the logarithm.
func levels(n int) int { return bits.Len(uint(n - 1)) }

// postOthers posts one message for each other member, in rising order.
func (b *builder) postOthers(verb Verb) {
	for peer := range b.size {
		if peer != b.rank {
			b.postBlock(verb, peer, peer)
		}
	}
}

// swapWithAll posts a send and a receive for each other member, in rising order, as one round.
func (b *builder) swapWithAll(bytes func(peer int) amount) {
	for peer := range b.size {
		if peer != b.rank {
			sizes := bytes(peer)
			b.post(Isend, peer, sizes.out, 0)
			b.post(Irecv, peer, sizes.in, 0)
		}
	}
	b.finishRound()
}

// star joins the root to all others. With a blocking verb, it serves them one at a time.
func (b *builder) star(atRoot, elsewhere Verb, bytes datatype.Bytes) {
	verb := elsewhere
	if b.rank == b.root {
		verb = atRoot
		b.postOthers(atRoot)
	} else {
		b.post(elsewhere, b.root, bytes, 0)
	}
	if verb == Isend || verb == Irecv {
		b.wait(WaitAll)
	}
	b.round++
}

// fanIn has every member send straight to the root.
func (b *builder) fanIn(send Verb) { b.star(Irecv, send, b.out.BytesFor(b.rank)) }

// fanOut has every member receive straight from the root.
func (b *builder) fanOut(receive Verb) { b.star(Isend, receive, b.in.BytesFor(b.rank)) }

// branch is the part of the binomial tree that hangs from one place. The parent is span
// places before it, and the children are 1, 2, 4, … places after it, short of span.
type branch struct{ place, span, size int }

func (b *builder) branch() branch {
	place := b.place()
	if place == 0 {
		return branch{0, 1 << levels(b.size), b.size}
	}
	return branch{place, place & -place, b.size}
}

func (t branch) isRoot() bool { return t.place == 0 }
func (t branch) parent() int  { return t.place - t.span }

// members counts the places in the branch.
func (t branch) members() int { return min(t.span, t.size-t.place) }

// children counts the branches that hang from this one.
func (t branch) children() int { return levels(t.members()) }

// child is the i-th nearest of those.
func (t branch) child(i int) branch { return branch{t.place + 1<<i, 1 << i, t.size} }

// climb sends data up the binomial tree, nearest children first.
func (b *builder) climb(bytes func(branch) amount) {
	own := b.branch()
	for i := range own.children() {
		child := own.child(i)
		b.post(Recv, b.member(child.place), bytes(child).in, i)
	}
	if !own.isRoot() {
		b.post(Send, b.member(own.parent()), bytes(own).out, levels(own.span))
	}
	b.round += levels(b.size)
}

// descend sends data down the binomial tree, farthest children first, to the places below reach.
func (b *builder) descend(reach int, bytes func(branch) amount) {
	own, depth := b.branch(), levels(b.size)
	if !own.isRoot() && own.place < reach {
		b.post(Recv, b.member(own.parent()), bytes(own).in, depth-1-levels(own.span))
	}
	for i := own.children() - 1; i >= 0; i-- {
		if child := own.child(i); child.place < reach {
			b.post(Send, b.member(child.place), bytes(child).out, depth-1-i)
		}
	}
	b.round += depth
}

// ring passes data to the next member, once for each other member.
func (b *builder) ring(bytes func(step int) amount) {
	for step := range b.size - 1 {
		b.exchange(b.shifted(1), b.shifted(-1), bytes(step))
	}
}

// shifts sends to the member 1, 2, 3, … ahead while it receives from the one as far behind.
func (b *builder) shifts(bytes func(to int) amount) {
	for distance := 1; distance < b.size; distance++ {
		to := b.shifted(distance)
		b.exchange(to, b.shifted(-distance), bytes(to))
	}
}

// dissemination is like shifts, at distances 1, 2, 4, …
func (b *builder) dissemination(bytes func(distance int) amount) {
	for distance := 1; distance < b.size; distance *= 2 {
		b.exchange(b.shifted(distance), b.shifted(-distance), bytes(distance))
	}
}

// doubling joins neighbouring groups of 1, 2, 4, … places: each member swaps with its
// counterpart what their groups offer, where a group is the places from first up to end.
func (b *builder) doubling(offer func(first, end int) datatype.Bytes) {
	place := b.place()
	for width := 1; width < b.size; width *= 2 {
		own := place &^ (width - 1)
		other := own ^ width
		if other >= b.size {
			b.round++
			continue
		}
		theirs := offer(other, min(other+width, b.size))
		if partner := place ^ width; partner < b.size {
			b.post(Isend, b.member(partner), offer(own, min(own+width, b.size)), 0)
			b.post(Irecv, b.member(partner), theirs, 0)
			b.wait(WaitAll)
		}
		if served := b.size - other; other > own && served < width {
			b.spread(place, width, served, theirs)
		}
		b.round++
	}
}

// spread passes data on within a group of width places, of which only the first served have it.
func (b *builder) spread(place, width, served int, bytes datatype.Bytes) {
	for half := width / 2; half > 0; half /= 2 {
		partner := place ^ half
		firstWithout := place&^(2*half-1) + served
		switch {
		case place < firstWithout && firstWithout <= partner:
			b.post(Send, b.member(partner), bytes, 0)
		case partner < firstWithout && firstWithout <= place:
			b.post(Recv, b.member(partner), bytes, 0)
		}
	}
}
