// Package rankset reads and writes sets of ranks, such as "0-3,8".
package rankset

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"rankstep/trace"
	"rankstep/trace/wording"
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

// Of is the set of some ranks, of which there is at least one.
func Of(ranks []trace.Rank) Set { return slices.Collect(runsOf(ranks)) }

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

// Label lists rising ranks for a cell of a table, as Parse reads them: "0,4-7", "1,3,5,7,… (512)".
func Label(ranks []trace.Rank) string {
	var runs []string
	for run := range runsOf(ranks) {
		if len(runs) == mostRuns {
			return fmt.Sprintf("%s,… (%d)", strings.Join(runs, ","), len(ranks))
		}
		runs = append(runs, run.String())
	}
	return strings.Join(runs, ",")
}

// Spans writes all of some rising ranks for a sentence, where two neighbours are no range: "0-4", "6", "7".
func Spans(ranks []trace.Rank) (spans []string) {
	for r := range runsOf(ranks) {
		if r.last == r.first+1 {
			spans, r.first = append(spans, run{r.first, r.first}.String()), r.last
		}
		spans = append(spans, r.String())
	}
	return spans
}

func runsOf(ranks []trace.Rank) iter.Seq[run] {
	return func(yield func(run) bool) {
		for i := 0; i < len(ranks); i++ {
			first := ranks[i]
			for i+1 < len(ranks) && ranks[i+1] == ranks[i]+1 {
				i++
			}
			if !yield(run{first, ranks[i]}) {
				return
			}
		}
	}
}

func (r run) String() string { return Range(r.first, r.last) }

// Range is "4-7", or "4" if that is the last too.
func Range(first, last trace.Rank) string {
	if first == last {
		return strconv.Itoa(int(first))
	}
	return fmt.Sprintf("%d-%d", first, last)
}

// mostSpans is how many ranks and ranges a sentence spells out.
const mostSpans = 8

// Named lists ranks for a sentence: "rank 3", "ranks 0, 2 and 4-7", or for many "ranks 0, 2, 4, 6, … (512 ranks)".
// It is "any rank" if the first is trace.AnySource.
func Named(ranks ...trace.Rank) string {
	if len(ranks) > 0 && ranks[0] == trace.AnySource {
		return "any rank"
	}
	spans := Spans(slices.Sorted(slices.Values(ranks)))
	if len(spans) > mostSpans {
		return fmt.Sprintf("ranks %s, … (%s)", strings.Join(spans[:mostSpans/2], ", "),
			wording.Counted(len(ranks), "rank"))
	}
	return wording.Agree(len(ranks), "rank ", "ranks ") + wording.And(spans)
}
