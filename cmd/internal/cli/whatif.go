package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rankstep/replay"
	"rankstep/replay/debug/whatif"
	"rankstep/trace/wording"
)

// flagSwitches lists the switches that are flags. The flag --platform is none: it says what the others depart from.
func flagSwitches() []whatif.Switch {
	return slices.DeleteFunc(slices.Clone(whatif.Switches), func(s whatif.Switch) bool { return s.Name == "platform" })
}

func addWhatIfFlags(flags *pflag.FlagSet) {
	for _, s := range flagSwitches() {
		if s.Value == "" {
			flags.Bool(s.Name, false, s.Help)
		} else {
			flags.Var(&switchValues{placeholder: s.Value}, s.Name, s.Help)
		}
	}
}

// switchValues collects the values of a what-if flag, which the whatif package reads later.
type switchValues struct {
	placeholder string
	values      []string
}

func (v *switchValues) Type() string       { return v.placeholder }
func (v *switchValues) String() string     { return strings.Join(v.values, " ") }
func (v *switchValues) GetSlice() []string { return v.values }
func (v *switchValues) Set(value string) error {
	v.values = append(v.values, value)
	return nil
}

// valuesOf lists what a flag was given, once for each time.
func valuesOf(flag *pflag.Flag) []string {
	if !flag.Changed {
		return nil
	}
	if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// readSwitches sorts the what-if flags. With no platform file, three of them describe the built-in
// platform, and so do not count as a what-if.
func (j *job) readSwitches() error {
	j.whatIf.Options, j.whatIf.Hostfile = j.options, j.hostfile
	for _, s := range flagSwitches() {
		changes := &j.whatIf
		if j.platformFile == "" && slices.Contains([]string{"speed", "bandwidth", "latency"}, s.Name) {
			changes = &j.builtIn
		}
		for _, value := range valuesOf(j.flags.Lookup(s.Name)) {
			if err := changes.Set(s.Name, value); err != nil {
				return fmt.Errorf("--%w", err)
			}
		}
	}
	return nil
}

// A whatIfNote lists the what-if switches behind a result, so that nobody takes it for SimGrid's.
type whatIfNote struct {
	WhatIf []string `json:"what_if,omitempty"`
	// Departure is the first line at which the replay of a full trace left the recorded run.
	Departure string `json:"departs_at,omitempty"`
}

func (j *job) whatIfNote() whatIfNote { return whatIfNote{WhatIf: j.whatIf.List()} }

// of adds what the switches did to a replay.
func (d whatIfNote) of(engine *replay.Engine) whatIfNote {
	if at, departed := engine.Departure(); departed {
		d.Departure = engine.Trace().Place(at).String()
	}
	return d
}

func (d whatIfNote) text() string {
	if len(d.WhatIf) == 0 {
		return ""
	}
	text := "What-if: " + wording.Printable(strings.Join(d.WhatIf, ", ")) + "\n"
	if d.Departure != "" {
		text += "The replay departs from the recorded run at " + wording.Printable(d.Departure) + "\n"
	}
	return text
}
