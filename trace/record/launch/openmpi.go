package launch

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// envList is the parameter of Open MPI that lists variables for the ranks. Open MPI refuses -x beside it.
const envList = "mca_base_env_list"

// forOpenMPI passes the variables in whichever of Open MPI's ways goes with the rest of the line.
func (l *Line) forOpenMPI(argv []string, variables environment) ([]string, environment) {
	// A list names the folder's variable without its value, which may hold the list's delimiter.
	folder := journalsVariable + "=" + variables.get(journalsVariable)
	preload := variables.get(preloadVariable)
	for _, p := range l.programs {
		if i := slices.Index(argv[p.from:p.to], envList); i >= 0 && p.from+i+1 < p.to {
			argv[p.from+i+1] = l.extendEnvList(argv[p.from+i+1], preload)
			return argv, environment{folder}
		}
	}
	if list := l.presetEnvList(); list != "" {
		return argv, environment{folder, "OMPI_MCA_" + envList + "=" + l.extendEnvList(list, preload)}
	}
	var exported environment
	for _, p := range slices.Backward(l.programs) {
		if slices.ContainsFunc(argv[p.from:p.to], func(word string) bool { return isOption(word, "app") }) {
			// -x does not reach the programs of a file. This list does, also if the file has its own -x.
			exported = environment{folder, "OMPI_MCA_" + envList + "_internal=" + l.extendEnvList("", preload)}
		}
		for _, variable := range variables { // -x holds for one program only
			argv = slices.Insert(argv, p.from, "-x", variable)
		}
	}
	return argv, exported
}

// presetEnvList returns the value that envList has from the environment or from Open MPI's files of parameters.
func (l *Line) presetEnvList() string {
	if list := l.env.get("OMPI_MCA_" + envList); list != "" {
		return list
	}
	info := filepath.Join(filepath.Dir(resolve(l.launcher.path)), "ompi_info")
	cmd := exec.Command(info, "--param", "mca", "base", "--level", "9", "--parsable")
	cmd.Env = l.env
	output, _ := cmd.Output() // without ompi_info, the list counts as unset
	_, rest, _ := strings.Cut(string(output), ":"+envList+":value:")
	list, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(list, `"`)
}

// extendEnvList adds the recorder's variables to a value of envList.
func (l *Line) extendEnvList(list, preload string) string {
	delimiter := cmp.Or(l.env.get("OMPI_MCA_"+envList+"_delimiter"), ";")
	entries := []string{preloadVariable + "=" + preload, journalsVariable}
	for entry := range strings.SplitSeq(list, delimiter) {
		if own, ok := strings.CutPrefix(entry, preloadVariable+"="); ok {
			entries[0] = preloadVariable + "=" + addLibrary(own, preload)
		} else if entry != preloadVariable && entry != "" {
			entries = append(entries, entry)
		}
	}
	return strings.Join(entries, delimiter)
}
