package critical

import (
	"sort"

	"rankstep/replay/report"
	"rankstep/trace"
	"rankstep/trace/unit"
)

// legsPerSearch is how many legs can be read in the time of a search among those of one rank.
const legsPerSearch = 32

// Visits sets visited[i] for each group i of ranks that the path passes through between two
// times. While the path follows a message whose receiver is not yet waiting, it visits no rank.
// The cost is bounded by the number of ranks, however long the path.
func (p *Path) Visits(from, to unit.Seconds, groups report.Grouping, visited []bool) {
	low := sort.Search(len(p.legs), func(i int) bool { return p.endOf(i) > from })
	high := sort.Search(len(p.legs), func(i int) bool { return p.endOf(i-1) >= to })
	if low >= high {
		return
	}
	if start, _ := p.h.Start(trace.Ref{Rank: p.legs[high-1].rank, Index: p.legs[high-1].first}); start >= to {
		high--
	}
	if high-low <= legsPerSearch*groups.Count {
		missing := groups.Len()
		for i := low; i < high && missing > 0; i++ {
			if rank := p.legs[i].rank; groups.Contains(rank) && !visited[groups.Index(rank)] {
				visited[groups.Index(rank)] = true
				missing--
			}
		}
		return
	}
	for rank := groups.First; rank < groups.End(); rank++ {
		if own, group := p.byRank[rank], groups.Index(rank); !visited[group] {
			i := sort.Search(len(own), func(i int) bool { return int(own[i]) >= low })
			visited[group] = i < len(own) && int(own[i]) < high
		}
	}
}
