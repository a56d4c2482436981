package setting

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"rankstep/datatype"
	"rankstep/replay/collective"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// A key is one of SimGrid's settings, or a family of them that are treated alike.
type key struct {
	names []string // a name that ends in * stands for all that begin so
	apply applier
	// preset is what smpirun puts on the command line, where it hides a platform's <config>.
	preset string
}

type applier func(d *draft, value string) error

func entry(names string, apply applier) *key { return &key{names: strings.Fields(names), apply: apply} }

func (k *key) presetTo(value string) *key {
	k.preset = value
	return k
}

// field honours a key by storing its value.
func field[T any](parse func(string) (T, error), store func(*draft, T)) applier {
	return func(d *draft, text string) error {
		value, err := parse(text)
		if err == nil {
			store(d, value)
		}
		return err
	}
}

var (
	latencyFactor = entry("smpi/lat-factor network/latency-factor",
		field(parseFactors, func(d *draft, v Factors) { d.latency = v }))
	bandwidthFactor = entry("smpi/bw-factor network/bandwidth-factor",
		field(parseFactors, func(d *draft, v Factors) { d.bandwidth = v }))
)

// honoured keys change the clocks as they do in SimGrid. The names of one entry are spellings.
var honoured = []*key{
	entry("network/model",
		field(oneOf("SMPI", "LV08", "CM02", "raw"), func(d *draft, v string) { d.model = v })).presetTo("SMPI"),
	entry("surf/precision precision/timing",
		field(positive(unit.ParseSeconds), func(d *draft, v unit.Seconds) { d.TimingPrecision = v })).presetTo("1e-9"),
	entry("maxmin/precision precision/work-amount",
		field(positive(parseNumber), func(d *draft, v float64) { d.WorkPrecision = v })),
	latencyFactor, bandwidthFactor,
	entry("network/TCP-gamma", field(parseNumber, func(d *draft, v float64) { d.tcpGamma = &v })),
	entry("network/weight-S", field(parseNumber, func(d *draft, v float64) { d.weightS = &v })),
	entry("network/crosstraffic", field(parseSwitch, func(d *draft, v bool) { d.crossTraffic = &v })),
	entry("network/loopback-bw",
		field(positive(unit.ParseBandwidth), func(d *draft, v unit.Bandwidth) { d.LoopbackBandwidth = v })),
	entry("network/loopback-lat", field(unit.ParseSeconds, func(d *draft, v unit.Seconds) { d.LoopbackLatency = v })),
	entry("smpi/send-is-detached-thresh smpi/send-is-detached-thres",
		field(unit.ParseBytes, func(d *draft, v datatype.Bytes) { d.EagerLimit = v })),
	entry("smpi/async-small-thresh smpi/async-small-thres",
		field(unit.ParseBytes, func(d *draft, v datatype.Bytes) { d.AsyncLimit = v })),
	entry("smpi/os", field(parseOverheads, func(d *draft, v Overheads) { d.SendOverhead = v })),
	entry("smpi/ois", field(parseOverheads, func(d *draft, v Overheads) { d.IsendOverhead = v })),
	entry("smpi/or", field(parseOverheads, func(d *draft, v Overheads) { d.RecvOverhead = v })),
	entry("smpi/test", field(unit.ParseSeconds, func(d *draft, v unit.Seconds) { d.TestTime = v })),
	entry("smpi/iprobe", field(unit.ParseSeconds, func(d *draft, v unit.Seconds) { d.ProbeTime = v })),
	entry("smpi/grow-injected-times", field(parseSwitch, func(d *draft, v bool) { d.GrowPolls = v })),
	entry("smpi/init", field(unit.ParseSeconds, func(d *draft, v unit.Seconds) { d.InitTime = v })),
	entry("smpi/finalization-barrier smpi/barrier-finalization",
		field(parseSwitch, func(d *draft, v bool) { d.FinalBarrier = v })),
	entry("smpi/simulate-computation", field(parseSwitch, func(d *draft, v bool) { d.SkipCompute = !v })),
	algorithm("allgather"), algorithm("allgatherv"), algorithm("allreduce"), algorithm("alltoall"),
	algorithm("alltoallv"), algorithm("barrier"), algorithm("bcast"), algorithm("gather"),
	algorithm("reduce"), algorithm("reduce_scatter"), algorithm("scatter"), algorithm(collective.Selector),
}

