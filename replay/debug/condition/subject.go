package condition

import (
	"math"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// Start is the start of an action.
type Start struct {
	Ref  trace.Ref
	Step replay.Step
	Time unit.Seconds
}

// Subject is what a condition is tried on. Its action is decoded only if a condition asks.
type Subject struct {
	Start
	trace   *trace.Trace
	action  trace.Action
	sides   [2]*trace.Side
	decoded bool
	second  bool // which of the sides is being tried
}

// Reset turns to another start.
func (s *Subject) Reset(tr *trace.Trace, start Start) { s.trace, s.Start, s.decoded = tr, start, false }

func (s *Subject) decode() *trace.Action {
	a := &s.action
	if s.decoded {
		return a
	}
	s.trace.Decode(s.Ref, a)
	s.decoded = true
	s.sides[0], s.sides[1] = s.trace.Sides(a)
	if a.Kind.IsProbe() || a.Kind == trace.SendInit || a.Kind == trace.RecvInit {
		s.sides[0], s.sides[1] = a.MainSide(), nil
	}
	if s.sides[0] == nil {
		s.sides = [2]*trace.Side{s.sides[1]}
	}
	return a
}

// side is the side being tried, or nil if the action moves no data.
func (s *Subject) side() *trace.Side {
	s.decode()
	if s.second {
		return s.sides[1]
	}
	return s.sides[0]
}

// comm is the communicator of the action, or nil if it has none.
func (s *Subject) comm() *trace.Comm {
	if !s.trace.Kind(s.Ref).UsesComm() {
		return nil
	}
	return s.trace.Comm(s.trace.CommOf(s.Ref))
}

// envelope is the peer and the tag of a message, or of the request that a wait or test names.
func (s *Subject) envelope() (peer, tag float64) {
	switch a, side := s.decode(), s.side(); {
	case (a.Kind == trace.Wait || a.Kind == trace.Test) && len(a.Details().Requests) == 0:
		if a.Key.Src == s.Ref.Rank {
			return float64(a.Key.Dst), float64(a.Key.Tag)
		}
		return float64(a.Key.Src), float64(a.Key.Tag)
	case side == nil || a.Kind.IsCollective():
		return absent, absent
	case a.Kind.IsOneSided():
		return float64(side.Peer), absent
	default:
		return float64(side.Peer), float64(side.Tag)
	}
}

// absent is the value of a field that the action does not have. No comparison with it holds.
var absent = math.NaN()

// Field is a name that a condition can use.
type Field struct {
	Name, Help string
	sort       sort
	value      func(*Subject) float64
}

// Fields lists the names that a condition can use.
var Fields = []Field{
	{"rank", "the rank that starts the action", number, func(s *Subject) float64 { return float64(s.Ref.Rank) }},
	{"action", "its name, such as `isend`", action, func(s *Subject) float64 { return float64(s.trace.Kind(s.Ref)) }},
	{"comm", "the name of its communicator, such as `world`; a wait or test has none", communicator,
		func(s *Subject) float64 { return float64(s.trace.CommOf(s.Ref)) }},
	{"comm_rank", "the number that the rank has in it", number, func(s *Subject) float64 {
		if comm := s.comm(); comm != nil {
			number, _ := comm.Number(s.Ref.Rank)
			return float64(number)
		}
		return absent
	}},
	{"peer", "the rank that it sends to or receives from, or `any_source`", envelope, func(s *Subject) float64 {
		peer, _ := s.envelope()
		return peer
	}},
	{"tag", "its tag, or `any_tag`", envelope, func(s *Subject) float64 {
		_, tag := s.envelope()
		return tag
	}},
	{"root", "the root of a collective, as a rank of its communicator", number, func(s *Subject) float64 {
		if a := s.decode(); a.Kind.IsRooted() {
			return float64(a.Root)
		}
		return absent
	}},
	{"count", "the number of items", number, ofSide(func(side *trace.Side) float64 { return float64(side.Count) })},
	{"bytes", "their size, such as `64KiB`", size, ofSide(func(side *trace.Side) float64 {
		return float64(side.Bytes())
	})},
	{"type", "their datatype, such as `double`", typeName, ofSide(func(side *trace.Side) float64 {
		return float64(side.Type)
	})},
	{"flops", "the work of a compute or a reduction", number, func(s *Subject) float64 {
		if a := s.decode(); a.Kind == trace.Compute || a.Kind.IsCollective() {
			return a.Amount
		}
		return absent
	}},
	{"time", "the simulated time, such as `3ms`", duration, func(s *Subject) float64 { return float64(s.Time) }},
	{"step", "the step", number, func(s *Subject) float64 { return float64(s.Step) }},
}

func ofSide(value func(*trace.Side) float64) func(*Subject) float64 {
	return func(s *Subject) float64 {
		if side := s.side(); side != nil {
			return value(side)
		}
		return absent
	}
}
