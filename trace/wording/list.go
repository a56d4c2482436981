package wording

import "github.com/dustin/go-humanize/english"

// And is "a", "a and b" or "a, b and c".
func And(items []string) string { return english.WordSeries(items, "and") }

// Or is "a", "a or b" or "a, b or c".
func Or(items []string) string { return english.WordSeries(items, "or") }