func algorithm(name string) *key {
	return entry("smpi/"+name, func(d *draft, value string) error { return d.Algorithms.Set(name, value) })
}

// accepted keys cannot change the clocks of a replay, whatever their value.
var accepted = entry(`
	contexts/* debug/* exception/cutpath help-nostop path clean-atexit verbose-exit tracing tracing/*
	viva/* vm/model network/coordinates
	disk/model disk/solver host/solver storage/* bmf/* precision/bmf ns3/* cmonkey/* plugin/dvfs/*
	smpi/IB-penalty-factors smpi/auto-shared-malloc-thresh smpi/barrier-collectives smpi/buffering smpi/cpu-threshold
	smpi/display-allocs smpi/display-timing smpi/errors-are-fatal smpi/host-speed smpi/running-power
	smpi/keep-temps smpi/list-leaks smpi/map smpi/papi-events smpi/pedantic smpi/privatization
	smpi/privatize-global-variables smpi/privatize-libs smpi/shared-malloc smpi/use-shared-malloc
	smpi/shared-malloc-blocksize smpi/shared-malloc-hugepage smpi/tmpdir smpi/trace-call-location
	smpi/trace-call-use-absolute-path smpi/wtime`,
	func(*draft, string) error { return nil })

// refused keys would change the clocks, except with the values listed.
var refused = []*key{
	only("cpu/model", "Cas01"),
	only("host/model workstation/model", "default", "compound"),
	only("cpu/optim", "Lazy"), only("network/optim", "Lazy"),
	only("cpu/solver", "maxmin"), only("network/solver", "maxmin"),
	only("cpu/maxmin-selective-update", switchedOn...), only("network/maxmin-selective-update", switchedOn...),
	only("maxmin/concurrency-limit", "-1"),
	only("smpi/iprobe-cpu-usage", "1", "1.0"),
	// These plugins only watch.
	only("plugin", "host_energy", "link_energy", "host_load", "link_load"),
	never("model-check model-check/*", "there is no model checker"),
	never("smpi/comp-adjustment-file", "scale the compute lines of the trace instead"),
	never("smpi/np", "the trace sets the number of ranks"),
	never("smpi/hostfile", "use -hostfile"),
	never("smpi/replay", "use -replay"),
}

func only(names string, values ...string) *key {
	return entry(names, field(oneOf(values...), func(*draft, string) {}))
}

func never(names, reason string) *key {
	return entry(names, func(*draft, string) error { return errors.New("not supported: " + reason) })
}

var keys = slices.Concat(honoured, refused, []*key{accepted})

// canonical hides letter case, and the underscores of SimGrid's oldest spellings.
func canonical(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "-")) }

// longestKey bounds the work of looking for the nearest key.
const longestKey = 80

func lookup(name string) (*key, error) {
	wanted := canonical(name[:min(len(name), longestKey)])
	var names []string
	for _, k := range keys {
		for _, known := range k.names {
			names = append(names, known)
			stem, family := strings.CutSuffix(canonical(known), "*")
			if wanted == stem || family && strings.HasPrefix(wanted, stem) {
				return k, nil
			}
		}
	}
	nearest, found := wording.Nearest(names, len(wanted)/3, func(known string) int {
		// The right name in the wrong section is a near miss too.
		return min(wording.Slips(wanted, canonical(known)),
			1+2*wording.Slips(path.Base(wanted), path.Base(canonical(known))))
	})
	if !found {
		return nil, fmt.Errorf("unknown setting %.80q", name)
	}
	return nil, fmt.Errorf("unknown setting %.80q; did you mean %s?", name, nearest)
}
