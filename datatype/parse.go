package datatype

import (
	"slices"
	"strconv"
	"strings"
)

// MaxNesting is how deep constructors may nest, and how many dimensions a subarray may have.
const MaxNesting = 100

// Parse reads a predefined type's id or name, or an expression such as "vector(3,2,4,int)".
// Letter case, white space and the prefixes "MPI_" and "MPI_Type_" do not matter.
// An error is a [*SyntaxError].
func Parse(expression string) (*Type, error) { return parse(expression, &Table{}) }

func parse(expression string, declared *Table) (*Type, error) {
	p := parser{declared: declared, scanner: scanner{text: expression}}
	var t *Type
	if number, err := strconv.ParseInt(strings.TrimSpace(expression), 10, 64); err == nil {
		t = p.typeWithID(number)
	} else {
		t = p.typ()
		p.end()
	}
	if p.failure != nil {
		return nil, p.failure
	}
	if t.id == Derived {
		t.expression = strings.Join(strings.Fields(expression), "")
		if len(declared.types) == 0 { // letter case matters in a declared name
			t.expression = strings.ToLower(t.expression)
		}
	}
	return t, nil
}

// A parser carries on after a failure with harmless values, so only its callers need test for one.
type parser struct {
	scanner
	builder
	declared *Table
	depth    int
}

func (p *parser) typeWithID(number int64) *Type {
	if number < 0 || number > int64(MaxID) {
		p.failAt(p.skipSpace(), "predefined types have the ids 0 to %d", MaxID)
		return nil
	}
	return ID(number).Type()
}

func (p *parser) typ() *Type {
	name, at := p.word()
	var t *Type
	if p.accept('(') {
		t = p.derived(name, at)
	} else {
		t = p.predefined(name, at)
	}
	if p.failure != nil {
		return basic(0)
	}
	return t
}

func (p *parser) predefined(name string, at int) *Type {
	if t := p.declared.Named(name); t != nil {
		return t
	}
	id, known := Lookup(name)
	switch {
	case name == "":
		p.failAt(at, "expected a type, such as int or contiguous(4,int)")
	case !known:
		p.failAt(at, "%s is not a predefined type, such as int or double", quote(name))
	case id == Derived:
		p.failAt(at, "%s has no layout; give the constructor, such as contiguous(4,int)", name)
	case p.depth > 0 && (id == upperBound || id == lowerBound):
		p.failAt(at, "MPI-3 removed the marker %s; set bounds with resized(lb,extent,type)", id)
	}
	return id.Type()
}

func (p *parser) derived(name string, at int) *Type {
	p.depth++
	if p.depth > MaxNesting {
		p.failAt(at, "constructors nest more than %d deep", MaxNesting)
		return nil
	}
	t := p.constructor(name, at)
	p.expect(')')
	p.depth--
	if p.overflowed {
		p.failAt(at, "%v", ErrOverflow)
	}
	return t
}

