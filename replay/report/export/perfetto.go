package export

import (
	"encoding/json"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// perfetto writes Chrome's trace events. Each rank is a thread, each action a slice, its waiting
// a slice inside that, and each message a flow.
type perfetto struct {
	*part
	slices *layout
	out    *output
	quote  func(string) string
	source func(trace.SourcePosition) string
}

func newPerfetto(out *output, p *part, slices *layout) *perfetto {
	source := func(s trace.SourcePosition) string { return jsonString(s.String()) }
	return &perfetto{p, slices, out, memo(jsonString), memo(source)}
}

func writePerfetto(out *stream, p *part) {
	slices := layOut(p)
	w := newPerfetto(&out.output, p, slices)
	out.text(`{"displayTimeUnit":"ns","traceEvents":[`).end()
	out.text(`{"ph":"M","pid":1,"name":"process_name","args":{"name":`).text(w.quote(p.Trace().Name())).text(`}}`)
	for _, r := range p.ranks {
		w.event("M", r, "thread_name").text(`,"args":{"name":"rank `).integer(int64(r)).text(`"}}`)
		w.event("M", r, "thread_sort_index").text(`,"args":{"sort_index":`).integer(int64(r)).text(`}}`)
	}
	writeAll(out, p.actions(), func() func(*output, steppedAction) {
		w := newPerfetto(nil, p, slices)
		return func(out *output, action steppedAction) {
			w.out = out
			w.action(action.step, action.ref)
		}
	})
	for _, r := range p.ranks {
		if ref := p.Closing(r); slices.has(ref) {
			span := p.clipped(ref)
			s := slices.of(ref, span)
			w.slice(r, report.ClosingName, "action", s.start, s.end).text(`}`)
			w.inside(ref, span, s)
		}
	}
	out.end()
	out.text("]}").end()
}

func (w *perfetto) action(step replay.Step, ref trace.Ref) {
	out, span := w.out, w.clipped(ref)
	file, line := w.Trace().Line(ref)
	s := w.slices.of(ref, span)
	w.slice(ref.Rank, report.Name(w.History, ref), "action", s.start, s.end)
	out.text(`,"args":{"step":`).integer(int64(step)).text(`,"bytes":`).integer(int64(w.bytes(ref)))
	out.text(`,"file":`).text(w.quote(file)).text(`,"line":`).integer(int64(line))
	if source := w.Trace().Source(ref); source.File != "" {
		out.text(`,"source":`).text(w.source(source))
	}
	out.text(`}}`)
	w.inside(ref, span, s)
	if m, ok := w.message(ref); ok && w.slices.has(m.Completer) {
		w.flow(step, m, s.start)
	}
}

func jsonString(s string) string {
	quoted, _ := json.Marshal(s) // a string always can be
	return wording.PrintableJSON(string(quoted))
}

// event ends the line of the event before, and opens another. Threads count from 1, since Perfetto
// takes a thread id of 0 for the id of the process.
func (w *perfetto) event(phase string, rank trace.Rank, name string) *output {
	w.out.text(",").end()
	w.out.text(`{"ph":"`).text(phase).text(`","pid":1,"tid":`).integer(int64(rank) + 1)
	return w.out.text(`,"name":"`).text(name).text(`"`)
}

func (w *perfetto) time(key string, t nanoseconds) *output {
	return w.out.text(`,"`).text(key).text(`":`).thousandths(float64(t))
}

func (w *perfetto) slice(rank trace.Rank, name, category string, from, to nanoseconds) *output {
	w.event("X", rank, name).text(`,"cat":"`).text(category).text(`"`)
	w.time("ts", from)
	return w.time("dur", to-from)
}

// inside writes the slices within that of an action: its waiting, and the arrival of its messages.
func (w *perfetto) inside(ref trace.Ref, span history.Span, s slice) {
	if met := rounded(span.Met); met > s.start {
		w.slice(ref.Rank, span.State.String(), "wait", s.start, met)
		if wait := w.Wait(ref); wait.State != history.NoWait {
			w.out.text(`,"args":{"for rank":`).integer(int64(wait.For.Rank)).text(`}`)
		}
		w.out.text(`}`)
	}
	// Perfetto points an arrow at whichever of its two slices starts later, so the head needs one of its own.
	if s.receives && s.arrival() > s.start {
		w.slice(ref.Rank, "arrival", "message", s.arrival(), s.end).text(`}`)
	}
}

// flow draws an arrow. Each end binds to the innermost slice at its time.
func (w *perfetto) flow(id replay.Step, m timeline.Message, sent nanoseconds) {
	w.event("s", m.Send.Rank, "message").text(`,"cat":"message","id":`).integer(int64(id))
	w.time("ts", sent).text(`}`)
	w.event("f", m.Receive.Rank, "message").text(`,"cat":"message","bp":"e","id":`).integer(int64(id))
	w.time("ts", w.slices.of(m.Completer, w.clipped(m.Completer)).arrival()).text(`}`)
}
