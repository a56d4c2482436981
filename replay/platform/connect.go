package platform

import (
	"maps"
	"slices"
)

// mostTried is the most hosts among which SurelyConnects tries every route.
const mostTried = 256

// SurelyConnects reports whether there is a route from each of some hosts to each. It is quick,
// and so also false where that would take too many routes to tell.
func (p *Platform) SurelyConnects(hosts []HostID) bool {
	tried := p.representatives(hosts)
	if len(tried) > mostTried {
		return false
	}
	var route []LinkID
	var err error
	for _, src := range tried {
		for _, dst := range tried {
			route, _, err = p.Route(src, dst, route[:0])
			if err != nil {
				return false
			}
		}
	}
	return true
}

// representatives leaves out all but the first and the last host of each cluster. The others have
// links like theirs, and a dragonfly that cannot reach some group cannot reach its last.
func (p *Platform) representatives(hosts []HostID) []HostID {
	var kept []HostID
	last := map[*zone]HostID{}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(hosts))) {
		z := p.point(host).zone
		if _, seen := last[z]; !seen {
			kept = append(kept, host)
		}
		if z.isRegular() {
			last[z] = host
		}
	}
	kept = slices.AppendSeq(kept, maps.Values(last))
	slices.Sort(kept)
	return slices.Compact(kept)
}

// isRegular reports whether a zone's shape alone decides the links of its members.
func (z *zone) isRegular() bool {
	_, ownLinks := z.wiring.(*star)
	return z.routing == wired && !ownLinks
}
