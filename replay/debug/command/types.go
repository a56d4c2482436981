package command

import (
	"errors"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/debug/view"
	"rankstep/trace/table"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// pictureWidth is the width of a reply that draws a buffer.
const pictureWidth = 78

func (in *Interpreter) types(what string) (Result, error) {
	switch what {
	case "":
		return in.show(view.TypesScreen, in.listTypes)
	case "selected":
		return in.show(view.TypesScreen, in.drawSelectedMessages)
	}
	d, err := datatype.Describe(datatype.Query{Type: what, Declared: in.Trace().Types()})
	if err != nil {
		return Result{}, err
	}
	return say("%s", strings.TrimSpace(d.Text(pictureWidth)))
}

func (in *Interpreter) listTypes() (string, error) {
	types, err := in.AwaitTypes()
	if len(types) == 0 {
		return "The trace names no datatype.", err
	}
	rows := table.New(view.TypeColumns.Titles()...)
	for _, t := range types {
		first := ""
		if t.Uses > 0 {
			first = in.Places().NameAlone(t.First)
		}
		rows.Add(t.IDText(), t.Name, t.SizeText(), wording.Count(t.Uses), unit.ExactBytes(t.Bytes), first)
	}
	return rows.String(), err
}

func (in *Interpreter) drawSelectedMessages() (string, error) {
	h, err := in.AwaitEnd()
	if err != nil {
		return "", err
	}
	var texts []string
	for _, m := range in.Views().TypedMessages(in.Selected(), h) {
		texts = append(texts, m.Title+"\n"+datatype.Text(m.Rows(pictureWidth)))
	}
	if texts == nil {
		return "", errors.New("the selected action has no matched message of known types")
	}
	return strings.TrimSpace(strings.Join(texts, "\n")), nil
}
