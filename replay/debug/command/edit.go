package command

import (
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/replay/debug/view"
)

func (in *Interpreter) edit(args string) (Result, error) {
	var place view.Place
	if problem := in.Trace().Problem(); problem != nil && args == "" {
		place = in.Places().At(problem.File, problem.Line) // a line that cannot be read must be fixed first
	} else if ref, err := in.parseLine(args); err != nil {
		return Result{}, err
	} else {
		place = in.Places().Of(ref)
	}
	path, err := filepath.Abs(place.Path)
	if err != nil || in.Input().Reload == nil || !slices.Contains(in.Trace().Inputs(), path) {
		return Result{}, fmt.Errorf("%s is no file on disk, so it cannot be edited", place.File)
	}
	place.Path = path
	return Result{Edit: &place}, in.needsScreen("edit needs a terminal")
}

func (in *Interpreter) reload(string) (Result, error) {
	lost, err := in.Reload()
	if err != nil {
		return Result{}, err
	}
	return say("Reloaded%s.%s", in.outcomeClause(), when(len(lost) > 0, " Deleted with its line: "+numbered(lost)+"."))
}
