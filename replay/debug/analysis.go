package debug

import (
	"context"

	"rankstep/replay"
	"rankstep/replay/debug/future"
	"rankstep/replay/debug/view"
	"rankstep/replay/diagnose"
	"rankstep/replay/history"
	"rankstep/replay/report/critical"
	"rankstep/replay/report/stats"
	"rankstep/replay/report/why"
	"rankstep/trace"
)

// Findings is the report on the trace, or nil until that is known.
func (s *Session) Findings() *diagnose.Report { return s.verdict.Peek() }

// AwaitFindings waits for the report on the trace.
func (s *Session) AwaitFindings() (*diagnose.Report, error) { return await(s, Checking, s.verdict) }

// Estimate tells whether the times rest on a guess. It is the zero value until that is known.
func (s *Session) Estimate() diagnose.Estimate { return s.estimate.Peek() }

// Critical is the critical path, or nil until that is known.
func (s *Session) Critical() *critical.Path { return s.path.Peek() }

// Stats sums up the replay. It is nil until that is done in the background, which the first call begins.
func (s *Session) Stats() *stats.Stats {
	if h := s.History(); h != nil && h.Done() {
		s.stats.Start()
	}
	return s.stats.Peek()
}

// AwaitStats waits for the statistics, without their conclusion.
func (s *Session) AwaitStats() (*stats.Stats, error) { return s.awaitSums(s.stats) }

// AwaitConclusion waits for the statistics with their conclusion, which takes a replay on a perfect network.
func (s *Session) AwaitConclusion() (*stats.Stats, error) { return s.awaitSums(s.concluded) }

func (s *Session) awaitSums(sums *future.Future[*stats.Stats]) (*stats.Stats, error) {
	if _, err := s.AwaitEnd(); err != nil {
		return nil, err
	}
	return await(s, SummingUp, sums)
}

// Types lists the datatypes that the trace names. It is nil until they are counted in the
// background, which the first call begins.
func (s *Session) Types() []view.TypeRow {
	s.types.Start()
	return s.types.Peek()
}

// AwaitTypes waits for the list of datatypes.
func (s *Session) AwaitTypes() ([]view.TypeRow, error) { return await(s, CountingTypes, s.types) }

// Explain gives the arithmetic behind an action's time, or [why.ErrNotReached].
func (s *Session) Explain(ref trace.Ref) (why.Explanation, error) {
	h, err := s.awaitHistory(func(h *history.History) bool {
		_, ended := h.End(ref)
		return ended
	})
	if err != nil {
		return why.Explanation{}, err
	}
	ctx, cancel := context.WithCancel(s.run.ctx)
	defer cancel()
	checkpoints, like := s.checkpoints, s.Engine()
	return awaitCall(s, Explaining, func() (why.Explanation, error) {
		return why.Explain(ctx, h, ref, func(p replay.Position) *replay.Engine { return checkpoints.EngineAt(like, p) })
	})
}

// NextCritical is the segment of the critical path after or before the selected action, if there is one.
func (s *Session) NextCritical(d Direction) (segment critical.Segment, ok bool, err error) {
	h, err := s.AwaitEnd()
	if err != nil {
		return segment, false, err
	}
	path, err := await(s, FindingCriticalPath, s.path)
	if err != nil {
		return segment, false, err
	}
	from, neighbour := s.selected, path.Next
	if d == Backwards {
		neighbour = path.Prev
	}
	if s.Position() == (replay.Position{}) {
		from.Index = -1
	}
	segment, ok = neighbour(from)
	for ok && h.IsClosing(segment.Action) { // it has no line to go to
		segment, ok = neighbour(segment.Action)
	}
	return segment, ok, nil
}

// CurrentFinding is the one that SeekFinding last went to, from 1, or 0. The report's notes are
// numbered after its findings.
func (s *Session) CurrentFinding() int { return s.finding }

// SeekFinding goes to the position that shows a finding of that number, and selects the action at fault.
func (s *Session) SeekFinding(number int, f diagnose.Finding) (stop Stop, err error) {
	s.finding = number
	hasPlace := len(f.Places) > 0 && view.Exists(s.Trace(), f.Places[0].Ref)
	switch {
	case f.Stops:
		stop, err = s.finishMotion(s.seekFailureOrEnd(func(*replay.Failure) bool { return true }))
		if hasPlace {
			s.Select(f.Places[0].Ref)
		}
		return stop, err
	case hasPlace:
		return s.SeekAction(f.Places[0].Ref)
	}
	return NoMotion, nil
}
