package trace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"rankstep/datatype"
	"rankstep/trace/wording"
)

// untaggedHeader starts every untagged file that a Writer makes, since the lines alone may fit either dialect.
const untaggedHeader = "# dialect: untagged"

// A Writer writes a trace in the current or the untagged dialect. Where SimGrid would
// misread a line and an equal spelling exists that it replays, the Writer uses that.
type Writer struct {
	t  *Trace
	to Dialect
	// largest is the size of the largest message, which is room enough for any receive.
	largest datatype.Bytes
	// numbered gives the nth message between two ranks the tag n, so that keys can name
	// the requests that an untagged wait takes out of order.
	numbered bool
	// splitsRequests says that an isendRecv may become two requests, since no line counts or polls requests.
	splitsRequests bool
}

// A ConvertError is a line that the target dialect cannot express.
type ConvertError struct {
	Place
	To     Dialect
	Reason string
}

func (e *ConvertError) Error() string {
	return wording.Printable(fmt.Sprintf("%s: cannot write %q in the %s dialect: %s", e.Place, wording.Shorten([]byte(e.Text), 80), e.To, e.Reason))
}

const outOfOrder = "it takes the newest of several requests from the same peer, and a key names the oldest"

// NewWriter checks that the dialect can express every line of the trace. If not, the
// error is a *ConvertError, or the trace's own *LineError.
func NewWriter(t *Trace, to Dialect) (*Writer, error) {
	if to != Current && to != Untagged {
		return nil, fmt.Errorf("cannot write the %s dialect: use current or untagged", to)
	}
	if t.problem != nil {
		return nil, t.problem
	}
	w := &Writer{t: t, to: to}
	w.splitsRequests = !t.kinds[Test] && !t.Assumes(AssumedFirstToFinish)
	hasWildcards := false
	for _, a := range t.messages {
		w.largest = max(w.largest, a.Send.Bytes())
		hasWildcards = hasWildcards || a.Recv.Peer == AnySource
	}
	err := w.WriteMerged(io.Discard)
	if refusal, ok := errors.AsType[*ConvertError](err); ok && refusal.Reason == outOfOrder && t.Dialect() == Untagged && !hasWildcards {
		w.numbered = true
		err = w.WriteMerged(io.Discard)
	}
	if err != nil {
		return nil, err
	}
	return w, nil
}

// WriteMerged writes the lines of all ranks, one rank after the other.
func (w *Writer) WriteMerged(out io.Writer) error { return w.write(out, 0, Rank(w.t.Ranks())) }

// WriteRank writes the lines of one rank.
func (w *Writer) WriteRank(out io.Writer, rank Rank) error { return w.write(out, rank, rank+1) }

func (w *Writer) write(out io.Writer, first, end Rank) error {
	buffered := bufio.NewWriterSize(out, blockBytes)
	if w.to == Untagged {
		fmt.Fprintln(buffered, untaggedHeader)
	} else if w.t.Recorded() && w.t.framed() {
		fmt.Fprintln(buffered, originHeaders[w.t.origin])
	}
	for rank := first; rank < end; rank++ {
		r := rankWriter{Writer: w, pending: newPending(), sent: map[Rank]Tag{}, received: map[Rank]Tag{}}
		for r.ref = (Ref{rank, 0}); r.ref.Index < w.t.Len(rank); r.ref.Index++ {
			r.lines = r.lines[:0]
			if reason := r.action(); reason != "" {
				return &ConvertError{w.t.Place(r.ref), w.to, reason}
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
	ref            Ref
	lines          []byte
	pending        *pending
	run            waitRun
	sent, received map[Rank]Tag // how many messages, by peer, if they are numbered
}

func (r *rankWriter) emit(a *Action) {
	if source := r.t.Source(r.ref); source.File != "" {
		if r.to == Untagged {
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
	a := r.t.Action(r.ref)
	if a.Kind == Start {
		a.Kind = Isend
		if a.Recv.Peer != NullPeer {
			a.Kind = Irecv
		}
	}
	switch {
	case a.Kind == Skipped:
		r.comment()
		return ""
	case r.to == Untagged && syntaxes[a.Kind].oldName == "-":
		return "it has no " + a.Kind.String()
	case a.Kind.IsCompletion():
		return r.completion(&a)
	case r.to == Untagged && a.Kind.IsPointToPoint() && (a.Send.Tag != 0 || a.Recv.Tag != 0 && a.Recv.Tag != AnyTag):
		return "it has no tags"
	case r.to == Untagged && (a.Kind == Scan || a.Kind == Exscan) && a.Amount != 0:
		return "its scans have no flops"
	}
	r.repair(&a)
	if !a.Send.recount(r.to) || !a.Recv.recount(r.to) {
		return "it counts a derived type in bytes, and the size is unknown; give the type with --derived"
	}
	key := a.Key
	switch {
	case a.Kind == SendRecv && (a.Send.Tag != 0 || a.Recv.Tag != 0):
		if send, receive := r.halves(&a); !r.pending.has(send.Key) && !r.pending.has(receive.Key) {
			r.emit(&send)
			r.emit(&receive)
			r.waitFor(Wait, send.Key, receive.Key)
			return ""
		}
	case a.Kind == IsendRecv && r.splitsRequests:
		send, receive := r.halves(&a)
		r.emit(&send)
		r.emit(&receive)
		r.pending.add(key, a.Flags, send.Key, receive.Key)
		return ""
	case a.Kind.PostsRequest():
		r.pending.add(key, a.Flags, a.postedKey(r.ref.Rank))
	}
	r.emit(&a)
	return ""
}

// repair changes what SimGrid would trip over, and what the layouts cannot hold, to its equal.
func (r *rankWriter) repair(a *Action) {
	if ignored := a.IgnoredSide(); ignored != nil {
		ignored.Count = max(ignored.Count, 0)
		if r.to == Untagged && !ignored.Sized() {
			ignored.Unit = 1
		}
	}
	if a.Root == r.ref.Rank && len(a.Recv.Counts) == r.t.Ranks() && a.MayGatherInPlace(r.t.Recorded()) &&
		a.Send.Bytes() != a.Recv.BytesFor(int(a.Root)) {
		a.Send.Count = 0 // the output need not show that it was recorded
	}
	if a.Kind.Blocking() == ReduceScatter && a.Recv.Counts == nil {
		a.Recv.Counts = slices.Repeat([]int64{a.Recv.Count}, r.t.Ranks())
	}
	if r.to == Current && r.t.marks[AssumedAnySize].has(r.ref) {
		a.Recv.Count, a.Recv.Unit, a.Recv.Type = int64(r.largest), 1, datatype.Byte
	}
	if r.numbered && a.Kind.IsPointToPoint() {
		a.Send.Tag, a.Recv.Tag = r.sent[a.Send.Peer], r.received[a.Recv.Peer]
		r.sent[a.Send.Peer]++
		r.received[a.Recv.Peer]++
	}
}

// halves splits a sendRecv into an isend and an irecv, which can carry tags.
func (r *rankWriter) halves(a *Action) (send, receive Action) {
	send = Action{Kind: Isend, Send: a.Send, Recv: absent}
	receive = Action{Kind: Irecv, Send: absent, Recv: a.Recv}
	send.Key, receive.Key = send.postedKey(r.ref.Rank), receive.postedKey(r.ref.Rank)
	return send, receive
}
