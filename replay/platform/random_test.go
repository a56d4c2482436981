package platform_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes random platforms that SimGrid 3.32 can use.
type generator struct {
	*rand.Rand
	strings.Builder
	names int
}

// A region is a zone that has been written.
type region struct {
	name  string
	hosts []string
	// gateways are its hosts and routers.
	gateways []string
	// inner are the zones inside it, at any depth.
	inner []region
}

// A zoneKind writes one kind of zone.
type zoneKind struct {
	name  string
	write func(*generator) region
}

var leafKinds = []zoneKind{
	{"flat", (*generator).flat},
	{"torus", (*generator).torus},
	{"fat-tree", (*generator).fatTree},
	{"dragonfly", (*generator).dragonfly},
	{"cabinets", (*generator).cabinets},
	{"full", func(g *generator) region { return g.routed("Full") }},
	{"floyd", func(g *generator) region { return g.routed("Floyd") }},
	{"dijkstra", func(g *generator) region { return g.routed(g.pick("Dijkstra", "DijkstraCache")) }},
}

var zoneKinds = append(slices.Clip(leafKinds),
	zoneKind{"nested-full", func(g *generator) region { return g.nested("Full", 2) }},
	zoneKind{"nested-floyd", func(g *generator) region { return g.nested("Floyd", 2) }},
	zoneKind{"nested-dijkstra", func(g *generator) region { return g.nested("Dijkstra", 2) }},
)

// randomPlatform returns the elements of a platform, and the names of its hosts in random order.
func randomPlatform(kind zoneKind, seed uint64) (elements string, hosts []string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 7))}
	hosts = kind.write(g).hosts
	g.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	return g.String(), hosts
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }
func (g *generator) pick(choices ...string) string   { return choices[g.IntN(len(choices))] }
func (g *generator) between(low, high int) int       { return low + g.IntN(high-low+1) }
func (g *generator) oneIn(n int) bool                { return g.IntN(n) == 0 }

func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

func (g *generator) speed() string {
	return fmt.Sprintf("%.2f%s", 1+g.Float64()*3, g.pick("Gf", "e3Mf", "gigaflops", "e9f", "e-3Tf"))
}

func (g *generator) bandwidth() string {
	return fmt.Sprintf("%.1f%s", 20+g.Float64()*300, g.pick("MBps", "MiBps", "e1Mbps", "e4Kibps", "e3kBps", "e-2Gbps", "e6Bps"))
}

func (g *generator) latency() string {
	if g.oneIn(8) {
		return "0"
	}
	return fmt.Sprintf("%.1f%s", 1+g.Float64()*90, g.pick("us", "e-3ms", "e2ns", "e5ps", "e-6s", "e-8m"))
}

// cluster writes a cluster with some of the optional links, and numbers that have a gap.
func (g *generator) cluster(hosts int, limiter bool, attributes string) region {
	r := region{name: g.name("c")}
	gap := g.between(1, hosts-1)
	for i := range hosts {
		number := i
		if i >= gap {
			number += 5
		}
		r.hosts = append(r.hosts, fmt.Sprintf("%s-%d.net", r.name, number))
	}
	r.gateways = slices.Clone(r.hosts)
	if limiter {
		attributes += fmt.Sprintf(` limiter_link=%q`, g.bandwidth())
	}
	if g.oneIn(2) || strings.Contains(attributes, "TORUS") && !limiter {
		attributes += fmt.Sprintf(` loopback_bw=%q loopback_lat=%q`, g.bandwidth(), g.latency())
	}
	if policy := g.pick("", "SPLITDUPLEX", "FULLDUPLEX", "SHARED", "FATPIPE"); policy != "" {
		attributes += fmt.Sprintf(` sharing_policy=%q`, policy)
	}
	g.line(`<cluster id=%q prefix="%s-" suffix=".net" radical="0-%d,%d-%d" speed=%q core="%d" bw=%q lat=%q%s/>`,
		r.name, r.name, gap-1, gap+5, hosts+4, g.speed(), g.between(1, 2), g.bandwidth(), g.latency(), attributes)
	return r
}

