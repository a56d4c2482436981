// Package launch reads the command line that starts an MPI program, and adds the recorder to it.
package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankstep/trace/record/toolchain"
)

// Line is a command line that starts an MPI program.
type Line struct {
	MPI     toolchain.MPI // zero if neither the launcher nor the program tells
	Program string        // the name of the first program, with no folder and no extension of a script

	argv     []string
	start    int         // the index of the launcher or, without one, of the program; env or time may come before
	env      environment // as the word at start will get it
	launcher launcher    // zero for a program that is run directly
	programs []program   // one for each part between colons
}

type launcher struct {
	path string
	mpi  toolchain.MPI // zero for one that starts any MPI, as srun does
}

var launcherName = regexp.MustCompile(`^(mpirun|mpiexec|orterun|prterun|srun|smpirun)([._-].*)?$`)

// Parse finds the launcher and the programs of a command line, and checks that they are of one MPI.
func Parse(argv []string) (*Line, error) {
	if len(argv) == 0 {
		return nil, errors.New("no command to record")
	}
	l := &Line{argv: slices.Clone(argv), env: os.Environ()}
	if _, err := exec.LookPath(argv[0]); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", argv[0], errors.Unwrap(err))
	}
	if err := l.findStart(); err != nil {
		return nil, err
	}
	if l.launcher.path != "" {
		if err := l.findPrograms(); err != nil {
			return nil, err
		}
	}
	l.Program = cmp.Or(l.programs[0].name, "mpi")
	l.MPI = cmp.Or(l.launcher.mpi, l.linked().library.MPI)
	return l, l.checkPrograms()
}

// findStart passes over commands such as env, time and nice, up to a launcher or an MPI program.
func (l *Line) findStart() error {
	for i, word := range l.argv {
		l.start = i
		if assignment.MatchString(word) {
			l.env = append(l.env, word)
			continue
		}
		path := l.env.lookPath(word)
		p, err := l.inspect(path, l.argv[i+1:])
		if err != nil {
			return err
		}
		switch {
		case p.library.MPI != "":
			l.programs = []program{p}
			return nil
		case path != "" && (isLauncher(word) || isLauncher(resolve(path))):
			l.launcher = launcher{path, launcherMPI(path)}
			return nil
		case isLauncher(word):
			return fmt.Errorf("cannot run %s: %w", word, exec.ErrNotFound)
		}
	}
	return fmt.Errorf("found no launcher (mpirun, mpiexec, srun or smpirun) and no MPI program in %q; "+
		"if a script starts the launcher, put rankstep record on that line of the script", strings.Join(l.argv, " "))
}

func isLauncher(path string) bool { return launcherName.MatchString(filepath.Base(path)) }

// resolve follows symbolic links, if it can.
func resolve(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// launcherMPI goes by the launcher's real name and, where that does not tell, by what it says of itself.
func launcherMPI(path string) toolchain.MPI {
	switch name := filepath.Base(resolve(path)); {
	case strings.HasPrefix(name, "srun"):
		return ""
	case strings.HasPrefix(name, "smpirun"):
		return toolchain.SimGrid
	case name == "orterun":
		return toolchain.OpenMPI
	case name == "mpiexec.hydra":
		return toolchain.MPICH
	}
	output, _ := exec.Command(path, "--version").Output() // one that fails is of no known MPI
	switch version := string(output); {
	case strings.Contains(version, "Open MPI"), strings.Contains(version, "OpenRTE"):
		return toolchain.OpenMPI
	case strings.Contains(version, "HYDRA"), strings.Contains(version, "Intel(R) MPI"):
		return toolchain.MPICH
	}
	return ""
}

// linked returns the first program whose MPI library is known, or the zero program.
func (l *Line) linked() program {
	for _, p := range l.programs {
		if p.library.MPI != "" {
			return p
		}
	}
	return program{}
}

func (l *Line) checkPrograms() error {
	first := l.linked()
	for _, p := range l.programs {
		switch {
		case p.library.MPI == "":
		case p.library.MPI == toolchain.SimGrid && l.launcher.mpi == "":
			return fmt.Errorf("%s is built for SimGrid: run it with smpirun", p.path)
		case !p.library.Fits(first.library):
			return fmt.Errorf("%s is built for %s, but %s for %s", first.path, first.library, p.path, p.library)
		case p.library.MPI != l.MPI:
			return fmt.Errorf("%s is built for %s, but %s is the launcher of %s: use a launcher and a program "+
				"of the same MPI", p.path, p.library, l.launcher.path, l.MPI)
		}
	}
	return nil
}
