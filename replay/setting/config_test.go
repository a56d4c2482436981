package setting

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rankstep/trace/tracetest"
)

func TestParse(t *testing.T) {
	lv08 := func(s *Settings) {
		s.LatencyFactor, s.BandwidthFactor, s.WeightS = Factors{{0, 13.01}}, Factors{{0, 0.97}}, 20537
	}
	raw := func(s *Settings) {
		s.LatencyFactor, s.BandwidthFactor = Factors{{0, 1}}, Factors{{0, 1}}
		s.WeightS, s.TCPGamma, s.CrossTraffic = 0, 0, false
	}
	for options, change := range map[string]func(*Settings){
		"":                                      func(*Settings) {},
		"network/model:CM02 network/model:smpi": func(*Settings) {},
		"smpi/wtime:0 tracing/smpi:yes,cpu/optim:Lazy smpi/coll-selector:default": func(*Settings) {},
		"network/model:LV08": lv08,
		"network/model:LV08 smpi/lat-factor:0:1": func(s *Settings) {
			lv08(s)
			s.LatencyFactor = Factors{{0, 1}}
		},
		"network/model:raw": raw,
		"network/crosstraffic:yes network/TCP-gamma:9 network/model:raw": func(s *Settings) {
			raw(s)
			s.TCPGamma, s.CrossTraffic = 9, true
		},
		"smpi/barrier-collectives:yes":               func(*Settings) {},
		"smpi/os:2e-6":                               func(s *Settings) { s.SendOverhead = Overheads{{0, 2e-6, 0}} },
		"network/latency-factor:3 smpi/lat-factor:2": func(s *Settings) { s.LatencyFactor = Factors{{0, 2}} },
		"network/weight-S:0 network/latency-factor:2 network/model:LV08": func(s *Settings) {
			lv08(s)
			s.LatencyFactor, s.WeightS = Factors{{0, 2}}, 0
		},
		"smpi/bw-factor:100:0.5;0:0.25;":                    func(s *Settings) { s.BandwidthFactor = Factors{{0, 0.25}, {100, 0.5}} },
		"network/bandwidth-factor:100:0.5;0:0.25":           func(s *Settings) { s.BandwidthFactor = Factors{{0, 0.25}, {100, 0.5}} },
		"network/latency-factor:3":                          func(s *Settings) { s.LatencyFactor = Factors{{0, 3}} },
		"smpi/lat-factor:0:2 network/latency-factor:3":      func(s *Settings) { s.LatencyFactor = Factors{{0, 3}} },
		"precision/timing:1e-6 precision/work-amount:0.001": func(s *Settings) { s.TimingPrecision, s.WorkPrecision = 1e-6, 1e-3 },
		"network/TCP_gamma:1e5 network/crosstraffic:OFF":    func(s *Settings) { s.TCPGamma, s.CrossTraffic = 1e5, false },
		"smpi/send_is_detached_thres:1KiB":                  func(s *Settings) { s.EagerLimit = 1024 },
		"smpi/or:1420:2ms:-1e-9;0:0:0:0:0":                  func(s *Settings) { s.RecvOverhead = Overheads{{}, {1420, 0.002, -1e-9}} },
		"smpi/barrier-finalization:1":                       func(s *Settings) { s.FinalBarrier = true },
	} {
		want := Default()
		change(&want)
		got, err := Parse(options)
		got.Notes = nil
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v\nwant %+v", options, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for option, want := range map[string]string{
		"network/model":                 "KEY:VALUE",
		"network/modle:LV08":            "did you mean network/model?",
		"smpi/crosstraffic:0":           "did you mean network/crosstraffic?",
		"nothing/like/it:0":             `unknown setting "nothing/like/it"`,
		"network/model:IB":              `"network/model": "IB" is not supported`,
		"network/optim:Full":            `"network/optim": "Full" is not supported`,
		"host/model:ptask_L07":          `"host/model"`,
		"plugin:host_dvfs":              `"plugin"`,
		"smpi/coll-selector:impi":       `"impi" selector is not supported`,
		"smpi/bcast:arrival_scatter":    `"smpi/bcast"`,
		"smpi/hostfile:hosts":           "use -hostfile",
		"smpi/comp-adjustment-file:f":   "not supported",
		"model-check/replay:1":          "no model checker",
		"network/crosstraffic:maybe":    "neither yes nor no",
		"network/TCP-gamma:NaN":         "not a number",
		"network/weight-S:-1":           "not a number",
		"surf/precision:0":              "not above 0",
		"smpi/os:0:1":                   "SIZE:SECONDS:SECONDS_PER_BYTE",
		"smpi/lat-factor:0:1;;5":        "SIZE:FACTOR",
		"smpi/lat-factor:0:1;9:0":       "only as the one factor",
		"smpi/bw-factor:0:0":            "would stop every message",
		"smpi/async-small-thresh:65537": "must not exceed",
	} {
		if _, err := Parse(option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v; want one with %q", option, err, want)
		}
	}
}

