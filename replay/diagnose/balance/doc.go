// Package balance counts the sends and receives of each envelope over a whole trace, and locates the call
// that lacks its partner where they differ. It returns evidence and reports nothing.
package balance
