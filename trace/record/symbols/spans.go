package symbols

import (
	"cmp"
	"slices"
	"sort"
)

// A span gives a value to the addresses from low up to, and without, high.
type span[V any] struct {
	low, high uint64
	value     V
}

func (s span[V]) holds(address uint64) bool { return s.low <= address && address < s.high }

// spans is a table of spans that do not overlap, unless they are the same.
type spans[V any] []span[V]

// add leaves out an empty span, and one at address 0, where linkers put the code that they discarded.
func (s *spans[V]) add(low, high uint64, value V) {
	if 0 < low && low < high {
		*s = append(*s, span[V]{low, high, value})
	}
}

func (s spans[V]) sort() {
	slices.SortFunc(s, func(a, b span[V]) int { return cmp.Compare(a.low, b.low) })
}

// find needs the table sorted.
func (s spans[V]) find(address uint64) (value V, found bool) {
	next := sort.Search(len(s), func(i int) bool { return s[i].low > address })
	if next == 0 || !s[next-1].holds(address) {
		return value, false
	}
	return s[next-1].value, true
}
