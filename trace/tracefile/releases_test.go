package tracefile_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/trace"
	"rankstep/trace/tracefile"
)

var releaseSeeds = flag.Int("release-seeds", 45, "how many programs TestEveryRelease records with each release")

// An mpiType is a datatype as a program passes it.
type mpiType struct{ id, size int }

var (
	nullType    = mpiType{-1, 0}
	programType = []mpiType{{0, 8}, {1, 4}, {1, 4}, {2, 1}, {6, 1}, {26, 16}}
)

// A recorder writes the calls of a random program as one release of SimGrid 3 does, and
// notes what each of them means.
type recorder struct {
	*rand.Rand
	minor, ranks int
	naming       naming
	text, meant  []string // by rank
}

func (r *recorder) untagged() bool { return r.minor <= 19 }

// unit is what the release multiplies a count of this type by.
func (r *recorder) unit(t mpiType) int {
	if r.minor >= 29 || 0 <= t.id && t.id <= 6 {
		return 1
	}
	return t.size
}

func (r *recorder) id(t mpiType) any {
	switch {
	case r.untagged() && t.id == 6:
		return ""
	case r.untagged() && t.id > 6:
		return -1
	}
	return t.id
}

// omitted stands for a field that is not written at all, whereas "" leaves its space.
var omitted any

func unless(dropped bool, field any) any {
	if dropped {
		return omitted
	}
	return field
}

// single is a count that 3.28 drops if it is 0.
func (r *recorder) single(n int) any { return unless(r.minor == 28 && n == 0, n) }

// root is left out by the last untagged releases when it is 0 and the type is MPI_BYTE.
func (r *recorder) root(root int, t mpiType) any {
	return unless(r.untagged() && r.minor >= 18 && root == 0 && t.id == 6, root)
}

// call writes a line. The name is given as the untagged dialect spells it.
func (r *recorder) call(rank int, meant, name string, fields ...any) {
	if !r.untagged() && name != "sendRecv" {
		name = strings.ToLower(name)
	}
	line := fmt.Sprint(rank, " ", name)
	for _, field := range fields {
		if field != omitted {
			line += " " + strings.Trim(fmt.Sprint(field), "[]")
		}
	}
	if r.minor != 17 || name != "allGather" {
		line += "\n"
	}
	r.text[rank] += line
	r.meant[rank] += strings.ToLower(name) + " " + meant + "\n"
}

func sum(counts []int) (total int) {
	for _, n := range counts {
		total += n
	}
	return total
}

// sizes gives each rank a size in bytes that every type divides, often 0.
func (r *recorder) sizes() (bytes []int) {
	for range r.ranks {
		bytes = append(bytes, 16*r.IntN(4)*(1+r.IntN(2)*40))
	}
	return bytes
}

func (r *recorder) anyType() mpiType { return programType[r.IntN(len(programType))] }

// count is how the release writes so many bytes of a type.
func (r *recorder) count(bytes int, t mpiType) int { return bytes / t.size * r.unit(t) }

func (r *recorder) counts(bytes []int, t mpiType) (counts []int) {
	for _, n := range bytes {
		counts = append(counts, r.count(n, t))
	}
	return counts
}

func (r *recorder) ring() {
	t, bytes, tag := r.anyType(), 16*(1+r.IntN(99)), unless(r.untagged(), 0)
	wildcard, shift := r.IntN(3) == 0, 0
	if 20 <= r.minor && r.minor <= 28 {
		shift = 1
	}
	for rank := range r.ranks {
		left, right := (rank+r.ranks-1)%r.ranks, (rank+1)%r.ranks
		var meant, source, inKey any = left, left, left + shift
		if wildcard {
			meant, source, inKey = -555, unless(18 <= r.minor && r.minor <= 21, -333), -333
			if 22 <= r.minor && r.minor <= 29 {
				source = -555
			}
			if shift == 1 {
				inKey = -555
			}
		}
		r.call(rank, fmt.Sprint(meant, bytes), "Irecv", source, tag, r.count(bytes, t), r.id(t))
		r.call(rank, fmt.Sprint(right, bytes), "Isend", right, tag, r.count(bytes, t), r.id(t))
		r.call(rank, fmt.Sprint(rank, right), "wait", unless(r.untagged(), []int{rank + shift, right + shift, 0}))
		r.call(rank, fmt.Sprint(meant, rank), "wait", unless(r.untagged(), []any{inKey, rank + shift, 0}))
	}
}

