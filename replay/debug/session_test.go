package debug_test

import (
	"errors"
	"testing"

	"rankstep/replay"
	"rankstep/replay/debug"
	"rankstep/replay/debug/breakpoint"
	"rankstep/replay/debug/whatif"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// These tests use a session as a library. Those of package command drive all of it through command lines.

func open(t *testing.T, text string) *debug.Session {
	t.Helper()
	tr := tracetest.Parse(t, text)
	s, err := debug.New(debug.Input{Trace: tr, Config: replay.DefaultConfig(tr.Ranks())})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestContinueReturnsItsBreakpoint(t *testing.T) {
	s := open(t, "0 init\n0 compute 1\n0 finalize\n")
	compute := trace.Ref{Index: 1}
	b := breakpoint.OnLine(compute)
	s.Breakpoints.Add(b)
	stop, hit, err := s.Continue(debug.Forwards)
	if stop != debug.AtBreakpoint || hit != b || err != nil || s.Selected() != compute {
		t.Errorf("got %v, %v, %v at %v", stop, hit, err, s.Selected())
	}
	stop, hit, err = s.Continue(debug.Forwards)
	if stop != debug.AtEnd || hit != nil || err != nil {
		t.Errorf("then got %v, %v, %v", stop, hit, err)
	}
}

func TestYieldEndsAMotion(t *testing.T) {
	s := open(t, replaytest.AllToAll(64, 4).String())
	enough := errors.New("enough")
	s.Yield = func(debug.Progress) error { return enough }
	_, err := s.Seek(replay.Last)
	if !errors.Is(err, enough) || s.Engine().Done() {
		t.Errorf("got %v, done: %v", err, s.Engine().Done())
	}
}

func TestWhatIfKeepsTheBaseline(t *testing.T) {
	s := open(t, "0 compute 1e9\n") // a second, at the default 1 Gflop/s
	var changes whatif.Changes
	if err := changes.Set("speed", "2x"); err != nil {
		t.Fatal(err)
	}
	if err := s.SetWhatIf(changes); err != nil {
		t.Fatal(err)
	}
	now, _ := s.Outcome()
	was, _ := s.Baseline()
	if now.Time != 0.5 || was.Time != 1 {
		t.Errorf("takes %v s and took %v s, want 0.5 and 1", now.Time, was.Time)
	}
}

func TestNewRefusesAnEmptyConfiguration(t *testing.T) {
	if _, err := debug.New(debug.Input{Trace: tracetest.Parse(t, "0 init\n")}); err == nil {
		t.Error("got no error")
	}
}

func TestSearchTellsApartAllDigitsShown(t *testing.T) {
	s := open(t, "0 init\n0 compute 77710\n0 compute 77740\n")
	ref, found, err := s.Search(debug.Forwards, "77.74 kflop")
	if !found || err != nil || ref.Index != 2 {
		t.Errorf("got %v, %v, %v", ref, found, err)
	}
}
