package platform

import "slices"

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
