package debug

import (
	"errors"
	"reflect"
	"slices"

	"rankstep/datatype"
	"rankstep/replay/debug/breakpoint"
	"rankstep/trace"
	"rankstep/trace/program"
)

// Reload reads the trace again, and comes back to the same action. Breakpoints and bookmarks stay
// with their actions. It returns the breakpoints whose lines are gone, which it has deleted.
func (s *Session) Reload() (lost []*breakpoint.Breakpoint, err error) {
	old := s.input
	if old.Reload == nil {
		return nil, errors.New("this trace cannot be read again")
	}
	type reloaded struct {
		Input
		*run
	}
	next, err := awaitCall(s, Reloading, func() (r reloaded, err error) {
		r.Input = old
		r.Trace, r.Config, err = old.Reload()
		if err == nil {
			r.run, err = s.newRun(r.Input)
		}
		return r, err
	})
	if err != nil {
		return nil, err
	}

	if s.baseline != nil {
		s.baseline.cancel()
	}
	s.input, s.baseline = next.Input, nil
	if next.Trace.Ranks() < old.Trace.Ranks() {
		s.layout.Only, s.layout.Pinned = nil, nil
	}
	if s.layout.Comm != "" {
		s.layout.Only = nil
		if ids := next.Trace.CommsNamed(s.layout.Comm); len(ids) == 1 {
			s.layout.Only = slices.Sorted(slices.Values(next.Trace.Comm(ids[0]).Members()))
		} else {
			s.layout.Comm = ""
		}
	}
	s.program = program.Of(next.Trace)
	moved := align(old.Trace, next.Trace)
	lost = s.Breakpoints.Follow(moved)
	return lost, s.replaceRun(next.run, moved)
}

// align finds the actions of a trace again after an edit. It takes each rank to have changed in
// one run of lines at most. For an action that is gone it gives the nearest, and false.
func align(old, edited *trace.Trace) func(trace.Ref) (trace.Ref, bool) {
	type unchanged struct{ head, tail trace.Index }
	known := map[trace.Rank]unchanged{}
	same := func(r trace.Rank, i, j trace.Index) bool {
		a, b := old.Action(trace.Ref{Rank: r, Index: i}), edited.Action(trace.Ref{Rank: r, Index: j})
		if !old.Full() && !edited.Full() {
			return a.Equal(&b)
		}
		return reflect.DeepEqual(withNames(old, a), withNames(edited, b))
	}
	return func(ref trace.Ref) (trace.Ref, bool) {
		r := ref.Rank
		if ref.Index < 0 || int(r) >= min(old.Ranks(), edited.Ranks()) {
			return trace.Ref{Index: -1}, false
		}
		was, is := old.Len(r), edited.Len(r)
		u, ok := known[r]
		if !ok {
			for u.head < min(was, is) && same(r, u.head, u.head) {
				u.head++
			}
			for u.head+u.tail < min(was, is) && same(r, was-1-u.tail, is-1-u.tail) {
				u.tail++
			}
			known[r] = u
		}
		if ref.Index >= was-u.tail {
			return trace.Ref{Rank: r, Index: ref.Index + is - was}, true
		}
		return trace.Ref{Rank: r, Index: min(ref.Index, is-u.tail, is-1)}, ref.Index < is-u.tail
	}
}

// A namedAction is an action with names in place of ids, which an edit elsewhere in a full trace may shift.
type namedAction struct {
	action  trace.Action
	details trace.Details
	names   []string
}

func withNames(tr *trace.Trace, a trace.Action) namedAction {
	d := *a.Details()
	names := []string{tr.Comm(a.Comm).Name(), tr.Comm(d.New).Name(), tr.RequestName(d.Message)}
	for _, id := range d.Requests {
		names = append(names, tr.RequestName(id))
	}
	for _, id := range slices.Concat(d.SendTypes, d.RecvTypes, []datatype.ID{a.Send.Type, a.Recv.Type}) {
		names = append(names, tr.Types().Name(id))
	}
	d.Statuses = slices.Clone(d.Statuses)
	for i, status := range d.Statuses {
		names, d.Statuses[i].Request = append(names, tr.RequestName(status.Request)), trace.NullRequest
	}
	d.New, d.Message, d.Requests, d.SendTypes, d.RecvTypes = trace.World, trace.NullRequest, nil, nil, nil
	counted := func(s trace.Side) trace.Side {
		return trace.Side{Peer: s.Peer, Tag: s.Tag, Count: s.Count, Counts: s.Counts}
	}
	return namedAction{trace.Action{
		Kind: a.Kind, Access: a.Access, Root: a.Root, Key: a.Key, Requests: a.Requests, Amount: a.Amount,
		Send: counted(a.Send), Recv: counted(a.Recv),
	}, d, names}
}
