package view_test

import (
	"slices"
	"testing"

	"rankstep/replay/debug/view"
)

func TestCut(t *testing.T) {
	for _, c := range []struct {
		total, selected, first, n int
		want                      []int
	}{
		{100, 50, view.Follow, 3, []int{49, 50, 51}},
		{100, 0, view.Follow, 3, []int{0, 1, 2}},
		{100, -1, 500, 2, []int{98, 99}},
		{2, 1, 1, 5, []int{0, 1}},
		{0, -1, view.Follow, 5, nil},
		{9, 4, 0, -1, nil},
	} {
		got := view.Cut(c.total, c.selected, c.first, c.n, func(i int) int { return i })
		if !slices.Equal(got.Rows, c.want) || got.Total != c.total {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
