package debug

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/replay"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

func (s *Session) edit(args string) (Result, error) {
	var place view.Place
	if problem := s.Trace().Problem(); problem != nil && args == "" {
		place = s.stage.Places.At(problem.File, problem.Line) // nothing else can be mended before it
	} else if ref, err := s.parseLine(args); err != nil {
		return Result{}, err
	} else {
		place = s.stage.Places.Of(ref)
	}
	path, err := filepath.Abs(place.Path)
	if err != nil || s.input.Reload == nil || !slices.Contains(s.Trace().Inputs(), path) {
		return Result{}, fmt.Errorf("%s is no file on disk, so it cannot be edited", place.File)
	}
	place.Path = path
	return Result{Edit: &place}, s.needsScreen("edit needs a terminal")
}

func (s *Session) reload(string) (Result, error) {
	if s.input.Reload == nil {
		return Result{}, errors.New("this trace cannot be read again")
	}
	type loaded struct {
		trace, changed *trace.Trace
		base, config   replay.Config
		err            error
	}
	in := s.input
	got, err := await(s, later(s, func() (l loaded) {
		if l.trace, l.base, l.err = in.Reload(); l.err == nil {
			l.changed, l.config, l.err = in.WhatIf.Apply(l.trace, l.base)
		}
		return l
	}), "reading the trace")
	if err = errors.Join(err, got.err); err != nil {
		return Result{}, err
	}

	moved := align(in.Trace, got.trace)
	lost := s.breakpoints.Follow(moved)
	if s.baseline != nil {
		s.dropBaseline()
	}
	s.input.Trace, s.input.Config, s.baseline = got.trace, got.base, nil
	if got.trace.Ranks() < in.Trace.Ranks() {
		s.layout.Only, s.layout.Pinned = nil, nil
	}
	clear(s.sources)
	if err := s.rerun(got.changed, got.config, moved); err != nil {
		return Result{}, err
	}
	return say("Reloaded%s.%s", s.outcomeClause(), mark(len(lost) > 0, " Deleted with its line: "+numbered(lost)+"."))
}

// align finds the actions of a trace again after an edit. It takes each rank to have changed in
// one stretch at most. For an action that is gone it gives the nearest, and false.
func align(old, edited *trace.Trace) func(trace.Ref) (trace.Ref, bool) {
	type unchanged struct{ head, tail trace.Index }
	known := map[trace.Rank]unchanged{}
	same := func(r trace.Rank, i, j trace.Index) bool {
		a, b := old.Action(trace.Ref{Rank: r, Index: i}), edited.Action(trace.Ref{Rank: r, Index: j})
		return a.Equal(&b)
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
