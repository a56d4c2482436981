package replay_test

import (
	"fmt"
	"slices"
	"testing"

	"rankstep/replay/replaytest"
)

// Random programs seldom have fewer items than ranks, empty parts, or a ring of several segments.
func TestHalvingEdgesAgreeWithSimGrid(t *testing.T) {
	var cases []replaytest.NamedCase
	for _, ranks := range []int{2, 3, 6, 8, 19} {
		var reduces, short, rings, scatters []string
		for root := range ranks {
			// The largest comes first, since SimGrid's rab crashes if its buffer grows.
			for _, count := range []int{20_001, ranks, ranks - 1, 1} {
				line := fmt.Sprintf("reduce %d 0 %d 0", count, root)
				if count < ranks && ranks&(ranks-1) != 0 { // its scatter_gather aborts
					short = append(short, line)
				} else {
					reduces = append(reduces, line)
				}
			}
			line := "reducescatter"
			for member := range ranks {
				line += fmt.Sprint(" ", max(root-member*7%ranks+1, 0)*1001)
			}
			scatters = append(scatters, line+" 0 0")
		}
		lap := ranks << 17 // doubles
		for _, count := range []int{lap - 1, lap, lap * 3 / 2, lap*3/2 + 1} {
			rings = append(rings, fmt.Sprintf("allreduce %d 0 0", count))
		}
		for setting, program := range map[string][]string{
			"reduce:scatter_gather": reduces, "reduce:rab": slices.Concat(reduces, short),
			"allreduce:ompi_ring_segmented":              rings,
			"reduce_scatter:ompi_basic_recursivehalving": scatters, "reduce_scatter:ompi_butterfly": scatters,
			"reduce_scatter:ompi_ring": scatters,
		} {
			all := slices.Repeat([][]string{append([]string{"init"}, program...)}, ranks)
			cluster := replaytest.Cluster{Topology: replaytest.Crossbar, Hosts: ranks}
			c := replaytest.On(cluster, replaytest.FromRanks(all...), "smpi/"+setting)
			cases = append(cases, named(fmt.Sprintf("%s,ranks=%d", setting, ranks), c))
		}
	}
	replaytest.CheckAll(t, cases)
}
