package network

import (
	"math"
	"math/bits"
	"slices"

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
	links       []*link
	zeroLatency []*link // those of its links that have no latency
	*shape
	// alone is what a flow gets with no rival, and limit the link that decides that, or NoLink.
	alone    float64
	limit    platform.LinkID
	src, dst platform.HostID
	latest   sizing
	// crossesFatPipe spares most messages a search of their links.
	crossesFatPipe bool
}

// shape is the figures of a route. Most routes have the same as many others, and sharing them
// keeps a large solve within the processor's cache.
type shape struct {
	claims []claim // by link of the route
	// penalty divides a flow's claim on its links, so that distant flows get less.
	penalty float64
	// bound is the most that a flow can get, and ceiling the level at which it gets that.
	ceiling, bound float64
	latency        float64
}

// claim is what a flow asks of one link.
type claim struct {
	weight float64
	load   float64 // weight / penalty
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

// routeCache makes routes and their links when they are first needed.
type routeCache struct {
	platform *platform.Platform
	settings *setting.Settings
	routes   map[int]*route
	// recent spares most look-ups in routes, since ranks have few partners.
	recent []*route
	stride int // between the places in recent of two neighbouring sources
	links  []*link
	shapes map[shapeKind]*shape
	path   []platform.LinkID
	// draft is the route that was last worked out, and draftShape its shape.
	draft      route
	draftShape shape
	// places has, by link, its place in the last route that was built over it.
	places []int32
}

const mostRecent = 1 << 16

// maxCachedRoutes keeps a large all-to-all from leaving millions of routes behind.
const maxCachedRoutes = 1 << 17

func (c *routeCache) init(p *platform.Platform, s *setting.Settings) {
	c.platform, c.settings, c.routes, c.links = p, s, map[int]*route{}, make([]*link, p.Links())
	c.stride = p.Hosts() | 1
	c.recent = make([]*route, min(1<<bits.Len(uint(c.stride*p.Hosts())), mostRecent))
	c.shapes, c.places = map[shapeKind]*shape{}, make([]int32, p.Links())
}

// between is a route that lasts.
func (c *routeCache) between(src, dst platform.HostID) (*route, error) {
	pair := int(src)*c.stride + int(dst)
	recent := &c.recent[pair&(len(c.recent)-1)]
	if r := *recent; r != nil && r.src == src && r.dst == dst {
		return r, nil
	}
	*recent = c.routes[pair]
	if *recent != nil {
		return *recent, nil
	}
	draft, err := c.build(src, dst)
	if err != nil {
		return nil, err
	}
	r := new(*draft)
	r.links, r.zeroLatency, r.shape = slices.Clone(r.links), slices.Clone(r.zeroLatency), c.keep(r.shape)
	if len(c.routes) == maxCachedRoutes {
		clear(c.routes)
		clear(c.shapes)
	}
	c.routes[pair], *recent = r, r
	return r, nil
}

// lookUp is a route that is good until the next. It makes no garbage once the cache is full.
func (c *routeCache) lookUp(src, dst platform.HostID) (*route, error) {
	if len(c.routes) < maxCachedRoutes {
		return c.between(src, dst)
	}
	return c.build(src, dst)
}

// build works a route out in the draft.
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

	r := &c.draft
	*r = route{src: src, dst: dst, links: r.links[:0], zeroLatency: r.zeroLatency[:0], shape: &c.draftShape}
	*r.shape = shape{claims: r.claims[:0], latency: float64(latency), penalty: float64(latency),
		bound: math.Inf(1)}
	for _, id := range path[:forward] {
		l := c.link(id)
		c.claim(r, l, 1)
		r.penalty += c.settings.WeightS / l.capacity
		r.bound = min(r.bound, l.capacity)
	}
	for _, id := range path[forward:] {
		c.claim(r, c.link(id), CrossTraffic)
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
	level := math.MaxFloat64
	for i, l := range r.links {
		claim := &r.claims[i]
		claim.load = claim.weight / r.penalty
		if full := l.capacity / claim.load; full < level {
			level, r.limit = full, l.id
		}
		r.crossesFatPipe = r.crossesFatPipe || l.fatPipe
		if l.zeroLatency {
			r.zeroLatency = append(r.zeroLatency, l)
		}
	}
	r.alone, r.ceiling = level/r.penalty, r.bound*r.penalty
	if r.ceiling < level {
		r.alone, r.limit = r.bound, NoLink
	}
	return r, nil
}

// keep returns a lasting shape that is equal to a draft.
func (c *routeCache) keep(draft *shape) *shape {
	kind := shapeKind{draft.penalty, draft.bound, draft.latency, len(draft.claims)}
	kept := c.shapes[kind]
	if kept == nil || !slices.Equal(kept.claims, draft.claims) {
		kept = new(*draft)
		kept.claims, c.shapes[kind] = slices.Clone(draft.claims), kept
	}
	return kept
}

// shapeKind is a shape but for its weights, which seldom differ when all else is equal.
type shapeKind struct {
	penalty, bound, latency float64
	links                   int
}

func (r *route) countUsers(change int32) {
	for _, l := range r.zeroLatency {
		l.users += change
	}
}

// claim adds weight on a link of a new route. A link that is used twice keeps its first place.
func (c *routeCache) claim(r *route, l *link, weight float64) {
	switch i := int(c.places[l.id]); {
	case i >= len(r.links) || r.links[i] != l:
		c.places[l.id] = int32(len(r.links))
		r.links, r.claims = append(r.links, l), append(r.claims, claim{weight: weight})
	case l.fatPipe:
		r.claims[i].weight = max(r.claims[i].weight, weight)
	default:
		r.claims[i].weight += weight
	}
}

func (c *routeCache) link(id platform.LinkID) *link {
	if c.links[id] == nil {
		c.links[id] = newLink(id, c.platform.Link(id), c.settings)
	}
	return c.links[id]
}
