// Package waitgraph tells which rank waits for which at the end of a replay, finds the cycles, and follows a
// cause to all the ranks that it holds up. It reports nothing.
package waitgraph
