package export

import (
	"encoding/json"
	"math"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/replay/report/timeline"
	"rankstep/replay/unit"
	"rankstep/trace"
)

// perfetto writes Chrome's trace events. Each rank is a thread, each action a slice, its waiting
// a slice inside that, and each message a flow.
type perfetto struct {
	*part
	out    *output
	quote  func(string) string
	source func(trace.SourcePosition) string
}

func newPerfetto(out *output, p *part) *perfetto {
	return &perfetto{p, out, memo(jsonString), memo(func(s trace.SourcePosition) string { return jsonString(s.String()) })}
}

func writePerfetto(out *stream, p *part) {
	w := newPerfetto(&out.output, p)
	out.text(`{"displayTimeUnit":"ns","traceEvents":[`).end()
	out.text(`{"ph":"M","pid":1,"name":"process_name","args":{"name":`).text(w.quote(p.Trace().Name())).text(`}}`)
	for _, r := range p.ranks {
		w.event("M", r, "thread_name").text(`,"args":{"name":"rank `).integer(int64(r)).text(`"}}`)
		w.event("M", r, "thread_sort_index").text(`,"args":{"sort_index":`).integer(int64(r)).text(`}}`)
	}
	writeAll(out, p.actions(), func() func(*output, stepped) {
		w := newPerfetto(nil, p)
		return func(out *output, action stepped) {
			w.out = out
			w.action(action.step, action.ref)
		}
	})
	for ref, span := range p.closings() {
		w.slice(ref.Rank, report.ClosingName, "action", span.Start, span.End).text(`}`)
		w.waiting(ref, span)
	}
	out.end()
	out.text("]}").end()
}

func (w *perfetto) action(step replay.Step, ref trace.Ref) {
	out, span := w.out, w.clipped(ref)
	file, line := w.Trace().Line(ref)
	w.slice(ref.Rank, report.Name(w.History, ref), "action", span.Start, span.End)
	out.text(`,"args":{"step":`).integer(int64(step)).text(`,"bytes":`).integer(int64(w.bytes(ref)))
	out.text(`,"file":`).text(w.quote(file)).text(`,"line":`).integer(int64(line))
	if s := w.Trace().Source(ref); s.File != "" {
		out.text(`,"source":`).text(w.source(s))
	}
	out.text(`}}`)
	w.waiting(ref, span)
	if m, ok := w.message(ref); ok {
		w.flow(step, m)
	}
}

func jsonString(s string) string {
	quoted, _ := json.Marshal(s) // a string always can be
	return string(quoted)
}

// event ends the line of the event before, and opens another.
func (w *perfetto) event(phase string, rank trace.Rank, name string) *output {
	w.out.text(",").end()
	return w.out.text(`{"ph":"`).text(phase).text(`","pid":1,"tid":`).integer(int64(rank)).text(`,"name":"`).text(name).text(`"`)
}

// nanoseconds is the grid of all times. Rounding ends, not durations, keeps neighbours from overlapping.
type nanoseconds float64

func rounded(t unit.Seconds) nanoseconds { return nanoseconds(math.Round(float64(t) * 1e9)) }

func (w *perfetto) time(key string, t nanoseconds) *output {
	return w.out.text(`,"`).text(key).text(`":`).thousandths(float64(t))
}

func (w *perfetto) slice(rank trace.Rank, name, category string, from, to unit.Seconds) *output {
	w.event("X", rank, name).text(`,"cat":"`).text(category).text(`"`)
	w.time("ts", rounded(from))
	return w.time("dur", rounded(to)-rounded(from))
}

func (w *perfetto) waiting(ref trace.Ref, span history.Span) {
	if span.Met == span.Start {
		return
	}
	w.slice(ref.Rank, span.State.String(), "wait", span.Start, span.Met)
	if wait := w.Wait(ref); wait.State != history.NoWait {
		w.out.text(`,"args":{"for rank":`).integer(int64(wait.For.Rank)).text(`}`)
	}
	w.out.text(`}`)
}

// flow draws an arrow. Each end binds to the slice around its time, so the head lies just
// inside the action that received the message.
func (w *perfetto) flow(id replay.Step, m timeline.Message) {
	began, _ := w.Start(m.Completer)
	w.event("s", m.Send.Rank, "message").text(`,"cat":"message","id":`).integer(int64(id))
	w.time("ts", rounded(m.Sent)).text(`}`)
	w.event("f", m.Receive.Rank, "message").text(`,"cat":"message","bp":"e","id":`).integer(int64(id))
	w.time("ts", max(rounded(m.Received)-1, rounded(began), rounded(m.Sent))).text(`}`)
}
