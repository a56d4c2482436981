package report

import (
	"slices"
	"sort"
)

// Top keeps the few heaviest of many items. Of equal weights, it prefers the first offered.
type Top[T any] struct {
	limit   int
	items   []T
	weights []float64
}

// NewTop returns a Top that keeps at most limit items.
func NewTop[T any](limit int) *Top[T] { return &Top[T]{limit: limit, items: []T{}} }

// Offer keeps an item if its weight is positive and among the greatest so far.
func (t *Top[T]) Offer(item T, weight float64) {
	n := len(t.items)
	if weight <= 0 || n >= t.limit && (n == 0 || weight <= t.weights[n-1]) {
		return
	}
	at := sort.Search(n, func(i int) bool { return t.weights[i] < weight })
	n = min(n, t.limit-1)
	t.items, t.weights = slices.Insert(t.items[:n], at, item), slices.Insert(t.weights[:n], at, weight)
}

// Items lists what was kept, heaviest first.
func (t *Top[T]) Items() []T { return t.items }
