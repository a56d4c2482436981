package export

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/trace/unit"
)

func TestNumbersAreThoseOfStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	times := []float64{0, 0.9999999996, 0.9999999995, 1, 1.0 / 1024, 1e15, 1e100}
	for range 50_000 {
		tie := (float64(random.Int64N(1<<random.IntN(50))) + 0.5) / 1e9
		times = append(times, math.Pow(10, 30*random.Float64()-12), tie, math.Nextafter(tie, 0), tie+2e-13)
	}
	for _, x := range times {
		if got, want := string(new(output).seconds(unit.Seconds(x)).bytes),
			strconv.FormatFloat(x, 'f', 9, 64); got != want {
			t.Fatalf("%v seconds are %s, want %s", x, got, want)
		}
		n := math.Round(x)
		if got, want := string(new(output).thousandths(n).bytes), strconv.FormatFloat(n/1000, 'f', 3, 64); got != want {
			t.Fatalf("%v thousandths are %s, want %s", n, got, want)
		}
	}
}

func TestBatchesKeepTheirOrder(t *testing.T) {
	for _, n := range []int{0, 1, batchItems, batches * batchItems, 3*batches*batchItems + 7} {
		var got strings.Builder
		items := make([]string, n)
		for i := range items {
			items[i] = strconv.Itoa(i) + " "
		}
		s := &stream{w: &got}
		s.text("head ")
		writeAll(s, slices.Values(items), func() func(*output, string) {
			return func(o *output, item string) { o.text(item) }
		})
		if got.String() != "head "+strings.Join(items, "") {
			t.Errorf("%d items come out as %d bytes in another order", n, got.Len())
		}
	}
}
