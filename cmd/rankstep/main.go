// Rankstep is a time-travel debugger for the replay of MPI traces in SimGrid's time-independent format.
//
// Run "rankstep --help" for its commands, or read docs/command-line.md.
package main

import "rankstep/cmd/internal/cli"

func main() { cli.Main() }
