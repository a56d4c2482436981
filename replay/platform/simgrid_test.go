package platform_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"rankstep/replay/platform"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
)

// With many seeds, smpirun itself fails now and then under smpi/async-small-thresh, where it lets
// a small message overtake a large one.
var seeds = flag.Uint64("seeds", 3, "how many random platforms of each kind to compare with smpirun")

// randomCase puts a random program on a random platform. The seed also picks how ranks are placed.
func randomCase(kind zoneKind, seed uint64, options replaytest.Options) replaytest.Case {
	elements, hosts := randomPlatform(kind, seed)
	options.Ranks = 6 + int(seed*5%11)
	switch seed % 3 {
	case 1:
		hosts = nil
	case 2:
		hosts = append([]string{hosts[0] + ":2", "", hosts[1] + ":3"}, hosts[:min(len(hosts), 4)]...)
	}
	return replaytest.Case{Trace: replaytest.Random(seed, options), Platform: replaytest.Platform(elements), Hosts: hosts}
}

func zoneCases(seed uint64, phases int) (cases []replaytest.NamedCase) {
	for _, kind := range zoneKinds {
		c := randomCase(kind, seed, replaytest.Options{Phases: phases})
		cases = append(cases, replaytest.NamedCase{Name: fmt.Sprint(kind.name, ",seed=", seed), Case: c})
	}
	return cases
}

// settings has every honoured setting but the collective algorithms, as SimGrid 3.32 spells it.
var settings = map[string]string{
	"LV08":             "network/model:LV08",
	"CM02":             "network/model:CM02",
	"LV08-factors":     "network/model:LV08 network/latency-factor:2.5 network/bandwidth-factor:0.6",
	"CM02-weight":      "network/weight-S:3000 network/model:CM02",
	"factors":          "smpi/lat-factor:1016:3;100:1.5 smpi/bw-factor:0:0.3;65552:1.2;1016:0.7",
	"no-latency":       "smpi/lat-factor:0:0",
	"small-gamma":      "network/TCP-gamma:2000",
	"no-gamma":         "network/TCP-gamma:0",
	"no-weight":        "network/weight-S:0",
	"no-crosstraffic":  "network/crosstraffic:0",
	"loopback":         "network/loopback-bw:2e7 network/loopback-lat:3e-5",
	"low-eager-limit":  "smpi/send-is-detached-thresh:1000",
	"no-eager":         "smpi/send-is-detached-thresh:0",
	"high-eager-limit": "smpi/send-is-detached-thresh:100000000",
	"async":            "smpi/async-small-thresh:1000",
	"all-async":        "smpi/async-small-thresh:65536",
	"os":               "smpi/os:0:8.9e-6:7.6e-10;1000:1.4e-5:1.2e-10",
	"ois":              "smpi/ois:100:7us:3e-10;1000:0:0;3000:2e-5:1e-9",
	"or":               "smpi/or:0:8.1e-6:8.4e-10;1000:1.3e-5:9.1e-10",
	"calibrated":       "smpi/os:0:9e-6:7e-10 smpi/ois:0:7e-6:3e-10 smpi/or:0:8e-6:8e-10 smpi/async-small-thresh:1000 smpi/send-is-detached-thresh:327680",
	"polls":            "smpi/test:3e-3 smpi/iprobe:7e-4",
	"steady-polls":     "smpi/grow-injected-times:no",
	"free-test":        "smpi/test:0",
	"init":             "smpi/init:0.25",
	"final-barrier":    "smpi/finalization-barrier:yes",
	"no-computation":   "smpi/simulate-computation:no",
	"timing-precision": "surf/precision:1e-6",
	"work-precision":   "maxmin/precision:1e-2",
	"accepted": "smpi/host-speed:1f smpi/cpu-threshold:0 smpi/wtime:1 smpi/shared-malloc:no smpi/display-timing:yes smpi/pedantic:yes " +
		"contexts/factory:thread bmf/precision:1 smpi/IB-penalty-factors:1;1;1 plugin:link_load host/model:compound",
	"tracing": "tracing:yes tracing/smpi:yes tracing/smpi/internals:yes",
}

func settingCases(seed uint64, phases int) (cases []replaytest.NamedCase) {
	kind := zoneKinds[(5+4*seed)%uint64(len(zoneKinds))]
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		c := randomCase(kind, seed, replaytest.Options{Phases: phases, Safe: true, Edges: []int{100, 1000}})
		c.Settings = []string{settings[name]}
		cases = append(cases, replaytest.NamedCase{Name: fmt.Sprint(name, ",seed=", seed), Case: c})
	}
	return cases
}

