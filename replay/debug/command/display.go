package command

import (
	"errors"
	"slices"

	"rankstep/trace"
	"rankstep/trace/rankset"
)

func (in *Interpreter) filter(args string) (Result, error) {
	layout := in.Layout()
	if args == "" || args == "all" {
		layout.Only, layout.Comm = nil, ""
		in.SetLayout(layout)
		return say("All ranks are shown.")
	}
	ranks, err := in.parseRanks(args)
	if err != nil {
		return Result{}, err
	}
	layout.Only, layout.Comm = ranks, ""
	if name, found := cutComm(args); found {
		layout.Comm = name
	}
	in.SetLayout(layout)
	if !layout.Shows(in.Selected().Rank) {
		in.SelectRank(ranks[0])
	}
	return say("Showing only %s%s; filter alone shows all.", rankset.Named(ranks...),
		when(layout.Comm != "", ", and the collectives and traffic on "+layout.Comm))
}

func (in *Interpreter) pin(args string) (Result, error) {
	ranks := []trace.Rank{in.Selected().Rank}
	if args != "" {
		var err error
		ranks, err = in.parseRanks(args)
		if err != nil {
			return Result{}, err
		}
	}
	layout := in.Layout()
	for _, r := range ranks {
		if i, pinned := slices.BinarySearch(layout.Pinned, r); pinned {
			layout.Pinned = slices.Delete(layout.Pinned, i, i+1)
		} else {
			layout.Pinned = slices.Insert(layout.Pinned, i, r)
		}
	}
	in.SetLayout(layout)
	if len(layout.Pinned) == 0 {
		return say("No rank is pinned.")
	}
	return say("Pinned: %s.", rankset.Named(layout.Pinned...))
}

// toggle sets a switch on or off, or with no argument flips it, and says which.
func toggle(setting *bool, args, on, off string) (Result, error) {
	if args != "" && args != "on" && args != "off" {
		return Result{}, errors.New("expected on or off")
	}
	*setting = args == "on" || args == "" && !*setting
	if *setting {
		return say("%s", on)
	}
	return say("%s", off)
}

func (in *Interpreter) unfold(args string) (Result, error) {
	layout := in.Layout()
	result, err := toggle(&layout.Unfolded, args,
		"Each rank has a row of its own.", "Ranks in the same state share a row.")
	in.SetLayout(layout)
	return result, err
}

func (in *Interpreter) toggleCompute(args string) (Result, error) {
	return toggle(&in.HideCompute, args, "Compute lines are hidden.", "Compute lines are shown.")
}
