package collective

import (
	"fmt"
	"strings"
	"testing"

	"rankstep/datatype"
	"rankstep/replay/collective/selector"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

func TestTablesAreInOrderAndNameAlgorithms(t *testing.T) {
	for _, f := range settable() {
		for _, name := range f.selectors() {
			table := selector.For(name, f.kind)
			if table.FewItems != "" && f.find(table.FewItems) == nil {
				t.Errorf("%s:%s names %q", f.setting, name, table.FewItems)
			}
			for i, band := range table.Bands {
				if i == 0 && band.From != 1 || i > 0 && band.From < table.Bands[i-1].From {
					t.Errorf("%s:%s has the band from %d out of order", f.setting, name, band.From)
				}
				for j, step := range band.Steps {
					if j == 0 && step.From != 0 || j > 0 && step.From <= band.Steps[j-1].From {
						t.Errorf("%s:%s has %v out of order", f.setting, name, step)
					}
					if step.Use != Default && f.find(step.Use) == nil {
						t.Errorf("%s:%s names %q", f.setting, name, step.Use)
					}
				}
			}
		}
	}
}

// 1,024 bytes a rank would take ompi_bruck. smpirun -replay gives the clocks of GB.
func TestAllgathervIsMeasuredInTheSendType(t *testing.T) {
	w := newWorld(trace.Allgatherv, 8, 0, 256)
	set(t, &w.choice, Selector, selector.OpenMPI)
	w.actions[0].Send = trace.Side{Count: 1024, Unit: 1, Type: datatype.Byte}
	if algorithm := w.choice.Algorithm(w.call(0)); algorithm != "GB" {
		t.Errorf("got %s", algorithm)
	}
}

func TestExplain(t *testing.T) {
	for _, test := range []struct {
		kind                      trace.Kind
		size                      int
		ints                      int64
		settings, algorithm, rule string
	}{
		{trace.Allreduce, 8, 2047, "coll-selector:ompi", "rdb", "ompi: 8 ranks, under 8 KiB"},
		{trace.Allreduce, 16, 16, "allreduce:ompi", "rdb", "ompi: 16 ranks, from 64 B, under 4 KiB"},
		{trace.Allreduce, 4, 1, "allreduce:ompi", "redbcast", "ompi: 4 ranks, under 16 B; in place of lr"},
		{trace.Allreduce, 8, 7, "allreduce:lr", "redbcast", "in place of lr"},
		{trace.Allgather, 5, 4096, "allgather:mpich", "bruck", "mpich: 5 ranks, up to 80 KiB in all"},
		{trace.Allgather, 5, 4097, "allgather:mpich", "ring", "mpich: 5 ranks, over 80 KiB in all"},
		{trace.Bcast, 8, 1, "coll-selector:mpich", "SMP_binomial", "mpich: equally many ranks on each host"},
		{trace.Alltoall, 32, 1, "", "bruck", "default: 32 ranks, under 512 B"},
		{trace.Barrier, 8, 0, "coll-selector:mpich", "ompi_bruck", "mpich: 8 ranks, any size"},
		{trace.Barrier, 8, 0, "barrier:default coll-selector:mpich", "ompi_basic_linear", ""},
		{trace.Barrier, 8, 0, "barrier:default barrier: coll-selector:mpich", "ompi_bruck", "mpich: 8 ranks, any size"},
		{trace.Barrier, 8, 0, "coll-selector:mpich barrier:ompi", "ompi_recursivedoubling", "ompi: 8 ranks, any size"},
	} {
		w := newWorld(test.kind, test.size, 1, test.ints)
		for setting := range strings.FieldsSeq(test.settings) {
			collective, name, _ := strings.Cut(setting, ":")
			set(t, &w.choice, collective, name)
		}
		if algorithm, rule := w.choice.Explain(w.call(0)); algorithm != test.algorithm || rule != test.rule {
			t.Errorf("%+v: got %s (%s)", test, algorithm, rule)
		}
	}
}

// smpirun -replay broadcasts the largest block, and a live run all eight. At eight ranks, ompi looks at hosts
// for a bcast of 64 to 4,095 bytes, and only a live run gets through that.
func TestGatheredBufferIsThatOfTheRunThatSimGridCanDo(t *testing.T) {
	for _, test := range []struct {
		ints, bcastInts int
		want            datatype.Bytes
	}{{2, 2, 8}, {2, 16, 64}, {200, 2, 6400}} {
		var text strings.Builder
		for rank := range 8 {
			fmt.Fprintf(&text, "%d allgatherv %d%s 1 1\n%[1]d bcast %[4]d 0 1\n",
				rank, test.ints, strings.Repeat(fmt.Sprint(" ", test.ints), 8), test.bcastInts)
		}
		var choice Choice
		set(t, &choice, Selector, selector.OpenMPI)
		tr, ref := tracetest.Parse(t, text.String()), trace.Ref{Rank: 7}
		action := tr.Action(ref)
		ops := choice.Schedule(nil, NewPlacement(tr, make([]int32, 8)).CallAt(ref, &action, nil))
		if got := ops[len(ops)-1]; got.Verb != Recv || got.Bytes != test.want {
			t.Errorf("%+v: the last rank ends with %+v", test, got)
		}
	}
}
