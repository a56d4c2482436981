package selector

import (
	"fmt"

	"rankstep/trace/wording"
)

// A Rule is the entry of a table that applies to a call.
type Rule struct {
	Algorithm string
	ranks     int
	measure   Measure
	// It holds for the sizes from from on, and short of below unless that is 0.
	from, below int64
}

// String says where the rule holds: "16 ranks, under 4 KiB".
func (r Rule) String() string {
	text := wording.Counted(r.ranks, "rank")
	if r.from == 0 && r.below == 0 {
		return text + ", any size"
	}
	if r.from > 0 {
		text += ", " + r.edge(r.from, "from", "over")
	}
	if r.below > 0 {
		text += ", " + r.edge(r.below, "under", "up to")
	}
	if r.measure == TotalBytes || r.measure == TotalItems {
		text += " in all"
	}
	return text
}

// edge words the size at which a step begins. An odd one lies just past the round size that people know.
func (r Rule) edge(size int64, at, past string) string {
	if size%2 == 1 {
		size, at = size-1, past
	}
	switch {
	case r.measure == TotalItems || r.measure == blockItems:
		return at + " " + wording.Counted(int(size), "item")
	case size >= mib && size%mib == 0:
		return fmt.Sprintf("%s %d MiB", at, size/mib)
	case size >= kib && size%kib == 0:
		return fmt.Sprintf("%s %d KiB", at, size/kib)
	}
	return fmt.Sprintf("%s %d B", at, size)
}
