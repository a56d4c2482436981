package symbols_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rankstep/trace/record/symbols"
	"rankstep/trace/tracetest"
)

const source = "testdata/program.cc"

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(tracetest.Tool(t, program), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

// build compiles and runs the program, which tells the address of each of its calls.
func build(t *testing.T, flags string) (path string, calls map[string]uint64) {
	t.Helper()
	path, calls = filepath.Join(t.TempDir(), "app"), map[string]uint64{}
	run(t, "g++", append(strings.Fields(flags), source, "-o", path)...)
	for line := range strings.Lines(run(t, path)) {
		var name string
		var address uint64
		if _, err := fmt.Sscan(line, &name, &address); err != nil {
			t.Fatal(err)
		}
		calls[name] = address
	}
	return path, calls
}

// wantLines checks that each call is placed on the line that ends with its name.
func wantLines(t *testing.T, path string, calls map[string]uint64) {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	file, _ := filepath.Abs(source)
	lines, resolver := strings.Split(string(text), "\n"), symbols.NewResolver()
	for _, name := range []string{"main", "inlined", "header", "cold"} {
		want := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// "+name) })
		if got := resolver.Locate(path, calls[name]); got.File != file || got.Line != want {
			t.Errorf("the call %q is at %+v, want %s:%d", name, got, file, want)
		}
	}
}

func TestLines(t *testing.T) {
	for _, flags := range []string{
		"-O0 -gdwarf-5 -fPIE -pie",
		"-O0 -gdwarf-4 -no-pie",
		"-O2 -gdwarf-5 -gz -ffunction-sections -Wl,--gc-sections",
		"-O2 -gdwarf-4",
		"-O2 -g -flto",
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			path, calls := build(t, flags)
			wantLines(t, path, calls)
		})
	}
}

func TestSeparateDebugFile(t *testing.T) {
	path, calls := build(t, "-g")
	run(t, "objcopy", "--only-keep-debug", path, path+".debug")
	run(t, "objcopy", "--strip-all", "--add-gnu-debuglink="+path+".debug", path)
	wantLines(t, path, calls)

	run(t, "objcopy", "--remove-section=.comment", path+".debug")
	if got := symbols.NewResolver().Locate(path, calls["main"]); got.Line != 0 {
		t.Errorf("a debug file with another checksum gave %+v", got)
	}
}

func TestWithoutDebugInformation(t *testing.T) {
	path, calls := build(t, "-O0")
	want := func(file, function string) {
		t.Helper()
		if got := symbols.NewResolver().Locate(path, calls["cold"]); got != (symbols.Location{Function: function}) {
			t.Errorf("%s file: got %+v, want only the function %s", file, got, function)
		}
	}
	want("plain", "solver::exchange")

	offset := fmt.Sprintf("app+%#x", calls["cold"])
	run(t, "strip", path)
	want("stripped", offset)
	if err := os.Truncate(path, 100); err != nil {
		t.Fatal(err)
	}
	want("damaged", offset)
}
