package command

import (
	"strings"

	"rankstep/replay/debug/condition"
	"rankstep/replay/debug/view"
	"rankstep/trace/table"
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
	var rows table.Table
	if strings.Contains(c.Args, "CONDITION") {
		for _, field := range condition.Fields {
			rows.Add("  "+field.Name, field.Help)
		}
	}
	return page(strings.ReplaceAll(paragraphs(
		c.Usage()+": "+c.Help, c.Details,
		when(len(rows.Rows) > 0, "A condition, such as rank in 0..7 && bytes > 64KiB, can use:\n"+rows.String()),
		when(len(c.Keys) > 0, "Keys: "+c.keyList()), when(len(c.Aliases) > 0, "Also: "+strings.Join(c.Aliases, ", ")),
	), "`", ""))
}

func overview() string {
	var rows table.Table
	for i, c := range Table {
		if i == 0 || c.Group != Table[i-1].Group {
			rows.Add(c.Group, "", "")
		}
		rows.Add("  "+c.Usage(), c.keyList(), c.Help)
	}
	return rows.String()
}
