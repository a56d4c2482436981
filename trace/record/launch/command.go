package launch

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rankstep/trace/record/toolchain"
)

const (
	preloadVariable  = "LD_PRELOAD"
	journalsVariable = "RANKSTEP_JOURNALS"
)

// Command returns the line, changed so that each rank on each host loads the library and writes its journal
// in the folder journals. The caller connects its input and output.
func (l *Line) Command(library, journals string) *exec.Cmd {
	absolute, _ := filepath.Abs(journals) // a rank may run in another folder
	journals = cmp.Or(absolute, journals)
	variables := environment{
		preloadVariable + "=" + addLibrary(l.env.get(preloadVariable), library),
		journalsVariable + "=" + journals,
	}
	argv := l.keepPreloads(library)
	var exported environment
	switch l.launcher.mpi {
	case toolchain.OpenMPI:
		argv, exported = l.forOpenMPI(argv, variables)
	case toolchain.MPICH:
		argv = l.forHydra(argv, variables)
	case toolchain.SimGrid:
		argv, exported = l.forSimGrid(argv, variables)
	default:
		argv, exported = l.forInheritance(argv, variables)
	}
	if l.start > 0 && exported != nil {
		// What comes before may be an env that clears or sets the same variables.
		argv, exported = slices.Insert(argv, l.start, slices.Concat([]string{"env"}, exported)...), nil
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(cmd.Environ(), exported...)
	return cmd
}

// addLibrary puts the library last in a value of LD_PRELOAD: a sanitizer must come first, and another MPI tool
// would not see the calls that the recorder passes on.
func addLibrary(preload, library string) string {
	return strings.TrimPrefix(preload+":"+library, ":")
}

// keepPreloads returns the line with the library added wherever it sets LD_PRELOAD for the ranks.
func (l *Line) keepPreloads(library string) []string {
	argv := slices.Clone(l.argv)
	for _, p := range l.programs {
		for i := p.from; i < p.to; i++ {
			value, assigns := strings.CutPrefix(l.argv[i], preloadVariable+"=")
			switch {
			case assigns:
				argv[i] = preloadVariable + "=" + addLibrary(value, library)
			case l.argv[i] != preloadVariable:
			case isOption(l.argv[i-1], "x"):
				argv[i] += "=" + addLibrary(l.env.get(preloadVariable), library)
			case isOption(l.argv[i-1], "env", "genv") && i+1 < p.to:
				argv[i+1] = addLibrary(l.argv[i+1], library)
			}
		}
	}
	return argv
}

// forHydra passes the variables with -genv, which holds even where the line limits what ranks inherit.
func (l *Line) forHydra(argv []string, variables environment) []string {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		argv = slices.Insert(argv, l.start+1, "-genv", name, value)
	}
	return argv
}

// forInheritance leaves it to the environment, as for srun or with no launcher. Where Slurm is told to export
// only some variables, it names these too.
func (l *Line) forInheritance(argv []string, variables environment) ([]string, environment) {
	extend := func(exports string) string {
		if strings.EqualFold(exports, "ALL") {
			return exports
		}
		names := preloadVariable + "," + journalsVariable
		if strings.EqualFold(exports, "NONE") {
			return names
		}
		return exports + "," + names
	}
	for _, p := range l.programs {
		for i := p.from; i < p.to; i++ {
			if exports, ok := strings.CutPrefix(argv[i], "--export="); ok {
				argv[i] = "--export=" + extend(exports)
			} else if argv[i-1] == "--export" {
				argv[i] = extend(argv[i])
			}
		}
	}
	if exports := l.env.get("SLURM_EXPORT_ENV"); exports != "" {
		variables = append(variables, "SLURM_EXPORT_ENV="+extend(exports))
	}
	return argv, variables
}
