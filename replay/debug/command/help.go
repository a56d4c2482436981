package command

import (
	"strings"

	"rankstep/replay/debug/condition"
	"rankstep/replay/debug/view"
)

func (c *Command) keyList() string {
	var keys []string
	for _, k := range c.Keys {
		keys = append(keys, k.Key)
	}
	return strings.Join(keys, " ")
}

func (in *Interpreter) help(args string) (Result, error) {
	if args == "" {
		return in.show(view.HelpScreen, func() (string, error) { return overview(), nil })
	}
	c, err := lookUp(args)
	if err != nil {
		return Result{}, err
	}
	rows := [][]string{nil}
	if strings.Contains(c.Args, "CONDITION") {
		for _, field := range condition.Fields {
			rows = append(rows, []string{"  " + field.Name, field.Help})
		}
	}
	return page(strings.ReplaceAll(paragraphs(
		c.Usage()+": "+c.Help, c.Details,
		when(len(rows) > 1, "A condition, such as rank in 0..7 && bytes > 64KiB, can use:\n"+view.Table(rows)),
		when(len(c.Keys) > 0, "Keys: "+c.keyList()), when(len(c.Aliases) > 0, "Also: "+strings.Join(c.Aliases, ", ")),
	), "`", ""))
}

func overview() string {
	rows := [][]string{nil}
	for i, c := range Table {
		if i == 0 || c.Group != Table[i-1].Group {
			rows = append(rows, []string{c.Group, "", ""})
		}
		rows = append(rows, []string{"  " + c.Usage(), c.keyList(), c.Help})
	}
	return view.Table(rows)
}
