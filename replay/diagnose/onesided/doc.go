// Package onesided checks the one-sided calls of a full trace: their arguments, their epochs, and whether two
// accesses to the memory of a window conflict. It needs no replay.
package onesided
