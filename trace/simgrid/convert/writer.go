// Package convert writes a trace in another format: SimGrid's current or untagged dialect, or as a full trace.
package convert

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/wording"
)

const bufferBytes = 256 << 10

// A Writer writes a trace in the current or the untagged dialect. Where SimGrid would
// misread a line and an equal spelling exists that it replays, the Writer uses that.
type Writer struct {
	t  *trace.Trace
	to syntax.Dialect
	// largest is the size of the largest message, which is room enough for any receive.
	largest datatype.Bytes
	// numbered gives the nth message between two ranks the tag n, so that keys can name
	// the requests that an untagged wait takes out of order.
	numbered bool
	// splitsRequests says that an isendRecv may become two requests, since no line counts or polls requests.
	splitsRequests bool
	lowering
}

// An Error is a line that the target format cannot express.
type Error struct {
	trace.Place
	Target Target
	Reason string
}

// A Target is a format, as a refusal words it.
type Target string

// AsFull is the target of a FullWriter.
const AsFull Target = "as a full trace"

// In is the target of a Writer.
func In(d syntax.Dialect) Target { return Target("in the " + d.String() + " dialect") }

func (e *Error) Error() string {
	return wording.Printable(fmt.Sprintf("%s: cannot write %q %s: %s",
		e.Place, wording.Shorten([]byte(e.Text), 80), e.Target, e.Reason))
}

// The reasons for a refusal that concern the order of requests.
const (
	outOfOrder  = "it takes the newest of several requests from the same peer, and a key names the oldest"
	notNewest   = "it does not take the newest request, as a wait without a key does"
	leftPending = "the rank ends with several requests pending for the same peer and tag, and smpirun cancels the older"
)

