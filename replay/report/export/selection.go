package export

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/report/timeline"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
)

// Selection is what to export. The zero value is everything.
type Selection struct {
	// From and To choose the actions that run at some time between them. A To of 0 is the end.
	From, To unit.Seconds
	Ranks    rankset.Set
}

// part is a selection applied to a history.
type part struct {
	*history.History
	from, to unit.Seconds
	ranks    []trace.Rank
	chosen   []bool // by rank
}

func newPart(h *history.History, s Selection) (*part, error) {
	p := &part{History: h, from: s.From, to: h.Now(), chosen: make([]bool, h.Trace().Ranks())}
	switch {
	case !(s.From >= 0) || s.To != 0 && !(s.To >= s.From):
		return nil, fmt.Errorf("there is no time from %v to %v", s.From, s.To)
	case s.From > h.Now():
		return nil, fmt.Errorf("the window begins at %v, but the replay ends at %v", s.From, h.Now())
	case s.To != 0:
		p.to = min(p.to, s.To)
	}
	var err error
	p.ranks, err = s.Ranks.Ranks(len(p.chosen))
	for _, r := range p.ranks {
		p.chosen[r] = true
	}
	return p, err
}

// steppedAction is an action with its step.
type steppedAction struct {
	step replay.Step
	ref  trace.Ref
}

// actions yields the selected actions in step order.
func (p *part) actions() iter.Seq[steppedAction] {
	return func(yield func(steppedAction) bool) {
		before := unit.Seconds(math.Nextafter(float64(p.from), -1))
		var running []steppedAction // when the window begins
		for _, r := range p.ranks {
			ref := trace.Ref{Rank: r, Index: p.IndexAt(r, before)}
			if span, started := p.Span(ref); started && (span.End > p.from || !span.Ended) {
				step, _ := p.Step(ref)
				running = append(running, steppedAction{step, ref})
			}
		}
		slices.SortFunc(running, func(a, b steppedAction) int { return cmp.Compare(a.step, b.step) })
		for _, action := range running {
			if !yield(action) {
				return
			}
		}
		last := p.StepAt(p.to)
		for step, ref := range p.Walk(p.StepAt(before)+1, 1) {
			if step > last || p.chosen[ref.Rank] && !yield(steppedAction{step, ref}) {
				return
			}
		}
	}
}

// clipped is the span of an action, cut to the window.
func (p *part) clipped(ref trace.Ref) history.Span {
	s, _ := p.Span(ref)
	if s.Start < p.from || s.End > p.to {
		for _, t := range [...]*unit.Seconds{&s.Start, &s.Met, &s.Local, &s.End} {
			*t = max(p.from, min(*t, p.to))
		}
	}
	return s
}

// closings yields the closings that take time within the window.
func (p *part) closings() iter.Seq2[trace.Ref, history.Span] {
	return func(yield func(trace.Ref, history.Span) bool) {
		for _, r := range p.ranks {
			if span := p.clipped(p.Closing(r)); span.End > span.Start && !yield(p.Closing(r), span) {
				return
			}
		}
	}
}

// message is the message that an action sends, if both its ends are selected.
func (p *part) message(send trace.Ref) (timeline.Message, bool) {
	m, received := timeline.Sent(p.History, send)
	return m, received && p.chosen[m.Receive.Rank] && m.Sent >= p.from && m.Received <= p.to
}

// bytes is the size that an action's line states.
func (p *part) bytes(ref trace.Ref) datatype.Bytes {
	var a trace.Action
	p.Trace().Decode(ref, &a)
	return a.Bytes()
}
