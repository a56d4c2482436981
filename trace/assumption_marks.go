package trace

import (
	"cmp"
	"math/bits"
	"slices"
)

// marks are the actions that one kind of assumption touches: a bit for each, by rank.
type marks struct {
	count int
	ranks []column[uint64]
}

func (m *marks) has(ref Ref) bool {
	return int(ref.Rank) < len(m.ranks) && m.ranks[ref.Rank].Get(ref.Index/64)>>(ref.Index%64)&1 != 0
}

func (m *marks) add(ref Ref) {
	if m.has(ref) {
		return
	}
	m.ranks = grown(m.ranks, int(ref.Rank)+1)
	words := &m.ranks[ref.Rank]
	words.Set(ref.Index/64, words.Get(ref.Index/64)|1<<(ref.Index%64))
	m.count++
}

// first lists the first few marked actions of each rank.
func (m *marks) first() (refs []Ref) {
	for rank := range m.ranks {
		words, enough := &m.ranks[rank], len(refs)+shownRefs
		for i := Index(0); i < words.Len && len(refs) < enough; i++ {
			for w := *words.At(i); w != 0 && len(refs) < enough; w &= w - 1 {
				refs = append(refs, Ref{Rank(rank), i*64 + Index(bits.TrailingZeros64(w))})
			}
		}
	}
	return refs
}

// listAssumptions turns the marks into the list that Assumptions returns.
func (t *Trace) listAssumptions() {
	for kind := range AssumptionKind(AssumptionKinds) {
		if m := &t.marks[kind]; m.count > 0 {
			refs := m.first()
			slices.SortFunc(refs, t.compareLines)
			text := assumptionTexts[kind]
			refs = slices.Clone(refs[:min(len(refs), shownRefs)])
			t.assumptions = append(t.assumptions, Assumption{kind, text.message, text.advice, m.count, refs})
		}
	}
}

// compareLines orders actions as they stand in the files.
func (t *Trace) compareLines(a, b Ref) int {
	return cmp.Or(cmp.Compare(t.FileIndex(a.Rank), t.FileIndex(b.Rank)), cmp.Compare(t.LineNumber(a), t.LineNumber(b)))
}
