// Package tracetest reads traces for tests, and finds what some tests need from outside the repository:
// the folder of shared cases, and programs such as smpirun. A test whose need is not met is skipped,
// except with CI=true, where it fails, so that continuous integration cannot pass by testing nothing.
package tracetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// startDir is where the test binary started, since a test may change directory.
var startDir, _ = os.Getwd()

// Root returns the absolute path of the module's root folder.
func Root(tb testing.TB) string {
	tb.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatalf("no go.mod in or above %q", startDir)
	return ""
}

// Shared returns the absolute path of a file or folder under "shared", beside the module's root.
func Shared(tb testing.TB, elem ...string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		missing(tb, err)
	}
	return path
}

// Tool returns the path of a program on PATH.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(tb, err)
	}
	return path
}

func missing(tb testing.TB, err error) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("required when CI=true: %v", err)
	}
	tb.Skip(err)
}
