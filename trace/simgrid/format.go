package simgrid

import (
	"bytes"
	"iter"

	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/source"
)

// A format is what stays of the reader once a trace is made. It is the trace's trace.Format.
type format struct {
	files   []*source.File
	cache   *source.Cache
	options parseOptions
	quirks  quirk.Log
}

// Name is the name of the dialect.
func (f *format) Name() string { return f.options.dialect.String() }

func (f *format) Notes(t *trace.Trace) []trace.Note { return f.quirks.Notes(t) }

func (f *format) Text(t *trace.Trace, ref trace.Ref) string {
	return string(bytes.TrimSpace(f.rawText(t, ref)))
}

// rawText is the text of an action as it stands in the file, with its blanks.
func (f *format) rawText(t *trace.Trace, ref trace.Ref) []byte {
	return ownPart(t, ref, f.cache.Line(f.files[t.FileIndex(ref.Rank)], t.LineNumber(ref)))
}

func (f *format) Texts(t *trace.Trace) iter.Seq2[trace.Ref, []byte] {
	return func(yield func(trace.Ref, []byte) bool) {
		next := make([]trace.Index, t.Ranks())
		for i, file := range f.files {
			for line, text := range unglued(file.Lines) {
				rank, _, _ := source.SplitRank(text)
				if !t.IsRank(rank) || t.FileIndex(rank) != i {
					continue
				}
				ref := trace.Ref{Rank: rank, Index: next[rank]}
				for ref.Index < t.Len(rank) && t.LineNumber(ref) < line {
					ref.Index++
				}
				next[rank] = ref.Index
				if ref.Index == t.Len(rank) || t.LineNumber(ref) != line {
					continue
				}
				next[rank]++
				if !yield(ref, bytes.TrimSpace(text)) {
					return
				}
			}
		}
	}
}
