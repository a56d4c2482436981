package platform_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"rankstep/replay/platform"
	"rankstep/replay/replaytest"
	"rankstep/trace/tracetest"
	"rankstep/trace/unit"
)

func write(tb testing.TB, name, text string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}

func loadText(tb testing.TB, text string, options ...string) *platform.Platform {
	tb.Helper()
	p, err := platform.Load(write(tb, "p.xml", text), options...)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func load(tb testing.TB, elements string, options ...string) *platform.Platform {
	tb.Helper()
	return loadText(tb, replaytest.Platform(elements), options...)
}

func cluster(hosts int, attributes string) string {
	return fmt.Sprintf(`<cluster id="c" prefix="n" suffix="" radical="0-%d" speed="1Gf" bw="125MBps" lat="50us" %s/>`, hosts-1, attributes)
}

// zone has the hosts a, b and c, and the links x, y and z, of which z is split.
func zone(routing, routes string) string {
	return `<zone id="w" routing="` + routing + `">
<host id="a" speed="1Gf"/><host id="b" speed="1Gf"/><host id="c" speed="1Gf"/>
<link id="x" bandwidth="1MBps" latency="1ms"/><link id="y" bandwidth="1MBps" latency="1ms"/><link id="z" bandwidth="1MBps" latency="1ms" sharing_policy="SPLITDUPLEX"/>
` + routes + `</zone>`
}

// route names the links between two hosts, or gives the error.
func route(p *platform.Platform, src, dst platform.HostID) string {
	links, _, err := p.Route(src, dst, nil)
	if err != nil {
		return errors.Unwrap(err).Error()
	}
	var names []string
	for _, link := range links {
		names = append(names, strings.TrimPrefix(p.LinkName(link), "c_"))
	}
	return strings.Join(names, " ")
}

// describe lists everything that decides the clocks on a small platform.
func describe(p *platform.Platform) string {
	var text strings.Builder
	for src := range platform.HostID(p.Hosts()) {
		fmt.Fprintf(&text, "%#v\n", p.Host(src))
		for dst := range platform.HostID(p.Hosts()) {
			links, latency, err := p.Route(src, dst, nil)
			fmt.Fprintln(&text, links, float64(latency), err != nil)
		}
	}
	for link := range platform.LinkID(p.Links()) {
		fmt.Fprintf(&text, "%#v\n", p.Link(link))
	}
	return text.String()
}

func TestRoutes(t *testing.T) {
	const (
		ab        = `<route src="a" dst="b"><link_ctn id="x"/><link_ctn id="z" direction="UP"/></route>`
		bc        = `<route src="b" dst="c"><link_ctn id="y"/></route>`
		dragonfly = `topology="DRAGONFLY" topo_parameters="3,1;2,1;2,1;1" sharing_policy="SHARED"`
	)
	threeZones := func(routing string) string {
		return `<zone id="top" routing="` + routing + `">
<zone id="s" routing="None"><host id="src" speed="1Gf"/></zone><zone id="d" routing="None"><host id="dst" speed="1Gf"/></zone>` +
			zone("Full", ab) + `<link id="in" bandwidth="1MBps"/><link id="out" bandwidth="1MBps"/>
<zoneRoute src="s" dst="w" gw_src="src" gw_dst="a"><link_ctn id="in"/></zoneRoute>
<zoneRoute src="w" dst="d" gw_src="b" gw_dst="dst"><link_ctn id="out"/></zoneRoute></zone>`
	}
	for _, c := range []struct {
		name, elements string
		src, dst       platform.HostID
		want           string
	}{
		{"flat", cluster(2, `bb_bw="1GBps" limiter_link="1GBps"`), 0, 1, "link_0_limiter link_0_UP backbone link_1_DOWN link_1_limiter"},
		{"flat to itself", cluster(2, `bb_bw="1GBps" limiter_link="1GBps" sharing_policy="SHARED"`), 1, 1, "link_1_limiter link_1 backbone"},
		{"own loopback", cluster(2, `loopback_bw="1GBps"`), 1, 1, "link_1_loopback"},
		{"torus", cluster(12, `topology="TORUS" topo_parameters="4,3"`), 0, 7, "link_from_3_to_0_DOWN link_from_3_to_7_UP"},
		{"torus to itself", cluster(4, `topology="TORUS" topo_parameters="4"`), 1, 1, "__loopback__"},
		{"fat tree", cluster(4, `topology="FAT_TREE" topo_parameters="2;2,2;1,2;1,1"`), 0, 3,
			"link_from_0.0_to_1.0_cable_0_UP link_from_1.0_to_2.1_cable_0_UP link_from_1.1_to_2.1_cable_0_DOWN link_from_0.3_to_1.1_cable_0_DOWN"},
		{"dragonfly", cluster(12, dragonfly), 2, 4, "link_2 green_link_in_group_0_chassis_1_between_blades_0_and_1 " +
			"black_link_in_group_0_blade_1_between_chassis_0_and_1 blue_link_between_groups_0_and_1 link_4"},
		{"dragonfly with too few blades", cluster(12, dragonfly), 0, 8,
			`no route from host "n0" to host "n8": a dragonfly with 2 blades in a chassis cannot reach group 2`},
		{"way back", zone("Full", ab), 1, 0, "z_DOWN x"},
		{"default loopback", zone("Full", ab), 2, 2, "__loopback__"},
		{"undeclared", zone("Full", ab+bc), 0, 2, `no route from host "a" to host "c": the platform declares none`},
		{"Floyd", zone("Floyd", ab+bc), 0, 2, "x z_UP y"},
		{"Dijkstra reverses each declared route", zone("Dijkstra", ab+bc), 0, 2, "z_UP x y"},
		{"disconnected", zone("Dijkstra", ab), 0, 2, `no route from host "a" to host "c": zone "w" has no route from "a" to "c"`},
		{"bypass", zone("Full", ab+`<bypassRoute src="a" dst="b"><link_ctn id="y"/></bypassRoute>`), 0, 1, "y"},
		{"bypass goes one way", zone("Full", ab+`<bypassRoute src="a" dst="b"><link_ctn id="y"/></bypassRoute>`), 1, 0, "z_DOWN x"},
		{"Floyd through two gateways", threeZones("Floyd"), 0, 1, "in x z_UP out"},
		{"Dijkstra through two gateways", threeZones("Dijkstra"), 0, 1, "in x z_UP out"},
		{"hosts beside zones, and a cluster's own link", `<zone id="w" routing="Full"><host id="h" speed="1Gf"/>` + cluster(2, `bb_bw="1GBps"`) +
			`<zoneRoute src="h" dst="c" gw_dst="n0"><link_ctn id="c_backbone"/></zoneRoute></zone>`, 0, 2, "backbone link_0_UP backbone link_1_DOWN"},
		{"gateways in a circle", strings.TrimSuffix(threeZones("Floyd"), "</zone>") +
			`<bypassZoneRoute src="s" dst="d" gw_src="dst" gw_dst="src"><link_ctn id="in"/></bypassZoneRoute></zone>`, 0, 1,
			`no route from host "src" to host "dst": its gateways lead round in circles`},
		{"dead link", cluster(2, `loopback_lat="1us"`), 0, 0, `no route from host "n0" to host "n0": link "c_link_0_loopback" has no bandwidth`},
	} {
		if got := route(load(t, c.elements), c.src, c.dst); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestSurelyConnects(t *testing.T) {
	const ab = `<route src="a" dst="b"><link_ctn id="x"/></route>`
	dragonfly := cluster(12, `topology="DRAGONFLY" topo_parameters="3,1;2,1;2,1;1"`)
	many := make([]platform.HostID, 5000)
	for i := range many {
		many[i] = platform.HostID(i)
	}
	for _, c := range []struct {
		name, elements string
		hosts          []platform.HostID
		want           bool
	}{
		{"the hosts in use", zone("Full", ab), []platform.HostID{1, 0, 1}, true},
		{"a host apart", zone("Full", ab), many[:3], false},
		{"a large cluster", cluster(len(many), ""), many, true},
		{"the near groups of a dragonfly", dragonfly, many[:8], true},
		{"its far group", dragonfly, []platform.HostID{0, 9, 1}, false},
		{"a dead loopback", cluster(2, `loopback_lat="1us"`), many[:2], false},
	} {
		if got := load(t, c.elements).SurelyConnects(c.hosts); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestWayBackMayBeUndeclared(t *testing.T) {
	p := load(t, zone("Full", `<route src="a" dst="b" symmetrical="NO"><link_ctn id="x"/></route>`))
	if links, err := p.RouteBack(0, 1, nil); len(links) != 0 || err != nil {
		t.Errorf("the way back is %v, %v; want none and no error", links, err)
	}
}

func TestUniformIsAFlatCluster(t *testing.T) {
	got := describe(platform.Uniform(3, platform.DefaultSpeed, platform.DefaultBandwidth, platform.DefaultLatency))
	if want := describe(load(t, cluster(3, ""))); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestDerivedPlatforms(t *testing.T) {
	const extras = ` loopback_bw="1GBps" loopback_lat="1us"`
	p := load(t, cluster(3, `limiter_link="1GBps"`+extras))
	before := describe(p)
	derived := p.WithSpeed(func(s unit.Speed) unit.Speed { return 3 * s }).
		WithBandwidth(func(b unit.Bandwidth) unit.Bandwidth { return 2 * b }).
		WithLatency(func(unit.Seconds) unit.Seconds { return 1 })
	edited := strings.NewReplacer("1Gf", "3Gf", "125MBps", "250MBps", "50us", "1s").Replace(cluster(3, `limiter_link="2GBps"`+extras))
	if got, want := describe(derived), describe(load(t, edited)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if describe(p) != before {
		t.Error("deriving changed the original")
	}
}

func TestConfigReachesSettingsAndLoopback(t *testing.T) {
	p := load(t, `<config><prop id="network/loopback-bw" value="5"/><prop id="network/loopback-lat" value="6"/></config>`+zone("Full", ""),
		"network/loopback-lat:7")
	links, latency, _ := p.Route(0, 0, nil)
	if got := p.Link(links[0]); got != (platform.Link{Bandwidth: 5, Latency: 7, FatPipe: true}) || latency != 7 || p.Settings().LoopbackBandwidth != 5 {
		t.Errorf("loopback %+v, latency %v, settings %+v", got, latency, p.Settings())
	}
}

func TestRoutesOfRandomPlatforms(t *testing.T) {
	for _, kind := range zoneKinds {
		for seed := range uint64(5) {
			elements, _ := randomPlatform(kind, seed)
			p := load(t, elements)
			names := map[string]bool{}
			for link := range platform.LinkID(p.Links()) {
				names[p.LinkName(link)] = true
			}
			if len(names) != p.Links() {
				t.Errorf("%s %d: %d links have only %d names", kind.name, seed, p.Links(), len(names))
			}
			var group sync.WaitGroup
			for src := range platform.HostID(min(p.Hosts(), 8)) {
				group.Go(func() {
					for dst := range platform.HostID(p.Hosts()) {
						alone, _, err := p.Route(src, dst, nil)
						appended, _, _ := p.Route(src, dst, []platform.LinkID{-1})
						if err != nil || !slices.Equal(appended, append([]platform.LinkID{-1}, alone...)) {
							t.Errorf("%s %d: route %v, %v, but appended %v", kind.name, seed, alone, err, appended)
						}
					}
				})
			}
			group.Wait()
		}
	}
}

func TestEveryPlatformOfTheCorpusOpens(t *testing.T) {
	found := 0
	err := filepath.WalkDir(tracetest.Shared(t, "corpus"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".xml" {
			found++
			if _, err := platform.Load(path); err != nil {
				t.Error(err)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Errorf("found %d platforms: %v", found, err)
	}
}

var largeClusters = map[string]string{
	"flat":      `bb_bw="1GBps" limiter_link="1GBps" loopback_bw="1GBps"`,
	"torus":     `topology="TORUS" topo_parameters="16,16,16,16"`,
	"fat-tree":  `topology="FAT_TREE" topo_parameters="3;32,32,64;1,32,32;1,1,1"`,
	"dragonfly": `topology="DRAGONFLY" topo_parameters="32,4;8,3;32,1;8"`,
}

const largeHosts = 65536

func TestClusterRoutesAllocateNothing(t *testing.T) {
	for name, attributes := range largeClusters {
		p, room := load(t, cluster(largeHosts, attributes)), make([]platform.LinkID, 0, 64)
		if n := testing.AllocsPerRun(10, func() { p.Route(7, largeHosts-9, room) }); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkLargeCluster(b *testing.B) {
	for name, attributes := range largeClusters {
		path := write(b, "p.xml", replaytest.Platform(cluster(largeHosts, attributes)))
		b.Run(name+"/load", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				platform.Load(path)
			}
		})
		b.Run(name+"/route", func(b *testing.B) {
			p, links := load(b, cluster(largeHosts, attributes)), []platform.LinkID(nil)
			for src := platform.HostID(0); b.Loop(); src = (src + 1) % largeHosts {
				links, _, _ = p.Route(src, src*7919%largeHosts, links[:0])
			}
		})
	}
}

func ExampleUniform() {
	p := platform.Uniform(4, platform.DefaultSpeed, platform.DefaultBandwidth, platform.DefaultLatency)
	links, latency, _ := p.Route(0, 3, nil)
	for _, link := range links {
		fmt.Println(p.LinkName(link), p.Link(link).Bandwidth)
	}
	fmt.Println(latency.Short())
	// Output:
	// host0_link_UP 125 MB/s
	// host3_link_DOWN 125 MB/s
	// 100 µs
}
