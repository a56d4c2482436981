package export

import (
	"container/heap"
	"fmt"

	"rankstep/replay/report"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// pajeEvent is the number by which a line names its event.
type pajeEvent int64

const (
	defineContainerType pajeEvent = iota
	defineStateType
	defineLinkType
	defineEntityValue
	createContainer
	destroyContainer
	pushState
	popState
	startLink
	endLink
)

// pajeEvents has each event's name, then its fields.
var pajeEvents = [...][]string{
	defineContainerType: {"PajeDefineContainerType", "Alias string", "Type string", "Name string"},
	defineStateType:     {"PajeDefineStateType", "Alias string", "Type string", "Name string"},
	defineLinkType:      {"PajeDefineLinkType", "Alias string", "Type string", "StartContainerType string", "EndContainerType string", "Name string"},
	defineEntityValue:   {"PajeDefineEntityValue", "Alias string", "Type string", "Name string", "Color color"},
	createContainer:     {"PajeCreateContainer", "Time date", "Alias string", "Type string", "Container string", "Name string"},
	destroyContainer:    {"PajeDestroyContainer", "Time date", "Type string", "Name string"},
	pushState:           {"PajePushState", "Time date", "Type string", "Container string", "Value string"},
	popState:            {"PajePopState", "Time date", "Type string", "Container string"},
	startLink:           {"PajeStartLink", "Time date", "Type string", "Container string", "Value string", "StartContainer string", "Key string", "Size double"},
	endLink:             {"PajeEndLink", "Time date", "Type string", "Container string", "Value string", "EndContainer string", "Key string"},
}

// paje writes a container for each rank, a state for each action and a link for each message.
// The types have the names that SimGrid gives them, so that scripts for its traces work.
type paje struct {
	*part
	out *output
	// Paje wants events in order of time, so those that lie ahead wait here.
	later agenda
}

func writePaje(out *output, p *part) {
	w := paje{part: p, out: out}
	w.define()
	for _, r := range p.ranks {
		w.event(createContainer, p.from).text(" r").integer(int64(r)).text(" P 0 rank-").integer(int64(r)).end()
	}
	for ref, span := range p.closings() {
		w.put(entry{event: pushState, time: span.Start, rank: ref.Rank, order: closingOrder})
		w.put(entry{event: popState, time: span.End, rank: ref.Rank, order: closingOrder})
	}
	for step, ref := range p.actions(out) {
		span := p.clipped(ref)
		w.catchUp(entry{time: span.Start, order: int64(step)})
		w.state(pushState, span.Start, ref.Rank).text(" ").text(report.Name(p.History, ref)).end()
		w.put(entry{event: popState, time: span.End, rank: ref.Rank, order: int64(step)})
		if m, ok := p.message(ref); ok {
			w.link(startLink, m.Sent, ref.Rank, int64(step)).text(" ").integer(int64(p.bytes(ref))).end()
			w.put(entry{event: endLink, time: m.Received, rank: m.Receive.Rank, order: int64(step)})
		}
	}
	w.catchUp(entry{time: p.to, order: closingOrder + 1})
	for _, r := range p.ranks {
		// pj_dump leaves out states that begin at the file's last instant, as a finalize does.
		w.event(destroyContainer, p.to+1e-9).text(" P r").integer(int64(r)).end()
	}
}

func (w *paje) define() {
	for id, definition := range pajeEvents {
		w.out.text("%EventDef " + definition[0] + " ").integer(int64(id)).end()
		for _, field := range definition[1:] {
			w.out.text("%\t" + field).end()
		}
		w.out.text("%EndEventDef").end()
	}
	line := func(event pajeEvent, fields string) { w.out.integer(int64(event)).text(" " + fields).end() }
	value := func(name, colour string) { line(defineEntityValue, fmt.Sprintf("%s S %[1]s %q", name, colour)) }
	line(defineContainerType, "P 0 MPI")
	line(defineStateType, "S P MPI_STATE")
	line(defineLinkType, "L 0 P P MPI_LINK")
	for kind := range trace.Kind(trace.Kinds) {
		if w.Trace().Has(kind) {
			value(kind.String(), colourOf(kind))
		}
	}
	value(report.ClosingName, colourOf(trace.Waitall))
}

func colourOf(k trace.Kind) string {
	switch {
	case k == trace.Compute || k == trace.Sleep:
		return "0.2 0.6 0.3"
	case k.IsPointToPoint() || k.IsOneSided():
		return "0.2 0.4 0.8"
	case k.IsCompletion():
		return "0.8 0.2 0.2"
	case k.IsCollective():
		return "0.9 0.6 0.1"
	}
	return "0.6 0.6 0.6"
}

func (w *paje) event(event pajeEvent, t unit.Seconds) *output {
	return w.out.integer(int64(event)).text(" ").seconds(t)
}

func (w *paje) state(event pajeEvent, t unit.Seconds, rank trace.Rank) *output {
	return w.event(event, t).text(" S r").integer(int64(rank))
}

func (w *paje) link(event pajeEvent, t unit.Seconds, rank trace.Rank, key int64) *output {
	return w.event(event, t).text(" L 0 PTP r").integer(int64(rank)).text(" ").integer(key)
}

// entry is an event that lies ahead.
type entry struct {
	time unit.Seconds
	// order is the step of its action, which is also the key of a link.
	order int64
	event pajeEvent
	rank  trace.Rank
}

// closingOrder puts a closing after every action of its instant.
const closingOrder = 1 << 62

func (e entry) before(f entry) bool {
	return e.time < f.time || e.time == f.time && e.order < f.order
}

func (w *paje) put(e entry) { heap.Push(&w.later, e) }

// catchUp writes the entries that come before another.
func (w *paje) catchUp(next entry) {
	for len(w.later) > 0 && w.later[0].before(next) {
		switch e := heap.Pop(&w.later).(entry); e.event {
		case endLink:
			w.link(endLink, e.time, e.rank, e.order).end()
		case pushState:
			w.state(pushState, e.time, e.rank).text(" " + report.ClosingName).end()
		default:
			w.state(popState, e.time, e.rank).end()
		}
	}
}

// agenda is a heap of entries.
type agenda []entry

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].before(a[j]) }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(e any)        { *a = append(*a, e.(entry)) }

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
