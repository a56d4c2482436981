package platform

// A zone routes between its members, which are hosts, routers and smaller zones.
type zone struct {
	name    string
	place   point // where it is a member; the outermost zone is nowhere
	depth   int
	members []string

	routing  routing
	wiring   wiring         // if wired
	declared map[pair]*edge // unless wired
	graph    *graph         // if floyd or dijkstra
	bypasses map[[2]point]*edge
}

type routing uint8

const (
	unrouted routing = iota
	full             // only declared routes
	floyd            // shortest chains of declared routes
	dijkstra         // the same, with other tie-breaks
	wired            // a cluster, whose routes follow from its shape
)

// A wiring computes the routes of a cluster. Members are known by their position.
type wiring interface {
	appendRoute(route []LinkID, src, dst int) ([]LinkID, error)
}

// A point is a member of a zone.
type point struct {
	zone   *zone
	member int
}

func (p point) name() string { return p.zone.members[p.member] }

// within returns the member of z that is p or holds it. z must hold p.
func (p point) within(z *zone) point {
	for p.zone != z {
		p = p.zone.place
	}
	return p
}

// A pair is a source and a destination among the members of one zone.
type pair struct{ src, dst int }

// An edge is a declared route in one direction.
type edge struct {
	pair
	links []LinkID
	// exit and entry are the hosts or routers at its ends: the gateways, if it joins zones.
	exit, entry point
}

// A node is what a name stands for.
type node struct {
	point
	host  HostID // or notHost
	inner *zone  // if it is a zone
}

const notHost HostID = -1

// commonZone is the smallest zone that holds both a and b.
func commonZone(a, b *zone) *zone {
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		a = a.place.zone
	}
	return a
}

// bypass finds the route that z declares between src and dst, or between zones around them.
func (z *zone) bypass(src, dst point) *edge {
	if len(z.bypasses) == 0 {
		return nil
	}
	if src.zone == z && dst.zone == z {
		return z.bypasses[[2]point{src, dst}]
	}
	from, to := zonesAround(src, z), zonesAround(dst, z)
	between := func(i, j int) *edge {
		if i >= len(from) || j >= len(to) {
			return nil
		}
		return z.bypasses[[2]point{from[i], to[j]}]
	}
	// The smallest zones win.
	for outer := range max(len(from), len(to)) {
		for inner := range outer + 1 {
			if e := between(inner, outer); e != nil {
				return e
			}
			if e := between(outer, inner); e != nil {
				return e
			}
		}
	}
	return nil
}

// zonesAround lists the places of the zones that hold p inside limit, smallest first.
func zonesAround(p point, limit *zone) []point {
	var places []point
	for z := p.zone; z != limit; z = z.place.zone {
		places = append(places, z.place)
	}
	return places
}
