package collective

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/trace"
)

// Default is the name that leaves a collective to SimGrid's own choice of algorithm.
const Default = "default"

// Selector is the setting by which SimGrid picks the algorithms of all collectives at once.
const Selector = "coll-selector"

// Choice says which algorithm each collective uses. The zero value picks SimGrid's defaults.
type Choice struct {
	picked [trace.Kinds]algorithm
}

// option is a collective that has a setting, with the algorithms that can be set.
type option struct {
	name       string
	kind       trace.Kind
	algorithms []algorithm
}

var options = []option{
	{"allgather", trace.Allgather, []algorithm{allgatherRing, allgatherBruck, allgatherDoubling}},
	{"allgatherv", trace.Allgatherv, nil},
	{"allreduce", trace.Allreduce,
		[]algorithm{allreduceDoubling, allreduceRing, allreduceRabenseifner, allreduceComposed}},
	{"alltoall", trace.Alltoall, []algorithm{alltoallLinear, alltoallBruck, alltoallPairwise, alltoallRing}},
	{"alltoallv", trace.Alltoallv, nil},
	{"barrier", trace.Barrier, []algorithm{barrierLinear, barrierDoubling, barrierBruck}},
	{"bcast", trace.Bcast, []algorithm{bcastBinomial, bcastFlat, bcastScatterRing, bcastScatterDoubling}},
	{"gather", trace.Gather, []algorithm{gatherBinomial}},
	{"reduce", trace.Reduce, []algorithm{reduceBinomial, reduceFlat}},
	{"reduce_scatter", trace.ReduceScatter, nil},
	{"scatter", trace.Scatter, []algorithm{scatterBinomial}},
}

func (o option) names() []string {
	names := []string{Default}
	for _, a := range o.algorithms {
		names = append(names, algorithmNames[a])
	}
	return names
}

// Setting is one collective's line in the listing of a Choice.
type Setting struct {
	// Collective is spelled as in --cfg=smpi/COLLECTIVE:NAME.
	Collective string
	Kind       trace.Kind
	// Chosen is one of Algorithms, which begin with Default.
	Chosen     string
	Algorithms []string
}

// Settings lists the collectives that Set knows, in alphabetical order.
func (c *Choice) Settings() []Setting {
	settings := make([]Setting, len(options))
	for i, o := range options {
		settings[i] = Setting{o.name, o.kind, algorithmNames[c.picked[o.kind]], o.names()}
	}
	return settings
}

// Set picks an algorithm by SimGrid's names. The collective may also be Selector, which
// takes only Default. An error lists what could have been given, and changes nothing.
func (c *Choice) Set(collective, name string) error {
	if name == "" {
		name = Default
	}
	if collective == Selector {
		if name != Default {
			return fmt.Errorf("the %q selector is not supported: choose each algorithm with smpi/COLLECTIVE:NAME", name)
		}
		return nil
	}
	at := slices.IndexFunc(options, func(o option) bool { return o.name == collective })
	if at < 0 {
		var known []string
		for _, o := range options {
			known = append(known, o.name)
		}
		return fmt.Errorf("%q is not a collective whose algorithm can be set; those are %s",
			collective, strings.Join(known, ", "))
	}
	o := options[at]
	switch i := slices.Index(o.names(), name); {
	case i < 0:
		return fmt.Errorf("the %s algorithm %q is not supported; choose from %s",
			o.name, name, strings.Join(o.names(), ", "))
	case i == 0:
		c.picked[o.kind] = automatic
	default:
		c.picked[o.kind] = o.algorithms[i-1]
	}
	return nil
}

// Algorithm names the algorithm that Schedule uses for the call. It is never Default.
func (c *Choice) Algorithm(call Call) string { return algorithmNames[c.algorithmOf(&call)] }

func (c *Choice) algorithmOf(call *Call) algorithm {
	switch {
	case call.Action.Kind == trace.WinCreate:
		return c.resolve(trace.Allgather, &groupHandle, &groupHandle, call.Size)
	case call.Action.Kind == trace.WinFree:
		return c.resolve(trace.Barrier, &trace.NoSide, &trace.NoSide, call.Size)
	case call.Action.Kind.IsConstructor():
		return constructorAlgorithm(call.Action.Kind)
	case call.hasPartners():
		return partnersLinear
	}
	agreed := call.agreed()
	return c.resolve(agreed.Kind, &agreed.Send, &agreed.Recv, call.Size)
}

// resolve is the algorithm that runs: the one picked, unless it cannot divide the data.
func (c *Choice) resolve(kind trace.Kind, out, in *trace.Side, size int) algorithm {
	picked := c.picked[kind]
	if picked == automatic {
		picked = defaultFor(kind, out, in, size)
	}
	switch {
	case picked == allreduceRing && out.Count < int64(size):
		return allreduceComposed
	case (picked == bcastScatterRing || picked == bcastScatterDoubling) && !out.Sized():
		return bcastBinomial
	default:
		return picked
	}
}
