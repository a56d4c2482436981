package network

import (
	"fmt"
	"math"

	"rankstep/datatype"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
)

// Envelope is what SimGrid adds to the payload of every message.
const Envelope datatype.Bytes = 16

// CrossTraffic is the weight of a message's acknowledgements on each link of the way back.
const CrossTraffic = 0.05

// route holds what all flows between two hosts have in common.
type route struct {
	uses   []use
	prompt []*link // those of its links that are
	// penalty divides a flow's claim on its links, so that distant flows get less.
	penalty float64
	// bound is the most that a flow can get, and alone what it gets with no rival.
	bound, alone float64
	ceiling      float64         // the level at which a flow reaches its bound
	limit        platform.LinkID // the link that decides alone, or NoLink
	latency      float64
	src, dst     platform.HostID
	latest       sizing
}

// sizing is what a message's size decides. A route keeps the latest, as sizes repeat.
type sizing struct {
	size          datatype.Bytes
	delay, factor float64
}

func (r *route) sizing(size datatype.Bytes, settings *setting.Settings) *sizing {
	if r.latest.size != size {
		r.latest = sizing{size, float64(r.latency * settings.LatencyFactor.At(size)), settings.BandwidthFactor.At(size)}
	}
	return &r.latest
}

// use is a route's claim on one link.
type use struct {
	link   *link
	weight float64
	load   float64 // weight / penalty
}

// routeCache makes routes and their links when they are first needed.
type routeCache struct {
	platform *platform.Platform
	settings *setting.Settings
	routes   map[uint64]*route
	// recent spares most look-ups in routes, since ranks have few partners.
	recent [1 << recentBits]*route
	links  []*link
	path   []platform.LinkID
}

const recentBits = 12

// maxCachedRoutes keeps a large all-to-all from leaving millions of routes behind.
const maxCachedRoutes = 1 << 17

func (c *routeCache) init(p *platform.Platform, s *setting.Settings) {
	c.platform, c.settings, c.routes, c.links = p, s, map[uint64]*route{}, make([]*link, p.Links())
}

func (c *routeCache) between(src, dst platform.HostID) (*route, error) {
	pair := uint64(src)<<32 | uint64(dst)
	recent := &c.recent[pair*0x9e3779b97f4a7c15>>(64-recentBits)]
	if r := *recent; r != nil && r.src == src && r.dst == dst {
		return r, nil
	}
	*recent = c.routes[pair]
	if *recent != nil {
		return *recent, nil
	}
	r, err := c.build(src, dst)
	if err != nil {
		return nil, err
	}
	if len(c.routes) == maxCachedRoutes {
		clear(c.routes)
	}
	c.routes[pair], *recent = r, r
	return r, nil
}

func (c *routeCache) build(src, dst platform.HostID) (*route, error) {
	path, latency, err := c.platform.Route(src, dst, c.path[:0])
	forward := len(path)
	if err == nil && c.settings.CrossTraffic {
		path, err = c.platform.RouteBack(src, dst, path)
	}
	if err != nil {
		return nil, err
	}
	c.path = path
	if forward == 0 {
		return nil, fmt.Errorf("the route from %s to %s has no link", c.platform.HostName(src), c.platform.HostName(dst))
	}

	r := &route{src: src, dst: dst, latency: float64(latency), penalty: float64(latency), bound: math.Inf(1)}
	r.uses = make([]use, 0, len(path))
	for _, id := range path[:forward] {
		l := c.link(id)
		r.claim(l, 1)
		r.penalty += c.settings.WeightS / l.capacity
		r.bound = min(r.bound, l.capacity)
	}
	for _, id := range path[forward:] {
		r.claim(c.link(id), CrossTraffic)
	}
	// A flow gets its penalty when its delay ends.
	if r.latency == 0 || ignoresLatency(c.settings) {
		r.penalty = 1
	}
	if r.latency > 0 && c.settings.TCPGamma > 0 {
		r.bound = min(r.bound, c.settings.TCPGamma/(2*r.latency))
	} else if r.latency > 0 {
		r.bound = math.Inf(1) // with no window, SimGrid drops the whole bound
	}
	level := endless
	for i := range r.uses {
		u := &r.uses[i]
		u.load = u.weight / r.penalty
		if u.link.prompt {
			r.prompt = append(r.prompt, u.link)
		}
		if full := u.link.capacity / u.load; full < level {
			level, r.limit = full, u.link.id
		}
	}
	r.alone, r.ceiling = level/r.penalty, r.bound*r.penalty
	if r.ceiling < level {
		r.alone, r.limit = r.bound, NoLink
	}
	return r, nil
}

func (r *route) countUsers(change int32) {
	for _, l := range r.prompt {
		l.users += change
	}
}

// claim adds weight on a link. A link that is used twice keeps its first place.
func (r *route) claim(l *link, weight float64) {
	for i := range r.uses {
		if u := &r.uses[i]; u.link == l {
			if l.fatPipe {
				u.weight = max(u.weight, weight)
			} else {
				u.weight += weight
			}
			return
		}
	}
	r.uses = append(r.uses, use{link: l, weight: weight})
}

func (c *routeCache) link(id platform.LinkID) *link {
	if c.links[id] == nil {
		c.links[id] = newLink(id, c.platform.Link(id), c.settings)
	}
	return c.links[id]
}
