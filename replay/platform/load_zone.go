package platform

import (
	"slices"

	"rankstep/replay/unit"
)

// A zoneBuilder reads the content of one zone.
type zoneBuilder struct {
	*builder
	zone  *zone
	edges []*edge // in the order of the file
	star  *star   // if its routing is Cluster
	// atEnd is what may refer to things that the zone declares later.
	atEnd []func()
}

// addMember gives a host, a router or a zone its place in the zone.
func (z *zoneBuilder) addMember(e *element, name string, host HostID, inner *zone) point {
	if _, taken := z.named[name]; taken {
		e.fail("uses the name %q a second time", name)
	} else if name == "" {
		e.fail("has an empty name")
	} else if len(z.named) == maxNames {
		e.fail("takes the platform past the limit of %s hosts, routers and zones", unit.Count(maxNames))
	}
	place := point{z.zone, len(z.zone.members)}
	z.zone.members = append(z.zone.members, name)
	z.named[name] = node{place, host, inner}
	return place
}

func (z *zoneBuilder) addHosts(e *element, count int, host Host, name func(int) string) {
	if z.Hosts()+count > MaxHosts {
		e.fail("takes the platform past the limit of %s hosts", unit.Count(MaxHosts))
	}
	start := point{z.zone, len(z.zone.members)}
	first := z.hosts.add(count, hostRun{host, start}, func(i int) string { return start.zone.members[start.member+i] })
	for i := 0; i < count && e.err == nil; i++ {
		z.addMember(e, name(i), HostID(first+i), nil)
	}
}

func (z *zoneBuilder) addZone(e *element, name string, routing routing) *zoneBuilder {
	inner := &zone{name: name, depth: z.zone.depth + 1, routing: routing}
	if inner.depth > MaxDepth {
		e.fail("is nested more than %d zones deep", MaxDepth)
	}
	inner.place = z.addMember(e, name, notHost, inner)
	return &zoneBuilder{builder: z.builder, zone: inner}
}

var routings = map[string]routing{
	"Full": full, "Floyd": floyd, "Dijkstra": dijkstra, "DijkstraCache": dijkstra, "Cluster": wired, "None": unrouted,
}

func (z *zoneBuilder) readZone(e *element) {
	kind := e.keyword("routing", required, "Full", "Floyd", "Dijkstra", "DijkstraCache", "Cluster", "None")
	inner := z.addZone(e, e.name("id", required), routings[kind])
	e.done()
	inner.readContent(e)
}

func (z *zoneBuilder) readContent(e *element) {
	z.zone.declared, z.zone.bypasses = map[pair]*edge{}, map[[2]point]*edge{}
	if z.zone.routing == wired {
		z.star = &star{spokes: map[int]spoke{}, loopbacks: map[int][]LinkID{}}
		z.zone.wiring = z.star
	}
	for child := range e.children {
		switch child.kind() {
		case "zone", "as":
			z.readZone(child)
		case "cluster":
			z.readCluster(child)
		case "host":
			z.readHost(child)
		case "router":
			child.ignore("coordinates")
			z.addMember(child, child.name("id", required), notHost, nil)
			child.close()
		case "link":
			z.readLink(child)
		case "route", "zoneroute", "asroute":
			z.readRoute(child)
		case "bypassroute", "bypasszoneroute", "bypassasroute":
			z.readBypass(child)
		case "backbone", "cabinet", "host_link":
			z.readStarPart(child)
		default:
			child.other()
		}
	}
	for _, finish := range z.atEnd {
		finish()
	}
	if z.zone.routing == floyd || z.zone.routing == dijkstra {
		z.zone.graph = newGraph(len(z.zone.members), z.edges)
	}
}

func (z *zoneBuilder) readHost(e *element) {
	name := e.name("id", required)
	z.addHosts(e, 1, z.readHostFigures(e), func(int) string { return name })
	e.ignore("coordinates")
	e.keyword("availability", "1", "1", "1.0") // these two are from version 3
	e.keyword("state", "ON", "ON")
	e.close()
}

func (z *zoneBuilder) readLink(e *element) {
	split, fatPipe := readSharing(e, "SHARED")
	link := readLinkFigures(e, "bandwidth", "latency", required)
	link.FatPipe = fatPipe
	z.declareLink(e, e.name("id", required), link, split)
	e.keyword("state", "ON", "ON")
	e.close()
}

