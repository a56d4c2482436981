package replay_test

import (
	"math"
	"testing"

	"rankstep/replay"
	"rankstep/replay/setting"
)

// Each of three ranks sends and receives two messages, which arrive while it sleeps. A live smpirun adds the same.
func TestOverheadsOfANonBlockingCollectiveAreNotHidden(t *testing.T) {
	lines := "ranks 3"
	for _, rank := range []string{"; 0 ", "; 1 ", "; 2 "} {
		lines += rank + "iallreduce 1 0 int req=a" + rank + "sleep 100" + rank + "wait req=a"
	}
	e := runFullLines(t, lines, func(c *replay.Config) {
		c.Settings.IsendOverhead, c.Settings.RecvOverhead = setting.Overheads{{Fixed: 1}}, setting.Overheads{{Fixed: 5}}
	})
	if want := 2*1 + 100 + 2*5.0; e.Failure() != nil || math.Abs(float64(e.Now())-want) > 1e-9 {
		t.Errorf("got %v and %v, want %v", e.Now(), e.Failure(), want)
	}
}
