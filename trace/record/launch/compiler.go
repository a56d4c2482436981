package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"rankstep/trace/record/toolchain"
)

// Compiler finds the C compiler of the line's MPI. If the user has chosen one, it only checks that.
func (l *Line) Compiler(chosen string) (toolchain.Compiler, error) {
	if chosen != "" {
		return l.openCompiler(chosen)
	}
	if l.MPI == "" {
		return toolchain.Compiler{}, fmt.Errorf("neither %s nor the program tells which MPI this is: "+
			"name its C compiler with --mpicc", l.launcher.path)
	}
	var rejected error
	for _, name := range l.compilerNames() {
		path := l.env.lookPath(name)
		if path == "" {
			continue
		}
		compiler, err := l.openCompiler(path)
		if err == nil {
			return compiler, nil
		}
		rejected = cmp.Or(rejected, err)
	}
	err := fmt.Errorf("found no C compiler for %s, which is needed to build the recorder: "+
		"install that MPI's development package, or name its compiler with --mpicc", l.MPI)
	if rejected != nil {
		err = fmt.Errorf("%w\n%w", err, rejected)
	}
	return toolchain.Compiler{}, err
}

// compilerNames lists where the compiler may be, likeliest first: beside the launcher and each link that leads
// to it, beside the program's MPI library, and in PATH.
func (l *Line) compilerNames() []string {
	compiler, launchers := "mpicc", []string(nil)
	if l.MPI == toolchain.SimGrid {
		compiler = "smpicc"
	}
	if l.launcher.mpi != "" {
		launchers = links(l.launcher.path)
	}
	var names []string
	for _, path := range slices.Backward(launchers) {
		if match := launcherName.FindStringSubmatch(filepath.Base(path)); match != nil {
			names = append(names, filepath.Join(filepath.Dir(path), compiler+match[2]))
		}
	}
	if library := l.linked().library; library.MPI != "" {
		names = append(names, filepath.Join(filepath.Dir(library.Path), "..", "bin", compiler))
	}
	// Debian's names come last. The compiler of another MPI is told by its library.
	return append(names, compiler, compiler+".openmpi", compiler+".mpich")
}

// links lists a path that exists, and each path that symbolic links lead to from there.
func links(path string) []string {
	target, err := os.Readlink(path)
	if err != nil {
		return []string{path}
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(resolve(filepath.Dir(path)), target)
	}
	return append([]string{path}, links(target)...)
}

func (l *Line) openCompiler(name string) (toolchain.Compiler, error) {
	compiler, err := toolchain.OpenCompiler(name)
	switch p := l.linked(); {
	case err != nil:
	case p.library.MPI != "" && !p.library.Fits(compiler.Library):
		err = fmt.Errorf("%s compiles for %s, but %s is built for %s", name, compiler.Library, p.path, p.library)
	case l.MPI != "" && l.MPI != compiler.Library.MPI:
		err = fmt.Errorf("%s compiles for %s, but %s is the launcher of %s",
			name, compiler.Library, l.launcher.path, l.MPI)
	}
	return compiler, err
}
