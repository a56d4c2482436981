package diagnose

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// findUnsafeBuffering explains why a program that finishes hangs under the strict rules.
func (x *examination) findUnsafeBuffering(strict, actual *trial) {
	if actual.raced() || strict.raced() {
		// The strict replay may have hung only because its wildcards chose otherwise.
		config := strictly(x.config)
		config.Senders = actual.races.senders()
		strict = x.try(config, watchNothing)
	}
	// Each hang costs a look at every rank and a glance at every loose end, so a long loop is counted only so far.
	const glancesPerLook = 16
	looks := 1<<14 + x.tr.Actions()/512
	s := x.newStall(strict)
	for !x.cancelled() && strict.first == nil && !strict.completed() {
		if looks < 0 {
			for c := range x.all() {
				if c.kind() == UnsafeBuffering {
					c.mayRepeat()
				}
			}
			return
		}
		if !s.loosen(actual) {
			return
		}
		x.finish(strict)
		s.reset()
		looks -= x.tr.Ranks() + len(strict.loose)/glancesPerLook
	}
}

// loosen reports the cycles of a strict replay, and buffers their sends so that it can go on.
// It returns false if there are none.
func (s *stall) loosen(actual *trial) bool {
	s.connect()
	sends := map[trace.Ref]bool{}
	for cycle := range s.cycles() {
		f := &Cause{} // takes the ranks of a cycle that accuses nobody
		if s.excuseForCycle(cycle) == nil && !s.guessedSender(cycle, actual) {
			f = s.reportUnsafe(cycle)
		}
		s.blame(f, cycle...)
		for i, n := range cycle {
			if e, ok := s.standardSend(n, following(cycle, i)); ok {
				sends[e.ref] = true
			}
		}
	}
	for m := range s.trial.engine.Messages() {
		if m.Has[replay.Sender] && sends[m.Send().Action] {
			s.trial.engine.Buffer(m)
		}
	}
	return len(sends) > 0
}

// guessedSender reports whether a cycle may come from a wildcard's sender in our replay not
// being the recorded one, to which the program's next lines reply.
func (s *stall) guessedSender(cycle []*node, actual *trial) bool {
	return actual.raced() && s.x.tr.Recorded() && slices.ContainsFunc(cycle, func(n *node) bool {
		return slices.ContainsFunc(n.ends, func(e end) bool { return actual.races.involves(e.Envelope) })
	})
}

// needsBuffer reports whether a rank waits for another in a send that the real rules buffer.
func (s *stall) needsBuffer(n, next *node) bool {
	e, ok := s.standardSend(n, next)
	return ok && s.x.action(e.ref).Send.Bytes() < s.x.config.Settings.EagerLimit
}

func (s *stall) reportUnsafe(cycle []*node) *Cause {
	x := s.x
	if cycle = startAt(cycle, s.needsBuffer); !s.needsBuffer(cycle[0], following(cycle, 0)) {
		return s.reportUnsynchronised(cycle)
	}
	send, _ := s.standardSend(cycle[0], following(cycle, 0))
	return x.add(UnsafeBuffering, Warning, send.ref, func(f *Finding) {
		s.drawCycle(f, cycle)
		data := x.action(send.ref).Send
		size := "of unknown size"
		if data.Sized() {
			size = "of " + amount(data.Bytes(), data.Type)
		}
		f.Message = fmt.Sprintf("this finishes only because the %v %s from rank %d to rank %d is buffered; %s",
			x.tr.Kind(send.ref), size, send.Source, send.Dest, s.hangsAt(cycle, data.Type))
		f.Hint = "MPI need not buffer any send. " + reorderAdvice
		s.showPartner(f, send, following(cycle, 0))
	})
}

// hangsAt tells the size from which the sends of a cycle are no longer buffered.
func (s *stall) hangsAt(cycle []*node, id datatype.ID) string {
	limit := s.x.config.Settings.EagerLimit
	if size := id.Size(); size > 0 {
		limit = (limit + size - 1) / size * size
	}
	sends := 0
	for i, n := range cycle {
		if s.needsBuffer(n, following(cycle, i)) {
			sends++
		}
	}
	text := fmt.Sprintf("it hangs when the message reaches %s", amount(limit, id))
	if sends > 1 {
		text = fmt.Sprintf("it hangs when the %s messages of the cycle reach %s", wording.Count(sends), amount(limit, id))
	}
	if slices.ContainsFunc(cycle, s.inLooseCollective) {
		text += " and the collective synchronises"
	}
	return text
}

// inLooseCollective reports whether a rank waits in a collective that the replay lets it leave early.
func (s *stall) inLooseCollective(n *node) bool {
	if n.in == nil {
		return false
	}
	a := s.x.action(n.at)
	return !synchronises(a) && (a.Kind.IsRooted() || a.Recv.Counts == nil)
}

func (s *stall) reportUnsynchronised(cycle []*node) *Cause {
	cycle = startAt(cycle, func(n, _ *node) bool { return s.inLooseCollective(n) })
	n := cycle[0]
	return s.x.add(UnsafeBuffering, Warning, n.at, func(f *Finding) {
		s.drawCycle(f, cycle)
		f.Message = fmt.Sprintf("this finishes only because rank %d leaves its %v before rank %d has entered it; "+
			"it hangs if the collective synchronises", n.at.Rank, s.x.tr.Kind(n.at), following(cycle, 0).at.Rank)
		if kind := s.x.tr.Kind(n.at); kind.IsCollective() && kind != trace.Barrier {
			f.Message += fmt.Sprintf(", as it may from %s on", unit.ExactBytes(s.x.config.Settings.EagerLimit))
		}
		f.Hint = "MPI lets every collective synchronise. Put the send and its receive on the same side of it."
		if e, ok := following(cycle, 0).towards(n); ok && e.side == replay.Receiver {
			s.showPartner(f, e, n)
		}
	})
}
