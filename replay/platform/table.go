package platform

import "slices"

// A table numbers things that come in runs of equal ones, and spends memory only on the runs.
type table[T any] struct {
	runs []run[T]
	size int
}

type run[T any] struct {
	first int
	value T
	name  func(offset int) string
}

// add appends count things and returns the number of the first.
func (t *table[T]) add(count int, value T, name func(offset int) string) int {
	first := t.size
	t.runs = append(t.runs, run[T]{first, value, name})
	t.size += count
	return first
}

// find returns the last run that starts at or before id, and the offset of id in it.
func (t *table[T]) find(id int) (*run[T], int) {
	low, high := 0, len(t.runs)
	for high-low > 1 {
		if middle := (low + high) / 2; t.runs[middle].first <= id {
			low = middle
		} else {
			high = middle
		}
	}
	return &t.runs[low], id - t.runs[low].first
}

func (t *table[T]) name(id int) string {
	run, offset := t.find(id)
	return run.name(offset)
}

// with returns a copy in which change has been applied to every run.
func (t table[T]) with(change func(*T)) table[T] {
	t.runs = slices.Clone(t.runs)
	for i := range t.runs {
		change(&t.runs[i].value)
	}
	return t
}
