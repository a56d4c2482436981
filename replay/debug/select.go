package debug

import (
	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/replay/history"
	"rankstep/trace"
)

// choose selects an action and says which. The cursor stays.
func (s *Session) choose(ref trace.Ref) (Result, error) {
	if s.Select(ref); !view.Exists(s.Trace(), s.selected) {
		return say("Rank %d has no action.", s.selected.Rank)
	}
	return say("%s", s.quote(s.selected))
}

func (s *Session) selectRank(args string) (Result, error) {
	r, err := s.parseRank(args)
	if err != nil {
		return Result{}, err
	}
	s.SelectRank(r)
	return s.choose(s.selected)
}

func (s *Session) selectLine(args string) (Result, error) {
	ref, err := s.parseLine(args)
	if err != nil {
		return Result{}, err
	}
	return s.choose(ref)
}

// match selects the other end of the selected action.
func (s *Session) match(args string) (Result, error) {
	ref, err := s.parseLine("")
	if err != nil {
		return Result{}, err
	}
	switch kind := s.Trace().Kind(ref); {
	case kind.IsCollective():
		return s.sameCollective(ref, args)
	case kind.IsCompletion():
		return s.request("")
	case !kind.IsPointToPoint():
		return say("This %v has no other end. Select a send, a receive, a wait or a collective.", kind)
	}
	return s.follow(ref, "No action matches this one in the replay.", s.scene().Expected, func(h *history.History) (trace.Ref, bool) {
		if partner, ok := h.Partner(ref, replay.Receiver); ok {
			return partner, true
		}
		return h.Partner(ref, replay.Sender)
	})
}

// request goes from a wait to the action that posted its request, and back.
func (s *Session) request(string) (Result, error) {
	ref, err := s.parseLine("")
	if err != nil {
		return Result{}, err
	}
	switch kind := s.Trace().Kind(ref); {
	case kind.IsCompletion():
		return s.follow(ref, "It completes no request in the replay.", s.scene().Awaited, func(h *history.History) (trace.Ref, bool) {
			post, ok := h.Request(ref)
			_, ended := h.End(ref)
			return post, ok && ended
		})
	case kind.PostsRequest():
		none := func(trace.Ref) (trace.Ref, bool) { return trace.Ref{}, false }
		return s.follow(ref, "No wait or test completes it in the replay.", none, func(h *history.History) (trace.Ref, bool) {
			wait, ok := h.Completer(ref)
			return wait, ok && !h.IsClosing(wait)
		})
	default:
		return say("This %v posts no request and waits for none.", kind)
	}
}

// follow selects the action that the history links to another. Where the replay never makes
// the link, the state at the cursor may still tell.
func (s *Session) follow(from trace.Ref, otherwise string, pending func(trace.Ref) (trace.Ref, bool), link func(*history.History) (trace.Ref, bool)) (Result, error) {
	h, err := s.scoutUntil(func(h *history.History) bool {
		_, ok := link(h)
		return ok
	})
	if err != nil {
		return Result{}, err
	}
	to, ok := link(h)
	if !ok {
		to, ok = pending(from)
	}
	if !ok {
		return say("%s", otherwise)
	}
	return s.choose(to)
}

// sameCollective selects a collective's call on another rank, by default the next that has one.
func (s *Session) sameCollective(call trace.Ref, args string) (Result, error) {
	tr := s.Trace()
	id := tr.CollectiveOf(call)
	r, err := s.parseRank(args)
	if err != nil {
		return Result{}, err
	}
	if args == "" {
		comm := tr.Comm(id.Comm)
		self, _ := comm.RankOf(r)
		for next := int(self) + 1; ; next++ {
			if other, made := tr.Call(id, comm.Members()[next%comm.Size()]); made {
				return s.choose(other)
			}
		}
	}
	if other, made := tr.Call(id, r); made {
		return s.choose(other)
	}
	return say("Rank %d has no call of this collective.", r)
}
