package wording

import (
	"github.com/agnivade/levenshtein"
)

// longest bounds the work on a word that is no word.
const longest = 80

// Slips counts the letters that are missing, extra or wrong in a written word. If two neighbours
// have only changed places, that is one slip.
func Slips(written, meant string) int {
	for i := 1; i < len(meant) && len(written) == len(meant); i++ {
		if written != meant && written == meant[:i-1]+meant[i:i+1]+meant[i-1:i]+meant[i+1:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(written[:min(len(written), longest)], meant)
}

// Nearest is the first of the candidates with the fewest slips, if those are no more than most.
func Nearest[T any](candidates []T, most int, slips func(T) int) (nearest T, found bool) {
	for _, candidate := range candidates {
		if n := slips(candidate); n <= most {
			nearest, found, most = candidate, true, n-1
		}
	}
	return nearest, found
}
