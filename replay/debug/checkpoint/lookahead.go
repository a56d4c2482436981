package checkpoint

import (
	"sync"

	"rankstep/replay"
	"rankstep/replay/history"
)

// Lookahead is an engine that only goes forwards. It records the history and leaves checkpoints.
// One goroutine drives it, and any may ask how far it has come.
type Lookahead struct {
	engine      *replay.Engine
	recorder    *history.Recorder
	checkpoints *Checkpoints

	mu        sync.Mutex
	position  replay.Position
	contended bool
}

// NewLookahead takes over an engine at step 0.
func NewLookahead(e *replay.Engine, checkpoints *Checkpoints) *Lookahead {
	l := &Lookahead{engine: e, recorder: history.NewRecorder(e), checkpoints: checkpoints}
	e.Observe(l.recorder.Observe)
	return l
}

// History is what the lookahead has seen, and will see.
func (l *Lookahead) History() *history.History { return l.recorder.History() }

// Ended is the engine at the end of the replay. It may be read only once the history is done.
func (l *Lookahead) Ended() *replay.Engine { return l.engine }

// Passed reports whether the history holds all that happened up to a position.
func (l *Lookahead) Passed(p replay.Position) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !l.position.Before(p)
}

// SlowedByContention is that of its engine.
func (l *Lookahead) SlowedByContention() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.contended
}

// Advance does one slice of work. It must not be called once the history is done.
func (l *Lookahead) Advance() {
	l.engine.RunTo(replay.Last, slice)
	l.checkpoints.extend(l.engine, replay.Unlimited)
	position := l.engine.Position()
	if l.engine.Done() {
		l.recorder.Finish()
		position = replay.Last
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.position, l.contended = position, l.engine.SlowedByContention()
}
