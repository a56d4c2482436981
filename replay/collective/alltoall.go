package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

var alltoalls = family{
	setting: "alltoall", kind: trace.Alltoall, byDefault: (*builder).defaultAlltoall,
	algorithms: []algorithm{
		{name: "basic_linear", write: (*builder).alltoallLinear, density: AtOnce},
		{name: "bruck", write: (*builder).alltoallBruck},
		{name: "pair", write: stepwise(byXor, unpaced), density: InRounds},
		{name: "pair_one_barrier", write: stepwise(byXor, barrierAtStart), density: InRounds},
		{name: "pair_mpi_barrier", write: stepwise(byXor, barrierAtEachStep), density: InRounds},
		{name: "pair_light_barrier", write: stepwise(byXor, clearToSend), density: InRounds},
		{name: "ring", write: stepwise(byShift, unpaced), density: InRounds},
		{name: "ring_one_barrier", write: stepwise(byShift, barrierAtStart), density: InRounds},
		{name: "ring_mpi_barrier", write: stepwise(byShift, barrierAtEachStep), density: InRounds},
		{name: "ring_light_barrier", write: stepwise(byShift, clearToSend), density: InRounds},
		{name: "mvapich2_scatter_dest", write: inBatches(0), density: InRounds, instead: (*builder).noneIfNoRoom},
		{name: "rdb", write: (*builder).alltoallDoubling},
		{name: "2dmesh", write: (*builder).alltoall2DMesh, instead: linearWithout(mesh2D)},
		{name: "3dmesh", write: (*builder).alltoall3DMesh, instead: linearWithout(mesh3D)},
	},
}

var alltoallvs = family{
	setting: "alltoallv", kind: trace.Alltoallv, byDefault: always("linear"),
	algorithms: []algorithm{
		{name: "linear", write: (*builder).alltoallvLinear, density: AtOnce, unnamed: true},
		{name: "ompi_basic_linear", write: (*builder).alltoallvLinear, density: AtOnce},
		{name: "bruck", write: inBatches(1), density: InRounds},
		{name: "pair", write: stepwise(byXor, unpaced), density: InRounds},
	},
}

func (b *builder) alltoallLinear() { b.batches(1, b.size) }

// inBatches is the algorithm that serves four distances at a time, from the first on.
func inBatches(first int) func(*builder) { return func(b *builder) { b.batches(first, 4) } }

func (b *builder) noneIfNoRoom() string {
	if b.agreedIn.Count == 0 {
		return silent.name
	}
	return ""
}

func (b *builder) alltoallvLinear() {
	b.postOthers(Irecv)
	b.postOthers(Isend)
	b.finishRound()
}

// alltoallDoubling gathers every member's whole buffer on all, which keep the blocks that are theirs.
func (b *builder) alltoallDoubling() {
	b.out = b.in // blocks travel from the buffer that gathers them
	b.doubling(func(first, end int) datatype.Bytes { return times(&b.in, (end-first)*b.size) })
}

// alltoallBruck moves, at each distance, the blocks whose way to go has that bit set.
func (b *builder) alltoallBruck() {
	packed, sent := b.bruckScale()
	b.dissemination(func(bit int) amount {
		blocks := b.size/(2*bit)*bit + max(b.size%(2*bit)-bit, 0)
		return amount{times(&b.out, blocks) * packed / sent, times(&b.in, blocks) * packed / sent}
	})
}

// bruckScale is a quirk of SimGrid, which packs the send count of items of the receive type:
// messages are packed/sent times their true size. Where that would overflow its buffer, it
// aborts, and the true size is used. Rooms scale alike, so truncation is judged on true sizes.
func (b *builder) bruckScale() (packed, sent datatype.Bytes) {
	packed, sent = b.agreedIn.Unit, b.agreedOut.Unit
	if packed == 0 || packed*datatype.Bytes(b.size/2) > sent*datatype.Bytes(b.size) || sent == 0 {
		return 1, 1
	}
	return packed, sent
}
