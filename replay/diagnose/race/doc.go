// Package race follows the events of a replay, and finds the any-source receives that could have taken another
// send. It returns evidence and reports nothing.
package race
