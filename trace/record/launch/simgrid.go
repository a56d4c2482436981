package launch

import "slices"

// forSimGrid returns smpirun's line, and the variables to export to it. Only the simulator is to load the
// library, not the script that starts it. The launcher is argv[l.start], the program argv[l.programs[0].to].
func (l *Line) forSimGrid(argv []string, variables environment) ([]string, environment) {
	wrapper := "env " + preloadVariable + "=" + variables.get(preloadVariable)
	return slices.Insert(argv, l.start+1, "-wrapper", wrapper),
		environment{journalsVariable + "=" + variables.get(journalsVariable)}
}
