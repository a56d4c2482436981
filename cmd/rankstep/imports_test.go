package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rankstep/trace/tracetest"
)

// layers are the module's folders from the top down. A package imports only from its own row and
// the rows below. A folder that is not named belongs to the row of its parent.
var layers = [][]string{
	{"cmd"},
	{"tui"},
	{"replay/debug"},
	{"replay/diagnose", "replay/report"},
	{"replay"},
	{"replay/collective", "replay/internal", "replay/network", "replay/platform", "replay/setting"},
	{"trace/tracefile", "trace/tracetest", "trace/record"},
	{"trace/simgrid", "trace/full"},
	{"trace/source", "trace/examples", "trace/program"},
	{"trace"},
	{"datatype"},
}

// confined libraries may be imported by no row below the one named.
var confined = map[string]string{
	"os/signal":                          "cmd",
	"github.com/spf13/":                  "cmd",
	"github.com/charmbracelet/bubbletea": "tui",
	"github.com/charmbracelet/bubbles":   "tui",
	"github.com/charmbracelet/lipgloss":  "tui",
	"golang.org/x/term":                  "tui",
}

func layerOf(t *testing.T, folder string) int {
	for dir := folder; dir != "."; dir = path.Dir(dir) {
		if i := slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, dir) }); i >= 0 {
			return i
		}
	}
	t.Fatalf("%s is in no layer", folder)
	return 0
}

func TestImportsPointDown(t *testing.T) {
	root := tracetest.Root(t)
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own := layerOf(t, path.Dir(file))
		for _, spec := range source.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, "rankstep/"); ours && layerOf(t, folder) < own {
				t.Errorf("%s imports %s, which is above it", file, imported)
			}
			for library, lowest := range confined {
				if strings.HasPrefix(imported, library) && own > layerOf(t, lowest) {
					t.Errorf("%s imports %s, which nothing below %s may know", file, imported, lowest)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
