// Package whatif holds the ways in which a replay can be asked to depart from the run that it
// reproduces. The debugger's whatif command and the command line's flags both set them by name.
package whatif

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/replay/debug/quote"
	"rankstep/trace"
)

// Changes is a set of switches with their values. The zero value changes nothing, and a copy
// is independent of its original.
type Changes struct {
	// Options and Hostfile are the settings and the host file of the command line, which hold on another platform too.
	Options  []string
	Hostfile string
	list     []change
}

type change struct {
	name, value string
	// key is shared by the changes that replace each other.
	key   string
	apply effect
}

// job is a trace with the configuration of its replay.
type job struct {
	trace *trace.Trace
	replay.Config
	options  []string
	hostfile string
}

// effect makes one change to a job.
type effect func(*job) error

// Set turns a switch on, with a value if it takes one. The value "off" turns it off.
func (c *Changes) Set(name, value string) error {
	sw, known := Find(name)
	if !known {
		return fmt.Errorf("unknown switch %q; the switches are %s", name, strings.Join(Names(), ", "))
	}
	switch {
	case value == "off" || value == "false":
		c.remove(func(old change) bool { return old.name == name })
		return nil
	case sw.Value == "" && !slices.Contains([]string{"", "on", "true"}, value):
		return fmt.Errorf("%s is on or off, not %q", name, value)
	case sw.Value == "":
		value = ""
	case value == "":
		return fmt.Errorf("%s needs a value: %s", name, sw.Value)
	}
	apply, err := sw.parse(value)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	key := name
	if subject, _, ok := quote.Cut(value, "="); ok && sw.HasSubject() {
		key += " " + subject
	}
	c.remove(func(old change) bool { return old.key == key })
	at := len(c.list)
	if name == "platform" {
		at = 0 // the other switches change the new platform and its settings
	}
	c.list = slices.Insert(c.list, at, change{name, value, key, apply})
	return nil
}

// Reset turns all switches off.
func (c *Changes) Reset() { c.list = nil }

func (c *Changes) remove(drop func(change) bool) {
	c.list = slices.DeleteFunc(slices.Clone(c.list), drop)
}

// Apply returns the trace and the configuration with the changes made.
func (c Changes) Apply(tr *trace.Trace, config replay.Config) (*trace.Trace, replay.Config, error) {
	j := job{tr, config, c.Options, c.Hostfile}
	for _, change := range c.list {
		if err := change.apply(&j); err != nil {
			return tr, config, fmt.Errorf("%s: %s", change.name, strings.TrimPrefix(err.Error(), change.name+": "))
		}
	}
	return j.trace, j.Config, j.Validate(j.trace)
}

// IsZero reports whether nothing is changed.
func (c Changes) IsZero() bool { return len(c.list) == 0 }

// List has each change as "name" or "name value", in the order in which they apply.
func (c Changes) List() []string {
	list := make([]string, len(c.list))
	for i, change := range c.list {
		list[i] = strings.TrimSpace(change.name + " " + change.value)
	}
	return list
}

// String is the list on one line. It is empty if nothing is changed.
func (c Changes) String() string { return strings.Join(c.List(), ", ") }

// Names lists the names of the switches.
func Names() []string {
	names := make([]string, len(Switches))
	for i, sw := range Switches {
		names[i] = sw.Name
	}
	return names
}
