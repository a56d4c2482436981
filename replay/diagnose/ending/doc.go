// Package ending reports what a full trace says of its own run: calls that MPI rejected, ranks that died or were
// stopped, and calls that no replay can follow. Each comes after the other checks, which may have found its cause.
package ending