func (g *generator) flat() region {
	backbone := ""
	if !g.oneIn(3) {
		backbone = fmt.Sprintf(` bb_bw=%q bb_lat=%q bb_sharing_policy=%q`, g.bandwidth(), g.latency(), g.pick("SHARED", "FATPIPE"))
	}
	r := g.cluster(g.between(2, 12), g.oneIn(2), backbone)
	r.gateways = []string{r.hosts[0], r.name + "-" + r.name + "_router.net"}
	return r
}

func (g *generator) torus() region {
	hosts, sizes := 1, []string{}
	for range g.between(1, 3) {
		size := g.between(2, 7-2*len(sizes))
		hosts, sizes = hosts*size, append(sizes, fmt.Sprint(size))
	}
	return g.cluster(hosts, g.oneIn(2), fmt.Sprintf(` topology="TORUS" topo_parameters=%q`, strings.Join(sizes, ",")))
}

func (g *generator) fatTree() region {
	var children, parents, parallel []string
	hosts, switches, row := 1, 0, 1
	for range g.between(1, 3) {
		m, w := g.between(2, 4), g.between(1, 3)
		row *= w
		hosts, switches = hosts*m, switches*m+row
		children, parents = append(children, fmt.Sprint(m)), append(parents, fmt.Sprint(w))
		parallel = append(parallel, fmt.Sprint(g.between(1, 3)))
	}
	// With more switches than hosts, SimGrid gives two limiters one name and aborts.
	return g.cluster(hosts, switches <= hosts && !g.oneIn(3), fmt.Sprintf(` topology="FAT_TREE" topo_parameters="%d;%s;%s;%s"`,
		len(children), strings.Join(children, ","), strings.Join(parents, ","), strings.Join(parallel, ",")))
}

func (g *generator) dragonfly() region {
	blades := g.between(2, 3)
	groups, chassis, perBlade := g.between(1, blades), g.between(1, 3), g.between(1, 2)
	return g.cluster(groups*chassis*blades*perBlade, g.oneIn(2), fmt.Sprintf(` topology="DRAGONFLY" topo_parameters="%d,%d;%d,%d;%d,%d;%d"`,
		groups, g.between(1, 4), chassis, g.between(1, 3), blades, g.between(1, 2), perBlade))
}

func (g *generator) host() string {
	name := g.name("h")
	g.line(`<host id=%q speed="%s,%s" pstate="%d" core="%d"/>`, name, g.speed(), g.speed(), g.IntN(2), g.between(1, 2))
	return name
}

func (g *generator) router() string {
	name := g.name("r")
	g.line(`<router id=%q/>`, name)
	return name
}

// link declares a link, and returns the ways in which a route can cross it.
func (g *generator) link() []string {
	name, policy := g.name("l"), g.pick("SHARED", "SHARED", "FATPIPE", "SPLITDUPLEX")
	g.line(`<link id=%q bandwidth=%q latency=%q sharing_policy=%q/>`, name, g.bandwidth(), g.latency(), policy)
	if policy != "SPLITDUPLEX" {
		return []string{fmt.Sprintf(`<link_ctn id=%q/>`, name)}
	}
	return []string{
		fmt.Sprintf(`<link_ctn id=%q direction="UP"/>`, name),
		fmt.Sprintf(`<link_ctn id=%q direction="DOWN"/>`, name),
		fmt.Sprintf(`<link_ctn id="%s_UP"/>`, name),
	}
}

// links declares some links, and returns a source of lists of them.
func (g *generator) links(count int) func() string {
	var links [][]string
	for range count {
		links = append(links, g.link())
	}
	return func() (list string) {
		for range g.between(1, 3) {
			list += g.pick(links[g.IntN(count)]...)
		}
		return list
	}
}

