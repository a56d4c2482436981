package debug

import (
	"errors"
	"slices"

	"rankstep/trace"
	"rankstep/trace/rankset"
)

// parseRanks reads a set such as "0-3,8" or "all", and lists it in rising order.
func (s *Session) parseRanks(text string) ([]trace.Rank, error) {
	set, err := rankset.Parse(text)
	if err != nil {
		return nil, err
	}
	return set.Ranks(s.Trace().Ranks())
}

func (s *Session) filter(args string) (Result, error) {
	if s.seen.roll = nil; args == "" || args == "all" {
		s.layout.Only = nil
		return say("All ranks are shown.")
	}
	ranks, err := s.parseRanks(args)
	if err != nil {
		return Result{}, err
	}
	if s.layout.Only = ranks; !s.layout.Shows(s.selected.Rank) {
		s.SelectRank(ranks[0])
	}
	return say("Showing only %s; filter alone shows all.", rankset.Named(ranks...))
}

func (s *Session) pin(args string) (Result, error) {
	ranks := []trace.Rank{s.selected.Rank}
	if args != "" {
		var err error
		if ranks, err = s.parseRanks(args); err != nil {
			return Result{}, err
		}
	}
	for _, r := range ranks {
		if i, pinned := slices.BinarySearch(s.layout.Pinned, r); pinned {
			s.layout.Pinned = slices.Delete(s.layout.Pinned, i, i+1)
		} else {
			s.layout.Pinned = slices.Insert(s.layout.Pinned, i, r)
		}
	}
	if s.seen.roll = nil; len(s.layout.Pinned) == 0 {
		return say("No rank is pinned.")
	}
	return say("Pinned: %s.", rankset.Named(s.layout.Pinned...))
}

// toggle sets a switch on or off, or with no argument flips it, and says which.
func toggle(setting *bool, args, on, off string) (Result, error) {
	if args != "" && args != "on" && args != "off" {
		return Result{}, errors.New("expected on or off")
	}
	if *setting = args == "on" || args == "" && !*setting; *setting {
		return say("%s", on)
	}
	return say("%s", off)
}

func (s *Session) unfold(args string) (Result, error) {
	s.seen.roll = nil
	return toggle(&s.layout.Unfolded, args, "Each rank has a row of its own.", "Ranks in the same state share a row.")
}

func (s *Session) toggleCompute(args string) (Result, error) {
	return toggle(&s.hideCompute, args, "Compute lines are hidden.", "Compute lines are shown.")
}
