// Package quiet keeps Bubble Tea from querying the terminal before main.
//
// Bubble Tea asks for the background colour while it is initialised, and waits
// five seconds on a terminal that does not answer. It skips the query when TERM
// is dumb. Go initialises a package as soon as its imports are ready, so this
// one runs first for as long as it imports nothing but syscall.
package quiet

import "syscall"

var term, termSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. Call it from the init function of a package that imports Bubble Tea.
func Restore() {
	if termSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
