package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"rankstep/trace/unit"
)

// A progress says on standard error how far a slow task has come. A quick one shows nothing.
type progress struct {
	task        string
	advice      atomic.Pointer[string] // for a task that is very slow
	done, total atomic.Int64
	// clock is the simulated time, which moves on while a large collective holds the rest still.
	clock       atomic.Pointer[unit.Seconds]
	stop, ended chan struct{}
}

const (
	redrawEvery = 80 * time.Millisecond // on a terminal, in place
	firstLogAt  = 3 * time.Second       // elsewhere a new line, each after twice the wait of the last
	adviseAfter = 3 * time.Second
)

func startProgress(task string) *progress {
	p := &progress{task: task, stop: make(chan struct{}), ended: make(chan struct{})}
	go p.show(os.Stderr, canRedraw(os.Stderr))
	return p
}

// set records how much is done. A total of 0 is unknown.
func (p *progress) set(done, total int64) {
	p.done.Store(done)
	p.total.Store(total)
}

// end returns once the line is erased, so that results start on a clean one.
func (p *progress) end() {
	close(p.stop)
	<-p.ended
}

func (p *progress) show(w io.Writer, inPlace bool) {
	defer close(p.ended)
	const eraseLine = "\r\x1b[K"
	start, wait := time.Now(), firstLogAt
	if inPlace {
		wait = redrawEvery
	}
	for drawn := false; ; drawn = inPlace {
		select {
		case <-p.stop:
			if drawn {
				fmt.Fprint(w, eraseLine)
			}
			return
		case <-time.After(wait):
		}
		if line := p.line(time.Since(start)); inPlace {
			fmt.Fprintf(w, "%s%.*s", eraseLine, terminalWidth(os.Stderr)-1, line)
		} else {
			fmt.Fprintln(w, "rankstep:", line)
			wait *= 2
		}
	}
}

func (p *progress) line(elapsed time.Duration) string {
	line := p.task
	if total := p.total.Load(); total > 0 {
		line += fmt.Sprintf(" %d%%", 100*p.done.Load()/total)
	}
	if clock := p.clock.Load(); clock != nil {
		line += fmt.Sprintf(" at %v s", *clock)
	}
	if elapsed >= time.Second {
		line += fmt.Sprintf(", %v", elapsed.Truncate(time.Second))
	}
	if advice := p.advice.Load(); elapsed >= adviseAfter && advice != nil {
		line += "; " + *advice
	}
	return line
}
