package checkpoint

import (
	"sync"

	"rankstep/replay"
	"rankstep/replay/history"
)

// Scout is an engine that only goes forwards. It records the history and leaves checkpoints.
// One goroutine drives it, and any may ask how far it has come.
type Scout struct {
	engine      *replay.Engine
	recorder    *history.Recorder
	checkpoints *Checkpoints

	mu       sync.Mutex
	position replay.Position
}

// NewScout takes over an engine at step 0.
func NewScout(e *replay.Engine, checkpoints *Checkpoints) *Scout {
	s := &Scout{engine: e, recorder: history.NewRecorder(e), checkpoints: checkpoints}
	e.Observe(s.recorder.Observe)
	return s
}

// History is what the scout has seen, and will see.
func (s *Scout) History() *history.History { return s.recorder.History() }

// Ended is the engine at the end of the replay. It may be read only once the history is done.
func (s *Scout) Ended() *replay.Engine { return s.engine }

// Passed reports whether the history holds all that happened up to a position.
func (s *Scout) Passed(p replay.Position) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.position.Before(p)
}

// Advance does one slice of work. It must not be called once the history is done.
func (s *Scout) Advance() {
	s.engine.RunTo(replay.Last, slice)
	s.checkpoints.extend(s.engine, replay.Unlimited)
	position := s.engine.Position()
	if s.engine.Done() {
		s.recorder.Finish()
		position = replay.Last
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.position = position
}
