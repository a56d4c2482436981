package views

import "testing"

func TestShortNumber(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 999: "999", 1000: "1K", 1536: "1.5K", 10_200: "10K", 1_023_000: "999K", 1_024_000: "1M", 1<<63 - 1: "8E",
	} {
		if got := shortNumber(n, 1024); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}
