package supervise

import (
	"errors"
	"os/exec"
	"syscall"
)

// Signal is the signal that killed a rank, as far as the launcher's exit status tells, or 0. MPICH exits with its
// number, and the others add 128. Signals that people send to end a whole job are not told.
func (e Ending) Signal() syscall.Signal {
	var exit *exec.ExitError
	if !errors.As(e.Failure, &exit) {
		return 0
	}
	switch signal := syscall.Signal(exit.ExitCode() % 128); signal {
	case syscall.SIGKILL, syscall.SIGABRT, syscall.SIGSEGV:
		return signal
	}
	return 0
}
