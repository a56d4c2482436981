package replaytest

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"rankstep/replay"
	"rankstep/replay/platform"
	"rankstep/trace"
	"rankstep/trace/tracefile"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

// Tolerance is how far an action's end may lie from SimGrid's.
const Tolerance unit.Seconds = 1e-6

// Open reads a trace and puts it on a platform. The host file may be "".
func Open(tracePath, platformPath, hostFile string, settings ...string) (*trace.Trace, replay.Config, error) {
	tr, err := tracefile.Load([]string{tracePath}, tracefile.Options{})
	if err != nil {
		return nil, replay.Config{}, err
	}
	if problem := tr.Problem(); problem != nil {
		return nil, replay.Config{}, problem
	}
	p, err := platform.Load(platformPath, settings...)
	if err != nil {
		return nil, replay.Config{}, err
	}
	hosts, err := p.Place(tr.Ranks(), hostFile)
	return tr, replay.Config{Platform: p, Hosts: hosts, Settings: p.Settings()}, err
}

// Load writes the case to a temporary folder, and reads it back as the arguments of replay.New.
func (c Case) Load(tb testing.TB) (*trace.Trace, replay.Config) {
	tb.Helper()
	dir := tb.TempDir()
	if _, err := c.Write(dir); err != nil {
		tb.Fatal(err)
	}
	hostFile := ""
	if c.Hosts != nil {
		hostFile = filepath.Join(dir, hostsName)
	}
	tr, config, err := Open(filepath.Join(dir, IndexName), filepath.Join(dir, platformName), hostFile, c.Settings...)
	if err != nil {
		tb.Fatal(err)
	}
	return tr, config
}

// Agreement is how closely a replay followed SimGrid.
type Agreement struct {
	// Actions were compared, and Exact of them ended at the very same time.
	Actions, Exact int
	Largest        unit.Seconds
}

// Add takes in another replay.
func (a *Agreement) Add(other Agreement) {
	*a = Agreement{a.Actions + other.Actions, a.Exact + other.Exact, max(a.Largest, other.Largest)}
}

func (a Agreement) String() string {
	return fmt.Sprintf("%d of %d actions end exactly when they do in SimGrid; the largest difference is %g s",
		a.Exact, a.Actions, float64(a.Largest))
}

// Check replays a case with smpirun and with the engine, and fails the test if they disagree.
func Check(tb testing.TB, c Case) Agreement {
	tb.Helper()
	return Compare(tb, c, Ask(tb, c))
}

// Ask is SimGrid's answer to a case. The test is skipped if smpirun is not installed.
func Ask(tb testing.TB, c Case) Ends {
	tb.Helper()
	ends, err := c.SimGrid(tracetest.Tool(tb, "smpirun"), tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	return ends
}

// Compare replays a case, and fails the test unless every action ends within Tolerance of SimGrid's
// answer. It names the first action that differs at all, since the cause of a drift lies there.
func Compare(tb testing.TB, c Case, want Ends) Agreement {
	tb.Helper()
	tr, config := c.Load(tb)
	engine := replay.MustNew(tr, config)
	left := slices.Clone(want)
	var agreement Agreement
	var first string
	engine.Observe(func(event replay.Event) {
		if event.Kind != replay.Ended {
			return
		}
		if kind := tr.Kind(event.Action); kind == trace.Init || kind == trace.Finalize {
			return
		}
		theirs := unit.Seconds(math.Inf(1)) // SimGrid never ended it
		if rest := &left[event.Action.Rank]; len(*rest) > 0 {
			theirs, *rest = (*rest)[0], (*rest)[1:]
		}
		ours := engine.Now()
		agreement.Actions++
		if sameTime(ours, theirs) {
			agreement.Exact++
			return
		}
		agreement.Largest = max(agreement.Largest, ours-theirs, theirs-ours)
		if first == "" {
			file, line := tr.Line(event.Action)
			first = fmt.Sprintf("%s:%d: %q ends at %.17f, and in SimGrid at %.17f",
				filepath.Base(file), line, tr.Text(event.Action), ours, theirs)
		}
	})
	failure := Finish(engine)
	if first != "" {
		tb.Log("the first difference is", first)
	}
	switch {
	case failure != nil:
		tb.Errorf("the replay stops, though SimGrid's does not: %v", failure)
	case slices.ContainsFunc(left, func(rest []unit.Seconds) bool { return len(rest) > 0 }):
		tb.Error("SimGrid ran more actions")
	case agreement.Largest > Tolerance:
		tb.Error(agreement)
	}
	return agreement
}

// sameTime reports whether our time prints as SimGrid's did. Its 17 decimals tell all times
// from 1/16 s apart, but not all smaller ones.
func sameTime(ours, theirs unit.Seconds) bool {
	return ours == theirs || fmt.Sprintf("%.17f", ours) == fmt.Sprintf("%.17f", theirs)
}
