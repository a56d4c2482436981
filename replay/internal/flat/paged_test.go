package flat

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// reloaded is a new container that has been loaded from an image of the old.
func reloaded[T any](old *T, transfer func(*T, *Transfer)) *T {
	var image Image
	transfer(old, image.Saver())
	loaded := new(T)
	transfer(loaded, image.Loader())
	return loaded
}

func TestIndexAgreesWithAMap(t *testing.T) {
	type table struct {
		keys  Pool[id, int32]
		index Index[id]
	}
	hashOf := func(key int32) Hash { return KeyOf(key/3, 0, 0, 0).Hash() } // three keys share each
	x := new(table)
	find := func(key int32) Place {
		place := x.index.Find(hashOf(key))
		for x.index.First(place) != 0 && *x.keys.At(x.index.First(place)) != key {
			place = x.index.FindNext(place, hashOf(key))
		}
		return place
	}
	random, want := rand.New(rand.NewPCG(1, 2)), map[int32][]id{}
	for round := range 100_000 {
		growing, key := round/25_000%2 == 0, random.Int32N(7000)
		if queue := want[key]; len(queue) == 0 || (random.IntN(5) > 0) == growing {
			place := find(key)
			item, stored := x.keys.New()
			*stored = key
			x.index.PushAt(place, hashOf(key), item)
			want[key] = append(queue, item)
		} else {
			i := random.IntN(len(queue))
			x.index.DeleteAt(find(key), queue[i])
			x.keys.Free(queue[i])
			want[key] = slices.Delete(queue, i, i+1)
		}
		if got, oldest := x.index.First(find(key)), cmp.Or(want[key]...); got != oldest {
			t.Fatalf("round %d: the oldest of queue %d is %d, want %d", round, key, got, oldest)
		}
		if round%3000 == 0 {
			x = reloaded(x, func(x *table, t *Transfer) {
				x.keys.SaveOrLoad(t)
				x.index.SaveOrLoad(t, x.keys.Last())
			})
		}
	}
}

func TestAgendaKeepsTheOrderOfEqualDates(t *testing.T) {
	const dates = 20
	random, agenda := rand.New(rand.NewPCG(3, 4)), new(Agenda[id])
	agenda.added = math.MaxInt32 - 1000 // so that it wraps around
	var want [dates][]id
	for item := id(1); item < 20_000; item++ {
		if growing := item/5000%2 == 0; agenda.Len() == 0 || (random.IntN(5) > 0) == growing {
			date := random.IntN(dates)
			agenda.Add(item, float64(date))
			want[date] = append(want[date], item)
		} else {
			date := slices.IndexFunc(want[:], func(ids []id) bool { return len(ids) > 0 })
			if next, got := agenda.Next(), agenda.Take(); next != float64(date) || got != want[date][0] {
				t.Fatalf("got %d at %v, want %d at %d", got, next, want[date][0], date)
			}
			want[date] = want[date][1:]
		}
		if item%700 == 0 {
			agenda = reloaded(agenda, (*Agenda[id]).SaveOrLoad)
		}
	}
}
