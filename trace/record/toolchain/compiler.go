package toolchain

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Compiler is an MPI's wrapper around the C compiler, such as mpicc.
type Compiler struct {
	Path    string
	Flags   string // the command that the wrapper runs, as its -show prints it
	Library Library
}

// OpenCompiler asks a wrapper, given by its name or path, which MPI it compiles for.
func OpenCompiler(name string) (Compiler, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return Compiler{}, fmt.Errorf("no MPI compiler: %w", err)
	}
	// Links stay as they are: Open MPI's wrapper goes by the name under which it is called.
	path, err = filepath.Abs(path)
	if err != nil {
		return Compiler{}, err
	}
	shown, err := exec.Command(path, "-show").CombinedOutput()
	if err != nil {
		return Compiler{}, fmt.Errorf("%s is not a working MPI compiler: with -show, %w\n%s",
			path, err, bytes.TrimSpace(shown))
	}
	c := Compiler{Path: path, Flags: string(bytes.TrimSpace(shown))}
	c.Library = c.findLibrary()
	if c.Library.MPI == "" {
		return Compiler{}, fmt.Errorf("%s links with no shared MPI library, and a static MPI cannot be recorded; "+
			"it runs: %s", path, c.Flags)
	}
	return c, nil
}

var (
	folderFlag  = regexp.MustCompile(`\s(?:-L"([^"]+)"|"-L([^"]+)"|-L(\S+))`)
	libraryFlag = regexp.MustCompile(`\s-l(\S+)`)
)

// findLibrary looks where the linker does: in the folders of -L, and then in the C compiler's own.
func (c Compiler) findLibrary() Library {
	for _, flag := range libraryFlag.FindAllStringSubmatch(c.Flags, -1) {
		name := "lib" + flag[1] + ".so"
		if !libraryName.MatchString(name) {
			continue
		}
		for _, folder := range folderFlag.FindAllStringSubmatch(c.Flags, -1) {
			if library := openLibrary(filepath.Join(strings.Join(folder[1:], ""), name)); library.MPI != "" {
				return library
			}
		}
		found, _ := exec.Command(c.Path, "-print-file-name="+name).Output() // empty on failure
		if library := openLibrary(string(bytes.TrimSpace(found))); library.MPI != "" {
			return library
		}
	}
	return Library{}
}
