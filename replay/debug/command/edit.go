package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"rankstep/replay/debug/breakpoint"
	"rankstep/trace"
)

// edit opens the program's source if that is what the argument names, or if it names nothing and the source is on disk.
func (in *Interpreter) edit(args string) (Result, error) {
	tr, inSource, inTrace := in.Trace(), args == "source", args == "trace"
	if inSource || inTrace {
		args = ""
	} else if args != "" {
		location, _ := breakpoint.Locate(tr, args, tr.File(in.Selected().Rank)) // parseLine reports the error
		inSource, inTrace = location.InSource(), !location.InSource()
	}
	if problem := tr.Problem(); problem != nil && args == "" && !inSource {
		return in.editTrace(problem.Place.File, problem.Place.Line) // a line that cannot be read must be fixed first
	}
	ref, err := in.parseLine(args)
	if err != nil {
		return Result{}, err
	}
	switch source := in.SourceText(ref); {
	case !inTrace && source.File.Path != "":
		line := source.Site.At.Line
		if source.After.Last > 0 {
			line = min(source.After.Last+1, source.File.Len()) // where the computation begins
		}
		return in.openEditor(source.File.Path, line)
	case inSource:
		return Result{}, errors.New("the source of this action is no file on disk, so it cannot be edited")
	}
	return in.editTrace(tr.Line(ref))
}

func (in *Interpreter) editTrace(file string, line int) (Result, error) {
	path, err := filepath.Abs(file)
	if err != nil || in.Input().Reload == nil || !slices.Contains(in.Trace().Inputs(), path) {
		return Result{}, fmt.Errorf("%s is no file on disk, so it cannot be edited", in.Places().At(file, line).File)
	}
	return in.openEditor(path, line)
}

func (in *Interpreter) openEditor(path string, line int) (Result, error) {
	return Result{Edit: &trace.Place{File: path, Line: line}}, in.needsScreen("edit needs a terminal")
}

func (in *Interpreter) reload(string) (Result, error) {
	lost, err := in.Reload()
	if err != nil {
		return Result{}, err
	}
	return say("Reloaded%s.%s", in.outcomeClause(), when(len(lost) > 0, " Deleted with its line: "+numbered(lost)+"."))
}