// specialCases are what the random platforms leave out.
func specialCases() []replaytest.NamedCase {
	named := func(name, elements string, program replaytest.Trace, settings ...string) replaytest.NamedCase {
		return replaytest.NamedCase{Name: name, Case: replaytest.Case{Trace: program, Platform: replaytest.Platform(elements), Settings: settings}}
	}
	const config = `<config>
<prop id="network/model" value="CM02"/><prop id="smpi/bw-factor" value="0:0.5"/><prop id="smpi/bw-factor" value="0:0.1"/>
<prop id="network/crosstraffic" value="0"/><prop id="smpi/os" value="0:1e-5:1e-9"/></config>`
	const oneWay = `<route src="a" dst="b" symmetrical="NO"><link_ctn id="x"/></route>`
	ping := replaytest.FromRanks([]string{"init", "send 1 0 100000 6", "finalize"}, []string{"init", "recv 0 0 100000 6", "finalize"})
	return []replaytest.NamedCase{
		named("config", config+cluster(4, ""), replaytest.Halo(4, 3), "network/crosstraffic:1"),
		named("no-way-back", zone("Full", oneWay), ping),
		named("no-route-to-gateway", `<zone id="top" routing="Full">`+zone("Full", "")+
			`<zone id="v" routing="None"><host id="aa" speed="1Gf"/></zone><link id="l" bandwidth="1GBps" latency="1ms"/>
<zoneRoute src="w" dst="v" gw_src="c" gw_dst="aa"><link_ctn id="l"/></zoneRoute></zone>`, ping),
		named("no-window-over-a-long-way", cluster(2, `bb_bw="1GBps" bb_lat="1s"`), ping, "network/TCP-gamma:0"),
		// The barrier of ranks 2 and 0 takes the backbone from a message between the other two.
		named("final-barrier-in-the-way", cluster(4, `bb_bw="1kBps"`), replaytest.FromRanks(
			[]string{"init", "finalize"}, []string{"init", "send 3 0 1000 6", "finalize"},
			[]string{"init", "finalize"}, []string{"init", "recv 1 0 1000 6", "finalize"},
		), "smpi/finalization-barrier:yes"),
		// The near flow leaves 3% of x, which a coarse precision takes for nothing.
		named("coarse-sharing", zone("Full", `<link id="near" bandwidth="970kBps" latency="0"/><link id="far" bandwidth="1MBps" latency="1s"/>
<route src="a" dst="b"><link_ctn id="x"/><link_ctn id="near"/></route><route src="c" dst="b"><link_ctn id="x"/><link_ctn id="far"/></route>`),
			replaytest.FromRanks(
				[]string{"init", "send 1 0 30000000 6", "finalize"},
				[]string{"init", "irecv 0 0 30000000 6", "recv 2 0 100000 6", "waitall", "finalize"},
				[]string{"init", "send 1 0 100000 6", "finalize"},
			), "maxmin/precision:0.05"),
		named("spare-radicals", cluster(12, `topology="TORUS" topo_parameters="3,1,2"`), replaytest.AllToAll(6, 1)),
	}
}

func TestClocksAgreeWithSimGrid(t *testing.T) {
	cases := specialCases()
	for seed := range *seeds {
		cases = append(cases, zoneCases(seed, 15)...)
		if seed%2 == 0 {
			cases = append(cases, settingCases(seed, 15)...)
		}
	}
	replaytest.CheckAll(t, cases)
}

func TestClocksAgreeWithRecordedAnswers(t *testing.T) {
	cases := slices.Concat(specialCases(), zoneCases(102, 8), zoneCases(104, 6), settingCases(11, 15))
	replaytest.CheckRecorded(t, filepath.Join("testdata", "simgrid-3.32.jsonl"), cases)
}

func TestClocksAgreeWithSimGridOnPublishedPlatforms(t *testing.T) {
	var cases []replaytest.NamedCase
	for _, name := range []string{
		"cluster_dragonfly", "cluster_fat_tree", "cluster_multi", "g5k", "griffon", "meta_cluster",
		"routing_cluster", "small_platform_one_link_routes", "small_platform_with_routers",
	} {
		path := tracetest.Shared(t, "corpus", "platforms", name+".xml")
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := replaytest.Case{Trace: replaytest.Random(1, replaytest.Options{Ranks: 12, Phases: 15}), Platform: string(text)}
		p := loadText(t, c.Platform)
		for rank := range c.Trace.Ranks {
			c.Hosts = append(c.Hosts, p.HostName(platform.HostID(rank*p.Hosts()/c.Trace.Ranks)))
		}
		cases = append(cases, replaytest.NamedCase{Name: name, Case: c})
	}
	replaytest.CheckAll(t, cases)
}
