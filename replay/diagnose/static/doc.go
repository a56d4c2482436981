// Package static has the checks that need no replay: of arguments, of each rank's requests, and of the
// collectives across ranks. To add one, write a method of [Result] and list it in checks.
package static
