package preload_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rankstep/trace/record/preload"
	"rankstep/trace/tracetest"
)

// The source for real MPIs is held to the same in buildScenarios.
func TestSourceForSimGridGivesNoWarning(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "recorder.c"), []byte(preload.Source(true)), 0o666); err != nil {
		t.Fatal(err)
	}
	compile := exec.Command(tracetest.Tool(t, "smpicc"), "-O2", "-Wall", "-Wextra", "-Werror", "-c", "recorder.c")
	compile.Dir = dir
	if output, err := compile.CombinedOutput(); err != nil {
		t.Errorf("%v: %v\n%s", compile, err, output)
	}
}
