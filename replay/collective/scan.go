package collective

func (b *builder) scanLinear() {
	for peer := range b.rank {
		b.post(Irecv, peer, b.in.Bytes(), 0)
	}
	for peer := b.rank + 1; peer < b.size; peer++ {
		b.post(Isend, peer, b.out.Bytes(), 0)
	}
	if b.hasOp { // one that commutes takes the data as it comes
		b.finishRound()
		return
	}
	for range b.size - 1 {
		b.wait(WaitOldest)
	}
	b.round++
}
