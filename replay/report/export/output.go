package export

import (
	"io"
	"iter"
	"math"
	"strconv"
	"sync"

	"rankstep/trace/unit"
)

// output builds lines without allocating, which fmt cannot do for a hundred million of them.
type output struct{ bytes []byte }

func (o *output) text(s string) *output {
	o.bytes = append(o.bytes, s...)
	return o
}

// end finishes the line.
func (o *output) end() { o.text("\n") }

func (o *output) integer(n int64) *output {
	o.bytes = strconv.AppendInt(o.bytes, n, 10)
	return o
}

// threeDigits writes a number below 1000 with its leading zeros.
func (o *output) threeDigits(n uint32) *output {
	o.bytes = append(o.bytes, byte('0'+n/100), byte('0'+n/10%10), byte('0'+n%10))
	return o
}

// exactBelow is a size up to which a float64 holds every whole number, with room to spare.
const exactBelow = 1e15

// seconds writes nine decimals, the same as strconv would but several times faster. It falls
// back on strconv for a value so near a tie that the error of its multiplication could change a digit.
func (o *output) seconds(t unit.Seconds) *output {
	if 0 <= t && t < exactBelow {
		whole := int64(t)
		fraction := (float64(t) - float64(whole)) * 1e9
		if n := uint32(fraction + 0.5); n < 1e9 && math.Abs(fraction-float64(n)) < 0.4999 {
			return o.integer(whole).text(".").threeDigits(n / 1e6).threeDigits(n / 1e3 % 1e3).threeDigits(n % 1e3)
		}
	}
	o.bytes = strconv.AppendFloat(o.bytes, float64(t), 'f', 9, 64)
	return o
}

// thousandths writes a whole number divided by 1000.
func (o *output) thousandths(n float64) *output {
	if 0 <= n && n < exactBelow {
		return o.integer(int64(n) / 1000).text(".").threeDigits(uint32(int64(n) % 1000))
	}
	o.bytes = strconv.AppendFloat(o.bytes, n/1000, 'f', 3, 64)
	return o
}

// stream is where an export goes. Text in its own buffer is written before the next batch.
type stream struct {
	output
	w   io.Writer
	err error // the first
}

func (s *stream) drain(o *output) {
	if s.err == nil {
		_, s.err = s.w.Write(o.bytes)
	}
	o.bytes = o.bytes[:0]
}

const (
	batchItems = 2048
	// batches is how many are formatted at once. Writing cannot keep up with more.
	batches = 4
)

// writeAll writes items in order, until the stream fails. They are formatted in batches on all
// cores. Each function that newFormat returns is used by one goroutine at a time.
func writeAll[Item any](s *stream, items iter.Seq[Item], newFormat func() func(*output, Item)) {
	type batch struct {
		output
		items  []Item
		format func(*output, Item)
		busy   sync.WaitGroup
	}
	var ring [batches]*batch
	for i := range ring {
		ring[i] = &batch{format: newFormat()}
	}
	s.drain(&s.output)
	turn := 0
	// next starts formatting the batch that has been filled, and writes the oldest.
	next := func() {
		b := ring[turn]
		b.busy.Go(func() {
			for _, item := range b.items {
				b.format(&b.output, item)
			}
			b.items = b.items[:0]
		})
		turn = (turn + 1) % batches
		ring[turn].busy.Wait()
		s.drain(&ring[turn].output)
	}
	for item := range items {
		b := ring[turn]
		b.items = append(b.items, item)
		if len(b.items) == batchItems {
			next()
			if s.err != nil {
				break
			}
		}
	}
	for range batches {
		next()
	}
}

// memo returns a function that remembers what quote made of each key. The same key as last
// time costs least.
func memo[K comparable](quote func(K) string) func(K) string {
	var last K
	text := quote(last)
	known := map[K]string{}
	return func(key K) string {
		if key == last {
			return text
		}
		var ok bool
		text, ok = known[key]
		if !ok {
			text = quote(key)
			known[key] = text
		}
		last = key
		return text
	}
}
