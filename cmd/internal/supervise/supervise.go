// Package supervise runs the launcher of an MPI program, watches the journals of its ranks, and stops the run
// when it hangs or is told to.
package supervise

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// errHang is why a run is stopped in which no rank can ever go on.
var errHang = errors.New("no rank can ever go on")

// errOrphans is why ranks are stopped that outlive their launcher.
var errOrphans = errors.New("the launcher has ended before its ranks")

// A Run is a launcher that has been started.
type Run struct {
	launcher *exec.Cmd
	journals string
	// exited is closed once the launcher has ended, with failure if it did not succeed.
	exited  chan struct{}
	failure error
}

// An Ending is how a run ended.
type Ending struct {
	// StoppedBy is why it was stopped, or nil if it ended by itself.
	StoppedBy error
	// StoppedAt is the earliest time at which a rank may have learnt of that.
	StoppedAt time.Time
	// Failure is the launcher's exit status or signal, or nil if it succeeded or was stopped.
	Failure error
}

// Start starts a launcher whose ranks write into the folder journals. It stays in the caller's process group,
// and so keeps the terminal.
func Start(launcher *exec.Cmd, journals string) (*Run, error) {
	if err := launcher.Start(); err != nil {
		return nil, err
	}
	r := &Run{launcher: launcher, journals: journals, exited: make(chan struct{})}
	go func() {
		r.failure = launcher.Wait()
		close(r.exited)
	}()
	return r, nil
}

// Wait returns once the launcher and the ranks on this host have ended. It stops them on a hang, or when ctx
// is cancelled. What the user should know before then is given to tell.
func (r *Run) Wait(ctx context.Context, tell func(message string)) Ending {
	watching, stopWatching := context.WithCancelCause(ctx)
	defer stopWatching(nil)
	go func() {
		if newWatcher(r.journals, tell).awaitHang(watching) {
			stopWatching(errHang)
		}
	}()
	select {
	case <-r.exited:
	case <-watching.Done():
	}
	cause := context.Cause(watching)
	stopWatching(nil)
	if cause != nil {
		ending := Ending{StoppedBy: cause, StoppedAt: time.Now().Add(-signalLead)}
		tell("stopping the run: " + cause.Error())
		started := r.processes()
		if ctx.Err() == context.Canceled {
			// A signal mostly goes to the whole job, and on a second one a launcher leaves without cleaning up.
			awaitEnd(started, 2*grace)
		}
		r.stop(started)
		return ending
	}
	if awaitEnd(r.processes(), grace) {
		return Ending{Failure: r.failure}
	}
	ending := Ending{StoppedBy: errOrphans, StoppedAt: time.Now(), Failure: r.failure}
	tell("stopping the run: " + errOrphans.Error())
	r.stop(r.processes())
	return ending
}

const (
	// grace is the time that a process gets to end by itself, before each harder step.
	grace = time.Second
	// signalLead is how much sooner a rank may act on a signal to the whole job.
	signalLead = 100 * time.Millisecond
	// launcherGrace is longer, since only the launcher can end the ranks on other hosts.
	launcherGrace = 10 * time.Second
)

// stop ends all processes of the run. The launcher is asked first, so that it cleans up.
func (r *Run) stop(all []process) {
	_ = r.launcher.Process.Signal(syscall.SIGTERM) // it may have ended
	// A launcher that is a script, as smpirun is, does not pass the signal on.
	if !awaitEnd(all, grace/4) {
		signalAll(r.ranks(), syscall.SIGTERM)
	}
	if !awaitEnd(r.ranks(), grace) {
		signalAll(r.ranks(), syscall.SIGKILL)
	}
	patience := grace
	if slices.ContainsFunc(readRanks(r.journals), func(k rank) bool { return !k.local }) {
		patience = launcherGrace
	}
	if !awaitEnd(all, patience) {
		signalAll(all, syscall.SIGKILL)
	}
	r.Kill()
	<-r.exited
}

// Kill ends the launcher and all that it has started on this host, without asking.
func (r *Run) Kill() {
	all := r.processes()
	_ = r.launcher.Process.Kill() // it may have ended
	signalAll(all, syscall.SIGKILL)
	awaitEnd(all, grace)
}

// processes lists those of the run on this host: the launcher with its descendants, and all ranks.
func (r *Run) processes() []process {
	select {
	case <-r.exited:
		return r.ranks()
	default:
		return append(family(r.launcher.Process.Pid), r.ranks()...)
	}
}

// ranks lists the processes on this host that write a journal of the run.
func (r *Run) ranks() (running []process) {
	for _, k := range readRanks(r.journals) {
		if p, runs := k.process(); runs {
			running = append(running, p)
		}
	}
	return running
}