func (g *generator) cabinets() region {
	r := region{name: g.name("z")}
	g.line(`<zone id=%q routing="Cluster">`, r.name)
	for range g.between(1, 3) {
		host, link := g.host(), g.name("l")
		up, down := link, link
		policy := g.pick("SHARED", "FATPIPE", "SPLITDUPLEX")
		if policy == "SPLITDUPLEX" {
			up, down = link+"_UP", link+"_DOWN"
		}
		g.line(`<host_link id=%q up=%q down=%q/>`, host, up, down)
		g.line(`<link id=%q bandwidth=%q latency=%q sharing_policy=%q/>`, link, g.bandwidth(), g.latency(), policy)
		r.hosts = append(r.hosts, host)
	}
	for range g.between(1, 2) {
		name := g.name("k")
		g.line(`<cabinet id=%q prefix="%s-" suffix="" radical="1,3" speed=%q bw=%q lat=%q/>`, name, name, g.speed(), g.bandwidth(), g.latency())
		r.hosts = append(r.hosts, name+"-1", name+"-3")
	}
	if g.oneIn(2) {
		g.line(`<backbone id=%q bandwidth=%q latency=%q/>`, g.name("b"), g.bandwidth(), g.latency())
	}
	r.gateways = []string{r.hosts[0], g.router()}
	g.line(`</zone>`)
	return r
}

// join has declare called for pairs of n members, so that the routing finds a way between all.
func (g *generator) join(n int, routing string, declare func(src, dst int, symmetrical string)) {
	order := g.Perm(n)
	for i := 1; i < n; i++ {
		parent := g.IntN(i)
		for j := range i {
			switch {
			case j != parent && routing != "Full" && !g.oneIn(3):
			case g.oneIn(4):
				declare(order[i], order[j], "NO")
				declare(order[j], order[i], "NO")
			default:
				declare(order[i], order[j], "YES")
			}
		}
	}
}

func (g *generator) routed(routing string) region {
	r := region{name: g.name("z")}
	g.line(`<zone id=%q routing=%q>`, r.name, routing)
	for i := range g.between(3, 9) {
		if i > 1 && g.oneIn(3) {
			r.gateways = append(r.gateways, g.router())
		} else {
			r.hosts = append(r.hosts, g.host())
			r.gateways = append(r.gateways, r.hosts[len(r.hosts)-1])
		}
	}
	links := g.links(len(r.gateways) + 3)
	route := func(src, dst int, symmetrical string) {
		g.line(`<route src=%q dst=%q symmetrical=%q>%s</route>`, r.gateways[src], r.gateways[dst], symmetrical, links())
	}
	g.join(len(r.gateways), routing, route)
	if g.oneIn(2) {
		route(0, 0, "NO")
	}
	if g.oneIn(2) {
		g.line(`<bypassRoute src=%q dst=%q>%s</bypassRoute>`, r.hosts[0], r.hosts[1], links())
	}
	g.line(`</zone>`)
	return r
}

func (g *generator) nested(routing string, depth int) region {
	r := region{name: g.name("z")}
	g.line(`<zone id=%q routing=%q>`, r.name, routing)
	children := make([]region, g.between(2, 2+depth))
	for i := range children {
		if depth > 1 && g.oneIn(3) {
			children[i] = g.nested(g.pick("Full", "Floyd", "Dijkstra"), depth-1)
		} else {
			children[i] = leafKinds[g.IntN(len(leafKinds))].write(g)
		}
		child := &children[i]
		if routing == "Dijkstra" { // SimGrid crashes if a path crosses a zone by two gateways
			child.gateways = []string{g.pick(child.gateways...)}
		}
		r.hosts, r.gateways = append(r.hosts, child.hosts...), append(r.gateways, child.gateways...)
		r.inner = append(append(r.inner, *child), child.inner...)
	}
	links := g.links(len(children) + 2)
	ends := func(src, dst region) string {
		return fmt.Sprintf(`src=%q dst=%q gw_src=%q gw_dst=%q`, src.name, dst.name, g.pick(src.gateways...), g.pick(dst.gateways...))
	}
	g.join(len(children), routing, func(src, dst int, symmetrical string) {
		g.line(`<zoneRoute %s symmetrical=%q>%s</zoneRoute>`, ends(children[src], children[dst]), symmetrical, links())
	})
	for _, src := range append(slices.Clip(children[0].inner), children[0]) {
		for _, dst := range append(slices.Clip(children[1].inner), children[1]) {
			if g.oneIn(3) {
				g.line(`<bypassZoneRoute %s>%s</bypassZoneRoute>`, ends(src, dst), links())
			}
		}
	}
	g.line(`</zone>`)
	return r
}
