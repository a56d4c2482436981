package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rankstep/replay/collective"
)

// A foreignOption is an option of smpirun that rankstep has no flag for.
// With no note and no refusal, it makes no difference to a replay.
type foreignOption struct {
	names    string
	hasValue bool
	flag     string // our flag that means the same
	note     string // what it does not do here
	refusal  string
}

const noProgram = "rankstep replays the trace itself and starts no program"

var foreignOptions = [...]foreignOption{
	{names: "-machinefile", hasValue: true, flag: "--hostfile"},
	{names: "-git-version --git-version", flag: "--version"},
	{names: "-no-privatize -keep-temps -quiet -foreground -trace-grouped -trace-resource"},
	{names: "-tmpdir -ext -trace-file -trace-comment -trace-comment-file", hasValue: true},
	{names: "-trace", note: `writes no file here; use "rankstep export --format paje"`},
	{names: "-trace-ti", note: `writes no file here; use "rankstep convert"`},
	{names: "-analyze", note: `prints nothing here; use "rankstep stats"`},
	{names: "-wrapper -gdb -lldb -vgdb", refusal: noProgram},
	{names: "-bandwidth -latency",
		refusal: "it belongs to smpirun's deprecated default platform, whose clocks differ from ours; " +
			"write it with two dashes to change rankstep's network"},
}

func findForeign(name string) (foreignOption, bool) {
	for _, option := range foreignOptions {
		for candidate := range strings.FieldsSeq(option.names) {
			if candidate == name {
				return option, true
			}
		}
	}
	return foreignOption{}, false
}

// errHelpColl is what translate returns when the command line asks for the list of algorithms.
var errHelpColl = errors.New("the list of algorithms was requested")

// algorithmList has a line for each setting that chooses algorithms, with the names that it takes.
func algorithmList() string {
	var list strings.Builder
	for _, s := range new(collective.Choice).AllSettings() {
		fmt.Fprintf(&list, "smpi/%s: %s\n", s.Collective, strings.Join(s.Names(), ", "))
	}
	return list.String()
}

// translate rewrites a command line in the spellings that cobra reads. smpirun writes long options
// with one dash, which cobra would take for a run of short ones, as it would the type id -1.
func translate(root *cobra.Command, args []string) (translated, notes []string, err error) {
	var operands []string // to go after "--"
	sawWord := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		if number, err := strconv.Atoi(arg); err == nil && number < 0 {
			operands = append(operands, arg)
			continue
		}
		if !sawWord && (arg == "-" || !strings.HasPrefix(arg, "-")) {
			// The first word goes in front, so that a command's flags may also stand before it.
			translated, sawWord = slices.Insert(translated, 0, arg), true
			continue
		}
		if arg == "-help-coll" || arg == "--help-coll" {
			return nil, nil, errHelpColl
		}
		name, _, hasInlineValue := strings.Cut(arg, "=")
		if option, foreign := findForeign(name); foreign {
			switch {
			case option.refusal != "":
				return nil, nil, fmt.Errorf("%s is not supported: %s", name, option.refusal)
			case option.note != "":
				notes = append(notes, name+" "+option.note)
			}
			if option.flag == "" {
				if option.hasValue && !hasInlineValue {
					i++
				}
				continue
			}
			arg, name = option.flag+arg[len(name):], option.flag
		}

		flag := findFlag(root, name)
		singleDashWord := len(name) > 2 && name[0] == '-' && name[1] != '-'
		if singleDashWord && flag != nil {
			arg = "-" + arg
		} else if singleDashWord && !isShortWithValue(root, name) {
			return nil, nil, usageErrorf("unknown option %s", name)
		}
		translated = append(translated, arg)
		if flag != nil && flag.NoOptDefVal == "" && !hasInlineValue && i+1 < len(args) {
			i++
			translated = append(translated, args[i])
		}
	}
	if len(operands) > 0 {
		translated = append(append(translated, "--"), operands...)
	}
	return translated, notes, nil
}

// isShortWithValue tells -n4 and -xstep, which are short flags with their values, from -nosuch.
func isShortWithValue(root *cobra.Command, word string) bool {
	flag := findFlag(root, word[:2])
	if flag == nil || flag.NoOptDefVal != "" {
		return false
	}
	_, err := strconv.Atoi(word[2:])
	return flag.Value.Type() != "int" || err == nil
}

// findFlag looks in every command for the flag that a word such as --json, -np or -x names.
func findFlag(root *cobra.Command, word string) *pflag.Flag {
	name, isFlag := strings.CutPrefix(word, "-")
	if !isFlag {
		return nil
	}
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		flag := command.Flags().Lookup(strings.TrimPrefix(name, "-"))
		if len(name) == 1 {
			flag = command.Flags().ShorthandLookup(name)
		}
		if flag != nil {
			return flag
		}
	}
	return nil
}
