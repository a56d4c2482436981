// Package wording puts counts, lists and text from a file into words, the same way everywhere.
package wording

import "github.com/dustin/go-humanize"

// Count prints a whole number with its digits grouped: 1,048,576.
func Count[N ~int | ~int32 | ~int64 | ~uint32](n N) string { return humanize.Comma(int64(n)) }

// Counted is a number with its noun: "1 rank", "1,024 ranks".
func Counted[N ~int | ~int32 | ~int64 | ~uint32](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}
