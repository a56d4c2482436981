package flat

const (
	pageShift = 10
	pageSize  = 1 << pageShift
)

// Pages holds an item for each id up to some bound. It grows a page at a time and never moves an item,
// so it leaves no garbage and has little slack. The zero value is empty.
type Pages[I ID, T any] struct {
	pages []*[pageSize]T
	end   I // all ids below it are admitted
}

// At is the item of an id that has been admitted.
func (p *Pages[I, T]) At(id I) *T { return &p.pages[id>>pageShift][id&(pageSize-1)] }

// Has reports whether an id has been admitted.
func (p *Pages[I, T]) Has(id I) bool { return id < p.end }

// Admit makes room for the ids up to this one. Their new items are zero.
func (p *Pages[I, T]) Admit(id I) {
	if id >= p.end {
		p.extend(id)
	}
}

func (p *Pages[I, T]) extend(id I) {
	p.allocate(id + 1)
	for ; p.end <= id; p.end++ {
		*p.At(p.end) = *new(T)
	}
}

func (p *Pages[I, T]) allocate(end I) {
	for len(p.pages)<<pageShift < int(end) {
		p.pages = append(p.pages, new([pageSize]T))
	}
}

// SaveOrLoad transfers the items of the ids up to last, and forgets the others.
func (p *Pages[I, T]) SaveOrLoad(t *Transfer, last I) {
	p.end = min(p.end, last+1)
	if t.loading {
		p.end = I(t.nextLen())
		p.allocate(p.end)
	}
	pieces := make([][]T, 0, p.end>>pageShift+1)
	for first := I(0); first < p.end; first += pageSize {
		pieces = append(pieces, p.pages[first>>pageShift][:min(p.end-first, pageSize)])
	}
	saveOrLoadPieces(t, pieces)
}
