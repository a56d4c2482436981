// Package command is the debugger's command language: it parses command lines, calls a [debug.Session], and words
// the replies.
//
// [Table] lists the commands, and also feeds the keys, completion, help and the reference page. [Interpreter.Exec]
// runs one line. A long command goes on in slices of time, by [Interpreter.Advance], and can be interrupted.
// [Interpreter.Script] runs many lines and prints their results.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	"rankstep/replay/debug"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// Interpreter runs command lines on a session. One goroutine uses it.
type Interpreter struct {
	*debug.Session
	// WriteFile gives a file a new text, unless it is one of the inputs. Without it, save is refused.
	WriteFile func(inputs []string, path, text string) error

	task        *task
	repeat      string // what an empty line runs
	pattern     string // of the last search
	sourceDepth int
}

// New opens a session, with an interpreter for it.
func New(input debug.Input) (*Interpreter, error) {
	session, err := debug.New(input)
	if err != nil {
		return nil, err
	}
	return &Interpreter{Session: session}, nil
}

// Close ends the running command and the session.
func (in *Interpreter) Close() {
	in.Session.Close()
	if in.task != nil {
		in.task.stop()
		in.task, in.Yield = nil, nil
	}
}

// Result is what a command has to say.
type Result struct {
	// Text may have several lines. A motion has none unless something is worth a remark.
	Text string
	Stop debug.Stop
	Show view.Screen
	// Edit asks the front end to open a line in an editor, and then to run reload.
	Edit *trace.Place
	// Prompt asks it to open the prompt with this text.
	Prompt string
	Quit   bool
}

func say(format string, args ...any) (Result, error) {
	return Result{Text: fmt.Sprintf(format, args...)}, nil
}

// needsScreen is the error of a request that only a screen can serve, or nil if there is one.
func (in *Interpreter) needsScreen(otherwise string) error {
	if in.Interactive() {
		return nil
	}
	return errors.New(otherwise)
}

// task is a running command. It is a coroutine, so a command is plain sequential code, which
// pauses where the session yields.
type task struct {
	resume func() (struct{}, bool)
	stop   func()
	pause  func(struct{}) bool

	began, deadline time.Time
	interrupted     bool
	progress        debug.Progress
	result          Result
	err             error
}

var errInterrupted = errors.New("interrupted")

// yield pauses the command if its slice of time is over. Its error ends the command.
func (t *task) yield(progress debug.Progress) error {
	t.progress = progress
	if !t.interrupted && time.Now().After(t.deadline) {
		resumed := t.pause(struct{}{})
		t.interrupted = t.interrupted || !resumed
	}
	if t.interrupted {
		return errInterrupted
	}
	return nil
}

// firstSlice is long enough for any jump to a step already reached, so that no frame shows the
// positions on its way, and short enough for a key to interrupt in time.
const firstSlice = 40 * time.Millisecond

// Exec runs a command line. An empty one repeats the last motion or search. If the command is
// not over after a few frames, the result is empty and Moving is true.
func (in *Interpreter) Exec(line string) (Result, error) {
	in.Interrupt()
	for in.Moving() {
		in.Advance(0)
	}
	if strings.TrimSpace(line) == "" {
		line = in.repeat
	}
	t := &task{began: time.Now()}
	t.resume, t.stop = iter.Pull(func(pause func(struct{}) bool) {
		t.pause = pause
		t.result, t.err = in.dispatch(line)
		if errors.Is(t.err, errInterrupted) {
			in.FollowCursor()
			t.result, t.err = Result{Text: "Interrupted.", Stop: debug.Interrupted}, nil
		}
		if t.err == nil && t.result.Stop != debug.NoMotion {
			in.remarkOnSwitch(&t.result)
		}
	})
	in.task, in.Yield = t, t.yield
	return in.Advance(firstSlice)
}

// remarkOnSwitch adds to the result of the first motion past the switch to the incremental solver.
func (in *Interpreter) remarkOnSwitch(result *Result) {
	if since, ok := in.NewlySwitched(); ok {
		remark := fmt.Sprintf("The incremental solver took over at %v s, so later clocks may differ slightly "+
			"from SimGrid's; --exact forbids it.", since)
		result.Text = strings.TrimPrefix(strings.TrimRight(result.Text, "\n")+"\n"+remark, "\n")
	}
}

// Moving reports whether a command is still running. The cursor is then somewhere on its way.
func (in *Interpreter) Moving() bool { return in.task != nil }

// Advance lets the running command go on for about so long. The call after which Moving is
// false returns its result.
func (in *Interpreter) Advance(slice time.Duration) (Result, error) {
	t := in.task
	if t == nil {
		return Result{}, nil
	}
	t.deadline = time.Now().Add(slice)
	if _, more := t.resume(); more {
		return Result{}, nil
	}
	in.task, in.Yield = nil, nil
	return t.result, t.err
}

// Interrupt makes the next Advance end the running command, wherever the cursor is.
func (in *Interpreter) Interrupt() {
	if in.task != nil {
		in.task.interrupted = true
	}
}

// Run runs a command line to its end. If the context ends first, it interrupts the command.
func (in *Interpreter) Run(ctx context.Context, line string) (Result, error) {
	result, err := in.Exec(line)
	for in.Moving() {
		if ctx.Err() != nil {
			in.Interrupt()
		}
		result, err = in.Advance(firstSlice)
	}
	return result, cmp.Or(context.Cause(ctx), err)
}