// constructor reads the arguments of the named constructor, and applies it.
func (p *parser) constructor(name string, at int) *Type {
	bare := strings.ToLower(name)
	for _, prefix := range []string{"mpi_", "type_", "create_"} {
		bare = strings.TrimPrefix(bare, prefix)
	}
	switch bare {
	case "contiguous":
		count, t := p.argument("count", 0), p.typ()
		return p.hvector(1, count, 0, t)
	case "vector":
		count, length := p.argument("count", 0), p.argument("block length", 0)
		stride, t := p.argument("stride", anyNumber), p.typ()
		return p.hvector(count, length, p.times(stride, t.bounds.Len()), t)
	case "hvector":
		count, length := p.argument("count", 0), p.argument("block length", 0)
		stride, t := p.argument("stride", anyNumber), p.typ()
		return p.hvector(count, length, Bytes(stride), t)
	case "indexed":
		lengths, displacements := p.blockLists()
		t := p.typ()
		return p.blocks(lengths, displacements, t.bounds.Len(), repeat(t, len(lengths)))
	case "hindexed":
		lengths, displacements := p.blockLists()
		return p.blocks(lengths, displacements, 1, repeat(p.typ(), len(lengths)))
	case "indexed_block":
		length := p.argument("block length", 0)
		displacements, t := p.numbers("displacement", anyNumber, anyLength), p.typ()
		n := len(displacements)
		return p.blocks(repeat(length, n), displacements, t.bounds.Len(), repeat(t, n))
	case "hindexed_block":
		length := p.argument("block length", 0)
		displacements, t := p.numbers("displacement", anyNumber, anyLength), p.typ()
		return p.blocks(repeat(length, len(displacements)), displacements, 1, repeat(t, len(displacements)))
	case "struct":
		lengths, displacements := p.blockLists()
		return p.blocks(lengths, displacements, 1, list(p, "type", len(lengths), basic(0), p.typ))
	case "subarray":
		return p.subarrayArguments(at)
	case "darray":
		return p.darrayArguments(at)
	case "resized":
		lower, extent, t := p.argument("lower bound", anyNumber), p.argument("extent", anyNumber), p.typ()
		return p.resized(Bytes(lower), Bytes(extent), t)
	case "dup":
		return p.group(single(p.typ(), 0))
	}
	p.failAt(at, "%s is not one of contiguous, vector, hvector, indexed, hindexed, indexed_block, "+
		"hindexed_block, struct, subarray, darray, resized and dup", quote(name))
	return nil
}

func (p *parser) blockLists() (lengths, displacements []int64) {
	lengths = p.numbers("block length", 0, anyLength)
	return lengths, p.numbers("displacement", anyNumber, len(lengths))
}

func (p *parser) subarrayArguments(at int) *Type {
	sizes := p.numbers("size", 1, anyLength)
	subsizes, starts := p.numbers("subsize", 0, len(sizes)), p.numbers("start", 0, len(sizes))
	if len(sizes) == 0 || len(sizes) > MaxNesting {
		p.failAt(at, "a subarray has 1 to %d dimensions", MaxNesting)
	}
	for i, size := range sizes {
		if starts[i] > size-subsizes[i] {
			p.failAt(at, "in dimension %d, %d cells from %d do not fit in %d", i+1, subsizes[i], starts[i], size)
		}
	}
	if p.orderIsC() {
		slices.Reverse(sizes)
		slices.Reverse(subsizes)
		slices.Reverse(starts)
	}
	return p.subarray(sizes, subsizes, starts, p.typ())
}

// orderIsC reads the order of an array, and its comma.
func (p *parser) orderIsC() bool {
	order, at := p.word()
	order = strings.TrimPrefix(strings.ToLower(order), "mpi_order_")
	if order != "c" && order != "fortran" {
		p.failAt(at, "expected the order, c or fortran")
	}
	p.expect(',')
	return order == "c"
}

// argument reads a number and its comma: the last argument is always a type.
func (p *parser) argument(what string, least int64) int64 {
	n := p.number(what, least)
	p.expect(',')
	return n
}

// numbers reads a list of numbers and its comma.
func (p *parser) numbers(what string, least int64, length int) []int64 {
	numbers := list(p, what, length, 0, func() int64 { return p.number(what, least) })
	p.expect(',')
	return numbers
}

const anyLength = -1

// list reads items in square brackets. Even after a failure it has the length asked for, by filler.
func list[T any](p *parser, what string, length int, filler T, item func() T) []T {
	at := p.skipSpace()
	if !p.accept('[') {
		p.failAt(at, "expected a list of %ss in square brackets", what)
	}
	var items []T
	if !p.accept(']') {
		for more := true; more; more = p.accept(',') {
			items = append(items, item())
		}
		p.expect(']')
	}
	if length != anyLength && len(items) != length {
		p.failAt(at, "expected %s, as in the first list, but found %d", quantity(int64(length), what), len(items))
		return repeat(filler, length)
	}
	return items
}

func repeat[T any](value T, n int) []T { return slices.Repeat([]T{value}, n) }
