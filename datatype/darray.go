package datatype

import (
	"slices"
	"strings"
)

// A share is what one process holds of one dimension of a distributed array. The cells are cut into
// blocks, which are dealt to the processes in turn.
type share struct{ cells, block, processes, coordinate int64 }

// darray takes its dimensions from the one that varies fastest.
func (b *builder) darray(shares []share, t *Type) *Type {
	stride := t.bounds.Len()
	for _, s := range shares {
		whole, blockStride := s.cells/s.block, b.times(s.block, stride)
		var runs []run
		if s.coordinate < whole {
			runs = append(runs, run{
				of:     b.group(run{of: t, count: s.block, stride: stride}),
				count:  (whole-s.coordinate-1)/s.processes + 1,
				offset: b.times(s.coordinate, blockStride), stride: b.times(s.processes, blockStride),
			})
		}
		if s.coordinate == whole%s.processes {
			rest := s.cells % s.block
			runs = append(runs, run{of: t, count: rest, offset: b.times(whole, blockStride), stride: stride})
		}
		t, stride = b.group(runs...), b.times(s.cells, stride)
	}
	return b.resized(0, stride, t)
}

// defaultBlock stands for MPI_DISTRIBUTE_DFLT_DARG.
const defaultBlock = 0

func (p *parser) darrayArguments(at int) *Type {
	size, rank := p.argument("number of processes", 1), p.argument("rank", 0)
	sizes := p.numbers("size", 1, anyLength)
	distributions := list(p, "distribution", len(sizes), "", p.distribution)
	p.expect(',')
	blocks := list(p, "block size", len(sizes), defaultBlock, p.blockSize)
	p.expect(',')
	grid := p.numbers("grid size", 1, len(sizes))
	if len(sizes) == 0 || len(sizes) > MaxNesting {
		p.failAt(at, "a darray has 1 to %d dimensions", MaxNesting)
	}
	if p.failure != nil {
		return nil
	}

	// The grid of processes is in C's order, whatever that of the array.
	shares, processes := make([]share, len(sizes)), Bytes(1)
	for i, cells := range slices.Backward(sizes) {
		block, least := blocks[i], (cells-1)/grid[i]+1
		switch {
		case distributions[i] == "none":
			block = cells
		case distributions[i] == "cyclic":
			block = max(block, 1)
		case block == defaultBlock:
			block = least
		case block < least:
			p.failAt(at, "in dimension %d, %d blocks of %d do not cover %d cells", i+1, grid[i], block, cells)
		}
		shares[i] = share{cells, min(block, cells), grid[i], rank / int64(processes) % grid[i]}
		processes = max(1, p.times(grid[i], processes))
	}
	if int64(processes) != size || rank >= size {
		p.failAt(at, "the grid must have %d processes, and the rank be one of them", size)
	}
	if p.orderIsC() {
		slices.Reverse(shares)
	}
	return p.darray(shares, p.typ())
}

func (p *parser) distribution() string {
	word, at := p.word()
	word = strings.TrimPrefix(strings.ToLower(word), "mpi_distribute_")
	if word != "block" && word != "cyclic" && word != "none" {
		p.failAt(at, "expected the distribution: block, cyclic or none")
	}
	return word
}

func (p *parser) blockSize() int64 {
	word, at := p.word()
	if strings.EqualFold(word, "default") || strings.EqualFold(word, "mpi_distribute_dflt_darg") {
		return defaultBlock
	}
	p.next = at
	return p.number("block size", 1)
}
