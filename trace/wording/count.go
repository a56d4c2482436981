// Package wording puts counts, lists and text from a file into words, the same way everywhere.
package wording

import "github.com/dustin/go-humanize"

type integer interface {
	~int | ~int32 | ~int64 | ~uint32
}

// Count prints a whole number with its digits grouped: 1,048,576.
func Count[N integer](n N) string { return humanize.Comma(int64(n)) }

// Counted is a number with its noun: "1 rank", "1,024 ranks".
func Counted[N integer](n N, noun string) string {
	return Count(n) + " " + Agree(n, noun, noun+"s")
}

// Agree picks the form of a word that goes with n things, such as "has" or "have".
func Agree[N integer](n N, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
