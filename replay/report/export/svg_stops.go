package export

import (
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// A stop is where a rank stays without having finished.
type stop struct {
	replay.Stuck
	mark legendEntry
}

var (
	failedMark  = legendEntry{name: "failed", colour: failureColour}
	crashedMark = legendEntry{name: "crashed", colour: crashColour}
	stuckMark   = legendEntry{name: "stuck", colour: failureColour}
)

// findStops lists the stops of the chosen ranks, those that may be a cause first. There are none unless the window
// reaches the end of the replay.
func (p *part) findStops(caption Caption) (stops []stop) {
	if p.to < p.Now() {
		return nil
	}
	failure := p.Failure()
	if failure != nil && failure.Reason != replay.Deadlock {
		stops = append(stops, stop{replay.Stuck{Action: caption.Report.Culprit(failure)}, failedMark})
	}
	for _, r := range p.ranks {
		if last := (trace.Ref{Rank: r, Index: p.Trace().Len(r) - 1}); last.Index >= 0 && new(p.Trace().Action(last)).Dies() {
			stops = append(stops, stop{replay.Stuck{Action: last}, crashedMark})
		}
	}
	if failure != nil && failure.Reason == replay.Deadlock {
		for _, s := range failure.Stuck {
			stops = append(stops, stop{s, stuckMark})
		}
	}
	return slices.DeleteFunc(stops, func(s stop) bool { return !p.chosen[s.Action.Rank] })
}

// drawStops marks each row with its first stop, right of the time axis, and describes that where there is room.
func (p *picture) drawStops(caption Caption) {
	f := font{18, "", "start"}
	var marked, described [maxRows]bool
	for _, s := range p.stops {
		row := p.rowOf[s.Action.Rank]
		if marked[row] {
			continue
		}
		marked[row], f.colour = true, s.mark.colour
		if !slices.Contains(p.legend, s.mark) {
			p.legend = append(p.legend, s.mark)
		}
		p.rect(point{p.right + 4, p.y(row, 0)}, point{p.right + 20, p.y(row, 1)}, s.mark.colour)
		reach := p.rowsPerText(f) - 1
		if slices.Contains(described[max(row-reach, 0):min(row+reach+1, maxRows)], true) {
			continue
		}
		described[row] = true
		lines := p.describeStop(s, caption)
		if reach > 0 || p.grouped() {
			lines[0] = rankset.Named(s.Action.Rank) + ": " + lines[0]
		}
		if p.pitch < 2.6*f.size {
			lines = []string{strings.Join(lines, " ")}
		}
		for i, line := range lines {
			y := p.y(row, 0.5) + 1.15*f.size*(float64(i)-float64(len(lines)-1)/2)
			p.text(point{p.right + 28, y}, f, f.cut(line, pictureWidth-p.right-28))
		}
	}
}

// describeStop is one or two lines, such as "recv at halo.c:36" and "waits for rank 2".
func (p *part) describeStop(s stop, caption Caption) []string {
	ref, tr := s.Action, p.Trace()
	if s.mark == crashedMark {
		return []string{tr.Summary(ref) + " at " + tr.Where(ref)}
	}
	lines := []string{"the end of its trace"}
	if span, _ := p.Span(ref); ref.Index >= 0 && ref.Index < tr.Len(ref.Rank) && (!span.Ended || s.mark == failedMark) {
		lines[0] = report.Name(p.History, ref) + " at " + tr.Where(ref)
	}
	if s.mark == stuckMark && caption.WaitsFor != nil {
		if awaited := caption.WaitsFor(s.Stuck); len(awaited) > 0 {
			lines = append(lines, "waits for "+rankset.Named(awaited...))
		}
	}
	return lines
}
