package platform

import (
	"errors"
	"fmt"
	"slices"

	"rankstep/trace/unit"
)

// Route appends the links from src to dst to into, and returns them with the sum of their latencies.
// It allocates nothing on a cluster, if into has room. A missing route is an [*Error].
func (p *Platform) Route(src, dst HostID, into []LinkID) ([]LinkID, unit.Seconds, error) {
	route, latency, err := p.walk(src, dst, into)
	if err == nil && len(route) == len(into) {
		return into, 0, p.noRoute(src, dst, errors.New("the platform declares none"))
	}
	return route, latency, err
}

// RouteBack appends the links that the acknowledgements of a message from src to dst cross.
// That is the route from dst to src, except that a zone with Full routing need not declare one.
func (p *Platform) RouteBack(src, dst HostID, into []LinkID) ([]LinkID, error) {
	route, _, err := p.walk(dst, src, into)
	return route, err
}

func (p *Platform) walk(src, dst HostID, into []LinkID) ([]LinkID, unit.Seconds, error) {
	w := walk{platform: p, start: len(into)}
	route := w.global(into, p.point(src), p.point(dst))
	if src == dst && len(route) == len(into) && w.err == nil {
		// SimGrid aborts here, on a torus for one.
		route = w.cross(route, defaultLoopback)
	}
	if w.err != nil {
		return into, 0, p.noRoute(src, dst, w.err)
	}
	return route, w.latency, nil
}

func (p *Platform) point(id HostID) point {
	run, offset := p.hosts.find(int(id))
	return point{run.value.start.zone, run.value.start.member + offset}
}

func (p *Platform) noRoute(src, dst HostID, cause error) error {
	err := fmt.Errorf("no route from host %q to host %q: %w", p.HostName(src), p.HostName(dst), cause)
	return &Error{File: p.file, Err: err}
}

// A walk puts one route together. Its methods append to a slice and return it.
type walk struct {
	platform *Platform
	start    int // where the list that is being built begins in that slice
	latency  unit.Seconds
	legs     int
	err      error
}

// global goes between any two hosts or routers.
func (w *walk) global(route []LinkID, src, dst point) []LinkID {
	w.legs++
	if w.legs > maxLegs || len(route)-w.start > MaxHosts {
		w.fail(errors.New("its gateways lead round in circles"))
	}
	if w.err != nil {
		return route
	}
	z := commonZone(src.zone, dst.zone)
	if e := z.bypass(src, dst); e != nil {
		if src.zone == z && dst.zone == z {
			return w.cross(route, e.links...)
		}
		// Unlike on other routes, a host that is the gateway takes its route to itself. SimGrid does so.
		return w.global(w.cross(w.global(route, src, e.exit), e.links...), e.entry, dst)
	}
	if src.zone == dst.zone {
		route, _, _ = w.local(route, src, dst)
		return route
	}

	// The middle part is a list of its own, and its latency counts first.
	start, end := w.start, len(route)
	w.start = end
	from, to := src.within(z), dst.within(z)
	route, exit, entry := w.local(route, from, to)
	w.start = start
	if exit.zone == nil {
		w.fail(z.disconnected(from, to))
		return route
	}
	middle := append(make([]LinkID, 0, 16), route[end:]...)
	route = append(w.leg(route[:end], src, exit), middle...)
	return w.leg(route, entry, dst)
}

// leg goes to or from a gateway, which costs nothing to the gateway itself.
func (w *walk) leg(route []LinkID, src, dst point) []LinkID {
	if src == dst {
		return route
	}
	return w.global(route, src, dst)
}

// local goes between two members of one zone, and returns the gateways at its ends if it has any.
func (w *walk) local(route []LinkID, src, dst point) (_ []LinkID, exit, entry point) {
	z := src.zone
	if z.routing == wired {
		longer, err := z.wiring.appendRoute(route, src.member, dst.member)
		if err != nil {
			w.fail(err)
			return route, exit, entry
		}
		w.addLatency(longer[len(route):])
		return longer, exit, entry
	}
	ends := pair{src.member, dst.member}
	direct := z.declared[ends]
	switch {
	case direct == nil && src == dst:
		return w.loop(route, z), exit, entry
	case z.routing == floyd || z.routing == dijkstra:
		return w.chain(route, src, dst)
	case z.routing == unrouted:
		w.fail(z.disconnected(src, dst))
	case direct != nil:
		return w.cross(route, direct.links...), direct.exit, direct.entry
	}
	// Full routing leaves out an undeclared part, and published platforms rely on that.
	return route, exit, entry
}

// loop takes the default loopback.
func (w *walk) loop(route []LinkID, z *zone) []LinkID {
	if z.routing == dijkstra {
		return w.crossInFront(route, defaultLoopback)
	}
	return w.cross(route, defaultLoopback)
}

// chain follows the shortest chain of declared routes, and joins gateways that differ on the way.
func (w *walk) chain(route []LinkID, src, dst point) (_ []LinkID, exit, entry point) {
	z := src.zone
	ends := pair{src.member, dst.member}
	var edges []*edge // last first
	switch {
	case z.routing == floyd:
		edges = z.graph.floydChain(ends)
	case src == dst:
		edges = []*edge{z.declared[ends]}
	default:
		edges = z.graph.dijkstraChain(ends)
	}
	if edges == nil {
		w.fail(z.disconnected(src, dst))
		return route, exit, entry
	}
	exit, entry = edges[len(edges)-1].exit, edges[0].entry
	if z.routing == floyd {
		at := exit
		for _, e := range slices.Backward(edges) {
			route = w.cross(w.leg(route, at, e.exit), e.links...)
			at = e.entry
		}
		return route, exit, entry
	}
	at := entry
	for _, e := range edges {
		start, end := w.start, len(route)
		w.start = end
		route = w.leg(route, e.entry, at)
		w.start = start
		route = slices.Insert(route[:end], start, slices.Clone(route[end:])...)
		route = w.crossInFront(route, e.links...)
		at = e.exit
	}
	return route, exit, entry
}

func (w *walk) cross(route []LinkID, links ...LinkID) []LinkID {
	w.addLatency(links)
	return append(route, links...)
}

// crossInFront is how SimGrid's Dijkstra zones add a declared route: reversed, and ahead of all
// links found so far, even those of other zones.
func (w *walk) crossInFront(route []LinkID, links ...LinkID) []LinkID {
	w.addLatency(links)
	route = slices.Insert(route, w.start, links...)
	slices.Reverse(route[w.start:][:len(links)])
	return route
}

func (w *walk) addLatency(links []LinkID) {
	for _, id := range links {
		link := w.platform.Link(id)
		if link.Bandwidth == 0 {
			w.fail(fmt.Errorf("link %q has no bandwidth", w.platform.LinkName(id)))
		}
		w.latency += link.Latency
	}
}

func (w *walk) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (z *zone) disconnected(src, dst point) error {
	if z.depth == 0 {
		return fmt.Errorf("%q and %q are not inside one zone", src.name(), dst.name())
	}
	return fmt.Errorf("zone %q has no route from %q to %q", z.name, src.name(), dst.name())
}
