package debug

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

func (s *Session) help(args string) (Result, error) {
	if args == "" {
		return s.show(view.HelpScreen, func() (string, error) { return overview(), nil })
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
	return sheet(strings.ReplaceAll(paragraphs(
		c.Usage()+": "+c.Help, c.Details,
		mark(len(rows) > 1, "A condition, such as rank in 0..7 && bytes > 64KiB, can use:\n"+view.Table(rows)),
		mark(len(c.Keys) > 0, "Keys: "+c.keyList()), mark(len(c.Aliases) > 0, "Also: "+strings.Join(c.Aliases, ", ")),
	), "`", ""))
}

func overview() string {
	rows := [][]string{nil}
	for i, c := range Commands {
		if i == 0 || c.Group != Commands[i-1].Group {
			rows = append(rows, []string{c.Group, "", ""})
		}
		rows = append(rows, []string{"  " + c.Usage(), c.keyList(), c.Help})
	}
	return view.Table(rows)
}