func TestCommandLineWinsOverPlatform(t *testing.T) {
	config, _ := NewConfig("smpi/finalization-barrier:no")
	for _, prop := range [][2]string{
		{"smpi/barrier-finalization", "yes"}, {"smpi/test", "2"}, {"smpi/test", "3"},
		{"network/model", "CM02"}, {"surf/precision", "1e-3"},
	} {
		if err := config.SetFromPlatform(prop[0], prop[1]); err != nil {
			t.Fatal(err)
		}
	}
	got, err := config.Settings()
	if len(got.Notes) != 2 || !strings.Contains(got.Notes[0], "network/model") {
		t.Errorf("notes %q; want one for each key that smpirun sets", got.Notes)
	}
	want := Default()
	want.TestTime, want.Notes = 2, got.Notes
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestFactorThatOnlySimGrid4AppliesIsNoted(t *testing.T) {
	for _, options := range []string{"network/model:CM02 smpi/bw-factor:0:1", "smpi/bw-factor:0:1 network/bandwidth-factor:2"} {
		if got, _ := Parse(options); len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "as in SimGrid 4") {
			t.Errorf("%q: notes %q", options, got.Notes)
		}
	}
}

func TestEveryKeyOfSimGridIsKnown(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"platform.xml", "trace"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// The wrapper swaps the simulator's arguments for --help.
	script := filepath.Join(dir, "help")
	if err := os.WriteFile(script, []byte("#!/bin/sh\nexec \"$1\" \"$2\" --help\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(tracetest.Tool(t, "smpirun"), "-wrapper", script, "-platform", "platform.xml", "-replay", "trace")
	command.Dir = dir
	help, _ := command.CombinedOutput()
	listed := regexp.MustCompile(`(?m)^   (\S+): .*\n(?:.*\n)*? +Type: `).FindAllSubmatch(help, -1)
	if len(listed) < 100 {
		t.Fatalf("found only %d keys in:\n%s", len(listed), help)
	}
	for _, match := range listed {
		if _, err := lookup(string(match[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestManualListsEveryKey(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(tracetest.Root(t), "docs", "platforms.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range keys {
		for _, name := range k.names {
			if !strings.Contains(string(manual), "`"+name+"`") {
				t.Errorf("the manual lacks %s", name)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("network/model:LV08 smpi/os:0:1us:2e-9;5:1:1,smpi/bw-factor:0:1;10:2")
	f.Add("smpi/bcast:flattree network/modle:x")
	f.Fuzz(func(t *testing.T, option string) {
		s, err := Parse(option)
		if err != nil {
			return
		}
		rising := slices.IsSortedFunc(s.LatencyFactor, func(a, b Factor) int { return int(a.Above - b.Above) })
		if !rising || !(s.TimingPrecision > 0 && s.BandwidthFactor.At(16) > 0 && s.LoopbackBandwidth > 0) {
			t.Errorf("%q gives unusable settings %+v", option, s)
		}
	})
}
