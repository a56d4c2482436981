package future_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"rankstep/replay/debug/future"
)

func TestWorkRunsOnceAndOnlyWhenWanted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs, wake := 0, make(chan struct{}, 1)
		f := future.New(wake, func() int { runs++; return 7 })
		early := f.Peek()
		synctest.Wait()
		if early != 0 || runs != 0 {
			t.Errorf("before it is wanted: value %d after %d runs", early, runs)
		}
		f.Start()
		<-wake
		if f.Peek() != 7 || f.Wait() != 7 || runs != 1 {
			t.Errorf("value %d after %d runs, want 7 after 1", f.Peek(), runs)
		}
	})
}

func TestPanicReachesTheReader(t *testing.T) {
	f := future.New(nil, func() int { panic("planted") })
	<-f.Start()
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "planted") {
			t.Errorf("recovered %q", cause)
		}
	}()
	f.Peek()
}
