package command

import (
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/replay/debug/view"
	"rankstep/trace"
)

func (in *Interpreter) edit(args string) (Result, error) {
	var place trace.Place
	if problem := in.Trace().Problem(); problem != nil && args == "" {
		place = problem.Place // a line that cannot be read must be fixed first
	} else if ref, err := in.parseLine(args); err != nil {
		return Result{}, err
	} else if view.Exists(in.Trace(), ref) {
		place.File, place.Line = in.Trace().Line(ref)
	}
	path, err := filepath.Abs(place.File)
	if err != nil || in.Input().Reload == nil || !slices.Contains(in.Trace().Inputs(), path) {
		name := in.Places().At(place.File, place.Line).File
		return Result{}, fmt.Errorf("%s is no file on disk, so it cannot be edited", name)
	}
	place.File = path
	return Result{Edit: &place}, in.needsScreen("edit needs a terminal")
}

func (in *Interpreter) reload(string) (Result, error) {
	lost, err := in.Reload()
	if err != nil {
		return Result{}, err
	}
	return say("Reloaded%s.%s", in.outcomeClause(), when(len(lost) > 0, " Deleted with its line: "+numbered(lost)+"."))
}
