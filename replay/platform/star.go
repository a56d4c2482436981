package platform

import "slices"

// flat is a cluster whose hosts all hang on one switch. The member after the hosts is its router.
type flat struct {
	hosts              int
	cables             cables
	limiters, backbone bank
}

func (f *flat) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	if src == dst && src == f.hosts {
		return route, nil
	}
	if src != f.hosts {
		route = append(f.limiters.appendTo(route, src), f.cables.up(src))
	}
	route = f.backbone.appendTo(route, 0)
	// No link counts twice, which matters only from a host to itself.
	if dst != f.hosts && (src != dst || f.cables.split) {
		route = append(route, f.cables.down(dst))
	}
	if dst != f.hosts && src != dst {
		route = f.limiters.appendTo(route, dst)
	}
	return route, nil
}

// star is a zone with Cluster routing: like a flat cluster, but each host has links of its own kind.
type star struct {
	spokes    map[int]spoke // a member without one sits on the switch
	loopbacks map[int][]LinkID
	backbone  bank
}

type spoke struct{ up, down LinkID }

func (s *star) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	links := make([]LinkID, 0, 4)
	if own, ok := s.loopbacks[src]; ok && src == dst {
		links = own
	} else {
		if from, ok := s.spokes[src]; ok {
			links = s.backbone.appendTo(append(links, from.up), 0)
		}
		if to, ok := s.spokes[dst]; ok {
			links = append(s.backbone.appendTo(links, 0), to.down)
		}
	}
	start := len(route)
	for _, link := range links {
		if !slices.Contains(route[start:], link) {
			route = append(route, link)
		}
	}
	return route, nil
}
