package static

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// checkMembers reports a constructor whose results are not those that its calls must give. Its calls agree in kind.
func (cur *cursor) checkMembers() {
	if !cur.Calls[cur.Present[0]].Kind.IsConstructor() {
		return
	}
	checked := map[trace.CommID]bool{trace.World: true}
	for _, i := range cur.Present {
		a := &cur.Calls[i]
		var fault string
		other := i
		switch made := a.Details().New; {
		case !returned(a):
		case cur.Trace.Comm(a.Comm).IsInter() && a.Kind == trace.CommSplit: // a colour may be in one group only
		case a.Details().Split.Known && a.Kind == trace.CommSplit && hasColor(a) != (made != trace.World):
			fault = fmt.Sprintf("rank %d passes %s, but gets %s", cur.members[i], colorOf(a), cur.resultOf(i))
		case !checked[made]:
			checked[made] = true
			fault, other = cur.faultOfResult(i)
		}
		if fault != "" {
			cur.result.Add(diagnose.CollectiveMismatch, diagnose.Error, cur.place(i), func(f *diagnose.Finding) {
				f.Message = fmt.Sprintf("in %s, %s", diagnose.An(cur.result.Call(cur.place(i))), fault)
				f.Hint = "All members of a new communicator get it from one call. " +
					"A split joins the ranks of one colour, in the order of their keys, and a dup keeps all."
				f.Also(cur.place(other), "disagrees with it")
			})
			return
		}
	}
}

func returned(a *trace.Action) bool {
	return a.Details().Outcome != trace.Stuck && a.Details().Error == "" && len(a.Details().Bad) == 0
}

func hasColor(a *trace.Action) bool { return a.Details().Split.Color != trace.NoColor }

func colorOf(a *trace.Action) string {
	if !hasColor(a) {
		return "MPI_UNDEFINED"
	}
	return fmt.Sprintf("colour %d", a.Details().Split.Color)
}

func (cur *cursor) resultOf(member int) string {
	if made := cur.Calls[member].Details().New; made != trace.World {
		return cur.Trace.Comm(made).Name()
	}
	return "no communicator"
}

// faultOfResult tells what is wrong with the communicator that a member got, and which other member shows it.
func (cur *cursor) faultOfResult(first int) (fault string, other int) {
	a := &cur.Calls[first]
	parent, made := cur.Trace.Comm(a.Comm), cur.Trace.Comm(a.Details().New)
	if a.Kind.Blocking() == trace.CommDup && !parent.IsInter() && !slices.Equal(parent.Members(), made.Members()) {
		return fmt.Sprintf("%s has other members, or another order, than %s", made.Name(), parent.Name()), first
	}
	var split []int // the members whose colours and keys are known, in their new order
	for _, r := range made.Members() {
		member, isMember := parent.RankOf(r)
		switch i := int(member); {
		case !isMember:
			return fmt.Sprintf("%s has rank %d, which is not in %s", made.Name(), r, parent.Name()), first
		case !cur.has(i):
		case returned(&cur.Calls[i]) && cur.Calls[i].Details().New != a.Details().New:
			return fmt.Sprintf("rank %d gets %s, but its member rank %d gets %s",
				cur.members[first], made.Name(), r, cur.resultOf(i)), i
		case cur.Calls[i].Details().Split.Known:
			split = append(split, i)
		}
	}
	return cur.faultOfSplit(made, split)
}

// faultOfSplit holds the members of a new communicator against the colours and keys of a split.
func (cur *cursor) faultOfSplit(made *trace.Comm, members []int) (fault string, other int) {
	if len(members) == 0 || made.IsInter() {
		return "", 0
	}
	argumentsOf := func(member int) trace.Split { return cur.Calls[member].Details().Split }
	for n, i := range members[1:] {
		before := members[n]
		if argumentsOf(before).Color != argumentsOf(i).Color {
			return fmt.Sprintf("%s has rank %d with %s and rank %d with %s", made.Name(),
				cur.members[before], colorOf(&cur.Calls[before]), cur.members[i], colorOf(&cur.Calls[i])), i
		}
		if cmp.Or(cmp.Compare(argumentsOf(before).Key, argumentsOf(i).Key), cmp.Compare(before, i)) > 0 {
			return fmt.Sprintf("%s has rank %d with key %d before rank %d with key %d", made.Name(),
				cur.members[before], argumentsOf(before).Key, cur.members[i], argumentsOf(i).Key), i
		}
	}
	// In a split by type, ranks of one type still fall into several communicators.
	if first := &cur.Calls[members[0]]; first.Kind == trace.CommSplit {
		for _, i := range cur.Present {
			own := argumentsOf(i)
			if !own.Known || own.Color != first.Details().Split.Color {
				continue
			}
			if _, isMember := made.RankOf(cur.members[i]); !isMember {
				return fmt.Sprintf("%s lacks rank %d, which passes %s too",
					made.Name(), cur.members[i], colorOf(first)), i
			}
		}
	}
	return "", 0
}
