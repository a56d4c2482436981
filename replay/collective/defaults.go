package collective

import (
	"slices"

	"rankstep/replay/collective/selector"
)

// always is the default of a collective that has only one.
func always(name string) func(*builder) string { return func(*builder) string { return name } }

func (b *builder) defaultReduce() string {
	if b.agreedOut.Declared != nil {
		return "flat_tree"
	}
	return "linear"
}

func (b *builder) defaultAllreduce() string {
	if b.agreedOut.Declared != nil {
		return selector.OpenMPI
	}
	return "linear reduce, binomial bcast"
}

func (b *builder) defaultAlltoall() string { return selector.OpenMPI }

func (b *builder) defaultReduceScatter() string {
	counts := b.agreedIn.Counts
	if slices.ContainsFunc(counts, func(count int64) bool { return count != counts[0] }) {
		return selector.MPICH
	}
	return "linear reduce, linear scatter"
}
