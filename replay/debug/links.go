package debug

import (
	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/trace"
)

// Partner is the other end of a send or a receive, if it has one. Where the replay never matches
// it, that is the action which the state at the cursor leads one to expect.
func (s *Session) Partner(ref trace.Ref) (trace.Ref, bool, error) {
	partner, ok, err := s.awaitLink(func(h *history.History) (trace.Ref, bool) {
		if partner, ok := h.Partner(ref, replay.Receiver); ok {
			return partner, true
		}
		return h.Partner(ref, replay.Sender)
	})
	if !ok && err == nil {
		partner, ok = s.Views().Expected(ref)
	}
	return partner, ok, err
}

// RequestOf is the action that posted the request which a wait or a test completes, or is blocked on.
func (s *Session) RequestOf(wait trace.Ref) (trace.Ref, bool, error) {
	post, ok, err := s.awaitLink(func(h *history.History) (trace.Ref, bool) {
		post, ok := h.Request(wait)
		_, ended := h.End(wait)
		return post, ok && ended
	})
	if !ok && err == nil {
		post, ok = s.Views().Awaited(wait)
	}
	return post, ok, err
}

// CompleterOf is the wait or test that completes an action's request, if any does.
func (s *Session) CompleterOf(post trace.Ref) (trace.Ref, bool, error) {
	return s.awaitLink(func(h *history.History) (trace.Ref, bool) {
		wait, ok := h.Completer(post)
		return wait, ok && !h.IsClosing(wait)
	})
}

// awaitLink looks ahead until link finds an action in the history, or to the end.
func (s *Session) awaitLink(link func(*history.History) (trace.Ref, bool)) (to trace.Ref, ok bool, err error) {
	h, err := s.awaitHistory(func(h *history.History) bool {
		_, ok := link(h)
		return ok
	})
	if err == nil {
		to, ok = link(h)
	}
	return to, ok, err
}