func (r *recorder) sendRecv() {
	s, t, bytes, shift := r.anyType(), r.anyType(), r.sizes(), 0
	wildcard := r.IntN(3) == 0 && r.naming != undated // nothing else may show that it is a recording
	for i := range bytes {
		bytes[i] *= 4 // in 3.28, a count that equals the destination leaves the line ambiguous
	}
	if 19 <= r.minor && r.minor <= 29 {
		shift = 1
	}
	for rank := range r.ranks {
		left, right := (rank+r.ranks-1)%r.ranks, (rank+1)%r.ranks
		meant, source := left, left+shift
		if wildcard {
			meant, source = -555, -333
			if r.minor == 28 || r.minor == 29 {
				source = -1
			}
		}
		r.call(rank, fmt.Sprint(right, bytes[rank], meant, bytes[left]), "sendRecv",
			r.single(r.count(bytes[rank], s)), right+shift, r.single(r.count(bytes[left], t)), source, r.id(s), r.id(t))
	}
}

func (r *recorder) reductions() {
	t, bytes, root := r.anyType(), r.sizes()[0], r.IntN(r.ranks)
	n, id := r.count(bytes, t), r.id(t)
	for rank := range r.ranks {
		r.call(rank, fmt.Sprint(root, bytes), "bcast", n, r.root(root, t), id, "")
		r.call(rank, fmt.Sprint(root, bytes), "reduce", n, 0, r.root(root, t), id, "")
		r.call(rank, fmt.Sprint(0, bytes), "allReduce", n, 0, id, "")
		switch meant := fmt.Sprint(0, bytes); {
		case r.minor >= 29:
			r.call(rank, meant, "scan", n, 0, id, "")
		case r.minor >= 18:
			r.call(rank, meant, "scan", unless(r.minor < 22, -1), unless(r.minor < 20, 0), n, id)
		}
	}
}

// offRoot is what a rank passes for the side that only the root's call needs.
func (r *recorder) offRoot(t mpiType) mpiType {
	if r.IntN(2) == 0 {
		return nullType
	}
	return t
}

func (r *recorder) uniform() {
	s, t, bytes, root := r.anyType(), r.anyType(), r.sizes()[0], r.IntN(r.ranks)
	room := func(n int) any { return unless(r.minor >= 28 && n == 0, n) }
	sent, received, off := r.count(bytes, s), r.count(bytes, t), r.offRoot(t)
	for rank := range r.ranks {
		if rank == root {
			r.call(rank, fmt.Sprint(root, bytes, bytes), "gather", sent, room(received), r.root(root, s), r.id(s), r.id(t))
		} else {
			r.call(rank, fmt.Sprint(root, bytes), "gather", sent, room(0), r.root(root, s), r.id(s), r.id(off))
		}
		r.call(rank, fmt.Sprint(bytes, bytes), "allGather", sent, room(received), r.id(s), r.id(t))
		r.call(rank, fmt.Sprint(bytes, bytes), "allToAll", sent, room(received), r.id(s), r.id(t))
	}
}

// stray is the unit field of releases 3.18 to 3.28.
func (r *recorder) stray(t mpiType) any {
	return unless(r.minor < 18 || r.minor > 28, r.single(r.unit(t)))
}

