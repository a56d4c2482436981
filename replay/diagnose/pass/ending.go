package pass

import (
	"iter"

	"rankstep/trace"
)

// endings is how the ranks of a full trace left its run. It is empty for any other trace.
type endings struct {
	// Rejected lists the calls for which MPI returned an error, by rank.
	Rejected []trace.Ref
	// Unmodelled has, for each rank that has one, its first call that is unsupported or overlaps another thread's.
	Unmodelled []trace.Ref
	// Died has the abort or end of each rank that crashed.
	Died []trace.Ref
	// unfinished is set if a rank is stuck, or has an end.
	unfinished bool
}

func (p *Pass) findEndings() (found endings) {
	for r := range p.Ranks() {
		modelled := true
		for ref, a := range p.Actions(r, func(trace.Kind) bool { return true }) {
			d := a.Details()
			if d.Error != "" {
				found.Rejected = append(found.Rejected, ref)
			}
			if modelled && (a.Kind == trace.Unsupported && d.Error == "" && len(d.Bad) == 0 || d.Thread != 0) {
				found.Unmodelled, modelled = append(found.Unmodelled, ref), false
			}
			found.unfinished = found.unfinished || d.Outcome == trace.Stuck || a.Kind == trace.End
			if a.Dies() {
				found.Died, found.unfinished = append(found.Died, ref), true
				break
			}
		}
	}
	return found
}

// WentWrong reports whether a full trace shows its run failing, whatever becomes of a replay.
func (p *Pass) WentWrong() bool { return p.RunStopped() || len(p.Rejected) > 0 }

// RunStopped reports whether a full trace shows that some rank did not get to the end of its program.
func (p *Pass) RunStopped() bool {
	for range p.OpenEnded() {
		return true
	}
	return p.unfinished
}

// OpenEnded yields the ranks of a full trace that had calls to come when their run ended.
func (p *Pass) OpenEnded() iter.Seq[trace.Rank] {
	return func(yield func(trace.Rank) bool) {
		for r := range p.Ranks() {
			if p.Trace.Full() && p.EndsEarly(r) && !yield(r) {
				return
			}
		}
	}
}

// IsStuck reports whether a full trace says that a call never returned.
func (p *Pass) IsStuck(call trace.Ref) bool {
	return p.Trace.Full() && call.Index >= 0 && p.Action(call).Details().Outcome == trace.Stuck
}

// Interrupted reports whether a rank of a full trace died, or was stopped outside MPI. Ranks that wait for it then
// prove no hang.
func (p *Pass) Interrupted() bool {
	for r := range p.OpenEnded() {
		if !p.IsStuck(p.Last(r)) {
			return true
		}
	}
	return len(p.Died) > 0 || len(p.Rejected) > 0
}
