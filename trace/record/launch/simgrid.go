package launch

import (
	"slices"
	"strings"

	"rankstep/trace/record/toolchain"
)

// smpirunOptions is what smpirun reads from its line. Of two options that set the same, the later counts.
type smpirunOptions struct {
	platform, hostfile, wrapper string
	settings                    []string // as KEY:VALUE
	count                       int      // of the words before the program
}

var (
	smpirunValueOptions = strings.Fields(`-np -n -bandwidth -latency -platform -hostfile -machinefile -replay
		-tmpdir -trace-comment -trace-comment-file -trace-file -wrapper`)
	// The options that stand for a wrapper.
	smpirunDebuggers = map[string]string{
		"-gdb":  "gdb --args",
		"-lldb": "lldb --",
		"-vgdb": "valgrind --vgdb=yes --vgdb-error=0",
	}
)

// readSmpirun reads the words that follow smpirun.
func readSmpirun(words []string) smpirunOptions {
	var o smpirunOptions
	for ; o.count < len(words) && strings.HasPrefix(words[o.count], "-"); o.count++ {
		option, value := words[o.count], ""
		if slices.Contains(smpirunValueOptions, option) && o.count+1 < len(words) {
			o.count++
			value = words[o.count]
		}
		switch option {
		case "-platform":
			o.platform = value
		case "-hostfile", "-machinefile":
			o.hostfile = value
		case "-wrapper":
			o.wrapper = value
		}
		if debugger, ok := smpirunDebuggers[option]; ok {
			o.wrapper = debugger
		}
	}
	for _, word := range words { // smpirun takes settings from among the program's arguments too
		if settings, ok := strings.CutPrefix(word, "--cfg="); ok {
			o.settings = append(o.settings, strings.Fields(settings)...)
		}
	}
	return o
}

// forSimGrid returns smpirun's line, and the variables to export to it. Only the simulator is to load the
// library, not the script that starts it, so it goes in front of any wrapper that the line has.
func (l *Line) forSimGrid(argv []string, variables environment) ([]string, environment) {
	options, preload := readSmpirun(argv[l.start+1:]), variables.get(preloadVariable)
	wrapper := []string{"env", preloadVariable + "=" + preload}
	for word := range strings.FieldsSeq(options.wrapper) {
		if own, ok := strings.CutPrefix(word, preloadVariable+"="); ok {
			word = preloadVariable + "=" + addLibrary(own, preload[strings.LastIndex(preload, ":")+1:])
		}
		wrapper = append(wrapper, word)
	}
	return slices.Insert(argv, l.start+1+options.count, "-wrapper", strings.Join(wrapper, " ")),
		environment{journalsVariable + "=" + variables.get(journalsVariable)}
}

// Simulation is the platform, hosts and settings of an smpirun line, on which a replay has the run's clocks.
type Simulation struct {
	Platform, Hostfile string   // paths, or ""
	Settings           []string // as KEY:VALUE
}

// Simulation returns what the line simulates, and false if it is not smpirun's.
func (l *Line) Simulation() (Simulation, bool) {
	if l.launcher.mpi != toolchain.SimGrid {
		return Simulation{}, false
	}
	options := readSmpirun(l.argv[l.start+1:])
	return Simulation{options.platform, options.hostfile, slices.DeleteFunc(options.settings, shapesTrace)}, true
}

// shapesTrace reports whether a setting decides how much computation the trace has. A replay must not apply it again.
func shapesTrace(setting string) bool {
	key, _, _ := strings.Cut(strings.ReplaceAll(setting, "_", "-"), ":")
	return slices.Contains([]string{
		"smpi/simulate-computation", "smpi/host-speed", "smpi/cpu-threshold", "smpi/comp-adjustment-file",
	}, key)
}
