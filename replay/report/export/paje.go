package export

import (
	"fmt"
	"strings"

	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// pajeEvent is the number by which a line names its event.
type pajeEvent uint8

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
	defineLinkType: {"PajeDefineLinkType", "Alias string", "Type string",
		"StartContainerType string", "EndContainerType string", "Name string"},
	defineEntityValue: {"PajeDefineEntityValue", "Alias string", "Type string", "Name string", "Color color"},
	createContainer: {"PajeCreateContainer", "Time date", "Alias string",
		"Type string", "Container string", "Name string"},
	destroyContainer: {"PajeDestroyContainer", "Time date", "Type string", "Name string"},
	pushState:        {"PajePushState", "Time date", "Type string", "Container string", "Value string"},
	popState:         {"PajePopState", "Time date", "Type string", "Container string"},
	startLink: {"PajeStartLink", "Time date", "Type string", "Container string",
		"Value string", "StartContainer string", "Key string", "Size double"},
	endLink: {"PajeEndLink", "Time date", "Type string", "Container string",
		"Value string", "EndContainer string", "Key string"},
}

// writePaje writes a container for each rank, a state for each action and a link for each message.
// The types have the names that SimGrid gives them, so that scripts for its traces work.
func writePaje(out *stream, p *part) {
	definePaje(&out.output, p.Trace())
	for _, r := range p.ranks {
		out.event(createContainer, p.from).text(" r").integer(int64(r)).text(" P 0 rank-").integer(int64(r)).end()
	}
	writeAll(out, p.entries, func() func(*output, entry) { return p.writeEntry })
	for _, r := range p.ranks {
		// pj_dump leaves out states that begin at the file's last instant, as a finalize does.
		out.event(destroyContainer, p.to+1e-9).text(" P r").integer(int64(r)).end()
	}
}

func definePaje(out *output, tr *trace.Trace) {
	for id, definition := range pajeEvents {
		out.text("%EventDef " + definition[0] + " ").integer(int64(id)).end()
		for _, field := range definition[1:] {
			out.text("%\t" + field).end()
		}
		out.text("%EndEventDef").end()
	}
	line := func(event pajeEvent, fields string) { out.integer(int64(event)).text(" " + fields).end() }
	value := func(name, colour string) { line(defineEntityValue, fmt.Sprintf("%s S %[1]s %q", name, colour)) }
	line(defineContainerType, "P 0 MPI")
	line(defineStateType, "S P MPI_STATE")
	line(defineLinkType, "L 0 P P MPI_LINK")
	for kind := range trace.Kind(trace.Kinds) {
		if tr.Has(kind) {
			value(kind.String(), colourOf(kind))
		}
	}
	for _, form := range trace.SpecialSpellings {
		if tr.Full() && tr.Has(form.Kind) && strings.HasSuffix(form.Name, "alltoallw") {
			value(form.Name, colourOf(form.Kind))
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
	case k.IsCompletion() || k.IsProbe():
		return "0.8 0.2 0.2"
	case k.IsCollective():
		return "0.9 0.6 0.1"
	}
	return "0.6 0.6 0.6"
}

func (o *output) event(event pajeEvent, t unit.Seconds) *output {
	return o.integer(int64(event)).text(" ").seconds(t)
}

func (p *part) writeEntry(out *output, e entry) {
	out.event(e.event, e.time)
	switch e.event {
	case pushState:
		out.text(" S r").integer(int64(e.ref.Rank)).text(" ").text(report.Name(p.History, e.ref))
	case popState:
		out.text(" S r").integer(int64(e.ref.Rank))
	case startLink:
		out.text(" L 0 PTP r").integer(int64(e.ref.Rank)).text(" ").integer(e.order)
		out.text(" ").integer(int64(p.bytes(e.ref)))
	case endLink:
		out.text(" L 0 PTP r").integer(int64(e.ref.Rank)).text(" ").integer(e.order)
	}
	out.end()
}

// entry is an event of a state or a link.
type entry struct {
	event pajeEvent
	time  unit.Seconds
	ref   trace.Ref
	// order is the step of its action, which is also the key of a link.
	order int64
}

// closingOrder puts a closing after every action of its instant.
const closingOrder = 1 << 62

// entries yields the entries in order of time, as Paje requires. Future ones wait in a heap, except
// that the end of an action is written together with the start of its rank's next action.
func (p *part) entries(yield func(entry) bool) {
	var later entryHeap
	wanted := true
	emit := func(e entry) { wanted = wanted && yield(e) }
	catchUp := func(t unit.Seconds, order int64) {
		for len(later) > 0 && later[0].before(&entry{time: t, order: order}) {
			emit(later.take())
		}
	}
	for ref, span := range p.closings() {
		later.put(entry{pushState, span.Start, ref, closingOrder})
		later.put(entry{popState, span.End, ref, closingOrder + 1})
	}
	open := make([]bool, len(p.chosen))
	for action := range p.actions() {
		ref, order := action.ref, int64(action.step)
		start, _ := p.Start(ref)
		start = max(start, p.from)
		catchUp(start, order)
		if open[ref.Rank] {
			emit(entry{popState, start, ref, order})
		}
		emit(entry{pushState, start, ref, order})
		end, _ := p.End(ref)
		open[ref.Rank] = ref.Index+1 < p.Started(ref.Rank) && end <= p.to
		if !open[ref.Rank] {
			later.put(entry{popState, p.clipped(ref).End, ref, order})
		}
		if m, ok := p.message(ref); ok {
			emit(entry{startLink, m.Sent, ref, order})
			later.put(entry{endLink, m.Received, m.Receive, order})
		}
		if !wanted {
			return
		}
	}
	catchUp(p.to, closingOrder+2)
}

func (e *entry) before(f *entry) bool {
	return e.time < f.time || e.time == f.time && e.order < f.order
}

// entryHeap has the earliest entry first. With container/heap, the export is about a tenth slower.
type entryHeap []entry

func (a *entryHeap) put(e entry) {
	*a = append(*a, e)
	a.raise(len(*a)-1, e)
}

// raise puts an entry in the gap at i, or above it.
func (a entryHeap) raise(i int, e entry) {
	for ; i > 0 && e.before(&a[(i-1)/2]); i = (i - 1) / 2 {
		a[i] = a[(i-1)/2]
	}
	a[i] = e
}

func (a *entryHeap) take() entry {
	heap, last := *a, len(*a)-1
	first, gap := heap[0], 0
	for child := 1; child < last; child = 2*gap + 1 {
		if heap[child+1].before(&heap[child]) && child+1 < last {
			child++
		}
		heap[gap], gap = heap[child], child
	}
	heap.raise(gap, heap[last])
	*a = heap[:last]
	return first
}
