package convert

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/full/write"
	"rankstep/trace/simgrid/syntax"
)

// A FullWriter writes any trace as a full one.
type FullWriter struct {
	t       *trace.Trace
	types   datatype.Table
	derived *datatype.Type // what type -1 stands for, or nil
}

// NewFullWriter checks that a full trace, which claims to have lost nothing, can say the same as this one.
// If not, the error is a *Error, or the trace's own *LineError. Derived is the expression that the trace's
// type -1 was read by, or "".
func NewFullWriter(t *trace.Trace, derived string) (w *FullWriter, err error) {
	if t.Problem() != nil {
		return nil, t.Problem()
	}
	w = &FullWriter{t: t}
	if t.Full() {
		return w, nil
	}
	if derived != "" {
		w.derived, err = w.types.Declare("given", derived)
		if err != nil {
			return nil, err
		}
	}
	if err := w.WriteMerged(io.Discard); err != nil {
		return nil, err
	}
	return w, nil
}

// WriteMerged writes the lines of all ranks, one rank after the other.
func (w *FullWriter) WriteMerged(out io.Writer) error {
	if w.t.Full() {
		return write.Trace(out, w.t)
	}
	buffered := bufio.NewWriterSize(out, bufferBytes)
	line := write.AppendHeader(nil, w.t.Ranks())
	if w.derived != nil {
		line = write.AppendType(line, w.derived.Name(), w.derived.String())
	}
	buffered.Write(line) // Flush reports an error
	for rank := range trace.Rank(w.t.Ranks()) {
		r := raiser{FullWriter: w, pending: newPending(), names: map[*posted]trace.RequestID{}}
		r.tested = map[trace.Key]bool{}
		for r.ref = (trace.Ref{Rank: rank}); r.ref.Index < w.t.Len(rank); r.ref.Index++ {
			a, d := w.t.Action(r.ref), trace.Details{}
			if reason := r.raise(&a, &d); reason != "" {
				return &Error{w.t.Place(r.ref), AsFull, reason}
			}
			line = write.AppendAction(write.AppendLocation(line[:0], rank, w.t.Source(r.ref)), rank, &a, &d, &r)
			if _, err := buffered.Write(line); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

// A raiser turns each action of a rank of a SimGrid trace into one of a full trace.
type raiser struct {
	*FullWriter
	ref     trace.Ref
	pending *pending
	names   map[*posted]trace.RequestID
	free    []trace.RequestID // names that can be used again
	tested  map[trace.Key]bool
}

func (r *raiser) Comm(id trace.CommID) *trace.Comm      { return r.t.Comm(id) }
func (r *raiser) Types() *datatype.Table                { return &r.types }
func (r *raiser) RequestName(id trace.RequestID) string { return "r" + strconv.Itoa(int(id)) }

func (r *raiser) raise(a *trace.Action, d *trace.Details) (reason string) {
	switch a.Kind {
	case trace.UntracedSplit, trace.UntracedDup, trace.Startall:
		d.Function = a.Kind.String()
	case trace.Skipped:
		d.Function = "custom"
		if words := strings.Fields(r.t.Text(r.ref)); len(words) > 1 {
			d.Function = words[1]
		}
	}
	if d.Function != "" {
		a.Reset(trace.Unsupported, a.Self)
		return ""
	}
	for _, assumption := range r.t.AssumptionsAt(r.ref) {
		if r.matters(assumption.Kind, a) {
			return strings.TrimSpace("it rests on a guess. " + assumption.Message + " " + assumption.Advice)
		}
	}
	if reason := r.raiseSides(a, d); reason != "" {
		return reason
	}
	if a.Kind.IsCompletion() {
		return r.nameCompleted(a, d)
	}
	if a.Kind.PostsRequest() {
		return r.namePosted(a, d)
	}
	return ""
}

// matters reports whether another reading than the assumed one could be the true one.
func (r *raiser) matters(kind trace.AssumptionKind, a *trace.Action) bool {
	switch kind {
	case trace.AssumedShiftedKeys, trace.AssumedShiftedPeers, trace.AssumedByteCounts, trace.AssumedBlock,
		trace.AssumedZeroCount, trace.AssumedMissingSource, trace.AssumedExtraFields, trace.AssumedFree:
		return false
	case trace.AssumedAnySource, trace.AssumedNullPeer:
		return a.PostsReceive() // only there can -333 be either
	case trace.AssumedPartialWaitall:
		return int(a.Requests) != len(r.pending.candidates())
	case trace.AssumedSendRecvTags:
		return a.Send.Tag != 0 || a.Recv.Tag != 0
	}
	return true
}

func (r *raiser) raiseSides(a *trace.Action, d *trace.Details) (reason string) {
	for _, s := range []*trace.Side{&a.Send, &a.Recv} {
		switch {
		case s.Counts != nil && len(s.Counts) != r.t.Ranks():
			return "its list is for a communicator that the trace does not name"
		case s.Type == datatype.Derived && r.derived != nil && s.Unit == r.derived.Size():
			s.Type = r.derived.ID()
		case s.Type == datatype.Derived && s.Unit == 0:
			s.Type = datatype.Byte // an empty or ignored side, since an unknown size is refused
		case a.Kind != trace.IO && a.Kind != trace.Migrate && s.Unit != 0:
			recount(s, syntax.Current)
		}
	}
	d.InPlace = gathersInPlace(r.t, r.ref.Rank, a) ||
		a.IsRoot() && a.Kind.Blocking() == trace.Gather && a.Send.Count <= 0 && a.Recv.Count > 0
	return ""
}

func (r *raiser) namePosted(a *trace.Action, d *trace.Details) (reason string) {
	if r.tested[a.Key] {
		return "an earlier request with its key was tested, and the trace does not say whether that completed it"
	}
	name := trace.RequestID(len(r.names) + 1)
	if last := len(r.free) - 1; last >= 0 {
		name, r.free = r.free[last], r.free[:last]
	}
	r.names[r.pending.add(a.Key, a.Flags)] = name
	d.Requests = []trace.RequestID{name}
	a.Kind = immediateKind(a)
	return ""
}

func (r *raiser) nameCompleted(a *trace.Action, d *trace.Details) (reason string) {
	var named []*posted
	switch a.Kind {
	case trace.Wait, trace.Test:
		request := r.pending.find(a.Key, a.Flags&trace.Newest != 0)
		switch {
		case request == nil:
			return "it names no pending request"
		case a.Kind == trace.Test && len(r.pending.byKey[a.Key]) > 1:
			return "several requests have its key, and the trace does not say which one it tests"
		}
		named = append(named, request)
	default:
		named = append(named, r.pending.candidates()...)
		if a.Kind != trace.Waitall && (a.Kind != trace.WaitAny || len(named) > 1) {
			return "the trace does not say which requests it completes"
		}
	}
	for _, request := range named {
		d.Requests = append(d.Requests, r.names[request])
		if a.Kind == trace.Test {
			r.tested[request.key] = true
			continue
		}
		r.pending.complete(request)
		r.free = append(r.free, r.names[request])
		delete(r.names, request)
		delete(r.tested, request.key)
	}
	if len(named) == 0 {
		d.Requests = []trace.RequestID{trace.NullRequest}
	}
	return ""
}
