package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// rankList is "rank 3", "ranks 0, 2 and 4-7", or for many "ranks 0, 2, … (512 ranks)".
func rankList(ranks []trace.Rank) string {
	if len(ranks) == 1 {
		return rankset.Named(ranks[0])
	}
	parts := rankset.Spans(slices.Sorted(slices.Values(ranks)))
	if len(parts) > shown {
		return fmt.Sprintf("ranks %s, … (%s ranks)", strings.Join(parts[:shown/2], ", "), wording.Count(len(ranks)))
	}
	return "ranks " + join(parts, "and")
}

// join is "a", "a and b" or "a, b and c".
func join(parts []string, conjunction string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " " + conjunction + " " + parts[len(parts)-1]
}

// agree picks the form of a word for n things.
func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// an puts the article before the name of a call.
func an(call any) string {
	name := fmt.Sprint(call)
	if strings.ContainsAny(name[:1], "aeiAI") || strings.HasPrefix(name, "Ss") {
		return "an " + name
	}
	return "a " + name
}

// amount is "16 × double (128 B)".
func amount(bytes datatype.Bytes, id datatype.ID) string {
	if size := id.Size(); size > 0 && bytes%size == 0 && id != datatype.Byte {
		return fmt.Sprintf("%s × %v (%s)", wording.Count(bytes/size), id, unit.ExactBytes(bytes))
	}
	return unit.ExactBytes(bytes)
}
