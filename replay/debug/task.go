package debug

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/network"
	"rankstep/trace/wording"
)

// Stop is why a motion ended.
type Stop uint8

const (
	NoMotion Stop = iota // the command was no motion
	Arrived              // where it was asked to go
	AtBreakpoint
	AtFailure
	AtEnd
	AtStart
	Interrupted
)

// Result is what a command has to say.
type Result struct {
	// Text may have several lines. A motion has none unless something is worth a remark.
	Text string
	Stop Stop
	Show view.Screen
	// Edit asks the front end to open a line in an editor, and then to run reload.
	Edit *view.Place
	// Prompt asks it to open the prompt with this text.
	Prompt string
	Quit   bool
}

func say(format string, args ...any) (Result, error) {
	return Result{Text: fmt.Sprintf(format, args...)}, nil
}

// task is a running command. It is a coroutine, so a command is plain sequential code that
// calls breathe now and then.
type task struct {
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	began, deadline time.Time
	interrupted     bool
	// doing says what takes the time, if that is not the cursor.
	doing  func() string
	result Result
	err    error
}

var errInterrupted = errors.New("interrupted")

// firstSlice is long enough for any jump to a step already reached, so that no frame shows the
// positions on its way, and short enough for a key to interrupt in time.
const firstSlice = 40 * time.Millisecond

// Exec runs a command line. An empty one repeats the last motion or search. If the command is
// not over after a few frames, the result is empty and Moving is true.
func (s *Session) Exec(line string) (Result, error) {
	s.Interrupt()
	for s.Moving() {
		s.Advance(0)
	}
	if strings.TrimSpace(line) == "" {
		line = s.repeat
	}
	t := &task{began: time.Now()}
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		if t.result, t.err = s.dispatch(line); errors.Is(t.err, errInterrupted) {
			s.followCursor()
			t.result, t.err = Result{Text: "Interrupted.", Stop: Interrupted}, nil
		}
	})
	s.task = t
	return s.Advance(firstSlice)
}

// Moving reports whether a command is still running. The cursor is then at a passing position.
func (s *Session) Moving() bool { return s.task != nil }

// Advance lets the running command go on for about so long. The call after which Moving is
// false returns its result.
func (s *Session) Advance(slice time.Duration) (Result, error) {
	t := s.task
	if t == nil {
		return Result{}, nil
	}
	t.deadline = time.Now().Add(slice)
	if _, more := t.resume(); more {
		return Result{}, nil
	}
	s.task = nil
	return t.result, t.err
}

// Interrupt makes the next Advance end the running command, wherever the cursor is.
func (s *Session) Interrupt() {
	if s.task != nil {
		s.task.interrupted = true
	}
}

// breathe hands control back if the slice is over. Its error ends the command.
func (s *Session) breathe() error {
	s.raiseCrash()
	t := s.task
	if !t.interrupted && time.Now().After(t.deadline) && !t.yield(struct{}{}) || t.interrupted {
		return errInterrupted
	}
	return nil
}

// doing sets the progress line, until the returned function is called.
func (s *Session) doing(what func() string) (undo func()) {
	t, outer := s.task, s.task.doing
	t.doing = what
	return func() { t.doing = outer }
}

func (s *Session) motionLine() string {
	switch t := s.task; {
	case t == nil:
		return ""
	case t.doing != nil:
		return t.doing()
	}
	return "running: " + s.progress(s.Engine().Position().Step)
}

const (
	// A motion that has run this long at fewer steps a second than this is held up by contention.
	slowAfter = 3 * time.Second
	slowRate  = 20_000
)

func (s *Session) progress(step replay.Step) string {
	text := fmt.Sprintf("%s of %s actions", wording.Count(step), wording.Count(s.Trace().Actions()))
	spent := time.Since(s.task.began)
	if spent > slowAfter && float64(step) < slowRate*spent.Seconds() && s.Engine().Config().Network == network.Shared {
		text += "; whatif no-contention is faster"
	}
	return text
}

// needsScreen is the error of a request that only a screen can serve, or nil if there is one.
func (s *Session) needsScreen(otherwise string) error {
	if s.live {
		return nil
	}
	return errors.New(otherwise)
}
