package flat

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type id int32

// The table must agree with a map of slices through growth, deletion, saving and packing.
func TestQueuesAgreeWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		ids    Pool[id, Key]
		queues = new(Queues[id])
		want   = map[Key][]id{}
		live   []id
	)
	for round := range 40_000 {
		growing := round/4000%2 == 0
		key := KeyOf(random.Int32N(40), -1, 0, random.Int32N(40))
		if len(live) == 0 || (random.IntN(5) > 0) == growing {
			item, stored := ids.New()
			*stored = key
			queues.Push(key, item)
			want[key], live = append(want[key], item), append(live, item)
		} else {
			i := random.IntN(len(live))
			item := live[i]
			key = *ids.At(item)
			queues.Delete(key, item)
			ids.Free(item)
			live = slices.Delete(live, i, i+1)
			want[key] = slices.DeleteFunc(want[key], func(other id) bool { return other == item })
		}
		if got := slices.Collect(queues.All(queues.Get(key))); !slices.Equal(got, want[key]) {
			t.Fatalf("round %d: queue %v is %v, want %v", round, key, got, want[key])
		}
		if round%500 == 0 {
			var image Image
			saver := image.Saver()
			if round%1000 == 0 {
				saver = image.PackingSaver()
			}
			ids.SaveOrLoad(saver)
			queues.SaveOrLoad(saver, ids.Last())
			ids, queues = Pool[id, Key]{}, new(Queues[id])
			loader := image.Loader()
			ids.SaveOrLoad(loader)
			queues.SaveOrLoad(loader, ids.Last())
		}
	}
	if ids.Len() != len(live) {
		t.Errorf("the pool holds %d items, want %d", ids.Len(), len(live))
	}
}

func TestListOrder(t *testing.T) {
	var links Links[id]
	var list List[id]
	links.Append(&list, 2)
	links.Prepend(&list, 7)
	links.Append(&list, 4)
	links.Remove(&list, 2)
	if got := slices.Collect(links.All(list)); !slices.Equal(got, []id{7, 4}) || list.Last != 4 {
		t.Errorf("the list is %v and ends in %d, want [7 4]", got, list.Last)
	}
}

func TestAnImageRefusesPointers(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a string was saved as bytes")
		}
	}()
	SaveOrLoadOne(new(Image).Saver(), &struct{ names [2]struct{ text string } }{})
}

func TestLinesAreFirstInFirstOut(t *testing.T) {
	var lines FIFOLinks[id]
	var line FIFO[id]
	lines.Admit(7)
	lines.Push(&line, 7)
	lines.Pop(&line)
	for _, item := range []id{2, 7, 4} {
		lines.Push(&line, item)
	}
	lines.Pop(&line)
	var got []id
	for range line.Len {
		got = append(got, line.First)
		lines.Pop(&line)
	}
	if line.First != 0 || !slices.Equal(got, []id{7, 4}) {
		t.Errorf("the line is %v, want [7 4]", got)
	}
}
