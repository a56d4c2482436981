package rankset_test

import (
	"testing"

	"rankstep/trace"
	"rankstep/trace/rankset"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{"8, 0-3": "ranks 0-3 and 8",
		"2 1-2": "ranks 1 and 2", "all": "ranks 0-8", "4": "rank 4"} {
		set, errParse := rankset.Parse(text)
		if ranks, err := set.Ranks(9); errParse != nil || err != nil || rankset.Named(ranks...) != want {
			t.Errorf("%q is read as %v: %v, %v", text, ranks, errParse, err)
		}
	}
	for _, text := range []string{"", ",", "1,", "-1", "3-1", "a", "1-2-3", "99999999999"} {
		if set, err := rankset.Parse(text); err == nil {
			t.Errorf("%q is read as %v", text, set)
		}
	}
}

func TestLabel(t *testing.T) {
	for want, ranks := range map[string][]trace.Rank{
		"3": {3}, "0,4-6": {0, 4, 5, 6}, "1,3,5,7": {1, 3, 5, 7}, "1,3,5,7,… (6)": {1, 3, 5, 7, 9, 10},
	} {
		if got := rankset.Label(ranks); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNamed(t *testing.T) {
	for want, ranks := range map[string][]trace.Rank{
		"any rank": {trace.AnySource}, "ranks 0, 2 and 4-6": {6, 0, 4, 5, 2},
		"ranks 0, 2, 4, 6, … (9 ranks)": {0, 2, 4, 6, 8, 10, 12, 14, 16},
	} {
		if got := rankset.Named(ranks...); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
