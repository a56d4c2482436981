package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"rankstep/cmd/internal/output"
	"rankstep/cmd/internal/seal"
	"rankstep/cmd/internal/supervise"
	"rankstep/trace/rankset"
	"rankstep/trace/record/assemble"
	"rankstep/trace/record/launch"
	"rankstep/trace/record/preload"
	"rankstep/trace/wording"
)

// A recording is one run on its way to a trace.
type recording struct {
	path     string
	timeout  time.Duration // or 0
	compiler string        // or "", to look for it

	// started is set once the launcher runs. The handler of signals reads it.
	started atomic.Pointer[supervise.Run]
	// journals is the folder in which the ranks write.
	journals string
	// keepJournals is locked for good by abandon, so that the journals it names are not removed after all.
	keepJournals sync.Mutex
	ending       supervise.Ending
}

// record runs a line and writes its trace.
func (r *recording) record(ctx context.Context, line *launch.Line) error {
	r.path = cmp.Or(r.path, line.Program+".trace")
	if err := r.checkOutput(); err != nil {
		return err
	}
	compiler, err := line.Compiler(r.compiler)
	if err != nil {
		return err
	}
	library, err := preload.Build(ctx, compiler, os.Stderr)
	if err != nil {
		return err
	}
	return withReprieve(ctx, r.abandon, func(finish context.Context) error { return r.run(finish, line, library) })
}

// checkOutput fails if the trace could not be written, so that no run is made in vain.
func (r *recording) checkOutput() error {
	if err := r.checkOverwriting(); err != nil {
		return err
	}
	errTrial := errors.New("only a trial")
	err := output.Write(nil, func(files *output.Set) error {
		return files.File(r.path, func(io.Writer) error { return errTrial })
	})
	if errors.Is(err, errTrial) {
		return nil
	}
	return err
}

func (r *recording) checkOverwriting() error {
	old, err := os.Stat(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && (!old.Mode().IsRegular() || !seal.Intact(r.path)) {
		return fmt.Errorf("%s exists, and only an unedited recording is overwritten: remove it, "+
			"or name another file with -o", r.path)
	}
	return err
}

// run runs the line, until finish is cancelled at the latest, and writes the trace.
func (r *recording) run(finish context.Context, line *launch.Line, library string) error {
	// Beside the trace, the folder is likely to be one that all hosts see.
	folder, name := filepath.Split(r.path)
	var err error
	r.journals, err = os.MkdirTemp(cmp.Or(folder, "."), name+".journals-")
	if err != nil {
		return fmt.Errorf("cannot make a folder for the journals: %w", err)
	}
	defer os.Remove(r.journals) // if it is empty

	launcher := line.Command(library, r.journals)
	launcher.Stdin, launcher.Stdout, launcher.Stderr = os.Stdin, os.Stdout, os.Stderr
	run, err := supervise.Start(launcher, r.journals)
	if err != nil {
		return err
	}
	r.started.Store(run)
	if r.timeout > 0 {
		var cancel context.CancelFunc
		finish, cancel = context.WithTimeoutCause(finish, r.timeout, fmt.Errorf("its %v are over", r.timeout))
		defer cancel()
	}
	r.ending = run.Wait(finish, func(message string) { tell("%s", message) })

	if entries, err := os.ReadDir(r.journals); err == nil && len(entries) == 0 {
		return r.whyEmpty()
	}
	summary, err := r.writeTrace(context.WithoutCancel(finish))
	if err != nil {
		return fmt.Errorf("%w\n%s", err, r.whereJournalsAre())
	}
	r.keepJournals.Lock()
	defer r.keepJournals.Unlock()
	if err := os.RemoveAll(r.journals); err != nil {
		tell("note: %v", err)
	}
	r.started.Store(nil) // nothing is left to abandon
	return r.tellSummary(summary)
}

func (r *recording) whyEmpty() error {
	const nothing = "so there is no trace"
	switch {
	case r.ending.StoppedBy != nil:
		return fmt.Errorf("the run was stopped before any rank called MPI, %s", nothing)
	case r.ending.Failure != nil:
		return fmt.Errorf("the launcher failed (%v) before any rank called MPI, %s", r.ending.Failure, nothing)
	}
	return fmt.Errorf("no rank was seen to call MPI, %s\n"+
		"The program must call MPI_Init and link MPI dynamically, and each host must see the trace's folder",
		nothing)
}

func (r *recording) writeTrace(ctx context.Context) (summary assemble.Summary, err error) {
	options := assemble.Options{
		Stopped: r.ending.StoppedBy != nil, StoppedAt: r.ending.StoppedAt, Signal: r.ending.Signal(),
		TempDir: r.journals,
	}
	fill := func(w io.Writer) (err error) {
		summary, err = assemble.Write(ctx, w, r.journals, options)
		return err
	}
	if err := r.checkOverwriting(); err != nil { // again, since a run can take hours
		return summary, err
	}
	defer startProgress("writing the trace").end()
	err = output.Write(nil, func(files *output.Set) error {
		return files.File(r.path, func(w io.Writer) error { return seal.Write(w, fill) })
	})
	return summary, err
}

// tellSummary says what the trace holds and lacks. It fails if the recorder could not keep all calls.
func (r *recording) tellSummary(summary assemble.Summary) error {
	tell("wrote %s: %s of %s", r.path, wording.Counted(summary.Calls, "call"), wording.Counted(summary.Ranks, "rank"))
	if summary.Cut != nil {
		return fmt.Errorf("the trace is incomplete: %w", summary.Cut)
	}
	if len(summary.MissingRanks) > 0 {
		tell("note: no journal came from %s, which never called MPI or cannot write in the trace's folder",
			rankset.Named(summary.MissingRanks...))
	}
	if summary.ChangedFile != "" {
		tell("note: %s has changed since the run began, so its calls have no source lines",
			wording.Printable(summary.ChangedFile))
	} else if summary.MissingLines {
		tell("note: some calls have no source line; compile with -g to get them")
	}
	return nil
}

// abandon is the last that a recording does if the process is to end at once.
func (r *recording) abandon() {
	r.keepJournals.Lock()
	if run := r.started.Load(); run != nil {
		run.Kill()
		tell("%s", r.whereJournalsAre())
	}
}

func (r *recording) whereJournalsAre() string {
	return "The journals are kept, and open as a trace: rankstep " + pathWord(filepath.Clean(r.journals))
}
