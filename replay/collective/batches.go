package collective

// batches receives from the members first, first+1, … places ahead and sends to those as far behind.
// Each round serves the distances up to the next multiple of width. At distance 0 a member sends to itself.
func (b *builder) batches(first, width int) {
	for first < b.size {
		end := min(first-first%width+width, b.size)
		for distance := first; distance < end; distance++ {
			b.postBlock(Irecv, b.shifted(distance), b.shifted(distance))
		}
		for distance := first; distance < end; distance++ {
			b.postBlock(Isend, b.shifted(-distance), b.shifted(-distance))
		}
		b.ops = append(b.ops, Op{Verb: WaitAll, Round: int32(b.round)}) // even a lone member may have posted
		b.round++
		first = end
	}
}
