package collective

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/trace"
)

// Default is the name that leaves a collective to SimGrid's own choice of algorithm.
const Default = "default"

// Selector is the setting by which SimGrid picks the algorithms of all collectives at once.
const Selector = "coll-selector"

// Choice says which algorithm each collective uses. The zero value picks SimGrid's defaults.
type Choice struct {
	picked [trace.Kinds]string
}

// nameFor is what the settings say of a collective.
func (c *Choice) nameFor(kind trace.Kind) string { return cmp.Or(c.picked[kind], Default) }

// settable lists the families in the alphabetical order of their settings.
func settable() []*family {
	list := slices.DeleteFunc(slices.Clone(families[:]), func(f *family) bool { return f == nil })
	slices.SortFunc(list, func(a, b *family) int { return cmp.Compare(a.setting, b.setting) })
	return list
}

func (f *family) names() []string {
	names := []string{Default}
	for _, a := range f.algorithms {
		if !a.unnamed {
			names = append(names, a.name)
		}
	}
	return names
}

// Setting is one collective's line in the listing of a Choice.
type Setting struct {
	// Collective is spelled as in --cfg=smpi/COLLECTIVE:NAME.
	Collective string
	Kind       trace.Kind
	// Chosen is one of Algorithms, which begin with Default.
	Chosen     string
	Algorithms []string
}

// Settings lists the collectives that Set knows, in alphabetical order.
func (c *Choice) Settings() []Setting {
	var settings []Setting
	for _, f := range settable() {
		settings = append(settings, Setting{f.setting, f.kind, c.nameFor(f.kind), f.names()})
	}
	return settings
}

// Set picks an algorithm by SimGrid's names. The collective may also be Selector, which
// takes only Default. An error lists what could have been given, and changes nothing.
func (c *Choice) Set(collective, name string) error {
	if name == "" {
		name = Default
	}
	if collective == Selector {
		if name != Default {
			return fmt.Errorf("the %q selector is not supported: choose each algorithm with smpi/COLLECTIVE:NAME", name)
		}
		return nil
	}
	var known []string
	for _, f := range settable() {
		switch {
		case f.setting != collective:
			known = append(known, f.setting)
		case !slices.Contains(f.names(), name):
			return fmt.Errorf("the %s algorithm %q is not supported; choose from %s",
				f.setting, name, strings.Join(f.names(), ", "))
		default:
			c.picked[f.kind] = name
			return nil
		}
	}
	return fmt.Errorf("%q is not a collective whose algorithm can be set; those are %s",
		collective, strings.Join(known, ", "))
}
