package full

import (
	"fmt"

	"rankstep/trace"
)

// A rankState is what the lines of a rank so far mean for those that follow.
type rankState struct {
	// The requests are in a list by their ids if those are small, as they are where a program reuses its names.
	few      []request
	many     map[trace.RequestID]request
	location trace.Word // of the next line, or 0
	ended    ending
	threaded bool
	cut      bool
}

type ending uint8

const (
	running ending = iota
	stuck
	ended
)

// A request is what a name holds. The zero value is nothing.
type request struct {
	start      step // if it is persistent
	persistent bool
	active     bool
	cancelling bool            // a cancel has named it, so that its completing at all is an observation
	index      trace.Index     // of the action that posted it
	details    trace.DetailsID // of that action, or onlyName
}

// onlyName stands for details that hold nothing but the name of their request.
const onlyName = ^trace.DetailsID(0)

const fewRequests = 64

func (s *rankState) request(id trace.RequestID) request {
	if int(id) < len(s.few) {
		return s.few[id]
	}
	return s.many[id]
}

func (s *rankState) setRequest(id trace.RequestID, r request) {
	switch {
	case id < fewRequests:
		for int(id) >= len(s.few) {
			s.few = append(s.few, request{})
		}
		s.few[id] = r
	case !r.active && !r.persistent:
		delete(s.many, id)
	case s.many == nil:
		s.many = map[trace.RequestID]request{id: r}
	default:
		s.many[id] = r
	}
}

// An observation is a status in a wait, with the details that it last gave to the action that posted the request.
type observation struct {
	trace.Status
	before, after trace.DetailsID
}

// A message is the name that a rank's matched probe has given.
type message struct {
	rank trace.Rank
	id   trace.RequestID
}

// link adds a line to a rank, and ties it to the earlier lines that it refers to.
func (c *collector) link(rank trace.Rank, l *line) {
	state := &c.states[rank]
	if l.location {
		c.add(rank, l.step)
		state.location = l.word
		return
	}
	c.checkOrder(rank, l)
	s := l.step
	switch {
	case c.parser.fault != nil:
		return
	case isStart(l.kind):
		c.start(rank, l)
		return
	case l.message != trace.NullRequest && !l.kind.IsProbe():
		c.receiveMessage(rank, l)
		return
	}
	index := c.add(rank, s)
	switch {
	case index < 0:
	case l.message != trace.NullRequest && l.outcome != trace.NotDone:
		c.messages[message{rank, l.message}] = index
	case len(l.requests) == 0:
	case l.kind.PostsRequest():
		if l.plain {
			s.details = onlyName
		}
		state.setRequest(l.requests[0], request{active: true, index: index, details: s.details})
	case isInit(l.kind):
		state.setRequest(l.requests[0], request{start: l.persistentAction, persistent: true})
	case l.kind == trace.Cancel:
		r := state.request(l.requests[0])
		r.cancelling = r.active
		state.setRequest(l.requests[0], r)
	case l.kind == trace.RequestFree:
		state.setRequest(l.requests[0], request{})
	case l.outcome == trace.Unobserved && (l.kind == trace.Wait || l.kind == trace.Waitall):
		for _, id := range l.requests {
			state.complete(id)
		}
	default:
		for i := range l.statuses {
			c.observe(rank, &l.statuses[i])
		}
	}
}

// checkOrder refuses a line that cannot follow those before it.
func (c *collector) checkOrder(rank trace.Rank, l *line) {
	state, p := &c.states[rank], c.parser
	state.threaded = state.threaded || l.threaded
	switch {
	case state.ended == ended:
		p.fail("next action", "no line after the rank's end", []byte(l.kind.String()), "")
	case state.ended == stuck && l.kind != trace.End && !state.threaded:
		p.fail("next action", "only end after a call that is stuck", []byte(l.kind.String()), "")
	case rank == c.guess.Rank && c.IsRank(rank) && c.Len(rank) == c.guess.Index:
		p.fail("req", "req= and the names of its requests", nil,
			"More requests are pending than the line completes, and a full trace leaves nothing to a guess.")
	case l.kind == trace.End:
		state.ended = ended
	case l.outcome == trace.Stuck:
		state.ended = stuck
	}
}

// complete makes a name hold no active request, and returns what it held.
func (s *rankState) complete(id trace.RequestID) request {
	r := s.request(id)
	if r.active {
		s.setRequest(id, request{start: r.start, persistent: r.persistent})
	}
	return r
}

