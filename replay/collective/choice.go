package collective

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rankstep/replay/collective/selector"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// Default is the name that leaves a collective to SimGrid's own choice of algorithm.
const Default = "default"

// Selector is the setting by which SimGrid picks the algorithms of all collectives at once.
const Selector = "coll-selector"

// Choice says which algorithm each collective uses. The zero value picks SimGrid's defaults.
type Choice struct {
	selector string
	picked   [trace.Kinds]string
}

// nameFor is what the settings say of a collective. Its own setting wins, even if that is Default.
func (c *Choice) nameFor(kind trace.Kind) string { return cmp.Or(c.picked[kind], c.selector, Default) }

// settable lists the families in the alphabetical order of their settings.
func settable() []*family {
	list := slices.DeleteFunc(slices.Clone(families[:]), func(f *family) bool { return f == nil })
	slices.SortFunc(list, func(a, b *family) int { return cmp.Compare(a.setting, b.setting) })
	return list
}

// names lists Default and the algorithms that can be set.
func (f *family) names() []string {
	names := []string{Default}
	for _, a := range f.algorithms {
		if !a.unnamed {
			names = append(names, a.name)
		}
	}
	return names
}

// selectors lists those that have a table for the collective.
func (f *family) selectors() []string {
	return slices.DeleteFunc(selector.Names(), func(name string) bool { return selector.For(name, f.kind) == nil })
}

// Setting is one line in the listing of a Choice.
type Setting struct {
	// Collective is spelled as in --cfg=smpi/COLLECTIVE:NAME.
	Collective string
	Kind       trace.Kind
	// Chosen is one of Algorithms, which begin with Default, or one of Selectors.
	Chosen                string
	Algorithms, Selectors []string
}

// Names lists all that the setting takes: Default, the selectors, and then the algorithms.
func (s Setting) Names() []string {
	return slices.Concat(s.Algorithms[:1], s.Selectors, s.Algorithms[1:])
}

// Settings lists the collectives that Set knows, in alphabetical order.
func (c *Choice) Settings() []Setting {
	var settings []Setting
	for _, f := range settable() {
		settings = append(settings, Setting{f.setting, f.kind, c.nameFor(f.kind), f.names(), f.selectors()})
	}
	return settings
}

// AllSettings is Settings after a line for Selector, which has no Kind and takes the selectors that they all take.
func (c *Choice) AllSettings() []Setting {
	settings := c.Settings()
	whole := slices.DeleteFunc(selector.Names(), func(name string) bool {
		return slices.ContainsFunc(settings, func(s Setting) bool { return !slices.Contains(s.Selectors, name) })
	})
	first := Setting{Collective: Selector, Chosen: cmp.Or(c.selector, Default),
		Algorithms: []string{Default}, Selectors: whole}
	return append([]Setting{first}, settings...)
}

// Set picks an algorithm or a selector by SimGrid's names. The collective may also be Selector, and an empty
// name undoes the setting. An error says what could have been given, and changes nothing.
func (c *Choice) Set(collective, name string) error {
	var known []string
	for _, s := range c.AllSettings() {
		switch {
		case s.Collective != collective:
			known = append(known, s.Collective)
		case name != "" && !slices.Contains(s.Names(), name):
			return s.refuse(name)
		case collective == Selector:
			c.selector = strings.TrimPrefix(name, Default) // so that it equals the zero Choice
			return nil
		default:
			c.picked[s.Kind] = name
			return nil
		}
	}
	return fmt.Errorf("%q is not a collective whose algorithm can be set; those are %s",
		collective, strings.Join(known, ", "))
}

// refuse says why a name cannot be set, with the one that may have been meant, or else the first few choices.
func (s Setting) refuse(name string) error {
	const mostSlips, mostListed = 2, 6
	what, names := fmt.Sprintf("%s algorithm %.80q", s.Collective, name), s.Names()
	if s.Collective == Selector {
		what = fmt.Sprintf("%.80q selector", name)
	}
	slips := func(known string) int { return wording.Slips(strings.ToLower(name), strings.ToLower(known)) }
	if meant, found := wording.Nearest(names, min(mostSlips, (len(name)-2)/3), slips); found {
		return fmt.Errorf("the %s is not supported; did you mean %s?", what, meant)
	}
	if more := len(names) - mostListed; more > 1 {
		names = append(names[:mostListed], fmt.Sprintf("or %d more in docs/algorithms.md", more))
	}
	return fmt.Errorf("the %s is not supported; choose from %s", what, strings.Join(names, ", "))
}
