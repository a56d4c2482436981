package flat

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type placedHeap struct {
	Heap[int32]
	places HeapPlaces
}

// A twin that is saved and loaded on the way must break ties as the heap does, since they decide the order of events.
func TestHeapAgreesWithAMap(t *testing.T) {
	const ids = 100
	random := rand.New(rand.NewPCG(1, 4))
	heap, twin, keys := new(placedHeap), new(placedHeap), map[int32]float64{}
	for turn := range 10_000 {
		id := random.Int32N(ids)
		key := []float64{0, 1, math.Inf(1), random.Float64(), 9 * random.Float64()}[random.IntN(5)]
		remove := random.IntN(3) == 0
		if remove && heap.Len() > 0 && turn%2 == 0 {
			id = heap.Top().ID
		}
		for _, h := range []*placedHeap{heap, twin} {
			h.places.Admit(ids)
			switch {
			case turn%1000 == 0:
				h.Clear(h.places)
				clear(keys)
			case remove:
				h.Remove(h.places, id)
				delete(keys, id)
			default:
				h.Set(h.places, id, key)
				keys[id] = key
			}
		}
		if turn%50 == 0 {
			twin = reloaded(twin, func(h *placedHeap, t *Transfer) { h.SaveOrLoad(t, &h.places) })
		}
		if heap.Len() != len(keys) || !slices.Equal(heap.Entries(), twin.Entries()) {
			t.Fatalf("turn %d: the heap has %v and its twin %v, want %v", turn, heap.Entries(), twin.Entries(), keys)
		}
		for id, want := range keys {
			if got := heap.Key(heap.places, id); got != want {
				t.Fatalf("turn %d: id %d has the key %v, want %v", turn, id, got, want)
			}
		}
		if len(keys) > 0 && keys[heap.Top().ID] != slices.Min(slices.Collect(maps.Values(keys))) {
			t.Fatalf("turn %d: id %d is on top of %v", turn, heap.Top().ID, keys)
		}
	}
}
