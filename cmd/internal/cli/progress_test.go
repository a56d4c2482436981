package cli

import (
	"testing"
	"time"
)

func TestProgressSaysMoreAsTimePasses(t *testing.T) {
	p := progress{task: "replaying", advice: "be patient"}
	if got := p.line(0); got != "replaying" {
		t.Errorf("with no total: %q", got)
	}
	p.set(1, 4)
	for elapsed, want := range map[time.Duration]string{
		100 * time.Millisecond:  "replaying 25%",
		1500 * time.Millisecond: "replaying 25%, 1s",
		time.Minute:             "replaying 25%, 1m0s; be patient",
	} {
		if got := p.line(elapsed); got != want {
			t.Errorf("after %v: %q, want %q", elapsed, got, want)
		}
	}
}
