package supervise

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/checker"
	"rankstep/replay/diagnose/dynamic"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/record/assemble"
	"rankstep/trace/tracefile"
	"rankstep/trace/wording"
)

const (
	pollEvery = 200 * time.Millisecond
	// quietTime is how long a rank must stay in one call to count as blocked.
	quietTime = time.Second
	// While some ranks work, the others are examined ever more rarely, and only in a run of few records,
	// so that the watcher takes next to no time from the work.
	firstPartialLook = 3 * time.Second
	fewRecords       = 1 << 19
)

// A watcher follows the headers of the journals, and reads the calls only when ranks stand still.
type watcher struct {
	journals string
	tell     func(message string)

	// seen has each journal's count of records, and since when it has had it.
	seen  map[string]sighting
	start time.Time
	// examined is the count of all records at the last standstill that was examined.
	examined uint64
	// partialLookAt is the age of the run from which a standstill of only some ranks is examined.
	partialLookAt time.Duration
	told          bool
}

type sighting struct {
	records uint64
	since   time.Time
}

func newWatcher(journals string, tell func(string)) *watcher {
	return &watcher{journals: journals, tell: tell, seen: map[string]sighting{}, start: time.Now(),
		partialLookAt: firstPartialLook}
}

// A standstill is the ranks that are blocked, when each rank of the world has a journal.
type standstill struct {
	// blocked has the count of records of each, and ended the ranks that are gone.
	blocked map[trace.Rank]uint64
	ended   []trace.Rank
	// total is set if there are no other ranks.
	total bool
	// threaded is set if a blocked rank may have other threads that call MPI.
	threaded bool
	records  uint64
}

// awaitHang reports whether the run hangs before ctx is cancelled.
func (w *watcher) awaitHang(ctx context.Context) bool {
	for sleep(ctx, pollEvery) {
		now := w.look()
		switch age := time.Since(w.start); {
		case len(now.blocked) == 0:
			continue
		case now.total && now.records != w.examined:
			w.examined = now.records
		case !now.total && !w.told && age >= w.partialLookAt && now.records <= fewRecords:
			w.partialLookAt = 2 * age
		default:
			continue
		}
		if w.judge(ctx, now) {
			return true
		}
	}
	return false
}

// look reads the headers. It finds no rank blocked if the journals do not tell the whole run, or if the run
// is simulated: SimGrid ends a hang by itself.
func (w *watcher) look() standstill {
	ranks := readRanks(w.journals)
	s := standstill{blocked: map[trace.Rank]uint64{}}
	for _, k := range ranks {
		if k.Simulated || k.WriteError != nil || k.Size != len(ranks) {
			return standstill{}
		}
		if w.seen[k.file].records != k.Records || w.seen[k.file].since.IsZero() {
			w.seen[k.file] = sighting{k.Records, time.Now()}
		}
		s.records += k.Records
		switch {
		case time.Since(w.seen[k.file].since) < quietTime:
		case k.ended():
			s.ended = append(s.ended, trace.Rank(k.Rank))
		case k.Inside > 0:
			s.blocked[trace.Rank(k.Rank)] = k.Records
			s.threaded = s.threaded || k.ThreadsMayOverlap
		}
	}
	s.total = len(s.blocked)+len(s.ended) == len(ranks)
	return s
}

// judge reports whether a standstill is a hang of the whole run. One that may be, or that holds only some
// ranks, is told once.
func (w *watcher) judge(ctx context.Context, s standstill) bool {
	hang, err := w.examine(ctx, s)
	if err != nil && ctx.Err() == nil && w.lasts(s) && !w.told {
		w.told = true
		w.tell("cannot tell whether the run hangs: " + err.Error())
	}
	if err != nil || len(hang.Waits) == 0 || !w.lasts(s) {
		return false
	}
	if slices.ContainsFunc(readRanks(w.journals), rank.suspended) {
		w.examined = 0
		sleep(ctx, firstPartialLook)
		return false
	}
	if s.threaded {
		hang.Doubt = "under MPI_THREAD_MULTIPLE another thread may still call MPI"
	}
	if hang.Doubt == "" && hang.Total {
		return true
	}
	if !w.told {
		w.told = true
		w.tell(describe(hang))
	}
	return false
}

// lasts reports whether the ranks of a standstill are all still in the same calls.
func (w *watcher) lasts(s standstill) bool {
	now := w.look().blocked
	maps.DeleteFunc(now, func(r trace.Rank, _ uint64) bool { return s.blocked[r] == 0 })
	return maps.Equal(now, s.blocked)
}

// examine replays the journals. It gives up as soon as a blocked rank goes on.
func (w *watcher) examine(ctx context.Context, s standstill) (dynamic.Hang, error) {
	ctx, giveUp := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer giveUp()
	watching.Go(func() {
		for sleep(ctx, pollEvery) && w.lasts(s) {
		}
		giveUp()
	})

	text, err := os.CreateTemp(w.journals, "so-far-*.trace")
	if err != nil {
		return dynamic.Hang{}, err
	}
	defer os.Remove(text.Name())
	_, err = assemble.Write(ctx, text, w.journals, assemble.Options{Stopped: true, TempDir: w.journals})
	if err := errors.Join(err, text.Close()); err != nil {
		return dynamic.Hang{}, err
	}
	tr, err := tracefile.Load([]string{text.Name()}, tracefile.Options{Context: ctx})
	if err != nil {
		return dynamic.Hang{}, err
	}
	return checker.FindHang(ctx, tr, slices.Collect(maps.Keys(s.blocked)), s.ended)
}

// describe tells of a hang that is no reason to stop the run.
func describe(hang dynamic.Hang) string {
	const shown = 4
	ranks := rankset.Named(diagnose.RanksOf(hang.Waits)...)
	text := ranks + " can never go on, but the others may, so the run is not stopped"
	if hang.Doubt != "" {
		text = fmt.Sprintf("%s %s to hang, but %s, so the run is not stopped",
			ranks, wording.Agree(len(hang.Waits), "seems", "seem"), hang.Doubt)
	}
	for _, wait := range hang.Waits[:min(shown, len(hang.Waits))] {
		text += fmt.Sprintf("\n  rank %d waits in %s", wait.Rank, wait.What)
		if wait.Source != "" {
			text += " (" + wording.Printable(wording.NearPlace(wait.Source)) + ")"
		}
	}
	return text + "\nCtrl-C stops it, and keeps the trace."
}

// sleep reports whether the time has passed before ctx is cancelled.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
