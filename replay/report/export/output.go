package export

import (
	"bufio"
	"strconv"

	"rankstep/replay/unit"
)

// output builds lines without allocating, which fmt cannot do for a hundred million of them.
type output struct {
	w    *bufio.Writer // keeps the first error, and returns it from Flush
	line []byte
	// failed lets a long export stop early.
	failed bool
}

func (o *output) text(s string) *output {
	o.line = append(o.line, s...)
	return o
}

func (o *output) integer(n int64) *output {
	o.line = strconv.AppendInt(o.line, n, 10)
	return o
}

func (o *output) decimal(x float64, decimals int) *output {
	o.line = strconv.AppendFloat(o.line, x, 'f', decimals, 64)
	return o
}

func (o *output) seconds(t unit.Seconds) *output { return o.decimal(float64(t), 9) }

// end finishes the line.
func (o *output) end() {
	_, err := o.w.Write(o.text("\n").line)
	o.line, o.failed = o.line[:0], err != nil
}

// memo returns a function that remembers what quote made of each key.
func memo[K comparable](quote func(K) string) func(K) string {
	known := map[K]string{}
	return func(key K) string {
		text, ok := known[key]
		if !ok {
			text = quote(key)
			known[key] = text
		}
		return text
	}
}