func (z *zoneBuilder) readStarPart(e *element) {
	if z.star == nil {
		e.fail(`belongs in a zone with routing="Cluster"`)
		return
	}
	name := e.name("id", required)
	switch e.kind() {
	case "backbone":
		z.star.backbone = bank(z.declareLink(e, name, readLinkFigures(e, "bandwidth", "latency", required), false).first)
	case "cabinet":
		names, host, link := readHostNames(e), z.readHostFigures(e), readLinkFigures(e, "bw", "lat", required)
		first := len(z.zone.members)
		z.addHosts(e, len(names.numbers), host, names.host)
		for i := 0; i < len(names.numbers) && e.err == nil; i++ {
			own := z.declareLink(e, "link_"+names.host(i), link, true)
			z.star.spokes[first+i] = spoke{own.up(0), own.down(0)}
		}
	case "host_link":
		up, down := e.name("up", required), e.name("down", required)
		z.atEnd = append(z.atEnd, func() {
			z.star.spokes[z.member(e, "id", name).member] = spoke{z.link(e, "up", up), z.link(e, "down", down)}
		})
	}
	e.close()
}

// node looks up the host, router or zone that an attribute names.
func (b *builder) node(e *element, attribute, name string) node {
	found, ok := b.named[name]
	if !ok {
		e.reject(attribute, "no host, router or zone %q has been declared", name)
	}
	return found
}

func (z *zoneBuilder) member(e *element, attribute, name string) node {
	found := z.node(e, attribute, name)
	if found.zone != z.zone {
		e.reject(attribute, "%q is not directly inside zone %q", name, z.zone.name)
	}
	return found
}

// gateway returns the host or router at which a route meets end: end itself, unless it is a zone.
func (z *zoneBuilder) gateway(e *element, attribute string, end node) point {
	if end.inner == nil {
		e.ignore(attribute)
		return end.point
	}
	name := e.name(attribute, required)
	gateway := z.node(e, attribute, name)
	if gateway.inner != nil {
		e.reject(attribute, "%q is a zone, not a host or a router", name)
	}
	return gateway.point
}

// readLinks reads the links of a route, and those of the way back.
func (z *zoneBuilder) readLinks(e *element) (there, back []LinkID) {
	e.done()
	for child := range e.children {
		if child.kind() != "link_ctn" {
			child.other()
			continue
		}
		name := child.name("id", required)
		forth, reverse := name, name
		switch child.keyword("direction", "NONE", "NONE", "UP", "DOWN") {
		case "UP":
			forth, reverse = name+upSuffix, name+downSuffix
		case "DOWN":
			forth, reverse = name+downSuffix, name+upSuffix
		}
		there, back = append(there, z.link(child, "id", forth)), append(back, z.link(child, "id", reverse))
		child.close()
	}
	if len(there) == 0 {
		e.fail("has no <link_ctn>")
	}
	slices.Reverse(back)
	return there, back
}

func (z *zoneBuilder) readRoute(e *element) {
	src, dst := z.member(e, "src", e.name("src", required)), z.member(e, "dst", e.name("dst", required))
	inside := func(attribute string, end node) point {
		gateway := z.gateway(e, attribute, end)
		if e.err == nil && end.inner != nil && commonZone(gateway.zone, end.inner) != end.inner {
			e.reject(attribute, "%q is not inside zone %q", gateway.name(), end.name())
		}
		return gateway
	}
	exit, entry := inside("gw_src", src), inside("gw_dst", dst)
	symmetrical := e.keyword("symmetrical", "YES", "YES", "NO") == "YES"
	there, back := z.readLinks(e)
	switch {
	case e.err != nil:
	case z.star != nil && src == dst:
		z.star.loopbacks[src.member] = there
	case z.zone.routing == wired || z.zone.routing == unrouted:
		e.fail("needs a zone with Full, Floyd or Dijkstra routing")
	default:
		z.declare(e, &edge{pair{src.member, dst.member}, there, exit, entry})
		if symmetrical && src != dst {
			z.declare(e, &edge{pair{dst.member, src.member}, back, entry, exit})
		}
	}
}

func (z *zoneBuilder) declare(e *element, route *edge) {
	if z.zone.declared[route.pair] != nil {
		e.fail(`declares a second route from %q to %q; a route also goes back unless it has symmetrical="NO"`,
			z.zone.members[route.src], z.zone.members[route.dst])
	}
	z.zone.declared[route.pair] = route
	z.edges = append(z.edges, route)
}

// readBypass reads a route that overrides the zone's routing, in one direction only.
func (z *zoneBuilder) readBypass(e *element) {
	src, dst := z.node(e, "src", e.name("src", required)), z.node(e, "dst", e.name("dst", required))
	bypass := &edge{exit: z.gateway(e, "gw_src", src), entry: z.gateway(e, "gw_dst", dst)}
	bypass.links, _ = z.readLinks(e)
	ends := [2]point{src.point, dst.point}
	if z.zone.bypasses[ends] != nil {
		e.fail("declares a second bypass from %q to %q", src.name(), dst.name())
	}
	if e.err == nil {
		z.zone.bypasses[ends] = bypass
	}
}
