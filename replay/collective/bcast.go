package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var bcasts = family{
	setting: "bcast", kind: trace.Bcast, byDefault: always("binomial_tree"),
	algorithms: []algorithm{
		{name: "binomial_tree", write: (*builder).bcastBinomial},
		{name: "flattree", write: (*builder).bcastFlat},
		{name: "scatter_LR_allgather", write: (*builder).bcastScatterRing, density: InRounds, instead: (*builder).unsizedBcast},
		{name: "scatter_rdb_allgather", write: (*builder).bcastScatterDoubling, instead: (*builder).unsizedBcast},
	},
}

// unsizedBcast stands in for an algorithm that cuts data whose size is unknown.
func (b *builder) unsizedBcast() string {
	if b.agreedOut.Sized() {
		return ""
	}
	return "binomial_tree"
}

func (b *builder) bcastFlat() { b.fanOut(Recv) }

func (b *builder) bcastBinomial() {
	b.descend(b.size, func(branch) amount { return both(b.out.Bytes()) })
}

// pieces is a buffer cut into one piece per place. The last pieces may be short or empty.
type pieces struct{ total, each datatype.Bytes }

func cut(total datatype.Bytes, places int) pieces {
	n := datatype.Bytes(places)
	return pieces{total, (total + n - 1) / n}
}

// between is the size of the pieces from first up to end.
func (p pieces) between(first, end int) datatype.Bytes {
	return min(datatype.Bytes(end)*p.each, p.total) - min(datatype.Bytes(first)*p.each, p.total)
}

// filled counts the pieces that are not empty.
func (p pieces) filled() int {
	if p.total == 0 {
		return 0
	}
	return int((p.total + p.each - 1) / p.each)
}

// scatterPieces gives each place its piece of a broadcast, and returns the cut.
func (b *builder) scatterPieces() pieces {
	own := cut(known(&b.out, &b.agreedOut).Bytes(), b.size)
	b.descend(cut(b.agreedOut.Bytes(), b.size).filled(), func(t branch) amount {
		return both(own.between(t.place, t.place+t.members()))
	})
	return own
}

func (b *builder) bcastScatterRing() {
	data := b.scatterPieces()
	piece := func(behind int) datatype.Bytes {
		place := (b.place() - behind + b.size) % b.size
		return data.between(place, place+1)
	}
	b.ring(func(step int) amount { return amount{piece(step), piece(step + 1)} })
}

func (b *builder) bcastScatterDoubling() {
	if b.agreedOut.Bytes() > 0 {
		b.doubling(b.scatterPieces().between)
	}
}
