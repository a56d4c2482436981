// Package assemble turns a folder of journals into one full trace.
//
// It reads the journals twice. The first pass finds the communicators and types, which a program may name long after
// it has made them, and on only some ranks. The second writes the ranks, several at a time. Memory grows with the
// objects that the program has made, and not with its calls.
package assemble

import (
	"context"
	"io"
	"syscall"
	"time"

	"rankstep/trace"
	"rankstep/trace/full/write"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/symbols"
)

// Options say what the journals cannot.
type Options struct {
	// Stopped is set if the run was ended from outside. A rank that exited inside a call then gave up because its
	// launcher was gone, which is no fault of the program.
	Stopped bool
	// StoppedAt is when that began, if it is known. A rank that ends later does so because it was told to.
	StoppedAt time.Time
	// Signal is what the launcher's exit status says that a rank was killed by, or 0.
	Signal syscall.Signal
	// TempDir holds most of the trace until its turn comes. The default is the system's, which may be small.
	TempDir string
	// Locate finds the source of an address in a file. The default reads the file's debug information.
	// It is called from several goroutines.
	Locate func(path string, address uint64) symbols.Location

	deaths deaths
}

// A Summary tells what a trace holds, and what it lacks.
type Summary struct {
	Ranks int
	// Calls counts the recorded calls, each failed poll included.
	Calls int64
	// MissingLines is set if some call has no source line, as in a program that was built without -g.
	MissingLines bool
	// ChangedFile is a program or library that has been replaced since the run, so that its calls have no lines.
	ChangedFile string
	// MissingRanks have no journal: they never called MPI, or could not write to the folder. Each is only an end.
	MissingRanks []trace.Rank
	// Cut is set if a journal could not grow, as on a full disk. Its rank ends early in the trace.
	Cut *CutError
}

// Write writes the full trace of the journals in a folder. It writes nothing if the error wraps ErrNoJournals or
// is a *SeveralJobsError.
func Write(ctx context.Context, w io.Writer, folder string, options Options) (Summary, error) {
	if options.Locate == nil {
		options.Locate = symbols.NewResolver().Locate
	}
	paths, err := journalsByRank(folder)
	if err != nil {
		return Summary{}, err
	}
	objects, err := findObjects(ctx, paths)
	if err != nil {
		return Summary{}, err
	}
	if _, err := w.Write(objects.declare(write.AppendHeader(nil, len(paths)))); err != nil {
		return Summary{}, err
	}
	options.deaths = findDeaths(objects.ends, options)
	return writePieces(ctx, w, paths, objects, options)
}

// findObjects is the first pass.
func findObjects(ctx context.Context, paths []string) (*objects, error) {
	found := newObjects(len(paths))
	for rank, path := range paths {
		if path == "" {
			continue
		}
		var own *handles
		end := rankEnd{rank: trace.Rank(rank)}
		header, err := eachCall(ctx, path, func(r *journal.Reader, c *journal.Call) error {
			if own == nil {
				own = newHandles(found, trace.Rank(rank))
			}
			own.learnConstants(r.Constants)
			own.track(c)
			end.follow(c)
			return nil
		})
		if err != nil {
			return nil, err
		}
		end.Header = header
		found.ends = append(found.ends, end)
	}
	return found, nil
}

// eachCall visits the calls of a journal, and returns its header.
func eachCall(
	ctx context.Context, path string, visit func(*journal.Reader, *journal.Call) error,
) (journal.Header, error) {
	r, err := journal.Open(path)
	if err != nil {
		return journal.Header{}, err
	}
	defer r.Close()
	for n := 0; ; n++ {
		if n%4096 == 0 && ctx.Err() != nil {
			return r.Header, ctx.Err()
		}
		c, err := r.Next()
		if err == io.EOF {
			return r.Header, nil
		}
		// In a journal that is cut, the call that lacks its results may well have returned.
		if err == nil && (c.Returned || r.WriteError == nil) {
			err = visit(r, c)
		}
		if err != nil {
			return r.Header, err
		}
	}
}
