package onesided

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/pass"
	"rankstep/trace"
)

// findConflicts reports the accesses of different ranks to a window that conflict.
func (c *checker) findConflicts(w *window) {
	fences := trace.Sequence{Comm: w.id.Comm, Fences: true}
	most := int(c.Trace.Collectives(fences))
	for r, p := range w.parts {
		if p.lost || len(c.Trace.Calls(fences, r)) < most {
			return // the phases of the members may not line up
		}
	}
	for _, group := range c.meetings(w) {
		if c.Cancelled() {
			return
		}
		if group[0].call.Rank != group[len(group)-1].call.Rank { // they are in rank order
			c.sweep(group, concurrent)
		}
	}
}

// maxCompared is with how many earlier accesses a sweep compares each. Only those that share bytes or interleave count.
const maxCompared = 32

// sweep goes through accesses to one memory by their offsets, and reports those that conflict while unordered.
func (c *checker) sweep(accesses []*access, unordered func(x, y *access) bool) {
	if len(accesses) < 2 || !slices.ContainsFunc(accesses, func(x *access) bool { return x.writes }) {
		return
	}
	slices.SortFunc(accesses, func(x, y *access) int {
		if x.span.Start != y.span.Start {
			return cmp.Compare(x.span.Start, y.span.Start)
		}
		return pass.CompareRefs(x.call, y.call)
	})
	active := make([]*access, 0, maxCompared)
	for _, x := range accesses {
		active = slices.DeleteFunc(active, func(y *access) bool { return y.span.End <= x.span.Start })
		rival := slices.IndexFunc(active, func(y *access) bool {
			return clash(x, y) && unordered(x, y) && x.buffer.Overlaps(y.buffer)
		})
		if rival >= 0 {
			c.reportConflict(x, active[rival])
			continue
		}
		if twin := slices.IndexFunc(active, x.repeats); twin >= 0 {
			active = slices.Delete(active, twin, twin+1)
		} else if len(active) == maxCompared {
			active = slices.Delete(active, 0, 1)
		}
		active = append(active, x)
	}
}

// repeats reports whether one rank makes both accesses, to the same bytes and in the same way.
func (x *access) repeats(y *access) bool {
	return x.call.Rank == y.call.Rank && x.buffer == y.buffer && x.writes == y.writes && x.atomic == y.atomic &&
		x.op == y.op && x.lock == y.lock && x.tells == y.tells && x.hears == y.hears
}

// clash reports whether two accesses must not use the same bytes at once.
func clash(x, y *access) bool {
	if !x.writes && !y.writes {
		return false
	}
	if !x.atomic || !y.atomic {
		return true
	}
	a, b := x.buffer.Type.ID(), y.buffer.Type.ID()
	typesDiffer := a != b && max(a, b) <= datatype.MaxID
	return typesDiffer || x.writes && y.writes && x.op != y.op && x.op != "" && y.op != ""
}

// reportConflict blames the later access of one rank, and of two ranks one that writes.
func (c *checker) reportConflict(x, y *access) {
	sameRank := x.call.Rank == y.call.Rank
	if sameRank && x.call.Index < y.call.Index || !sameRank && !x.writes {
		x, y = y, x
	}
	sharesBuffer := func(cause *diagnose.Cause) bool {
		return cause.Kind() == diagnose.BufferConflict &&
			diagnose.SiteOf(c.Trace, cause.Culprit()) == diagnose.SiteOf(c.Trace, x.call)
	}
	if sameRank && c.First(sharesBuffer) != nil {
		return // the same synchronisation is missing
	}
	c.Add(diagnose.BadEpoch, diagnose.Error, x.call, func(f *diagnose.Finding) {
		f.Message = fmt.Sprintf("%s and %s overlap in the window of rank %d, and nothing orders them",
			c.describe(x), c.describe(y), x.owner)
		switch {
		case x.atomic && y.atomic:
			f.Hint = "Accumulates are atomic together only with the same operation, or MPI_NO_OP, and the same type."
		case sameRank:
			f.Hint = "The transfers of one epoch take effect in any order. Complete the first with a fence, " +
				"a flush or an unlock, or use accumulates, which stay in order."
		case x.local || y.local:
			f.Hint = "Use a buffer outside the window, or synchronise the ranks between the two calls."
		default:
			f.Hint = "Put them in different epochs, lock the target with MPI_LOCK_EXCLUSIVE, or use accumulates."
		}
		f.Also(y.call, "conflicts with it")
	})
}

// describe is "the Put of rank 2 (writes bytes 0 to 7)".
func (c *checker) describe(x *access) string {
	call := c.Trace.Kind(x.call)
	what, verb := "the", "reads"
	if x.local {
		what = "the buffer of the"
	}
	if x.writes {
		verb = "writes"
	}
	return fmt.Sprintf("%s %v of rank %d (%s bytes %d to %d)",
		what, call, x.call.Rank, verb, x.span.Start, x.span.End-1)
}
