package launch

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"rankstep/trace/record/toolchain"
)

func smpirunLine(words ...string) *Line {
	return &Line{argv: append([]string{"smpirun"}, words...), launcher: launcher{mpi: toolchain.SimGrid}}
}

func TestSmpirunGetsTheRecorderInItsLastWrapper(t *testing.T) {
	for _, test := range []struct {
		options []string
		want    string
	}{
		{[]string{"-np", "2"}, ""},
		{[]string{"-wrapper", "valgrind -q", "-quiet"}, " valgrind -q"},
		{[]string{"-wrapper", "time", "-gdb"}, " gdb --args"},
		{[]string{"-wrapper", "env LD_PRELOAD=own.so"}, " env LD_PRELOAD=own.so:/r.so"},
	} {
		program := []string{"./app", "-wrapper", "its own"}
		got := smpirunLine(slices.Concat(test.options, program)...).Command("/r.so", "/journals").Args[1:]
		want := slices.Concat(test.options, []string{"-wrapper", "env LD_PRELOAD=/r.so" + test.want}, program)
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSimulationOfAnSmpirunLine(t *testing.T) {
	words := strings.Fields("-platform p.xml --cfg=smpi/simulate-computation:no -machinefile hosts ./app -platform x")
	got, ok := smpirunLine(append(words, "--cfg=smpi/test:0 smpi/host-speed:1Gf smpi/bcast:mpich")...).Simulation()
	want := Simulation{"p.xml", "hosts", []string{"smpi/test:0", "smpi/bcast:mpich"}}
	if !ok || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v, want %v", got, ok, want)
	}
}
