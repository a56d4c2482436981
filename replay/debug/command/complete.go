package command

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankstep/replay/collective"
	"rankstep/replay/debug/condition"
	"rankstep/replay/debug/whatif"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// These list what can follow a command, for completion.

func commandNames(*Interpreter) (names []string) {
	for _, c := range Table {
		names = append(names, c.Name)
	}
	return names
}

func conditionWords() (words []string) {
	for _, field := range condition.Fields {
		words = append(words, field.Name)
	}
	return words
}

// fileWords has the selected rank's file and those of the traced program, each with its colon.
func fileWords(in *Interpreter) []string {
	words := []string{in.Places().At(in.Trace().File(in.Selected().Rank), 0).File + ":"}
	for _, source := range in.Trace().Sources() {
		words = append(words, wording.Printable(filepath.Base(source.File))+":")
	}
	return slices.Compact(words)
}

func breakWords(in *Interpreter) []string {
	words := []string{"if"}
	for kind := range trace.Kind(trace.Kinds) {
		if in.Trace().Has(kind) {
			words = append(words, kind.String())
		}
	}
	for _, form := range trace.SpecialSpellings {
		if in.Trace().Full() && in.Trace().Has(form.Kind) {
			words = append(words, form.Name)
		}
	}
	return append(words, fileWords(in)...)
}

func destinations(in *Interpreter) []string {
	words := slices.Clone(gotoWords)
	for _, b := range in.Bookmarks() {
		words = append(words, b.Name)
	}
	return append(words, fileWords(in)...)
}

func switchWords(in *Interpreter) []string {
	words := append(whatif.Names(), "reset")
	algorithms := in.Input().Config.Settings.Algorithms
	for _, setting := range algorithms.AllSettings() {
		for _, algorithm := range setting.Names() {
			if setting.Collective == collective.Selector || in.Trace().Has(setting.Kind) {
				words = append(words, "algorithm "+setting.Collective+"="+algorithm)
			}
		}
	}
	return words
}

func onOrOff(*Interpreter) []string { return []string{"on", "off"} }

// comparesComm fits a condition whose last word is to be the name of a communicator.
var comparesComm = regexp.MustCompile(`\bcomm *([=!]= *[^ ]*|(not +)?in *\[[^]]*)$`)

// Complete lists the command lines that begin as this one does, up to the end of its last word.
func (in *Interpreter) Complete(line string) []string {
	line = strings.TrimLeft(line, " ")
	name, args, hasArgs := strings.Cut(line, " ")
	var lines []string
	offer := func(before, begun string, words []string) {
		for _, word := range words {
			if strings.HasPrefix(word, begun) {
				lines = append(lines, before+word)
			}
		}
	}
	c, err := lookUp(name)
	switch last := strings.LastIndexAny(line, " (!"); {
	case !hasArgs:
		offer("", name, commandNames(in))
	case err != nil || c.words == nil:
	case strings.HasSuffix(c.Name, "break") && comparesComm.MatchString(line):
		last = strings.LastIndexAny(line, " =[,")
		offer(line[:last+1], line[last+1:], commOperands(in))
	case strings.HasSuffix(c.Name, "break") && strings.Contains(line, " if "):
		offer(line[:last+1], line[last+1:], conditionWords())
	case c.Name == "whatif" && strings.HasPrefix(args, "platform "):
		last = strings.LastIndexByte(line, ' ')
		offer(line[:last+1], line[last+1:], platformFiles(line[last+1:]))
	default:
		offer(name+" ", args, c.words(in))
	}
	return lines
}
