// Package toolchain tells which MPI a program, a library or a compiler belongs to.
package toolchain

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// MPI is a family of implementations. The zero value stands for an unknown one.
type MPI string

// The families. MPICH includes those that derive from it, such as MVAPICH and Intel MPI.
const (
	OpenMPI MPI = "Open MPI"
	MPICH   MPI = "MPICH"
	SimGrid MPI = "SimGrid"
)

// Library is the shared library of an MPI. The zero value stands for none.
type Library struct {
	MPI    MPI
	Path   string // with no symbolic links
	Soname string // the same for libraries that can stand in for each other
}

func (l Library) String() string { return fmt.Sprintf("%s (%s)", l.MPI, l.Path) }

// Fits reports whether code built for one library runs with the other.
func (l Library) Fits(other Library) bool { return l.MPI == other.MPI && l.Soname == other.Soname }

var (
	libraryName = regexp.MustCompile(`^lib(mp|simgrid)`)
	lddLine     = regexp.MustCompile(`(?m)=> (.+) \(0x[0-9a-f]+\)$`)
)

// openLibrary returns the zero Library unless the file implements MPI.
func openLibrary(path string) Library {
	if !libraryName.MatchString(filepath.Base(path)) {
		return Library{}
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Library{}
	}
	file, err := elf.Open(path)
	if err != nil {
		return Library{}
	}
	defer file.Close()
	symbols, _ := file.DynamicSymbols() // a file without any is no MPI
	if !defines(symbols, "PMPI_Comm_rank") {
		return Library{}
	}
	library := Library{MPI: MPICH, Path: path}
	switch {
	case defines(symbols, "ompi_mpi_comm_world"):
		library.MPI = OpenMPI
	case defines(symbols, "smpi_main"):
		library.MPI = SimGrid
	}
	if names, _ := file.DynString(elf.DT_SONAME); len(names) > 0 {
		library.Soname = names[0]
	}
	return library
}

func defines(symbols []elf.Symbol, name string) bool {
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == name && s.Section != elf.SHN_UNDEF })
}

// LibraryOf returns the MPI library that a program loads in the given environment, directly or through
// other libraries. It is zero for a script, or a program that loads none. A statically linked MPI is an error.
func LibraryOf(program string, env []string) (Library, error) {
	file, err := elf.Open(program)
	if err != nil {
		return Library{}, nil
	}
	defer file.Close()
	symbols, _ := file.Symbols() // a stripped program has none
	if defines(symbols, "PMPI_Init") || defines(symbols, "PMPI_Init_thread") {
		return Library{}, fmt.Errorf("%s has MPI linked in statically, so its calls cannot be recorded: "+
			"link it with the shared MPI library", program)
	}
	ldd := exec.Command("ldd", "--", program)
	ldd.Env = env
	listing, _ := ldd.Output() // it fails for a program that loads nothing
	for _, match := range lddLine.FindAllSubmatch(listing, -1) {
		if library := openLibrary(string(match[1])); library.MPI != "" {
			return library, nil
		}
	}
	return Library{}, nil
}
