package export

import (
	"math"

	"rankstep/replay/history"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// nanoseconds is the grid of all times. Rounding ends, not durations, keeps neighbours from overlapping.
type nanoseconds float64

func rounded(t unit.Seconds) nanoseconds { return nanoseconds(math.Round(float64(t) * 1e9)) }

// A layout places the slices of the selected actions. Perfetto nests a slice of no length, and an instant
// event too, in whatever starts with it, and drops what lies 512 deep. So each slice lasts at least a
// nanosecond, which it takes from the start of the next, and none ends before the start of a send whose
// message it receives.
type layout struct {
	threads []thread // by rank
	// awaited has the earliest end for each action that receives a message and is not yet placed.
	awaited map[trace.Ref]nanoseconds
}

// A thread holds the consecutive actions of one rank.
type thread struct {
	first    trace.Index
	ends     []nanoseconds
	receives []bool
}

// A slice is where one action is drawn.
type slice struct {
	start, end nanoseconds
	receives   bool // an arrow ends in it
}

// arrival is where arrows end: in the slice's last nanosecond.
func (s slice) arrival() nanoseconds { return s.end - 1 }

func layOut(p *part) *layout {
	l := &layout{threads: make([]thread, p.Trace().Ranks()), awaited: map[trace.Ref]nanoseconds{}}
	// In step order, a send comes before whatever follows the action that receives its message.
	for action := range p.actions() {
		start := l.place(action.ref, p.clipped(action.ref))
		if m, ok := p.message(action.ref); ok {
			l.receive(m.Completer, start)
		}
	}
	for _, r := range p.ranks {
		ref := p.Closing(r)
		if span := p.clipped(ref); span.End > span.Start || l.awaited[ref] > 0 {
			l.place(ref, span)
		}
	}
	return l
}

// place adds the next action of a rank, and returns its start.
func (l *layout) place(ref trace.Ref, span history.Span) nanoseconds {
	t := &l.threads[ref.Rank]
	if len(t.ends) == 0 {
		t.first = ref.Index
	}
	start := t.start(len(t.ends), span)
	earliest, receives := l.awaited[ref]
	delete(l.awaited, ref)
	t.ends = append(t.ends, max(rounded(span.End), start+1, earliest))
	t.receives = append(t.receives, receives)
	return start
}

// receive makes an action last until a message has been sent.
func (l *layout) receive(ref trace.Ref, sent nanoseconds) {
	if !l.has(ref) {
		l.awaited[ref] = max(l.awaited[ref], sent+1)
		return
	}
	t := &l.threads[ref.Rank]
	i := ref.Index - t.first
	t.ends[i], t.receives[i] = max(t.ends[i], sent+1), true
}

func (t *thread) start(i int, span history.Span) nanoseconds {
	if i == 0 {
		return rounded(span.Start)
	}
	return max(rounded(span.Start), t.ends[i-1])
}

func (l *layout) has(ref trace.Ref) bool {
	t := &l.threads[ref.Rank]
	return ref.Index >= t.first && int(ref.Index-t.first) < len(t.ends)
}

// of is the slice of an action that the layout has, given its span in the window.
func (l *layout) of(ref trace.Ref, span history.Span) slice {
	t := &l.threads[ref.Rank]
	i := int(ref.Index - t.first)
	return slice{t.start(i, span), t.ends[i], t.receives[i]}
}
