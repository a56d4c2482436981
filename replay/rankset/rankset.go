// Package rankset reads and writes sets of ranks, such as "0-3,8".
package rankset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rankstep/trace"
)

// Set is a set as it was written, before the number of ranks is known. The zero value is all ranks.
type Set []run

type run struct{ first, last trace.Rank }

// Parse reads "all", or ranks and rising ranges between commas or spaces.
func Parse(text string) (Set, error) {
	if text == "all" {
		return nil, nil
	}
	var set Set
	for item := range strings.SplitSeq(strings.Join(strings.Fields(strings.ReplaceAll(text, ", ", ",")), ","), ",") {
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}
		first, errFirst := strconv.ParseUint(low, 10, 30)
		last, errLast := strconv.ParseUint(high, 10, 30)
		if errFirst != nil || errLast != nil || last < first {
			return nil, fmt.Errorf("%q is not a rank or a rising range: write a set such as 0-3,8", item)
		}
		set = append(set, run{trace.Rank(first), trace.Rank(last)})
	}
	return set, nil
}

// Ranks lists the set in rising order, for a trace with so many ranks.
func (s Set) Ranks(total int) ([]trace.Rank, error) {
	if len(s) == 0 {
		s = Set{{0, trace.Rank(total - 1)}}
	}
	var ranks []trace.Rank
	for _, run := range s {
		if int(run.last) >= total {
			return nil, fmt.Errorf("there is no rank %d: the trace has ranks 0 to %d", run.last, total-1)
		}
		for r := run.first; r <= run.last; r++ {
			ranks = append(ranks, r)
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks), nil
}

// mostRuns is how many runs of ranks a label spells out.
const mostRuns = 4

// Label lists ranks, which must be in rising order, in short: "0,4-7", "1,3,5,7,… (512)".
func Label(ranks []trace.Rank) string {
	var runs []string
	for i := 0; i < len(ranks); i++ {
		if len(runs) == mostRuns {
			return fmt.Sprintf("%s,… (%d)", strings.Join(runs, ","), len(ranks))
		}
		first := ranks[i]
		for i+1 < len(ranks) && ranks[i+1] == ranks[i]+1 {
			i++
		}
		run := strconv.Itoa(int(first))
		if ranks[i] > first {
			run += "-" + strconv.Itoa(int(ranks[i]))
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, ",")
}

// Named is "rank 3" or "ranks 0,4-7", or "any rank" if the first is trace.AnySource.
func Named(ranks ...trace.Rank) string {
	switch {
	case len(ranks) > 0 && ranks[0] == trace.AnySource:
		return "any rank"
	case len(ranks) == 1:
		return "rank " + Label(ranks)
	}
	return "ranks " + Label(ranks)
}
