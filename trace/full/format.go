package full

import (
	"bytes"
	"iter"

	"rankstep/trace"
	"rankstep/trace/source"
)

// A format is what stays of the reader once a trace is made. It is the trace's trace.Format.
type format struct {
	files []*source.File
	cache *source.Cache
}

func (*format) Name() string { return "full" }

// Notes is empty: a full trace is not meant for smpirun, and convert says what stands in the way.
func (*format) Notes(*trace.Trace) []trace.Note { return nil }

func (f *format) Text(t *trace.Trace, ref trace.Ref) string {
	return string(bytes.TrimSpace(f.cache.Line(f.files[t.FileIndex(ref.Rank)], t.LineNumber(ref))))
}

func (f *format) Texts(t *trace.Trace) iter.Seq2[trace.Ref, []byte] {
	return func(yield func(trace.Ref, []byte) bool) {
		next := make([]trace.Index, t.Ranks())
		for i, file := range f.files {
			for line, text := range file.Lines {
				rank, _, _ := source.SplitRank(text)
				if !t.IsRank(rank) || t.FileIndex(rank) != i {
					continue
				}
				ref := trace.Ref{Rank: rank, Index: next[rank]}
				for ; ref.Index < t.Len(rank) && t.LineNumber(ref) <= line; ref.Index++ {
					if t.LineNumber(ref) == line && !yield(ref, bytes.TrimSpace(text)) {
						return
					}
				}
				next[rank] = ref.Index
			}
		}
	}
}
