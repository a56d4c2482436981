package replay_test

import (
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/replaytest"
)

// placements give the host of a rank, when about width ranks share one.
var placements = []struct {
	name string
	host func(rank, ranks, width int) int
}{
	{"alone", func(rank, _, _ int) int { return rank }},
	{"blocks", func(rank, _, width int) int { return rank / width }},
	{"cyclic", func(rank, ranks, width int) int { return rank % (ranks / width) }},
	{"uneven", func(rank, ranks, width int) int { return rank * rank % 17 % (ranks/width + 1) }},
	{"together", func(_, _, _ int) int { return 0 }},
}

const alone = 0

// hostSettings are those under which some algorithm looks at hosts.
var hostSettings = []string{
	"coll-selector:mpich",
	"coll-selector:ompi",
	"bcast:SMP_binomial allreduce:mvapich2_two_level",
	"reduce:mvapich2_two_level allreduce:redbcast",
	"allreduce:mpich bcast:ompi",
	"reduce:mpich bcast:mvapich2_knomial_intra_node allreduce:lr",
	"bcast:ompi_split_bintree",
}

// edgeCounts are numbers of ints on both sides of the sizes at which the selectors change algorithms.
var edgeCounts = []int{0, 1, 2, 3, 15, 16, 511, 512, 513, 1023, 1024, 3071, 3072, 20_000, 131_071, 131_072}

// A placedCase is a random program of broadcasts and reductions, on ranks that may share hosts.
type placedCase struct {
	*liveProgram
	name     string
	hosts    []int
	settings []string
}

func newPlacedCase(seed uint64, placement int, settings string, ranks, width, phases int) placedCase {
	p := &liveProgram{Rand: rand.New(rand.NewPCG(seed, 21)), handles: 2, ranks: ranks}
	c := placedCase{liveProgram: p,
		name:     fmt.Sprintf("%s %s ranks=%d", settings, placements[placement].name, ranks),
		hosts:    each(ranks, func(rank int) int { return placements[placement].host(rank, ranks, width) }),
		settings: strings.Fields("smpi/" + strings.ReplaceAll(settings, " ", " smpi/"))}
	p.trace.WriteString(liveDeclarations)
	p.comms = []liveComm{{"world", 0, upTo(ranks)}}
	for range phases {
		comm := p.comms[p.IntN(len(p.comms))*p.IntN(2)]
		p.computeOnSome(comm)
		if p.IntN(6) == 0 {
			c.construct(comm)
		} else {
			c.collective(comm)
		}
	}
	return c
}

func (c placedCase) construct(parent liveComm) {
	n := len(parent.members)
	colors, keys := each(n, func(int) int { return c.IntN(5) / 3 }), c.Perm(n)
	switch choice := c.IntN(4); {
	case choice == 0:
		c.divide(parent, liveCall{name: "comm_dup"}, func(int) int { return 0 }, func(i int) int { return i })
	// SMPI orders these by world rank. Their messages match those of any communicator, which breaks its defaults.
	case choice == 1 && c.has("selector:mpich"):
		c.divide(parent, liveCall{name: "comm_split_type"},
			func(i int) int { return c.hosts[parent.members[i]] }, func(i int) int { return parent.members[i] })
	case choice == 2:
		c.divide(parent, liveCall{name: "comm_create_group", out: liveSide{counts: keys}},
			func(int) int { return 0 }, func(i int) int { return slices.Index(keys, i) })
	default:
		c.divide(parent, liveCall{name: "comm_split"},
			func(i int) int { return colors[i] }, func(i int) int { return keys[i] })
	}
}

func (c placedCase) collective(comm liveComm) {
	kind, root := 1+c.IntN(3), c.IntN(len(comm.members))
	data := liveSide{count: edgeCounts[c.IntN(len(edgeCounts))]}
	if c.has("ompi") { // some of its algorithms divide by the count
		data.count = max(data.count, 1)
	}
	if c.IntN(5) == 0 { // with and without its gaps, this is on either side of 2 KiB
		data = liveSide{count: 40 + c.IntN(60), typ: 1 + c.IntN(3)}
	}
	for range 1 + c.IntN(2) { // of two equal calls, only the first may pay for finding out the hosts
		c.call(comm, kind, data, root)
	}
}

// call has all members call one of liveCollectives with the same data.
func (c placedCase) call(comm liveComm, which int, data liveSide, root int) {
	kind := liveCollectives[which]
	line := strings.NewReplacer("OUT", data.String(), "ROOT", fmt.Sprint(root), "STYPE", liveTypes[data.typ]).
		Replace(kind.line) + " comm=" + comm.name
	for _, rank := range comm.members {
		c.add(liveCall{rank: rank, name: kind.name, comm: comm.handle, peer: root, out: data, in: data, line: line})
	}
}

