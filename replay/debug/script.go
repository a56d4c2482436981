package debug

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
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
	lines, err := readLines(ExpandHome(path))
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

// ExpandHome does for a path what a shell would have done: it drops quotes, and fills in ~.
func ExpandHome(path string) string {
	path = strings.Trim(path, `"'`)
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