// observe completes a request, and copies what the run observed of it to the action that posted it.
func (c *collector) observe(rank trace.Rank, o *observation) {
	r := c.states[rank].complete(o.Request)
	seen := o.Source != trace.AnySource || o.Tag != trace.AnyTag || o.Bytes >= 0 || r.cancelling && !o.Cancelled
	if !r.active || !seen && !o.Cancelled {
		return
	}
	ref := trace.Ref{Rank: rank, Index: r.index}
	if o.before != r.details {
		d := trace.Details{Requests: []trace.RequestID{o.Request}}
		if r.details != onlyName {
			d = c.detailsAt(ref)
		}
		if seen {
			d.Statuses = []trace.Status{o.Status}
		}
		d.Cancelled = o.Cancelled
		o.before, o.after = r.details, c.PackDetails(&d)
	}
	c.SetDetails(ref, o.after)
}

func (c *collector) detailsAt(ref trace.Ref) trace.Details {
	a := c.Action(ref)
	return *a.Details()
}

// start adds an action for each persistent request that a line names.
func (c *collector) start(rank trace.Rank, l *line) {
	state := &c.states[rank]
	location := state.location
	for i, id := range l.requests {
		r := state.request(id)
		s := r.start
		if !r.persistent {
			s = step{word: c.Pack(&trace.Action{Kind: trace.Start, Send: trace.NoSide, Recv: trace.NoSide})}
		}
		if !r.persistent || !l.plain {
			s.details = c.startDetails(l, i, r)
		}
		if i > 0 && location != 0 {
			c.add(rank, step{word: location})
		}
		index := c.add(rank, s)
		if r.persistent && index >= 0 {
			r.active, r.index, r.details = true, index, s.details
			state.setRequest(id, r)
		}
	}
}

// startDetails are the details of the i-th start of a line. Its last has the line's results.
func (c *collector) startDetails(l *line, i int, r request) trace.DetailsID {
	whole := c.UnpackDetails(l.details)
	d := trace.Details{Requests: l.requests[i : i+1], Thread: whole.Thread}
	if i == len(l.requests)-1 {
		d.Outcome, d.Error = whole.Outcome, whole.Error
	}
	switch id := l.requests[i]; {
	case r.persistent:
		made := c.UnpackDetails(r.start.details)
		d.Mode, d.SendAddress, d.RecvAddress = made.Mode, made.SendAddress, made.RecvAddress
	case id != trace.NullRequest:
		d.Bad = []trace.BadArgument{{Key: "req", Value: c.parser.requests.list.Name(id)}}
	case len(whole.Bad) > 0:
		d.Bad = whole.Bad
	default:
		d.Bad = []trace.BadArgument{{Key: "req", Value: "null"}}
	}
	return c.PackDetails(&d)
}

// receiveMessage adds an mrecv or imrecv, with the envelope of its probe. The two share what the run observed.
func (c *collector) receiveMessage(rank trace.Rank, l *line) {
	index, probed := c.messages[message{rank, l.message}]
	if !probed {
		c.parser.fail("msg", fmt.Sprintf("a message that an mprobe or improbe of rank %d has set aside", rank),
			[]byte(c.parser.requests.list.Name(l.message)), "A message is received once.")
		return
	}
	delete(c.messages, message{rank, l.message})
	ref := trace.Ref{Rank: rank, Index: c.add(rank, l.step)}
	if ref.Index < 0 {
		return
	}
	probeRef := trace.Ref{Rank: rank, Index: index}
	a, probe := c.Action(ref), c.Action(probeRef)
	a.Recv.Peer, a.Recv.Tag = probe.Recv.Peer, probe.Recv.Tag
	c.Replace(ref, &a)
	c.SetComm(ref, probe.Comm)
	d, probeDetails := *a.Details(), *probe.Details()
	if len(d.Statuses) == 0 {
		d.Statuses = probeDetails.Statuses
	} else if len(probeDetails.Statuses) == 0 {
		probeDetails.Statuses = d.Statuses
		c.SetDetails(probeRef, c.PackDetails(&probeDetails))
	}
	details := c.PackDetails(&d)
	c.SetDetails(ref, details)
	if len(l.requests) > 0 {
		c.states[rank].setRequest(l.requests[0], request{active: true, index: ref.Index, details: details})
	}
}
