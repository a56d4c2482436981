// Package replaytest makes traces and platforms for tests and benchmarks, and compares
// the engine's clocks on them with SimGrid's.
//
// Random gives a seeded correct program, and each Workload the shape of a real application at any
// size. A Case puts a trace on a platform, and Check replays it with both rankstep and smpirun.
package replaytest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Trace is a program in the current dialect. Its lines are made anew each time that they are
// read, so a trace of any length takes no memory.
type Trace struct {
	Ranks int
	// Each gives every line, without its rank, keeping the order within each rank.
	Each func(visit func(rank int, action string))
}

// FromRanks is the trace in which each rank has the given actions.
func FromRanks(actions ...[]string) Trace {
	return Trace{len(actions), func(visit func(int, string)) {
		for rank, own := range actions {
			for _, action := range own {
				visit(rank, action)
			}
		}
	}}
}

// ByRank collects the actions of each rank. FromRanks turns them back into a trace.
func (t Trace) ByRank() [][]string {
	actions := make([][]string, t.Ranks)
	t.Each(func(rank int, action string) { actions[rank] = append(actions[rank], action) })
	return actions
}

// Actions counts the lines.
func (t Trace) Actions() (n int) {
	t.Each(func(int, string) { n++ })
	return n
}

// Write streams the trace as one merged file.
func (t Trace) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	t.Each(func(rank int, action string) { fmt.Fprintln(out, rank, action) })
	return out.Flush()
}

// String is the text of the merged file.
func (t Trace) String() string {
	var text strings.Builder
	t.Write(&text) // a Builder does not fail
	return text.String()
}

// IndexName is the index that WriteFiles puts in its folder.
const IndexName = "trace.txt"

// WriteFiles streams the trace to a file per rank and an index, with one file open at a time.
func (t Trace) WriteFiles(dir string) (err error) {
	const batch = 32 << 10
	var index bytes.Buffer
	names := make([]string, t.Ranks)
	for rank := range names {
		names[rank] = fmt.Sprintf("rank-%d.txt", rank)
		fmt.Fprintln(&index, names[rank])
		if err := os.WriteFile(filepath.Join(dir, names[rank]), nil, 0o666); err != nil {
			return err
		}
	}
	texts := make([]bytes.Buffer, t.Ranks)
	flush := func(rank int) {
		if err == nil {
			err = appendFile(filepath.Join(dir, names[rank]), texts[rank].Bytes())
		}
		texts[rank].Reset()
	}
	t.Each(func(rank int, action string) {
		fmt.Fprintln(&texts[rank], rank, action)
		if texts[rank].Len() >= batch {
			flush(rank)
		}
	})
	for rank := range texts {
		flush(rank)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(dir, IndexName), index.Bytes(), 0o666))
}

func appendFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// script is what a generator writes its lines to.
type script struct {
	ranks int
	visit func(rank int, action string)
}

// program is the trace that has a body between every rank's init and finalize.
func program(ranks int, body func(script)) Trace {
	return Trace{ranks, func(visit func(int, string)) {
		s := script{ranks, visit}
		s.sayAll("init")
		body(s)
		s.sayAll("finalize")
	}}
}

// say gives a rank an action. A field that is a list of counts is spread out.
func (s script) say(rank int, name string, fields ...any) { s.visit(rank, spell(name, fields)) }

// sayAll gives every rank the same action.
func (s script) sayAll(name string, fields ...any) {
	action := spell(name, fields)
	for rank := range s.ranks {
		s.visit(rank, action)
	}
}

func spell(name string, fields []any) string {
	text := []byte(name)
	for _, field := range fields {
		switch field := field.(type) {
		case []int:
			for _, count := range field {
				text = fmt.Appendf(text, " %d", count)
			}
		case float64:
			text = fmt.Appendf(text, " %.6g", field)
		default:
			text = fmt.Appendf(text, " %d", field)
		}
	}
	return string(text)
}
