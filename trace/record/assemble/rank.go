package assemble

import (
	"cmp"

	"rankstep/trace"
	"rankstep/trace/full/write"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// A rankWriter writes the lines of one rank.
type rankWriter struct {
	*piece
	*handles
	names        names
	requests     requests
	messages     map[int64]trace.RequestID // that matched probes have set aside, by handle
	requestNames namePool
	messageNames namePool
	locations    locations
	ending       ending
	live         liveObjects
	inquiry      inquiry
	memory       memory
	initialized  bool
	simulated    bool
	commits      map[*dataType]int
	// flops and seconds are what the rank has spent since its last line.
	flops, seconds float64
	ownSeconds     float64      // of the call that is being written
	time           trace.Action // the last compute or sleep
	err            error

	line
	buffers [2]sideBuffers
}

// A line is what is known of the call that is being written.
type line struct {
	f       *function
	c       *journal.Call
	action  trace.Action
	details trace.Details
	// comm is nil if the call has none, or an invalid one.
	comm *membership
	// faulted is set if MPI rejected an argument of the call, or crashed in it. Only then is an unknown handle wrong.
	faulted bool
	// died is set if the process exited or got a signal.
	died bool
	// unsupported is set if the call's own action would misrepresent it.
	unsupported bool
	wildcards   wildcards
	// forgotten is the request of a call for which MPI gave MPI_REQUEST_NULL.
	forgotten trace.RequestID
}

func newRankWriter(p *piece, rank trace.Rank) *rankWriter {
	return &rankWriter{
		piece: p, handles: newHandles(p.objects, rank), names: names{objects: p.objects},
		requests:     requests{byHandle: map[int64]*requestQueue{}, byAddress: map[int64]*request{}},
		commits:      map[*dataType]int{},
		messages:     map[int64]trace.RequestID{},
		requestNames: namePool{first: firstRequestID}, messageNames: namePool{first: firstMessageID},
		locations: locations{lines: map[uint64][]byte{}}, live: liveObjects{},
		memory: memory{watched: map[journal.Watch]watchedSend{}},
	}
}

func (w *rankWriter) writeCall(r *journal.Reader, c *journal.Call) error {
	w.learnConstants(r.Constants)
	w.summary.Calls += max(c.FailedPolls, 1)
	w.flops, w.seconds = w.flops+c.Flops, w.seconds+c.Seconds
	w.ownSeconds = c.OwnSeconds
	defer func() { w.seconds += w.ownSeconds }() // unless the call's line has taken them
	w.locations.modules, w.simulated = r.Modules, r.Header.Simulated
	w.begin(c)
	w.readOutcome(&r.Header)
	w.followLifetime(r.Constants)
	w.readComm()
	w.findInvalid()
	switch k := w.f.kind; {
	case w.unsupported && w.isInquiry():
		w.memory.inquires = w.memory.inquires || w.succeeded()
		w.inquiry = inquiry{pending: true, complete: w.inquiry.complete || w.succeeded(), caller: c.Caller}
		return w.err
	case w.unsupported:
		w.track(c)
	case k.UsesWindow():
		w.windowCall()
	case k.IsConstructor():
		w.constructor()
	case w.f.roles[mpi.Requests]:
		w.useRequests()
		return w.err
	case k.IsCollective():
		w.collective()
		w.track(c)
	case k >= trace.SendInit:
		w.pointToPoint()
	default:
		w.local()
		w.track(c)
	}
	w.findNullBuffers()
	w.makeRequest()
	w.writeLine()
	w.writeForgotten()
	return w.err
}

func (w *rankWriter) begin(c *journal.Call) {
	w.f, w.c = &functions[c.Function.ID], c
	w.comm, w.faulted, w.unsupported, w.wildcards = nil, false, w.f.kind == trace.Unsupported, wildcards{}
	w.action.Reset(w.f.kind, w.rank)
	d := &w.details
	*d = trace.Details{Requests: d.Requests[:0], Statuses: d.Statuses[:0], Bad: d.Bad[:0], Mode: w.f.mode}
	if c.Overlapped {
		d.Thread = int32(max(c.Thread, 1))
	}
	if c.FailedPolls > 0 {
		d.Outcome, d.Polls = trace.NotDone, c.FailedPolls
	}
}

// succeeded reports whether the call has results.
func (w *rankWriter) succeeded() bool { return w.c.Returned && w.c.Error == 0 && w.c.FailedPolls == 0 }

// reject keeps an argument that MPI rejects.
func (w *rankWriter) reject(key, value string) {
	w.details.Bad = append(w.details.Bad, trace.BadArgument{Key: key, Value: value})
}

// rejectHandle deals with a handle that stands for nothing, and that last stood for freed, if that is not "". If MPI
// took it, it was made where the recorder does not see, as in a callback or by an unsupported call.
func (w *rankWriter) rejectHandle(key, freed string) {
	switch {
	case !w.faulted:
		w.unsupported = true
	case freed != "":
		w.reject(key, "freed:"+freed)
	default:
		w.reject(key, "unknown")
	}
}

// readComm finds the call's communicator, or that of its window.
func (w *rankWriter) readComm() {
	var m *membership
	switch f := w.f; {
	case f.roles[mpi.Win], f.roles[mpi.WinVar]:
		m = w.findWindow()
	case f.kind == trace.Skipped, !f.roles[mpi.Comm] && !f.roles[mpi.CommVar]:
	default:
		role := f.either(mpi.Comm, mpi.CommVar)
		m = w.comms[w.c.Number(role)]
		switch {
		case m.isLive(), f.kind == trace.Abort:
		case w.c.Number(role) == w.commNull, w.c.IsNull(role):
			w.reject("comm", "null")
		case m != nil:
			w.rejectHandle("comm", m.name)
		default:
			w.rejectHandle("comm", "")
		}
	}
	if m.isLive() {
		w.comm, w.action.Comm, w.action.Self = m, m.id, m.self
	}
}

// local reads a call that involves no other rank.
func (w *rankWriter) local() {
	switch w.f.kind {
	case trace.Abort:
		w.details.Exit.Status = int32(w.c.Number(mpi.Code))
	case trace.TypeCommit, trace.TypeFree:
		w.setType(&w.action.Send, "type", w.c.Number(mpi.TypeVar))
		if w.unsupported && w.succeeded() {
			w.action.Kind, w.unsupported = trace.Skipped, false
		}
	case trace.Skipped:
		w.unsupported = !w.succeeded()
	}
}

func (w *rankWriter) constructor() {
	d := &w.details
	if w.f.roles[mpi.Color] {
		color := w.c.Number(mpi.Color)
		d.Split = trace.Split{Known: true, Color: int32(color), Key: int32(w.c.Number(mpi.Key))}
		if color == w.undefined {
			d.Split.Color = trace.NoColor
		} else if color < 0 {
			d.Split.Color = trace.NoColor
			w.reject("color", decimal(color))
		}
	}
	made := w.track(w.c)
	switch handle, _ := splitNewComm(w.c.List(mpi.NewComm)); {
	case made != nil:
		d.New, w.comm = made.id, made
	case w.succeeded():
		w.unsupported = !w.f.roles[mpi.NewComm] || handle != w.commNull
	case w.f.kind == trace.IntercommCreate && len(d.Bad) == 0: // nothing tells whom it waits for
		w.unsupported = true
	}
}

// writeLine writes the call's line.
func (w *rankWriter) writeLine() {
	w.readBuffers()
	switch {
	case w.unsupported:
		w.writeUnsupported(w.details.Outcome, w.details.Error)
	case w.action.Kind != trace.Skipped:
		if w.action.Kind.TakesSeconds() && w.details.Error == "" {
			w.details.Seconds, w.ownSeconds = min(w.ownSeconds, trace.MaxAmount), 0
		}
		w.writeAllButLastPoll()
		w.writeAction(w.location(w.c.Caller), &w.action, &w.details)
	}
}

// writeAllButLastPoll leaves the last of some failed polls on a list of requests to a line of its own. A replay needs
// its seconds to tell whether a message comes sooner than in the run.
func (w *rankWriter) writeAllButLastPoll() {
	d, last := &w.details, w.c.LastSeconds
	if d.Polls > 1 && len(d.Requests) > 1 && 0 < last && last < d.Seconds {
		d.Polls, d.Seconds = d.Polls-1, d.Seconds-last
		w.writeAction(w.location(w.c.Caller), &w.action, d)
		d.Polls, d.Seconds = 1, last
	}
}

func (w *rankWriter) writeUnsupported(outcome trace.Outcome, class string) {
	d := trace.Details{Function: "MPI_" + w.f.Name, Thread: w.details.Thread, Error: class, Bad: w.ownInvalid()}
	if outcome == trace.Stuck {
		d.Outcome = trace.Stuck
	}
	w.writeAction(w.location(w.c.Caller), &trace.Action{Kind: trace.Unsupported}, &d)
}

// writeAction writes the time since the last line, a location line if there is one, and an action.
func (w *rankWriter) writeAction(location []byte, a *trace.Action, d *trace.Details) {
	if w.inquiry.pending {
		w.settleInquiry(a.Kind)
	}
	text := w.appendTime(w.out.AvailableBuffer(), trace.Compute, w.flops)
	text = append(w.appendTime(text, trace.Sleep, w.seconds), location...)
	_, err := w.out.Write(write.AppendAction(text, w.rank, a, d, &w.names))
	w.flops, w.seconds, w.err = 0, 0, cmp.Or(w.err, err)
}

var noDetails trace.Details

func (w *rankWriter) appendTime(text []byte, kind trace.Kind, amount float64) []byte {
	if amount > 0 {
		w.time.Kind, w.time.Amount = kind, min(amount, trace.MaxAmount)
		text = write.AppendAction(text, w.rank, &w.time, &noDetails, &w.names)
	}
	return text
}
