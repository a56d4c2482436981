package debug

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"rankstep/replay/debug/view"
)

// Script runs commands, and then those in stdin unless that is nil, and prints their results.
// It stops at quit, and at the first command that fails.
func (s *Session) Script(ctx context.Context, commands []string, stdin io.Reader, stdout io.Writer) error {
	for _, line := range commands {
		if quit, err := s.scriptLine(ctx, line, stdout); quit || err != nil {
			return err
		}
	}
	if stdin == nil {
		return nil
	}
	lines := scanLines(stdin)
	for number := 1; lines.Scan(); number++ {
		if quit, err := s.scriptLine(ctx, lines.Text(), stdout); err != nil {
			return fmt.Errorf("standard input, line %d: %w", number, err)
		} else if quit {
			return nil
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	return nil
}

func (s *Session) scriptLine(ctx context.Context, line string, stdout io.Writer) (quit bool, err error) {
	if strings.TrimSpace(line) == "" {
		return false, nil // only the prompt repeats
	}
	result, err := s.Exec(line)
	for s.Moving() {
		if ctx.Err() != nil {
			s.Interrupt()
		}
		result, err = s.Advance(firstSlice)
	}
	if text := s.transcript(result); text != "" {
		if _, err := fmt.Fprintln(stdout, text); err != nil {
			return true, err
		}
	}
	return result.Quit, errors.Join(err, ctx.Err())
}

// deepestSource is how far scripts may read scripts.
const deepestSource = 16

func (s *Session) source(path string) (Result, error) {
	if path == "" {
		return Result{}, errors.New("source needs a file")
	}
	if s.sourcing == deepestSource {
		return Result{}, fmt.Errorf("scripts read each other more than %d deep", deepestSource)
	}
	s.sourcing++
	defer func() { s.sourcing-- }()
	lines, err := readLines(expand(path))
	if err != nil {
		return Result{}, err
	}
	var printed []string
	var result Result
	for i := 0; i < len(lines) && !result.Quit && err == nil; i++ {
		if result, err = s.dispatch(lines[i]); err != nil {
			err = fmt.Errorf("%s:%d: %w", path, i+1, err)
		} else if err = s.breathe(); !s.live {
			printed = append(printed, s.transcript(result))
		}
	}
	return Result{Text: paragraphs(append(printed, mark(s.live && err == nil, "Read "+path+"."))...), Quit: result.Quit}, err
}

// expand does for a path what a shell would have done: it drops quotes, and fills in ~.
func expand(path string) string {
	path = strings.Trim(path, `"'`)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// savedMark begins every file that save writes. It overwrites no other.
const savedMark = "# Saved by rankstep. Read it with: source FILE"

func (s *Session) save(path string) (Result, error) {
	if path == "" {
		return Result{}, errors.New("save needs a file")
	}
	target := expand(path)
	if old, err := readLines(target); !errors.Is(err, fs.ErrNotExist) && (err != nil || len(old) > 0 && old[0] != savedMark) {
		return Result{}, fmt.Errorf("%s exists and is no saved session; choose another name", path)
	}
	if err := replaceFile(target, paragraphs(s.asScript()...)+"\n"); err != nil {
		return Result{}, err
	}
	return say("Saved the breakpoints and the position in %s.", path)
}

// asScript is the commands that bring a new session to where this one is.
func (s *Session) asScript() []string {
	lines := []string{savedMark}
	for _, change := range s.input.WhatIf.List() {
		lines = append(lines, "whatif "+change)
	}
	for _, b := range s.breakpoints.All() {
		lines = append(lines, mark(b.Temporary, "t")+"break "+b.Spec(s.stage.Places),
			mark(b.Ignore > 0, fmt.Sprintf("ignore last %d", b.Ignore)), mark(b.Disabled, "disable last"))
	}
	for _, b := range s.bookmarks {
		lines = append(lines, "goto "+s.address(b.spot), "bookmark "+b.name)
	}
	lines = append(lines, "goto "+s.position().String())
	if view.Exists(s.Trace(), s.selected) && s.selected != s.scene().Actor() {
		lines = append(lines, "select "+s.stage.Places.Of(s.selected).String())
	}
	return lines
}

// replaceFile leaves either the old text or all of the new. A link stays one.
func replaceFile(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft := filepath.Join(filepath.Dir(path), ".rankstep-"+rand.Text())
	defer os.Remove(draft)
	err := os.WriteFile(draft, []byte(text), 0o666)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}
