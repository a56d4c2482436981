package replay

import "rankstep/trace"

// openings remembers who first entered each collective that not all ranks have entered yet.
// All members take their algorithm from that one call, so that ranks whose sizes are unknown
// or disagree still exchange the same messages.
type openings struct {
	open []opening
	// closed is the number of collectives before open[0].
	closed int32
}

type opening struct {
	first   trace.Ref
	entered int
}

// enter notes that a rank enters its nth collective, from 0, and returns the first call to do so.
func (o *openings) enter(call trace.Ref, nth int32, ranks int) trace.Ref {
	if int(nth-o.closed) == len(o.open) {
		o.open = append(o.open, opening{first: call})
	}
	current := &o.open[nth-o.closed]
	current.entered++
	if current.entered == ranks {
		o.closeOldest() // ranks enter collectives in order, so that is the one that fills up
	}
	return current.first
}

func (o *openings) closeOldest() {
	o.closed++
	if len(o.open) == 1 {
		o.open = o.open[:0] // which keeps its memory
	} else {
		o.open = o.open[1:]
	}
}
