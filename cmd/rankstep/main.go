// Rankstep is a time-travel debugger for the replay of MPI traces in SimGrid's time-independent format.
//
// Run "rankstep --help" for its commands, or read docs/command-line.md.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"rankstep/cmd/internal/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		delayFirstCollection()
	}
	os.Exit(cli.Run(os.Args[1:]))
}

// delayFirstCollection lets the heap reach 16 MB before the garbage collector first runs, in
// place of 4 MB. A short replay then needs no collection, which would take a fifth of its time.
func delayFirstCollection() {
	const atFirst = 400
	usual := debug.SetGCPercent(atFirst)
	runtime.AddCleanup(new(*byte), func(usual int) {
		if since := debug.SetGCPercent(usual); since != atFirst {
			debug.SetGCPercent(since) // a command has chosen its own
		}
	}, usual)
}
