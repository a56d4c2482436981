// This file has all that concerns the process as a whole: its exit, signals, garbage collector and threads.

package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"rankstep/cmd/internal/output"
	"rankstep/trace"
	"rankstep/tui"
)

// Main carries out the program's command line, and exits.
func Main() {
	delayFirstCollection()
	signals, args := handleSignals(), os.Args[1:]
	command, err := execute(signals.ctx, Commands(), args)
	signals.exitIfSignalled()
	os.Exit(int(conclude(command, args, err)))
}

// garbagePercent is the setting of the garbage collector from the first collection on.
var garbagePercent = struct {
	sync.Mutex
	value int
}{value: 100}

// delayFirstCollection lets the heap reach 32 MB before it is first collected. Go starts at 4 MB, which costs a
// small replay a tenth of its time.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(800) // it scales the 4 MB too
	runtime.AddCleanup(new(*byte), func(struct{}) {
		garbagePercent.Lock()
		defer garbagePercent.Unlock()
		debug.SetGCPercent(garbagePercent.value)
	}, struct{}{})
}

// limitGarbage keeps the memory for a large trace near what is in use, where Go would allow twice that.
// Collecting often costs little, since actions and their history hold no pointers.
func limitGarbage(tr *trace.Trace) {
	const large, percent = 1 << 19, 15
	if tr.Actions() >= large && os.Getenv("GOGC") == "" {
		garbagePercent.Lock()
		defer garbagePercent.Unlock()
		garbagePercent.value = percent
		debug.SetGCPercent(percent)
	}
}

// keepThreadsSpare lets the screen handle a key at once while the background has all cores busy. The
// system prefers a thread that wakes, where Go would first finish a time slice of 10 to 20 ms.
func keepThreadsSpare() {
	const background, screen = 4, 2 // replays, the check and sums; the frame and its chart
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), background+screen))
}

// A signalHandler is the program's only one. On a signal that ends programs it cancels its context,
// lets the screen restore the terminal, removes unfinished files, and dies of that signal.
type signalHandler struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	signals chan os.Signal
	// stops passes SIGTSTP on to the screen.
	stops  chan struct{}
	screen atomic.Value // a screenState
	// reprieve is set while a command has work to save before a signal may end the process.
	reprieve atomic.Pointer[reprieve]
}

// A reprieve turns the first fatal signal into a request to finish.
type reprieve struct {
	finish context.CancelCauseFunc
	// giveUp is called on a later signal, of which the process then dies.
	giveUp  func()
	askedAt time.Time
}

// echoTime is how soon a signal may come again without being meant twice, as when it is sent both to the
// process and to its group.
const echoTime = 250 * time.Millisecond

// withReprieve calls work with a context that the first fatal signal cancels, in place of ending the process.
// Nor does a closed standard error end it, as when Ctrl-C has ended the reader of a pipe.
func withReprieve(ctx context.Context, giveUp func(), work func(finish context.Context) error) error {
	h := ctx.Value(handlerKey{}).(*signalHandler)
	ctx, finish := context.WithCancelCause(ctx)
	defer finish(nil)
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE) // unlike Ignore, this is not inherited
	defer signal.Stop(brokenPipes)
	h.reprieve.Store(&reprieve{finish: finish, giveUp: giveUp})
	defer h.reprieve.Store(nil)
	return work(ctx)
}

type screenState int

const (
	screenClosed screenState = iota
	screenShown
	screenSuspended
	screenBehindEditor
)

// A fatalSignal is the cause with which the handler cancels its context.
type fatalSignal struct{ syscall.Signal }

func (s fatalSignal) Error() string { return s.String() }

type handlerKey struct{}

