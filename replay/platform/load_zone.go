package platform

import "rankstep/trace/wording"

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
		e.fail("takes the platform past the limit of %s hosts, routers and zones", wording.Count(maxNames))
	}
	place := point{z.zone, len(z.zone.members)}
	z.zone.members = append(z.zone.members, name)
	z.named[name] = node{place, host, inner}
	return place
}

func (z *zoneBuilder) addHosts(e *element, count int, host Host, name func(int) string) {
	if z.Hosts()+count > MaxHosts {
		e.fail("takes the platform past the limit of %s hosts", wording.Count(MaxHosts))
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
		figures := readLinkFigures(e, "bandwidth", "latency", required)
		z.star.backbone = bank(z.declareLink(e, name, figures, false).first)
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
