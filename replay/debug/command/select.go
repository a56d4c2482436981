package command

import (
	"slices"

	"rankstep/replay/debug"
	"rankstep/replay/debug/view"
	"rankstep/trace"
)

// selectAction selects an action and says which. The cursor stays.
func (in *Interpreter) selectAction(ref trace.Ref) (Result, error) {
	in.Select(ref)
	if !view.Exists(in.Trace(), in.Selected()) {
		return say("Rank %d has no action.", in.Selected().Rank)
	}
	return say("%s", in.quote(in.Selected()))
}

func (in *Interpreter) selectRank(r trace.Rank) (Result, error) {
	in.SelectRank(r)
	return in.selectAction(in.Selected())
}

func (in *Interpreter) search(d debug.Direction, args string) (Result, error) {
	if args != "" {
		in.pattern = args
	} else if in.pattern == "" {
		return Result{Prompt: "search "}, in.needsScreen("search needs a text")
	}
	ref, found, err := in.Search(d, in.pattern)
	switch {
	case err != nil:
		return Result{}, err
	case !found:
		return say("No line holds %q.", in.pattern)
	}
	return in.selectAction(ref)
}

// match selects the other end of the selected action.
func (in *Interpreter) match(args string) (Result, error) {
	ref, err := in.parseLine("")
	if err != nil {
		return Result{}, err
	}
	switch kind := in.Trace().Kind(ref); {
	case kind.IsCollective():
		return in.sameCollective(ref, args)
	case kind.IsCompletion():
		return in.request(ref)
	case !kind.IsPointToPoint():
		return say("This %v has no other end. Select a send, a receive, a wait or a collective.", kind)
	}
	return in.selectLinked(ref, in.Partner, "No action matches this one in the replay.")
}

// request goes from a wait to the action that posted its request, and back.
func (in *Interpreter) request(ref trace.Ref) (Result, error) {
	switch kind := in.Trace().Kind(ref); {
	case kind.IsCompletion():
		return in.selectLinked(ref, in.RequestOf, "It completes no request in the replay.")
	case kind.PostsRequest():
		return in.selectLinked(ref, in.CompleterOf, "No wait or test completes it in the replay.")
	default:
		return say("This %v posts no request and waits for none.", kind)
	}
}

// link finds the action that belongs to another, if there is one.
type link func(from trace.Ref) (to trace.Ref, ok bool, err error)

func (in *Interpreter) selectLinked(from trace.Ref, follow link, otherwise string) (Result, error) {
	to, ok, err := follow(from)
	switch {
	case err != nil:
		return Result{}, err
	case !ok:
		return say("%s", otherwise)
	}
	return in.selectAction(to)
}

// sameCollective selects a collective's call on another rank, by default the next that has one.
func (in *Interpreter) sameCollective(call trace.Ref, args string) (Result, error) {
	r, err := in.parseRank(args)
	if err != nil {
		return Result{}, err
	}
	calls := in.CallsOf(in.Trace().CollectiveOf(call))
	i := slices.IndexFunc(calls, func(other trace.Ref) bool { return other.Rank == r })
	if args == "" {
		i = (i + 1) % len(calls)
	}
	if i < 0 {
		return say("Rank %d has no call of this collective.", r)
	}
	return in.selectAction(calls[i])
}
