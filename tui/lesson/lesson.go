// Package lesson reads lessons and follows a student through them. It knows no terminal.
//
// A lesson is one text file: a trace, perhaps its program, and pages that explain, ask a question, or say
// what to press. [Read] plays it once on a real debugger session, which finds its mistakes, computes
// its figures, and records the [State] that each instruction leads to. A [Player] compares the
// student's debugger with those states.
package lesson

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/command"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/textfile"
	"rankstep/trace/tracefile"
	"rankstep/tui/keymap"
)

// The limits of a lesson file, far above what fits in an hour of teaching.
const (
	maxBytes   = 256 << 10
	maxLine    = 2000 // bytes
	maxRanks   = 64
	maxActions = 5000
	maxPages   = 200
	maxMoves   = 50 // keys and commands of one page
)

// A Lesson has been read and validated. It never changes.
type Lesson struct {
	// Number counts the built-in lessons from 1. It is 0 for any other.
	Number int
	Title  string
	Pages  []Page

	trace *trace.Trace
	// script has every command of every page, in order.
	script []string
}

// A Page is one thing to read, to predict or to do.
type Page struct {
	// In Text and Explanation, backquotes enclose what is to stand out.
	Heading, Text string
	// Answer is nil unless Text asks a question. Explanation follows the student's reply.
	Answer      *Figure
	Explanation string
	// Choices are the answers on offer, if the question has any. Answer is then the letter of one.
	Choices []Choice

	// Start is what the debugger shows when the page begins.
	Start State
	// Zoom is the pane that fills the view.
	Zoom Pane
	// Hidden is what the screen keeps back, because it would give an answer away.
	Hidden Hidden
	// Moves are what the student is told to do.
	Moves []Move

	// hasSetup says that the page has start or view lines.
	hasSetup bool
	// commandsBefore is how many commands of the script lead to Start.
	commandsBefore int
}

// A State is as much of a debugger as a lesson follows.
type State struct {
	Position replay.Position
	WhatIf   string
	Selected trace.Ref
	View     view.Screen
	// Overlay is the command whose output covers the view, if one does.
	Overlay string
}

// A Move is one key to press or, if Key is empty, one command to type.
type Move struct {
	Key     keymap.Key
	Command string
	// Does says in a word or two what the key is for.
	Does  string
	After State
}

// A Pane names a part of a view that a page can enlarge.
type Pane uint8

const (
	NoPane Pane = iota
	RanksPane
	TracePane
	SourcePane
	RoundsPane
	PairsPane
	TypeListPane
)

// Hidden marks the parts of the screen that tell more than the panes do.
type Hidden struct {
	// Verdict is how and when the replay will end, in the top line.
	Verdict bool
	// Narration is the sentence at the foot.
	Narration bool
}

// A Mistake is something wrong in a lesson file.
type Mistake struct {
	File string
	Line int
	Err  error
}

func (m *Mistake) Error() string { return fmt.Sprintf("%s:%d: %v", m.File, m.Line, m.Err) }
func (m *Mistake) Unwrap() error { return m.Err }

// Load reads a lesson file.
func Load(ctx context.Context, path string) (*Lesson, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(ctx, path, file)
}

// Read reads and validates a lesson. If the text is at fault, the error joins a [Mistake] for
// each line.
func Read(ctx context.Context, name string, r io.Reader) (*Lesson, error) {
	text, err := io.ReadAll(io.LimitReader(textfile.Decode(r), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is larger than %d KiB, the limit for a lesson", name, maxBytes>>10)
	}
	log := &mistakes{file: name}
	written := parse(string(text), log)
	if log.any() {
		return nil, log.err()
	}
	tr, err := tracefile.Parse(filepath.Base(name), written.trace)
	if err != nil {
		return nil, err
	}
	if problem := tr.Problem(); problem != nil {
		return nil, &Mistake{name, problem.Line, errors.New(problem.Message())}
	}
	if tr.Ranks() > maxRanks {
		return nil, &Mistake{name, written.traceLine, fmt.Errorf("a lesson has at most %d ranks", maxRanks)}
	}
	l := &Lesson{Title: written.title, trace: tr.WithSourceTexts(written.sourcesOf(tr, log))}
	if log.any() {
		return nil, log.err()
	}
	return validate(ctx, written, l, log)
}

func (l *Lesson) newSession() (*command.Interpreter, error) {
	// With no way to reload, a session also refuses to start an editor.
	config := replay.DefaultConfig(l.trace.Ranks())
	session, err := command.New(debug.Input{Name: l.trace.Name(), Trace: l.trace, Config: config})
	if err == nil {
		session.Start() // commands then name a view, as they do for the screen
	}
	return session, err
}

// mistakes collects what is wrong with one file.
type mistakes struct {
	file string
	list []error
}

func (m *mistakes) add(line int, format string, args ...any) {
	const mostTold = 10
	if len(m.list) < mostTold {
		m.list = append(m.list, &Mistake{m.file, line, fmt.Errorf(format, args...)})
	}
}

func (m *mistakes) any() bool  { return len(m.list) > 0 }
func (m *mistakes) err() error { return errors.Join(m.list...) }
