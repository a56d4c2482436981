package assemble

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"runtime"
	"sync"

	"rankstep/trace"
	"rankstep/trace/record/journal"
)

// A piece is the lines of some consecutive ranks.
type piece struct {
	Options
	objects *objects
	out     *bufio.Writer // which keeps its first error
	// file holds the lines until their turn comes. The first piece has none.
	file    *os.File
	summary Summary
}

// mostPieces is about as many as one disk can keep up with.
const mostPieces = 8

// writePieces is the second pass.
func writePieces(ctx context.Context, w io.Writer, paths []string, o *objects, options Options) (Summary, error) {
	pieces := make([]piece, min(len(paths), runtime.GOMAXPROCS(0), mostPieces))
	for i := range pieces {
		p, to := &pieces[i], w
		if i > 0 {
			file, err := os.CreateTemp(options.TempDir, "rankstep-*")
			if err != nil {
				return Summary{}, err
			}
			os.Remove(file.Name())
			defer file.Close()
			p.file, to = file, file
		}
		p.Options, p.objects, p.out = options, o, bufio.NewWriterSize(to, 256<<10)
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var writers sync.WaitGroup
	for i := range pieces {
		writers.Go(func() {
			first, end := i*len(paths)/len(pieces), (i+1)*len(paths)/len(pieces)
			if err := pieces[i].write(ctx, trace.Rank(first), paths[first:end]); err != nil {
				fail(err)
			}
		})
	}
	writers.Wait()
	if err := context.Cause(ctx); err != nil {
		return Summary{}, err
	}
	return joinPieces(w, pieces)
}

func joinPieces(w io.Writer, pieces []piece) (total Summary, err error) {
	for _, p := range pieces {
		total.Ranks, total.Calls = total.Ranks+p.summary.Ranks, total.Calls+p.summary.Calls
		total.MissingLines, total.Cut = total.MissingLines || p.summary.MissingLines, cmp.Or(total.Cut, p.summary.Cut)
		total.ChangedFile = cmp.Or(total.ChangedFile, p.summary.ChangedFile)
		total.MissingRanks = append(total.MissingRanks, p.summary.MissingRanks...)
		if p.file == nil {
			continue
		}
		if _, err := p.file.Seek(0, io.SeekStart); err != nil {
			return Summary{}, err
		}
		if _, err := io.Copy(w, p.file); err != nil {
			return Summary{}, err
		}
	}
	return total, nil
}

func (p *piece) write(ctx context.Context, first trace.Rank, paths []string) error {
	p.summary.Ranks = len(paths)
	for i, path := range paths {
		if err := p.writeRank(ctx, first+trace.Rank(i), path); err != nil {
			return err
		}
	}
	return p.out.Flush()
}

func (p *piece) writeRank(ctx context.Context, rank trace.Rank, path string) error {
	w := newRankWriter(p, rank)
	if path == "" {
		p.summary.MissingRanks = append(p.summary.MissingRanks, rank)
		w.writeEnd(&journal.Header{})
		return w.err
	}
	header, err := eachCall(ctx, path, w.writeCall)
	if err != nil {
		return err
	}
	if header.WriteError != nil && p.summary.Cut == nil {
		p.summary.Cut = &CutError{rank, header.Host, header.WriteError}
	}
	w.writeEnd(&header)
	return w.err
}
