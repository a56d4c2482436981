package widget

import "testing"

func TestShorten(t *testing.T) {
	for width, want := range map[int]string{30: "/runs/lulesh/trace.txt", 18: "…/lulesh/trace.txt", 10: "trace.txt",
		7: "tra…txt", 2: ""} {
		if got := Shorten("/runs/lulesh/trace.txt", width); got != want {
			t.Errorf("in %d cells: %q, want %q", width, got, want)
		}
	}
}
