// Package full reads full traces, the format of docs/full-traces.md.
//
// [Read] has the lines split on several goroutines (lex.go), and takes them in order on one (collector.go), since
// a line depends on the declarations before it. The parser (parse*.go) turns a line into an action and its details,
// by the tables of grammar.go. Programs loop, so most lines are found in a cache instead. Then link.go ties the line
// to the earlier ones that made its requests.
package full