// handleSignals starts the handler, which the commands find in its context.
func handleSignals() *signalHandler {
	const burst = 8
	h := &signalHandler{signals: make(chan os.Signal, burst), stops: make(chan struct{}, 1)}
	h.ctx, h.cancel = context.WithCancelCause(context.WithValue(context.Background(), handlerKey{}, h))
	h.screen.Store(screenClosed)
	h.catch(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	go func() {
		for sig := range h.signals {
			h.handle(sig.(syscall.Signal))
		}
	}()
	return h
}

func (h *signalHandler) catch(signals ...os.Signal) {
	for _, sig := range signals {
		if !signal.Ignored(sig) { // as under nohup
			signal.Notify(h.signals, sig)
		}
	}
}

// restoreTimeout bounds the wait for a screen whose terminal takes no output, or whose editor does not end.
const restoreTimeout = 5 * time.Second

func (h *signalHandler) handle(sig syscall.Signal) {
	switch state, reprieve := h.screen.Load(), h.reprieve.Load(); {
	case sig == syscall.SIGTSTP && state == screenShown:
		select {
		case h.stops <- struct{}{}:
		default:
		}
	case sig == syscall.SIGTSTP:
		_ = stop(os.Getpid()) // a process may always signal itself
	case state == screenBehindEditor && (sig == syscall.SIGINT || sig == syscall.SIGQUIT):
		// The key was meant for the editor.
	case reprieve != nil && reprieve.askedAt.IsZero():
		reprieve.askedAt = time.Now()
		reprieve.finish(fatalSignal{sig})
	case reprieve != nil && time.Since(reprieve.askedAt) < echoTime:
	default:
		if reprieve != nil {
			reprieve.giveUp()
		}
		signal.Ignore(syscall.SIGTTOU) // which would stop a background job as it restores the terminal
		h.cancel(fatalSignal{sig})
		if h.screen.Load() != screenClosed {
			time.Sleep(restoreTimeout) // the screen's goroutine exits sooner
		}
		h.exitIfSignalled()
	}
}

// exitIfSignalled does not return once a fatal signal has come. The terminal must have been restored.
func (h *signalHandler) exitIfSignalled() {
	sig, signalled := context.Cause(h.ctx).(fatalSignal)
	if !signalled {
		return
	}
	output.Abandon()
	// A shell leaves a loop only if its child died of the signal. On SIGQUIT, Go would print its stacks instead.
	if sig.Signal != syscall.SIGQUIT {
		signal.Reset(sig.Signal)
		_ = syscall.Kill(os.Getpid(), sig.Signal)
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	os.Exit(128 + int(sig.Signal))
}

// withScreen calls show, which takes over the terminal and restores it when ctx is cancelled.
func withScreen(ctx context.Context, show func(tui.JobControl) error) error {
	h := ctx.Value(handlerKey{}).(*signalHandler)
	keepThreadsSpare()
	h.catch(syscall.SIGTSTP)
	h.takeTerminal()
	defer h.screen.Store(screenClosed)
	return show(tui.JobControl{Stops: h.stops, Suspend: h.suspend, Edit: h.edit})
}

const foregroundPoll = 25 * time.Millisecond

// takeTerminal waits until the job is in the foreground. To touch the terminal sooner would stop the
// process, and "kill %1" could then never end it.
func (h *signalHandler) takeTerminal() {
	for h.ctx.Err() == nil && inBackground() {
		time.Sleep(foregroundPoll) // "fg" sends a running job no signal
	}
	h.screen.Store(screenShown)
	h.exitIfSignalled()
}

func inBackground() bool {
	foreground, err := unix.IoctlGetInt(syscall.Stdout, unix.TIOCGPGRP)
	return err == nil && foreground != syscall.Getpgrp()
}

func (h *signalHandler) edit(editor func() error) error {
	h.screen.Store(screenBehindEditor)
	defer h.takeTerminal()
	err := editor()
	if err != nil {
		time.Sleep(foregroundPoll) // a Ctrl-C that ended the editor may still be on its way to the handler
	}
	return err
}

func (h *signalHandler) suspend(wholeJob bool) error {
	h.screen.Store(screenSuspended)
	defer h.takeTerminal()
	if wholeJob {
		const ownGroup = 0
		return stop(ownGroup)
	}
	return stop(os.Getpid())
}

// stop returns once the process is continued, or at once where no shell controls jobs, as under
// "ssh -t". It sends SIGSTOP, since a Go program that has caught SIGTSTP never again stops on it.
func stop(pid int) error {
	if session, _ := unix.Getsid(0); session == syscall.Getpgrp() {
		return nil
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		return err
	}
	<-continued
	return nil
}
