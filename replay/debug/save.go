package debug

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"rankstep/replay/debug/view"
)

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
