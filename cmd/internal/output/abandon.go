package output

import "sync"

// unfinished holds the sets that have something to remove. Its lock is held to create, rename or remove a file.
var unfinished = struct {
	sync.Mutex
	sets map[*Set]bool
}{sets: map[*Set]bool{}}

var abandon = sync.OnceFunc(func() {
	unfinished.Lock() // never unlocked, so that no file is created afterwards
	for s := range unfinished.sets {
		s.discard()
	}
})

// Abandon removes all unfinished files, whatever their writers are busy with. It is for a process that is
// about to exit: from then on, a call that would create or finish a file blocks.
func Abandon() { abandon() }
