package cli

import (
	"testing"
	"time"

	"rankstep/trace/unit"
)

func TestProgressSaysMoreAsTimePasses(t *testing.T) {
	p := progress{task: "replaying"}
	p.advice.Store(new("be patient"))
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
	p.clock.Store(new(unit.Seconds(0.25)))
	if got, want := p.line(time.Second), "replaying 25% at 0.250000 s, 1s"; got != want {
		t.Errorf("with a clock the line is %q, want %q", got, want)
	}
}