// list is a list of counts that only the root's call has.
func (r *recorder) list(atRoot bool, bytes []int, t mpiType) any {
	if atRoot {
		return r.counts(bytes, t)
	}
	return unless(18 <= r.minor && r.minor <= 28, make([]int, r.ranks))
}

func (r *recorder) gatherv() {
	s, t, bytes, root := r.anyType(), r.anyType(), r.sizes(), r.IntN(r.ranks)
	off := r.offRoot(t)
	for rank := range r.ranks {
		meant, t := fmt.Sprint(root, bytes[rank], bytes), t
		if rank != root {
			meant, t = fmt.Sprint(root, bytes[rank]), off
		}
		r.call(rank, meant, "gatherV", r.single(r.count(bytes[rank], s)), r.stray(t), r.list(rank == root, bytes, t), r.root(root, s), r.id(s), r.id(t))
	}
}

func (r *recorder) scatterv() {
	s, t, bytes, root := r.anyType(), r.anyType(), r.sizes(), r.IntN(r.ranks)
	off := r.offRoot(s)
	for rank := range r.ranks {
		meant, s := fmt.Sprint(root, bytes[rank], bytes), s
		if rank != root {
			meant, s = fmt.Sprint(root, bytes[rank]), off
		}
		r.call(rank, meant, "scatterV", r.stray(s), r.list(rank == root, bytes, s), r.single(r.count(bytes[rank], t)), r.root(root, s), r.id(s), r.id(t))
	}
}

func (r *recorder) allgatherv() {
	s, t, bytes := r.anyType(), r.anyType(), r.sizes()
	for rank := range r.ranks {
		r.call(rank, fmt.Sprint(bytes[rank], bytes), "allGatherV",
			r.single(r.count(bytes[rank], s)), r.stray(t), r.counts(bytes, t), r.id(s), r.id(t), unless(r.minor > 17, ""))
	}
}

func (r *recorder) alltoallv() {
	s, t, bytes := r.anyType(), r.anyType(), r.sizes()
	for rank := range r.ranks {
		received := slices.Repeat(bytes[rank:rank+1], r.ranks)
		out, in := bytes, received
		if r.minor >= 29 {
			out, in = r.counts(out, s), r.counts(in, t)
		}
		r.call(rank, fmt.Sprint(bytes, received), "allToAllV",
			r.single(sum(out)), out, r.single(sum(in)), in, r.id(s), r.id(t), unless(r.minor > 17, ""))
	}
}

func (r *recorder) reduceScatter() {
	t, bytes := r.anyType(), r.sizes()
	bytes[0] += 16
	for rank := range r.ranks {
		hasUnit := r.stray(t) != omitted
		r.call(rank, fmt.Sprint(bytes), "reduceScatter", r.stray(t), r.counts(bytes, t), unless(hasUnit, 0), r.id(t), unless(!hasUnit, ""))
	}
}

func (r *recorder) block() {
	t, bytes := r.anyType(), 16*(1+r.IntN(3))
	for rank := range r.ranks {
		r.call(rank, fmt.Sprint(slices.Repeat([]int{bytes}, r.ranks)), "reduceScatter",
			unless(r.minor >= 28, 0), make([]int, r.count(bytes, t)), r.id(t), "")
	}
}

