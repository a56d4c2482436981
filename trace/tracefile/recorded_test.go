package tracefile_test

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/examples"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
)

// delivered replays a trace, and lists the sizes of the point-to-point messages that arrive.
func delivered(tr *trace.Trace) (e *replay.Engine, sizes []datatype.Bytes) {
	e = replay.MustNew(tr, replay.DefaultConfig(tr.Ranks()))
	e.Observe(func(ev replay.Event) {
		if ev.Kind == replay.Arrived {
			if send := ev.Message.Ends[replay.Sender].Action; send.Index >= 0 && tr.Kind(send).IsPointToPoint() {
				a := tr.Action(send)
				sizes = append(sizes, a.Send.Bytes())
			}
		}
	})
	e.Run(context.Background())
	slices.Sort(sizes)
	return e, sizes
}

// Every one of these programs ran to its end. Those that stop here lack lines or communicators.
func TestRecordedPrograms(t *testing.T) {
	stops := []string{"cancel", "comm-dup", "sendrecv-proc-null", "subcomm", "heat-procnull", "split-coupled"}
	messages := map[string][]datatype.Bytes{
		"ssend": {12, 16}, "bsend": {12, 16}, "persistent-start": {12, 12}, "waitany": {12, 12},
		"test-family": {12, 12, 12, 12}, "any-source": {12, 12}, "proc-null": {12, 12},
		"sendrecv-tags": {12, 16}, "isendrecv": {12, 12, 12, 12}, "waitall-subset": {12, 12, 12},
	}
	for _, path := range recordings(t) {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			tr := load(t, tracefile.Options{}, path)
			if tr.Problem() != nil || tr.Format().Name() != syntax.Current.String() {
				t.Fatalf("read as %s: %v", tr.Format().Name(), tr.Problem())
			}
			e, sizes := delivered(tr)
			if (e.Failure() != nil) != slices.Contains(stops, name) {
				t.Errorf("the replay ends with %v", e.Failure())
			}
			if want, known := messages[name]; known && !slices.Equal(sizes, want) {
				t.Errorf("messages of %v bytes arrive, want %v", sizes, want)
			}
		})
	}
}

func recordings(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(tracetest.Shared(t, "cases"), "*", "*", "trace.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no recordings", err)
	}
	return paths
}

func TestExamples(t *testing.T) {
	files, _ := filepath.Glob("../examples/*.txt")
	if len(files) != len(examples.All()) {
		t.Errorf("%d files, but %d examples are listed", len(files), len(examples.All()))
	}
	stops := []string{"deadlock", "truncation", "mismatch", "types"}
	for _, example := range examples.All() {
		tr := load(t, tracefile.Options{}, examples.Prefix+example.Name)
		e, _ := delivered(tr)
		if tr.Problem() != nil || assumptions(tr) != "" || (e.Failure() != nil) != slices.Contains(stops, example.Name) {
			t.Errorf("%s: problem %v, assumptions %q, failure %v", example.Name, tr.Problem(), assumptions(tr), e.Failure())
		}
	}
}
