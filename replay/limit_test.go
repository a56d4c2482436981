package replay_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/replaytest"
	"rankstep/trace"
	"rankstep/trace/tracetest"
)

// onRanks is a trace in which each rank has the actions that it is given, between semicolons.
func onRanks(t testing.TB, ranks int, actions func(rank int) string) *trace.Trace {
	var text strings.Builder
	for r := range ranks {
		for action := range strings.SplitSeq("init;"+actions(r), ";") {
			fmt.Fprintln(&text, r, action)
		}
	}
	return tracetest.Parse(t, text.String())
}

func configWith(t *testing.T, ranks int, algorithms string) replay.Config {
	config := replay.DefaultConfig(ranks)
	config.Network = network.Instant
	for setting := range strings.FieldsSeq(algorithms) {
		collective, name, _ := strings.Cut(setting, ":")
		if err := config.Settings.Algorithms.Set(collective, name); err != nil {
			t.Fatal(err)
		}
	}
	return config
}

func TestOversizedCollectiveIsRefusedBeforeAnyMessage(t *testing.T) {
	for _, c := range []struct {
		ranks                   int
		action, algorithm, want string
	}{
		{4100, "allgather 1 1 0 0", "", "16,805,900 messages at once"},
		{5000, "iallreduce 1 0 0", "", "24,995,000 messages at once"},
		{6000, "scan 1 0 0", "", "17,997,000 messages at once"},
		{5000, "bcast 9999 0 0", "bcast:scatter_LR_allgather", "24,995,000 messages in rounds"},
		{5000, "bcast 1 0 0", "bcast:mpich", "24,995,000 messages to find out who shares a host"},
		{5000, "allreduce 1 0 0", "", ""},
	} {
		tr := onRanks(t, c.ranks, func(int) string { return c.action })
		engine := replay.MustNew(tr, configWith(t, c.ranks, c.algorithm))
		engine.RunTo(replay.Last, 1e6)
		switch f := engine.Failure(); {
		case !engine.Done():
			t.Errorf("%+v: it goes on", c)
		case c.want == "" && f == nil:
		case c.want == "" || f == nil || f.Reason != replay.TooLarge || !strings.Contains(f.Error(), c.want):
			t.Errorf("%+v: got %v", c, f)
		case len(slices.Collect(engine.Messages())) > 0:
			t.Errorf("%+v: messages were posted", c)
		}
	}
}

func TestTooManySegmentsAreRefusedOrLeftOut(t *testing.T) {
	const ranks = 64 // which may have 253,968 segments
	oneBlock := strings.Repeat("0 ", ranks-1) + "137438953472 byte byte"
	for _, c := range []struct{ action, algorithms, want string }{
		{"bcast 4294967296 0 byte", "bcast:NTSL", "524,288"},                          // of 8 KiB
		{"bcast 300000 0 sparse", "bcast:NTSL", "300,000"},                            // of one item, which spans over 4 KiB
		{"allreduce 549755813888 0 byte", "allreduce:ompi_ring_segmented", "524,288"}, // of 1 MiB
		{"allgatherv OWN " + oneBlock, "allgatherv:mpich_ring", "524,288"},            // of 256 KiB
		{"allgatherv OWN " + oneBlock, "allgatherv:GB bcast:NTSL", "16,777,216"},
	} {
		text := "# rankstep trace 1\ntype sparse vector(2,1,1024,int)\n"
		for rank := range ranks {
			text += fmt.Sprintln(rank, strings.ReplaceAll(c.action, "OWN", fmt.Sprint(int64(rank/(ranks-1))<<37)))
		}
		tr, config := tracetest.Parse(t, text), configWith(t, ranks, c.algorithms)
		engine := replay.MustNew(tr, config)
		engine.RunTo(replay.Last, 1e6)
		if f := engine.Failure(); f == nil || !strings.Contains(f.Error(), "needs "+c.want+" segments") {
			t.Errorf("%s: got %v", c.algorithms, f)
		}
		config.OutlineAbove = ranks
		engine = replay.MustNew(tr, config)
		if engine.RunTo(replay.Last, 1e6); !engine.Done() || engine.Failure() != nil {
			t.Errorf("%s: a replay that may outline does not finish: %v", c.algorithms, engine.Failure())
		}
	}
}

func TestOutlineHoldsTheSameRanks(t *testing.T) {
	const ranks = 7
	ones, zeros := strings.Repeat("1 ", ranks), strings.Repeat("0 ", ranks)
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range [][2]string{
		{"allgather 1 1 0 0"}, {"allgather 0 0 0 0"}, {"allgatherv 1 " + ones + "0 0"}, {"alltoall 1 1 0 0"},
		{"alltoallv 0 " + zeros + "0 " + zeros + "0 0"}, {"scan 1 0 0"}, {"exscan 8191 0 0"}, {"scan 8192 0 0"},
		{"iallreduce 1 0 0;waitall"}, {"iscan 1 0 0;waitall"}, {"ireducescatter " + ones + "0 0;waitall"},
		{"allgather 1 1 0 0", "allgather:ring"}, {"alltoall 1 1 0 0", "alltoall:ring"},
		{"alltoall 1 1 0 0", "alltoall:pair"}, {"allreduce 9 0 0", "allreduce:lr"},
		{"bcast 99 3 0", "bcast:scatter_LR_allgather"},
	} {
		for range 10 {
			absent := []int{random.IntN(2 * ranks), random.IntN(3 * ranks)}
			tr := onRanks(t, ranks, func(r int) string {
				if slices.Contains(absent, r) {
					return "sleep 0"
				}
				return c[0]
			})
			held := func(outlineAbove int) (stuck []trace.Rank) {
				config := configWith(t, ranks, c[1])
				config.OutlineAbove = outlineAbove
				if f := replaytest.Finish(replay.MustNew(tr, config)); f != nil {
					for _, s := range f.Stuck {
						stuck = append(stuck, s.Action.Rank)
					}
				}
				return stuck
			}
			if got, want := held(1), held(0); !slices.Equal(got, want) {
				t.Errorf("%v without ranks %v: the outline holds %v, and the algorithm %v", c, absent, got, want)
			}
		}
	}
}
