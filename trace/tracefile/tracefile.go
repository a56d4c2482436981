// Package tracefile opens traces. It has package source find the files, and hands them to the reader of their format.
package tracefile

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/full"
	"rankstep/trace/record/assemble"
	"rankstep/trace/simgrid"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// Options say how to read a trace. The zero value works it all out.
type Options struct {
	// Dialect overrides the detection.
	Dialect syntax.Dialect
	// Skip names custom actions, which then take no time and are no error.
	Skip []string
	// Derived is the size of the derived datatype, which traces write as -1, or 0 if it is unknown.
	Derived datatype.Bytes
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress is called often with the bytes read so far and their total, which is 0 while
	// it is not known. Calls do not overlap. The count starts over when the text is read again.
	Progress func(read, total int64)
	// Context cancels the load.
	Context context.Context
}

// Load reads a trace. Paths name an index file, a merged trace, rank files, a folder of those or of journals,
// "-" for Options.Stdin, or "example:NAME". Files may be compressed with gzip, zstd or bzip2.
//
// A line that cannot be read is not an error: the trace keeps what came before it, and
// tells through Problem and Cut.
func Load(paths []string, opts Options) (*trace.Trace, error) {
	if opts.Context == nil {
		opts.Context = context.Background()
	}
	if opts.Progress == nil {
		opts.Progress = func(int64, int64) {}
	}
	files, err := find(paths, opts)
	if err != nil {
		return nil, err
	}
	if files.Files[0].IsFull() {
		if opts.Dialect != syntax.Detect || opts.Derived != 0 {
			return nil, fmt.Errorf("%s is a full trace, which has one dialect and declares its types: "+
				"leave out --dialect and --derived", files.Name)
		}
		return full.Read(opts.Context, files, opts.Skip)
	}
	known := simgrid.Options{Dialect: opts.Dialect, Skip: opts.Skip, Derived: opts.Derived}
	return simgrid.Read(opts.Context, files, known)
}

// find finds the files of a trace. For a folder of journals, that is a temporary copy of their full trace.
func find(paths []string, opts Options) (*source.Set, error) {
	if len(paths) != 1 || paths[0] == source.StdinPath || !assemble.HasJournals(paths[0]) {
		return source.Find(opts.Context, paths, opts.Stdin, opts.Progress)
	}
	text, w := io.Pipe()
	failure := make(chan error, 1)
	go func() {
		_, err := assemble.Write(opts.Context, w, paths[0], assemble.Options{})
		w.Close()
		failure <- err
	}()
	stream := source.NamedStream(paths[0], text)
	files, err := source.Find(opts.Context, []string{source.StdinPath}, stream, opts.Progress)
	text.CloseWithError(err)
	return files, cmp.Or(<-failure, err)
}

// Parse reads a merged trace from memory, as Load does with no options.
func Parse(name, text string) (*trace.Trace, error) {
	return Load([]string{source.StdinPath}, Options{Stdin: source.NamedText(name, text)})
}
