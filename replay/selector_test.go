package replay_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"rankstep/replay/collective"
	"rankstep/replay/collective/selector"
	"rankstep/replay/replaytest"
	"rankstep/trace"
)

var thresholdRanks = flag.Int("threshold-ranks", 4, "up to how many ranks to try the thresholds of the selectors")

// needsLiveRun reports whether smpirun -replay crashes on every call of a collective under a selector.
func needsLiveRun(name string, kind trace.Kind) bool {
	return name == selector.MPICH && slices.Contains([]trace.Kind{trace.Bcast, trace.Reduce, trace.Allreduce}, kind)
}

func TestSelectorThresholdsAgreeWithSimGrid(t *testing.T) {
	var cases []replaytest.NamedCase
	for _, s := range new(collective.Choice).Settings() {
		for _, name := range s.Selectors {
			var choice collective.Choice
			if err := choice.Set(s.Collective, name); err != nil {
				t.Fatal(err)
			}
			table, setting := selector.For(name, s.Kind), s.Collective+":"+name
			for _, ranks := range replaytest.ThresholdRanks(table) {
				if ranks > *thresholdRanks || needsLiveRun(name, s.Kind) {
					break
				}
				label := fmt.Sprintf("%s,ranks=%d", setting, ranks)
				program, left := replaytest.Thresholds(choice, table, s.Kind, ranks)
				if len(left) > 0 {
					t.Logf("%s leaves out calls by %v", label, left)
				}
				cluster := replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: ranks}
				cases = append(cases, named(label, replaytest.On(cluster, program, "smpi/"+setting)))
			}
		}
	}
	replaytest.CheckAll(t, cases)
}

func TestWholeSelectorsAgreeWithSimGrid(t *testing.T) {
	var cases []replaytest.NamedCase
	for _, name := range new(collective.Choice).AllSettings()[0].Selectors {
		for i := range *seedCount / 8 {
			var options replaytest.Options
			var settings []string
			set := func(key, value string) {
				if err := options.Algorithms.Set(key, value); err != nil {
					t.Fatal(err)
				}
				settings = append(settings, "smpi/"+key+":"+value)
			}
			for _, s := range options.Algorithms.Settings() {
				options.Collectives = append(options.Collectives, s.Kind)
				if needsLiveRun(name, s.Kind) {
					set(s.Collective, collective.Default) // it wins, though it comes first
				}
			}
			set(collective.Selector, name)
			seed := *firstSeed + i
			c := replaytest.RandomCase(seed, options, settings...)
			cases = append(cases, named(fmt.Sprintf("%s,seed=%d", name, seed), c))
		}
	}
	replaytest.CheckAll(t, cases)
}

// These tables name algorithms that look at hosts, or apply only within one. Each gets a placement on which it decides.
func TestSelectorThresholdsAgreeWithLiveRuns(t *testing.T) {
	binary := compileLive(t, "interpreter")
	for _, test := range []struct {
		kind     trace.Kind
		selector string
		host     func(rank int) int
	}{
		{trace.Bcast, selector.OpenMPI, func(rank int) int { return rank }},
		{trace.Bcast, selector.MPICH, func(rank int) int { return max(rank, 1) }},
		{trace.Reduce, selector.MPICH, func(rank int) int { return rank }},
		{trace.Allreduce, selector.MPICH, func(int) int { return 0 }},
	} {
		table, name := selector.For(test.selector, test.kind), test.kind.String()
		compare := func(ranks int, buffers ...liveSide) {
			c := newPlacedCase(0, alone, name+":"+test.selector, ranks, 1, 0)
			c.name, c.hosts = fmt.Sprintf("%s:%s ranks=%d", name, test.selector, ranks), each(ranks, test.host)
			for i, data := range buffers {
				c.call(c.comms[0], liveCollectiveNamed(name), data, i%ranks)
			}
			c.compare(t, binary)
		}
		for _, ranks := range replaytest.ThresholdRanks(table) {
			if ranks > max(*thresholdRanks, 10) { // the last band of mpich's bcast is tried at 10
				break
			}
			buffers := []liveSide{{count: 1}}
			for _, step := range table.StepsFor(ranks)[1:] {
				ints := int(step.From+3) / 4
				buffers = append(buffers, liveSide{count: max(ints-1, 1)}, liveSide{count: ints})
			}
			compare(ranks, buffers...)
		}
		// It takes 128 ranks for items of 24 bytes to be too few, and yet fill 2 KiB.
		if packed := slices.Index(liveTypes, "packed6"); table.FewItems != "" && *thresholdRanks > 64 {
			compare(128, liveSide{count: 127, typ: packed}, liveSide{count: 128, typ: packed})
		}
	}
}
