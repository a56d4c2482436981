package collective

import (
	"cmp"
	"slices"

	"rankstep/replay/collective/selector"
	"rankstep/trace"
)

// This file leads from a setting, through defaults, selectors and stand-ins, to the algorithm that runs.

// chosen stands for the name that the settings give a collective.
const chosen = ""

// A decision is an algorithm, and how it came to be used.
type decision struct {
	*algorithm
	// selector is the first on the way, and rule the entry of its table.
	selector string
	rule     selector.Rule
	// hostRule takes its place if the selector went by hosts.
	hostRule string
	// asksForHosts is set if anything on the way looks at hosts.
	asksForHosts bool
	// replaced is the first algorithm that gave way to a stand-in.
	replaced string
}

var silent = algorithm{name: selector.Nothing, write: func(*builder) {}}

// find is the algorithm that has a name, or nil.
func (f *family) find(name string) *algorithm {
	if i := slices.IndexFunc(f.algorithms, func(a algorithm) bool { return a.name == name }); i >= 0 {
		return &f.algorithms[i]
	}
	if name == silent.name {
		return &silent
	}
	return nil
}

// resolve is the algorithm that runs for a name, which may also be chosen, Default or a selector's.
func (b *builder) resolve(kind trace.Kind, name string) (d decision) {
	f := families[kind]
	if f == nil {
		return decision{algorithm: fixed[kind]}
	}
	for {
		a := f.find(name)
		d.asksForHosts = d.asksForHosts || a != nil && a.byHosts
		if b.looksAtHosts(kind, name) {
			d.asksForHosts = true
			if picked, rule := b.byHosts(kind); picked != "" {
				name, d.selector, d.hostRule = picked, name, rule
				continue
			}
		}
		switch {
		case name == chosen:
			name = b.choice.nameFor(kind)
		case name == Default:
			name = f.byDefault(b)
		case a == nil:
			rule := b.byTable(kind, name)
			name, d.selector, d.rule = rule.Algorithm, cmp.Or(d.selector, name), cmp.Or(d.rule, rule)
		case a.instead != nil && a.instead(b) != "":
			name, d.replaced = a.instead(b), cmp.Or(d.replaced, name)
		default:
			d.algorithm = a
			return d
		}
	}
}

// byTable is what a selector's table says of the builder's present members and data.
func (b *builder) byTable(kind trace.Kind, name string) selector.Rule {
	side := known(&b.agreedOut, &b.agreedIn)
	if kind == trace.Allgatherv || kind == trace.ReduceScatter {
		side = &b.agreedIn
	}
	call := selector.Call{Ranks: b.size, Items: max(side.Count, 0), Unit: side.Unit}
	if kind == trace.Allgatherv && b.agreedOut.Unit > 0 { // SimGrid counts the received items in the send type
		call.Unit = b.agreedOut.Unit
	}
	if side.Counts == nil {
		call.Items *= int64(b.size)
	}
	return selector.For(name, kind).Pick(call)
}

// Algorithm names the algorithm that Schedule uses for the call. It is never Default.
func (c *Choice) Algorithm(call Call) string {
	name, _ := c.Explain(call)
	return name
}

// Explain is Algorithm with the rule that chose it, such as "ompi: 16 ranks, under 4 KiB".
// There is none if the settings name the algorithm itself, or it is the default for any size.
func (c *Choice) Explain(call Call) (name, rule string) {
	switch kind := call.Action.Kind; {
	case kind == trace.WinCreate || kind == trace.WinFree:
	case kind.IsConstructor():
		return constructorAlgorithm(kind), ""
	case call.hasPartners():
		return "linear", ""
	}
	b := builder{choice: c}
	b.setCall(&call)
	d := b.resolve(call.runsAs(), chosen)
	if c.nameFor(call.runsAs()) == Default { // some defaults borrow a selector's table
		d.selector = Default
	}
	if rule = d.hostRule; d.rule.Algorithm != "" {
		rule = d.rule.String()
	}
	if rule != "" {
		rule = d.selector + ": " + rule
	}
	switch {
	case d.replaced == "":
	case rule == "":
		rule = "in place of " + d.replaced
	default:
		rule += "; in place of " + d.replaced
	}
	return d.name, rule
}
