package onesided

import (
	"slices"

	"rankstep/trace"
)

// This file tells when the accesses of two ranks are certainly concurrent.
//
// The blocking collectives and fences that all members of a window call part its life into phases. Any of them may
// synchronise, so no news travels back to an earlier phase. Within a phase, one access can then precede another only
// if its rank communicates after it, and the other's rank before that one. Who talks to whom is not asked.

// contacts has the calls by which one rank may deal with others, in order.
type contacts struct {
	// outgoing calls may let another rank know how far this one is, and incoming ones may learn that of another.
	outgoing, incoming []trace.Index
	// collectives has the blocking ones, and the fences.
	collectives []trace.Index
	// written is set if it is the target of a passive write, for which it may poll its memory without a call.
	written bool
}

func (c *checker) noteContact(call trace.Ref, a *trace.Action) {
	rank := &c.ranks[call.Rank]
	out, in := true, true
	switch k := a.Kind; {
	case k.IsOneSided():
		in = fetches(k)
	case k == trace.WinLock, k == trace.WinLockAll:
		out, in = false, c.exclusive
	case k == trace.WinUnlock, k == trace.WinUnlockAll:
		out, in = c.exclusive, c.exclusive
	case trace.WinFlush <= k && k <= trace.WinFlushLocalAll:
		// A flush may be what carries out a transfer, or waits for its lock.
		out, in = false, c.exclusive
	case k == trace.Finalize:
		return
	case k.InSequence() && !k.PostsRequest() && !k.IsNeighborhood():
		rank.collectives = append(rank.collectives, call.Index)
	}
	if out {
		rank.outgoing = append(rank.outgoing, call.Index)
	}
	if in {
		rank.incoming = append(rank.incoming, call.Index)
	}
}

// between is the part of some calls from first up to, and not including, end.
func between(calls []trace.Index, first, end trace.Index) []trace.Index {
	from, _ := slices.BinarySearch(calls, first)
	n, _ := slices.BinarySearch(calls[from:], end)
	return calls[from : from+n]
}

// phaseBounds lists, for each member of a window, the calls between which its phases lie.
func (c *checker) phaseBounds(w *window) map[trace.Rank][]trace.Index {
	members, hasAll := c.Trace.Comm(w.id.Comm).Members(), map[trace.CommID]bool{}
	bounds := map[trace.Rank][]trace.Index{}
	for r, p := range w.parts {
		calls := []trace.Index{p.created}
		for _, index := range between(c.ranks[r].collectives, p.created+1, p.freed) {
			comm := c.Trace.CommOf(trace.Ref{Rank: r, Index: index})
			if _, known := hasAll[comm]; !known {
				hasAll[comm] = !slices.ContainsFunc(members, func(member trace.Rank) bool {
					_, isMember := c.Trace.Comm(comm).RankOf(member)
					return !isMember
				})
			}
			if hasAll[comm] {
				calls = append(calls, index)
			}
		}
		bounds[r] = append(calls, p.freed)
	}
	return bounds
}

// A meeting is the accesses to the memory of one rank in one phase, and under one post if it has any.
type meeting struct {
	owner trace.Rank
	phase int
	post  trace.Index
}

// meetings groups the accesses to a window. One that spans phases is in its first and its last.
func (c *checker) meetings(w *window) (groups [][]*access) {
	places, allBounds := map[meeting]int{}, c.phaseBounds(w)
	join := func(x *access, phase int) {
		key := meeting{x.owner, phase, x.post}
		place, known := places[key]
		if !known {
			place, places[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[place] = append(groups[place], x)
	}
	for _, x := range w.accesses {
		if x.start > 0 {
			posts := w.posts[pair{x.call.Rank, x.owner}]
			if int(x.start) > len(posts) {
				continue
			}
			x.post = posts[x.start-1]
		}
		rank, bounds := &c.ranks[x.call.Rank], allBounds[x.call.Rank]
		first, _ := slices.BinarySearch(bounds, x.call.Index)
		last, _ := slices.BinarySearch(bounds, x.done)
		last = min(last, len(bounds)-1)
		// Whoever sees the result of an atomic update knows that it is over.
		x.tells = x.tells || x.atomic && x.lock != unlocked
		x.hears = x.hears || rank.written || len(between(rank.incoming, bounds[first-1]+1, x.call.Index)) > 0
		if first < last {
			early := *x
			join(&early, first)
			x.hears = false
		}
		after := x.done + 1
		if x.lock != unlocked && !x.local {
			after = x.done // an unlock is news to the next holder
		}
		lastsUntilWait := x.start > 0 && x.writes
		x.tells = x.tells || !lastsUntilWait && len(between(rank.outgoing, after, bounds[last])) > 0
		join(x, last)
	}
	return groups
}

// concurrent reports whether nothing can order two accesses of one meeting.
func concurrent(x, y *access) bool {
	excluded := min(x.lock, y.lock) != unlocked && max(x.lock, y.lock) == exclusive
	return x.call.Rank != y.call.Rank && !excluded && !(x.tells && y.hears) && !(y.tells && x.hears)
}
