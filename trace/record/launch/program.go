package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"rankstep/trace/record/toolchain"
)

// program is what one part of a launcher's line starts.
type program struct {
	name    string
	path    string            // the file that is linked with library
	library toolchain.Library // zero if unknown, as for a shell script
	// from and to bound the words of the line that lead up to the program: the launcher's options, and
	// commands such as env. What follows them is the program's own.
	from, to int
}

var (
	pythonName = regexp.MustCompile(`^(python|pypy)[\d.]*$`)

	// Options of Open MPI, Hydra and Slurm, by what their value is.
	folderOptions  = []string{"wdir", "wd", "path", "chdir", "D"}
	fileOptions    = []string{"app", "configfile", "multi-prog"}
	commandOptions = []string{"launcher-exec", "bootstrap-exec", "wrapper", "prolog", "epilog"}
	pairOptions    = []string{"mca", "gmca", "omca", "prtemca", "pmixmca", "env", "genv"}
)

// isOption reports whether a word is one of the named options, with one dash or two.
func isOption(word string, names ...string) bool {
	return strings.HasPrefix(word, "-") && slices.Contains(names, strings.TrimLeft(word, "-"))
}

// findPrograms looks at each part of the line after the launcher.
func (l *Line) findPrograms() error {
	colonSeparates := l.launcher.mpi != toolchain.SimGrid
	for from := l.start + 1; from <= len(l.argv); {
		words := l.argv[from:]
		if colon := slices.Index(words, ":"); colon >= 0 && colonSeparates {
			words = words[:colon]
		}
		p, err := l.findProgram(slices.Concat(words, wordsFromFile(words)))
		if err != nil {
			return err
		}
		p.from, p.to = from, from+min(p.to, len(words))
		l.programs = append(l.programs, p)
		from += len(words) + 1
	}
	return nil
}

// wordsFromFile returns the words of the file that lists the programs, if the line names one.
func wordsFromFile(words []string) []string {
	i := slices.IndexFunc(words, func(word string) bool { return isOption(word, fileOptions...) })
	if i < 0 || i+1 == len(words) {
		return nil
	}
	if info, err := os.Stat(words[i+1]); err != nil || !info.Mode().IsRegular() {
		return nil // the launcher will complain, or is the only one who may read it
	}
	text, _ := os.ReadFile(words[i+1])
	return strings.Fields(string(text))
}

// findProgram picks the first word that names an MPI program, wherever it stands: launchers have hundreds of
// options, and tools such as valgrind may come between. Failing that, it picks the first executable file.
func (l *Line) findProgram(words []string) (program, error) {
	fallback := program{to: len(words)}
	var folders []string
	for i := 0; i < len(words); i++ {
		word := words[i]
		option, value, hasValue := strings.Cut(word, "=")
		switch {
		case hasValue && isOption(option, folderOptions...):
			folders = append(folders, value)
		case isOption(word, pairOptions...) && i+1 < len(words) && !assignment.MatchString(words[i+1]):
			i += 2
		case isOption(word, commandOptions...):
			i++
		case isOption(word, folderOptions...) && i+1 < len(words):
			i++
			folders = append(folders, filepath.SplitList(words[i])...)
		default:
			path := l.env.lookPath(word, append(folders, ".")...)
			p, err := l.inspect(path, words[i+1:])
			p.to = i
			if err != nil || p.library.MPI != "" {
				return p, err
			}
			// A plain word after an option, as in --map-by node, is a command only by chance.
			isValue := i > 0 && strings.HasPrefix(words[i-1], "-") &&
				!strings.ContainsAny(word, "/.") && !isInterpreter(word)
			if path != "" && fallback.name == "" && !isValue && filepath.Base(word) != "env" {
				fallback = p
			}
		}
	}
	return fallback, nil
}

// inspect finds the name and the MPI library of an executable file, which is to run with args.
func (l *Line) inspect(path string, args []string) (p program, err error) {
	if path == "" {
		return program{}, nil
	}
	p = program{name: filepath.Base(path), path: path}
	if pythonName.MatchString(p.name) {
		p.path = l.mpi4py(path)
	}
	if isInterpreter(p.name) {
		p.name = scriptName(p.name, args)
	}
	p.name = scriptExtension.ReplaceAllString(p.name, "")
	p.library, err = toolchain.LibraryOf(p.path, l.env)
	return p, err
}

var scriptExtension = regexp.MustCompile(`\.(py|sh|pl|jl|R|rb)$`)

func isInterpreter(name string) bool {
	return pythonName.MatchString(name) ||
		slices.Contains([]string{"sh", "bash", "perl", "julia", "Rscript", "ruby"}, name)
}

// scriptName is the name of the script or module that an interpreter runs, or else its own.
func scriptName(interpreter string, args []string) string {
	for i, arg := range args {
		switch {
		case arg == "-c" || arg == "-e" && !strings.HasSuffix(interpreter, "sh"):
			return interpreter
		case strings.HasPrefix(arg, "-"), i > 0 && isOption(args[i-1], "W", "X"):
		case arg == "mpi4py" || strings.HasPrefix(arg, "mpi4py."): // python -m mpi4py app.py
		default:
			return filepath.Base(arg)
		}
	}
	return interpreter
}

// mpi4py returns the file through which a Python would load MPI, or "". It does not start MPI.
func (l *Line) mpi4py(python string) string {
	cmd := exec.Command(python, "-c", `import importlib.util as u; print(u.find_spec("mpi4py.MPI").origin)`)
	cmd.Env = l.env
	path, _ := cmd.Output() // empty without mpi4py
	return strings.TrimSpace(string(path))
}
