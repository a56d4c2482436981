package debug

import (
	"errors"
	"fmt"
	"io/fs"

	"rankstep/replay/debug/view"
)

// savedMark begins every file that save writes. It overwrites no other.
const savedMark = "# Saved by rankstep. Read it with: source FILE"

func (s *Session) save(path string) (Result, error) {
	if path == "" {
		return Result{}, errors.New("save needs a file")
	}
	if s.input.WriteFile == nil {
		return Result{}, errors.New("this session cannot be saved")
	}
	target := ExpandHome(path)
	if old, err := readLines(target); !errors.Is(err, fs.ErrNotExist) && (err != nil || len(old) > 0 && old[0] != savedMark) {
		return Result{}, fmt.Errorf("%s exists and is no saved session; choose another name", path)
	}
	lines, err := s.asScript()
	if err != nil {
		return Result{}, err
	}
	if err := s.input.WriteFile(s.Trace().Inputs(), target, paragraphs(lines...)+"\n"); err != nil {
		return Result{}, err
	}
	return say("Saved the breakpoints and the position in %s.", path)
}

// asScript is the commands that bring a new session to where this one is.
func (s *Session) asScript() ([]string, error) {
	lines := []string{savedMark}
	for _, change := range s.input.WhatIf.List() {
		lines = append(lines, "whatif "+change)
	}
	for _, b := range s.breakpoints.All() {
		lines = append(lines, mark(b.Temporary, "t")+"break "+b.Spec(s.stage.Places),
			mark(b.Ignore > 0, fmt.Sprintf("ignore last %d", b.Ignore)), mark(b.Disabled, "disable last"))
	}
	for _, b := range s.bookmarks {
		address, err := s.address(b.spot)
		if err != nil {
			return nil, err
		}
		lines = append(lines, "goto "+address, "bookmark "+b.name)
	}
	lines = append(lines, "goto "+s.position().String())
	if view.Exists(s.Trace(), s.selected) && s.selected != s.scene().Actor() {
		lines = append(lines, "select "+s.stage.Places.Argument(s.selected))
	}
	return lines, nil
}