// write puts the case in a new folder.
func (c placedCase) write(t *testing.T) liveRun {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "script"), c.script.String())
	writeFile(t, filepath.Join(dir, "trace.txt"), c.trace.String())
	cluster := replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: c.ranks + 1, Loopback: c.ranks%2 == 0}
	names := cluster.HostNames()
	return newLiveRun(t, dir, cluster, each(c.ranks, func(rank int) string { return names[c.hosts[rank]] }), c.settings)
}

// compare is a subtest that runs the case under smpirun.
func (c placedCase) compare(t *testing.T, binary liveBinary) {
	t.Run(c.name, func(t *testing.T) {
		t.Parallel()
		run := c.write(t)
		output := binary.output(t, run, binary.path, "script")
		engine := run.engine(t)
		worst := compareEnds(t, engine, output, "ended", 1e-6, anyKind)
		t.Logf("%d calls end within %g s", engine.Trace().Actions(), worst)
	})
}

// simGridBroadcasts reports whether SMPI broadcasts correctly on all communicators of the case.
func (c placedCase) simGridBroadcasts() bool {
	return !slices.ContainsFunc(c.comms, func(comm liveComm) bool {
		onHost := map[int]int{}
		for _, rank := range comm.members {
			onHost[c.hosts[rank]]++
		}
		widths := slices.Collect(maps.Values(onHost))
		least := slices.Min(widths)
		switch {
		case c.has("bcast:ompi"): // it crashes on one rank, also within a host
			return least == 1
		case c.has("selector:ompi"):
			return len(comm.members) == 1
		case c.has("split_bintree"): // for a short buffer, it sends twice to a rank that is alone on its host
			return len(widths) > 1 && slices.Max(widths) == 1
		case c.has("selector:mpich"), c.has("SMP_binomial"): // it sends past the end of a host
			return len(widths) > 1 && least == slices.Max(widths) && bits.OnesCount(uint(least)) > 1
		}
		return false
	})
}

func (c placedCase) has(setting string) bool {
	return strings.Contains(fmt.Sprint(c.settings), setting)
}

// randomPlacedCase is the first of a series of cases that SMPI runs correctly.
func randomPlacedCase(seed uint64, mostRanks, phases int) placedCase {
	settings := hostSettings[int(seed%2*(seed/2))%len(hostSettings)] // every other one is mpich
	for random := rand.New(rand.NewPCG(seed, 22)); ; {
		width := []int{2, 3, 4, 9}[random.IntN(4)]
		ranks := width * (1 + random.IntN(max(mostRanks/width, 1)))
		c := newPlacedCase(random.Uint64(), random.IntN(len(placements)), settings, ranks, width, phases)
		if c.simGridBroadcasts() {
			c.name += fmt.Sprint(" seed=", seed)
			return c
		}
	}
}

// SimGrid's replay crashes on the algorithms that look at hosts.
func TestHostsAgreeWithLiveRuns(t *testing.T) {
	binary := compileLive(t, "interpreter")
	for i := range 2 * *liveSeeds {
		randomPlacedCase(*firstSeed+i, 24, 30).compare(t, binary)
	}
}

// This test needs no SimGrid. After a change to the generator, run it with RECORD_SIMGRID=1.
func TestRecordedLiveRuns(t *testing.T) {
	for i := range uint64(12) {
		c := randomPlacedCase(i, 8, 8)
		t.Run(c.name, func(t *testing.T) {
			run, path := c.write(t), filepath.Join("testdata", "hosts", fmt.Sprintf("%d.txt", i+1))
			if os.Getenv("RECORD_SIMGRID") != "" {
				binary := compileLive(t, "interpreter")
				ends := regexp.MustCompile(`(?m)^ended .*\n`).FindAllString(binary.output(t, run, binary.path, "script"), -1)
				writeFile(t, path, strings.Join(ends, ""))
			}
			recorded, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			// An engine that has run ahead keeps plans of later calls, and must not take one for the call that pays.
			ahead, fresh := run.engine(t), run.engine(t)
			start := ahead.Snapshot()
			compareEnds(t, ahead, string(recorded), "ended", 1e-6, anyKind)
			ahead.Restore(start)
			compareEnds(t, ahead, string(recorded), "ended", 1e-6, anyKind)

			// One that takes up a replay halfway must not pay again.
			end := ahead.Now()
			ahead.Observe(nil)
			ahead.Restore(start)
			ahead.RunTo(replay.Position{Step: replay.Step(ahead.Trace().Actions() / 2)}, replay.Unlimited)
			fresh.Restore(ahead.Snapshot())
			if failure := replaytest.Finish(fresh); failure != nil || fresh.Now() != end {
				t.Errorf("from halfway, the replay ends at %v (%v), and not at %v", fresh.Now(), failure, end)
			}
		})
	}
}
