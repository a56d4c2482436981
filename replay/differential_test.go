package replay_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rankstep/replay/collective"
	"rankstep/replay/replaytest"
	"rankstep/trace"
)

var (
	seedCount = flag.Uint64("seeds", 24, "how many random programs to compare with smpirun")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of them")
)

func named(name string, c replaytest.Case) replaytest.NamedCase {
	return replaytest.NamedCase{Name: name, Case: c}
}

func TestRandomProgramsAgreeWithSimGrid(t *testing.T) {
	var cases []replaytest.NamedCase
	for i := range *seedCount {
		seed := *firstSeed + i
		cases = append(cases, named(fmt.Sprint(seed), replaytest.RandomCase(seed, replaytest.Options{})))
	}
	replaytest.CheckAll(t, cases)
}

// tieCases make many things happen at once. Every other one has no latency at all.
func tieCases(first, count uint64) (cases []replaytest.NamedCase) {
	latency := regexp.MustCompile(`lat="\w+"`)
	for seed := first; seed < first+count; seed++ {
		c := replaytest.RandomCase(seed, replaytest.Options{Ties: true, Phases: 50, Ranks: 3 + int(seed%8)})
		if seed%2 == 0 {
			c.Platform = latency.ReplaceAllString(c.Platform, `lat="0"`)
		}
		cases = append(cases, named(fmt.Sprintf("ties,seed=%d", seed), c))
	}
	return cases
}

func TestTiesAgreeWithSimGrid(t *testing.T) { replaytest.CheckAll(t, tieCases(*firstSeed, *seedCount)) }

// orderCases each hang on one rule of SimGrid's that few random programs bring out.
func orderCases() []replaytest.NamedCase {
	on := func(name string, hosts int, ranks ...string) replaytest.NamedCase {
		var actions [][]string
		for _, rank := range ranks {
			actions = append(actions, strings.Split("init; "+rank, "; "))
		}
		return named(name, replaytest.On(replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: hosts}, replaytest.FromRanks(actions...)))
	}
	return []replaytest.NamedCase{
		on("an idle host is not marked", 3,
			"compute 1e6; send 2 9 1 6; compute 1e6; send 2 1 1000000 6",
			"compute 1e6; compute 1e6; send 2 1 100000 6",
			"recv 0 9 1 6; recv -555 1 1000000 6; recv -555 1 1000000 6"),
		on("a wait marks its host before a computation starts", 3,
			"compute 1e6; send 2 1 1000000 6",
			"compute 1e6; send 2 1 100000 6",
			"recv -555 1 1000000 6; recv -555 1 1000000 6; send 4 0 1 6",
			"sleep 0",
			"recv 2 0 1 6"),
		on("a counted waitall drops what a test left", 2,
			"irecv 1 0 1 6; sleep 1; test 1 0 0; waitall 1; irecv 1 0 1 6; test 1 0 0; wait 1 0 0",
			"send 0 0 1 6; sleep 2; send 0 0 1 6"),
	}
}

// algorithmCases has a case for every algorithm that can be set, on a number of ranks.
func algorithmCases(t *testing.T, seed uint64, ranks, phases int) (cases []replaytest.NamedCase) {
	var choices []string
	for _, s := range new(collective.Choice).Settings() {
		for _, name := range s.Algorithms[1:] {
			choices = append(choices, s.Collective+":"+name)
		}
	}
	// Some allreduces run the chosen reduce and bcast, while the defaults pass them over.
	const parts = ",reduce:binomial,bcast:scatter_rdb_allgather"
	choices = append(choices, "allreduce:lr"+parts, "allreduce:redbcast"+parts, "allreduce:default,reduce_scatter:default"+parts)
	for _, choice := range choices {
		options := replaytest.Options{Ranks: ranks, Phases: phases}
		var settings []string
		for setting := range strings.SplitSeq(choice, ",") {
			kind, name, _ := strings.Cut(setting, ":")
			if err := options.Algorithms.Set(kind, name); err != nil {
				t.Fatal(err)
			}
			for _, s := range options.Algorithms.Settings() {
				if s.Collective == kind {
					options.Collectives = append(options.Collectives, s.Kind)
				}
			}
			settings = append(settings, "smpi/"+setting)
		}
		c := replaytest.RandomCase(seed+uint64(crc32.ChecksumIEEE([]byte(choice))), options, settings...)
		cases = append(cases, named(fmt.Sprintf("%s,seed=%d,ranks=%d", choice, seed, c.Trace.Ranks), c))
	}
	return cases
}

func TestAlgorithmsAgreeWithSimGrid(t *testing.T) {
	// A power of two, a number that leaves ranks over at several levels, and then any.
	cases := append(algorithmCases(t, *firstSeed, 8, 20), algorithmCases(t, *firstSeed+1, 13, 20)...)
	for i := uint64(2); i < *seedCount/12; i++ {
		cases = append(cases, algorithmCases(t, *firstSeed+i, 0, 20)...)
	}
	replaytest.CheckAll(t, cases)
}

// SimGrid's choice of all-to-all changes with the number of ranks and the size of a block.
func TestAlltoallEdgesAgreeWithSimGrid(t *testing.T) {
	var cases []replaytest.NamedCase
	for ranks, edges := range map[int][]int{
		2: {2, 4, 16, 64, 256, 4096, 32768, 1 << 20}, 4: {1 << 19, 1 << 20}, 8: {1 << 19},
		15: {4}, 16: {4, 512}, 31: {4, 512}, 32: {4, 512}, 64: {1024},
	} {
		program := []string{"init"}
		for _, edge := range edges {
			for _, bytes := range []int{edge - 1, edge} {
				program = append(program, fmt.Sprintf("%v %d %d 6 6", trace.Alltoall, bytes, bytes))
			}
		}
		all := make([][]string, ranks)
		for rank := range all {
			all[rank] = program
		}
		cluster := replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: ranks}
		cases = append(cases, named(fmt.Sprint(ranks), replaytest.On(cluster, replaytest.FromRanks(all...))))
	}
	replaytest.CheckAll(t, cases)
}

// This test needs no SimGrid. After a change to the generator, run it with RECORD_SIMGRID=1.
func TestRecordedAnswersOfSimGrid(t *testing.T) {
	cases := append(algorithmCases(t, 1000, 4, 6), algorithmCases(t, 1001, 7, 6)...)
	for i, ranks := range []int{2, 3, 4, 5, 6, 8, 11, 16, 32} {
		options := replaytest.Options{Ranks: ranks, Phases: 16 + 200/ranks}
		cases = append(cases, named(fmt.Sprintf("random,ranks=%d", ranks), replaytest.RandomCase(uint64(1000+i), options)))
	}
	cases = append(append(cases, tieCases(1000, 4)...), orderCases()...)
	replaytest.CheckRecorded(t, filepath.Join("testdata", "simgrid-3.32.jsonl"), cases)
}
