package export

import (
	"encoding/csv"
	"strings"

	"rankstep/replay/history"
	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/wording"
)

func writeCSV(out *stream, p *part) {
	out.text("step,rank,action,start,end,bytes,file,line,source,waiting,wait_state").end()
	writeAll(out, p.actions(), p.csvRows)
}

func (p *part) csvRows() func(*output, steppedAction) {
	tr := p.Trace()
	file, source := memo(csvPath), memo(func(s trace.SourcePosition) string { return csvPath(s.String()) })
	return func(out *output, action steppedAction) {
		ref := action.ref
		span, _ := p.Span(ref)
		name, line := tr.Line(ref)
		out.integer(int64(action.step)).text(",").integer(int64(ref.Rank)).text(",")
		out.text(report.Name(p.History, ref)).text(",")
		out.seconds(span.Start).text(",")
		if span.Ended {
			out.seconds(span.End)
		}
		out.text(",").integer(int64(p.bytes(ref))).text(",").text(file(name)).text(",").integer(int64(line))
		out.text(",").text(source(tr.Source(ref))).text(",").seconds(span.Met - span.Start).text(",")
		if span.State != history.NoWait {
			out.text(span.State.String())
		}
		out.end()
	}
}

// csvPath quotes a path. One that a spreadsheet would run as a formula gets "./" in front,
// which names the same file.
func csvPath(path string) string {
	path = wording.Printable(path)
	if strings.IndexAny(strings.TrimSpace(path), "=+-@") == 0 {
		path = "./" + path
	}
	var field strings.Builder
	_ = csv.NewWriter(&field).WriteAll([][]string{{path}}) // a Builder cannot fail
	return strings.TrimSuffix(field.String(), "\n")
}