// meaning is an action in the words that the recorder notes.
func meaning(a trace.Action, rank trace.Rank, ranks int) string {
	each := func(s trace.Side) (bytes []int64) {
		for i := range ranks {
			if s.Counts == nil || i < len(s.Counts) {
				bytes = append(bytes, int64(s.BytesFor(i)))
			}
		}
		return bytes
	}
	sent, received := int64(a.Send.Bytes()), int64(a.Recv.Bytes())
	facts := map[trace.Kind][]any{
		trace.Compute: {a.Amount},
		trace.Irecv:   {a.Recv.Peer, received}, trace.Isend: {a.Send.Peer, sent}, trace.Wait: {a.Key.Src, a.Key.Dst},
		trace.SendRecv: {a.Send.Peer, sent, a.Recv.Peer, received},
		trace.Bcast:    {a.Root, sent}, trace.Reduce: {a.Root, sent}, trace.Allreduce: {a.Amount, sent}, trace.Scan: {a.Amount, sent},
		trace.Gather: {a.Root, sent, received}, trace.Allgather: {sent, received}, trace.Alltoall: {sent, received},
		trace.Gatherv: {a.Root, sent, each(a.Recv)}, trace.Scatterv: {a.Root, received, each(a.Send)},
		trace.Allgatherv: {sent, each(a.Recv)}, trace.Alltoallv: {each(a.Send), each(a.Recv)}, trace.ReduceScatter: {each(a.Recv)},
	}[a.Kind]
	if len(facts) == 3 && rank != a.Root {
		facts = facts[:2]
	}
	return strings.ToLower(a.Kind.String()) + " " + fmt.Sprintln(facts...)
}

// A naming is what the names of a recording's files tell of its release.
type naming int

const (
	ownDate   naming = iota
	laterDate        // distributions keep a release for years
	undated          // merged into one file
)

func TestEveryRelease(t *testing.T) {
	const yearsLater = 1700000000
	dates := map[int]int{17: 1510000000, 18: 1515000000, 19: 1525000000, 20: 1530000000, 21: 1540000000,
		25: 1590000000, 27: 1620000000, 28: 1630000000, 29: 1640000000, 32: 1670000000}
	for minor, date := range dates {
		t.Run(fmt.Sprint("3.", minor), func(t *testing.T) {
			for seed := range uint64(*releaseSeeds) {
				naming := naming(seed % 3)
				r := record(minor, seed, naming)
				var files []string
				for rank, text := range r.text {
					files = append(files, fmt.Sprintf("%d.000000_rank-%d.txt", []int{date, yearsLater, 0}[naming], rank+1), text)
				}
				if naming == undated {
					files = []string{"renamed.txt", strings.Join(r.text, "")}
				}
				tr := load(t, tracefile.Options{}, folder(t, files...))
				for rank := range trace.Rank(r.ranks) {
					got := ""
					for i := range tr.Len(rank) {
						got += meaning(tr.Action(trace.Ref{Rank: rank, Index: i}), rank, r.ranks)
					}
					if got != r.meant[rank] {
						t.Errorf("seed %d, %d ranks: %v\n%s\nis read as %s\n%s\nwant\n%s", seed, r.ranks, tr.Problem(), r.text[rank], tr.Format().Name(), got, r.meant[rank])
					}
				}
			}
		})
	}
}

func record(minor int, seed uint64, naming naming) *recorder {
	r := &recorder{Rand: rand.New(rand.NewPCG(seed, uint64(minor))), minor: minor, naming: naming}
	r.ranks = 2 + r.IntN(4)
	r.text, r.meant = make([]string, r.ranks), make([]string, r.ranks)
	for rank := range r.ranks {
		r.call(rank, "1200", "compute", unless(minor > 17, "1200.000000"), unless(minor == 17, 1200))
	}
	calls := []func(){r.ring, r.reductions, r.uniform, r.gatherv, r.allgatherv, r.reduceScatter}
	if minor > 17 || naming != undated { // only the date tells whether it counts bytes
		calls = append(calls, r.alltoallv)
	}
	if minor >= 18 {
		calls = append(calls, r.sendRecv, r.scatterv)
	}
	if minor >= 18 && (minor != 28 || naming == ownDate) { // only the date tells that 3.28 writes one zero fewer
		calls = append(calls, r.block)
	}
	for range 1 + r.IntN(3) {
		calls[r.IntN(len(calls))]()
	}
	r.ring() // without a wait, only the date tells some releases apart
	for rank := range r.ranks {
		r.call(rank, "", "waitAll", unless(minor == 17, 2))
	}
	return r
}
