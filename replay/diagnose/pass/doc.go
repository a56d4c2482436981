// Package pass has what all checks of one trace share: the trace, how it is replayed, ways to read its actions
// that stop on cancellation, a few facts about each rank, and the findings so far.
package pass
