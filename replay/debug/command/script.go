package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"rankstep/replay/debug"
	"rankstep/trace/textfile"
)

// Script runs commands, and then those in stdin unless that is nil, and prints their results.
// It stops at quit, and at the first command that fails.
func (in *Interpreter) Script(ctx context.Context, commands []string, stdin io.Reader, stdout io.Writer) error {
	for _, line := range commands {
		if quit, err := in.scriptLine(ctx, line, stdout); quit || err != nil {
			return err
		}
	}
	if stdin == nil {
		return nil
	}
	lines := textfile.NewScanner(stdin)
	for number := 1; lines.Scan(); number++ {
		if quit, err := in.scriptLine(ctx, lines.Text(), stdout); err != nil {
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

func (in *Interpreter) scriptLine(ctx context.Context, line string, stdout io.Writer) (quit bool, err error) {
	if strings.TrimSpace(line) == "" {
		return false, nil // only the prompt repeats
	}
	result, err := in.Run(ctx, line)
	if text := in.transcript(result); text != "" {
		if _, err := fmt.Fprintln(stdout, text); err != nil {
			return true, err
		}
	}
	return result.Quit, err
}

// deepestSource is how far scripts may read scripts.
const deepestSource = 16

func (in *Interpreter) source(path string) (Result, error) {
	if path == "" {
		return Result{}, errors.New("source needs a file")
	}
	if in.sourceDepth == deepestSource {
		return Result{}, fmt.Errorf("scripts read each other more than %d deep", deepestSource)
	}
	in.sourceDepth++
	defer func() { in.sourceDepth-- }()
	lines, err := textfile.ReadLines(ExpandHome(path))
	if err != nil {
		return Result{}, err
	}
	var printed []string
	var result Result
	for i := 0; i < len(lines) && !result.Quit && err == nil; i++ {
		result, err = in.dispatch(lines[i])
		if err != nil {
			err = fmt.Errorf("%s:%d: %w", path, i+1, err)
			break
		}
		if !in.Interactive() {
			printed = append(printed, in.transcript(result))
		}
		err = in.task.yield(debug.Progress{Work: debug.MovingCursor, Actions: in.Position().Step})
	}
	printed = append(printed, when(in.Interactive() && err == nil, "Read "+path+"."))
	return Result{Text: paragraphs(printed...), Quit: result.Quit}, err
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