// NewWriter checks that the dialect can express every line of the trace. If not, the
// error is a *Error, or the trace's own *LineError.
func NewWriter(t *trace.Trace, to syntax.Dialect) (*Writer, error) {
	if to != syntax.Current && to != syntax.Untagged {
		return nil, fmt.Errorf("cannot write the %s dialect: use current or untagged", to)
	}
	if t.Problem() != nil {
		return nil, t.Problem()
	}
	w := &Writer{t: t, to: to}
	w.splitsRequests = !t.Has(trace.Test) && !t.Assumes(trace.AssumedFirstToFinish)
	hasWildcards := false
	for _, a := range t.Messages {
		w.largest = max(w.largest, a.Send.Bytes())
		hasWildcards = hasWildcards || a.Recv.Peer == trace.AnySource
	}
	mayNumber := !t.HasTags() && !hasWildcards
	if t.Full() {
		w.lowering = lowering{tags: planTags(t), elementTypes: elementTypes(t.Types()), likeWorld: likeWorld(t)}
		mayNumber = to == syntax.Current && !w.tags.open
	}
	err := w.WriteMerged(io.Discard)
	refusal, refused := errors.AsType[*Error](err)
	if refused && mayNumber && (refusal.Reason == outOfOrder || refusal.Reason == leftPending) {
		w.numbered = true
		err = w.WriteMerged(io.Discard)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// WriteMerged writes the lines of all ranks, one rank after the other.
func (w *Writer) WriteMerged(out io.Writer) error { return w.write(out, 0, trace.Rank(w.t.Ranks())) }

// WriteRank writes the lines of one rank.
func (w *Writer) WriteRank(out io.Writer, rank trace.Rank) error { return w.write(out, rank, rank+1) }

func (w *Writer) write(out io.Writer, first, end trace.Rank) error {
	buffered := bufio.NewWriterSize(out, bufferBytes)
	if w.to == syntax.Untagged {
		fmt.Fprintln(buffered, syntax.UntaggedHeader)
	} else if w.t.Recorded() && w.t.Framed() {
		fmt.Fprintln(buffered, syntax.OriginHeaders[w.t.Origin()])
	}
	for rank := first; rank < end; rank++ {
		r := rankWriter{Writer: w, pending: newPending()}
		r.sent, r.received = map[trace.Rank]trace.Tag{}, map[trace.Rank]trace.Tag{}
		r.requests, r.counted = map[trace.RequestID]*request{}, map[trace.Envelope]*[2]int64{}
		for r.ref = (trace.Ref{Rank: rank, Index: 0}); r.ref.Index < w.t.Len(rank); r.ref.Index++ {
			r.lines = r.lines[:0]
			if reason := r.action(); reason != "" {
				return &Error{w.t.Place(r.ref), In(w.to), reason}
			}
			if _, err := buffered.Write(r.lines); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

// A rankWriter turns each action of a rank into lines. Its methods return the reason for a refusal, or "".
type rankWriter struct {
	*Writer
	ref            trace.Ref
	lines          []byte
	pending        *pending
	run            waitRun
	sent, received map[trace.Rank]trace.Tag // how many messages, by peer, if they are numbered
	rankLowering
}

func (r *rankWriter) emit(a *trace.Action) {
	if source := r.t.Source(r.ref); source.File != "" {
		if r.to == syntax.Untagged {
			r.lines = append(r.lines, "# "...)
		}
		r.lines = fmt.Appendf(r.lines, "%d location %s %d\n", r.ref.Rank, wording.Printable(source.File), source.Line)
	}
	r.lines = appendLine(r.lines, r.ref.Rank, a, r.to)
}

// comment keeps the text of a line that does nothing and has no spelling.
func (r *rankWriter) comment() {
	r.lines = fmt.Appendf(r.lines, "# %s\n", wording.Printable(r.t.Text(r.ref)))
}

func (r *rankWriter) action() (reason string) {
	if r.t.Full() {
		return cmp.Or(r.lower(), r.endLowering())
	}
	a := r.t.Action(r.ref)
	a.Kind = immediateKind(&a)
	switch {
	case a.Kind == trace.Skipped:
		r.comment()
		return ""
	case a.Kind.IsCompletion() && syntax.Name(a.Kind, r.to) != "":
		return r.completion(&a)
	}
	if reason := r.fit(&a); reason != "" {
		return reason
	}
	key := a.Key
	switch {
	case a.Kind == trace.SendRecv && (a.Send.Tag != 0 || a.Recv.Tag != 0):
		if send, receive := r.halves(&a); !r.pending.has(send.Key) && !r.pending.has(receive.Key) {
			r.emit(&send)
			r.emit(&receive)
			r.waitFor(trace.Wait, send.Key, receive.Key)
			return ""
		}
	case a.Kind == trace.IsendRecv && r.splitsRequests:
		send, receive := r.halves(&a)
		r.emit(&send)
		r.emit(&receive)
		r.pending.add(key, a.Flags, send.Key, receive.Key)
		return ""
	case a.Kind.PostsRequest():
		r.pending.add(key, a.Flags, a.PostedKey(r.ref.Rank))
	}
	r.emit(&a)
	return ""
}

// immediateKind is the action's kind, with isend or irecv in place of a Start.
func immediateKind(a *trace.Action) trace.Kind {
	switch {
	case a.Kind != trace.Start:
		return a.Kind
	case a.Recv.Peer != trace.NullPeer:
		return trace.Irecv
	}
	return trace.Isend
}

// fit gives an action the fields and units of the dialect.
func (r *rankWriter) fit(a *trace.Action) (reason string) {
	switch {
	case syntax.Name(a.Kind, r.to) == "":
		return "it has no " + a.Kind.String()
	case r.to == syntax.Untagged && a.Kind.IsPointToPoint() &&
		(a.Send.Tag != 0 || a.Recv.Tag != 0 && a.Recv.Tag != trace.AnyTag):
		return "it has no tags"
	case r.to == syntax.Untagged && (a.Kind == trace.Scan || a.Kind == trace.Exscan) && a.Amount != 0:
		return "its scans have no flops"
	}
	r.repair(a)
	if !recount(&a.Send, r.to) || !recount(&a.Recv, r.to) {
		return "it counts a derived type in bytes, and the size is unknown; give the type with --derived"
	}
	return ""
}

// gathersInPlace reports whether a gatherv of a SimGrid trace can only be read as passing MPI_IN_PLACE.
func gathersInPlace(t *trace.Trace, rank trace.Rank, a *trace.Action) bool {
	return a.Root == rank && len(a.Recv.Counts) == t.Ranks() && a.MayGatherInPlace(t.Recorded()) &&
		a.Send.Bytes() != a.Recv.BytesFor(int(a.Root))
}

// repair changes what SimGrid would trip over, and what the layouts cannot hold, to its equal.
func (r *rankWriter) repair(a *trace.Action) {
	if ignored := a.IgnoredSide(); ignored != nil {
		ignored.Count = max(ignored.Count, 0)
		if r.to == syntax.Untagged && !ignored.Sized() {
			ignored.Unit = 1
		}
	}
	if gathersInPlace(r.t, r.ref.Rank, a) {
		a.Send.Count = 0 // the output need not show that it was recorded
	}
	if a.Kind.Blocking() == trace.ReduceScatter && a.Recv.Counts == nil {
		a.Recv.Counts = slices.Repeat([]int64{a.Recv.Count}, r.t.Ranks())
	}
	if r.to == syntax.Current && r.t.AssumedAt(trace.AssumedAnySize, r.ref) {
		a.Recv.Count, a.Recv.Unit, a.Recv.Type = int64(r.largest), 1, datatype.Byte
	}
	if r.numbered && !r.t.Full() && a.Kind.IsPointToPoint() {
		a.Send.Tag, a.Recv.Tag = r.sent[a.Send.Peer], r.received[a.Recv.Peer]
		r.sent[a.Send.Peer]++
		r.received[a.Recv.Peer]++
	}
}

// halves splits a sendRecv into an isend and an irecv, which can carry tags.
func (r *rankWriter) halves(a *trace.Action) (send, receive trace.Action) {
	send = trace.Action{Kind: trace.Isend, Send: a.Send, Recv: trace.NoSide}
	receive = trace.Action{Kind: trace.Irecv, Send: trace.NoSide, Recv: a.Recv}
	send.Key, receive.Key = send.PostedKey(r.ref.Rank), receive.PostedKey(r.ref.Rank)
	return send, receive
}
