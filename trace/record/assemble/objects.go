package assemble

import (
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/full"
)

// objects has the communicators and types of all ranks. Once they are declared, it takes no more.
type objects struct {
	world    []trace.Rank
	declared bool
	ends     []rankEnd

	comms      []*comm
	commsByKey map[commKey]*comm
	members    int // of all communicators
	// creations numbers the calls that made communicators, and stems counts those numbers and the types'.
	creations map[creation]int
	stems     map[string]int

	types      []*dataType
	typesByKey map[string]*dataType
	table      datatype.Table
}

func newObjects(ranks int) *objects {
	o := &objects{
		commsByKey: map[commKey]*comm{}, creations: map[creation]int{}, stems: map[string]int{},
		typesByKey: map[string]*dataType{},
	}
	for rank := range trace.Rank(ranks) {
		o.world = append(o.world, rank)
	}
	return o
}

// declare names all objects, and appends their declarations.
func (o *objects) declare(lines []byte) []byte {
	o.declared = true
	return o.declareTypes(o.declareComms(lines))
}

// A label is what an object is to be called.
type label struct {
	name  string
	given bool // by the program
}

// give takes the program's name for an object, unless it has one already. What a trace cannot hold of it becomes _.
func (l *label) give(name, punctuation string) {
	name = strings.Map(func(r rune) rune {
		if isLetter(r) || '0' <= r && r <= '9' || strings.ContainsRune(punctuation, r) {
			return r
		}
		return '_'
	}, strings.TrimSpace(name))
	if l.given || strings.Trim(name, "_") == "" {
		return
	}
	if !isLetter(rune(name[0])) && name[0] != '_' {
		name = "_" + name
	}
	const suffixBytes = 16
	*l = label{name[:min(len(name), full.MaxNameBytes-suffixBytes)], true}
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// distinguish numbers the labels that are equal, or that have a meaning of their own in a trace.
func distinguish(labels []*label, separator string, reserved func(string) bool) {
	uses, next := map[string]int{}, map[string]int{}
	for _, l := range labels {
		uses[l.name]++
	}
	for _, l := range labels {
		base := l.name
		if uses[base] == 1 && !reserved(base) {
			continue
		}
		for uses[l.name] > 0 || reserved(l.name) {
			l.name = fmt.Sprint(base, separator, next[base])
			next[base]++
		}
		uses[l.name] = 1
	}
}
