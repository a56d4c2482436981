package command

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"rankstep/replay/debug/quote"
	"rankstep/trace/wording"
)

// Command is one entry of the table that feeds keys, prompt, completion, help, scripts and the
// reference page.
type Command struct {
	Name    string
	Aliases []string
	// Args is the syntax of its arguments, or empty if it takes none.
	Args  string
	Group string
	// Help is a few words, and Details whole sentences.
	Help, Details string
	Keys          []Key

	run handler
	// repeats is set if an empty line at the prompt runs it again.
	repeats bool
	// words lists what can follow it, for completion.
	words func(*Interpreter) []string
}

// Key runs a command line.
type Key struct {
	// Key is spelled as Bubble Tea spells it.
	Key, Line string
	// Label is for a line of hints.
	Label string
}

// handler runs a command. Its arguments have no space around them.
type handler func(in *Interpreter, args string) (Result, error)

// Usage is the command's name and syntax.
func (c *Command) Usage() string { return strings.TrimSpace(c.Name + " " + c.Args) }

// LineForKey is the command line that a key runs.
func LineForKey(key string) (line string, ok bool) {
	for _, c := range Table {
		for _, k := range c.Keys {
			if k.Key == key {
				return k.Line, true
			}
		}
	}
	return "", false
}

// lookUp finds a command by its name, an alias, or a beginning that fits only it.
func lookUp(name string) (*Command, error) {
	name = strings.ToLower(name)
	var fitting []string
	var found *Command
	for i := range Table {
		c := &Table[i]
		if c.Name == name || slices.Contains(c.Aliases, name) {
			return c, nil
		}
		if strings.HasPrefix(c.Name, name) {
			found, fitting = c, append(fitting, c.Name)
		}
	}
	switch {
	case len(fitting) == 1:
		return found, nil
	case len(fitting) > 1:
		return nil, fmt.Errorf("%q could be %s", name, strings.Join(fitting, ", "))
	}
	distance := func(c Command) int { return wording.Slips(name, c.Name) }
	if nearest, ok := wording.Nearest(Table, min(2, len(name)/2), distance); ok {
		return nil, fmt.Errorf("unknown command %q; did you mean %s?", name, nearest.Name)
	}
	return nil, fmt.Errorf("unknown command %q; help lists them all", name)
}

// plainSpace turns a tab or a no-break space into a space. Runs of them stay, as a file's name may have one.
func plainSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return r
}

func (in *Interpreter) dispatch(line string) (Result, error) {
	name, args, _ := strings.Cut(strings.TrimSpace(wording.Printable(strings.Map(plainSpace, line))), " ")
	if name == "" || name[0] == '#' {
		return Result{}, nil
	}
	c, err := lookUp(name)
	if err != nil {
		return Result{}, err
	}
	args, _, _ = quote.Cut(" "+args+" ", " # ")
	args = strings.TrimSpace(args)
	if args != "" && c.Args == "" {
		return Result{}, fmt.Errorf("%s takes no argument", c.Name)
	}
	in.repeat = ""
	if c.repeats {
		in.repeat = line
	}
	return c.run(in, args)
}
