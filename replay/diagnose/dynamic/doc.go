// Package dynamic replays a trace and traces what goes wrong to its causes. It has no matcher of its own.
//
// The first replay takes no time, buffers nothing and synchronises every collective: a program that passes it,
// and has no wildcard race and no test, is correct, and nothing more is run. Only otherwise does it replay with
// the real rules, and with the real clock only if a match depends on it.
//
// To add a check of a finished replay, write a method of replayer and list it in afterReplay.
package dynamic
