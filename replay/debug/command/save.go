package command

import (
	"errors"
	"fmt"
	"io/fs"

	"rankstep/replay/debug/view"
	"rankstep/trace/textfile"
)

// savedHeader begins every file that save writes. It overwrites no other.
const savedHeader = "# Saved by rankstep. Read it with: source FILE"

func (in *Interpreter) save(path string) (Result, error) {
	if path == "" {
		return Result{}, errors.New("save needs a file")
	}
	if in.WriteFile == nil {
		return Result{}, errors.New("this session cannot be saved")
	}
	target := ExpandHome(path)
	old, err := textfile.ReadLines(target)
	if !errors.Is(err, fs.ErrNotExist) && (err != nil || len(old) > 0 && old[0] != savedHeader) {
		return Result{}, fmt.Errorf("%s exists and is no saved session; choose another name", path)
	}
	lines, err := in.asScript()
	if err != nil {
		return Result{}, err
	}
	if err := in.WriteFile(in.Trace().Inputs(), target, paragraphs(lines...)+"\n"); err != nil {
		return Result{}, err
	}
	return say("Saved the breakpoints and the position in %s.", path)
}

// asScript is the commands that bring a new session to where this one is.
func (in *Interpreter) asScript() ([]string, error) {
	lines := []string{savedHeader}
	for _, change := range in.Input().WhatIf.List() {
		lines = append(lines, "whatif "+change)
	}
	for _, b := range in.Breakpoints.All() {
		lines = append(lines, when(b.Temporary, "t")+"break "+b.Spec(in.Places()),
			when(b.Ignore > 0, fmt.Sprintf("ignore last %d", b.Ignore)), when(b.Disabled, "disable last"))
	}
	for _, b := range in.Bookmarks() {
		address, err := in.address(b, in.Places().Argument)
		if err != nil {
			return nil, err
		}
		lines = append(lines, "goto "+address, "bookmark "+b.Name)
	}
	lines = append(lines, "goto "+in.Position().String())
	if view.Exists(in.Trace(), in.Selected()) && in.Selected() != in.Views().Actor() {
		lines = append(lines, "select "+in.Places().Argument(in.Selected()))
	}
	return lines, nil
}
