package traffic

import (
	"rankstep/replay/platform"
	"rankstep/replay/report"
	"rankstep/trace/unit"
)

// Link is the traffic over one link, without acknowledgements.
type Link struct {
	ID        platform.LinkID `json:"-"`
	Name      string          `json:"name"`
	Bandwidth unit.Bandwidth  `json:"bandwidth"`
	Volume
	// Busy is how long the link needs for that traffic at its full bandwidth.
	Busy unit.Seconds `json:"busy"`
}

// linkCounts is updated only on demand, since routes are costly and most views need none.
type linkCounts struct {
	volumes []volumeByKind // by link
	routed  []volumeByKind // by pair: what the links have been charged with
}

// Links lists the n busiest links. Fat pipes are left out, as messages do not compete for them.
func (t *Tally) Links(collectives bool, n int) []Link {
	t.chargeLinks()
	p := t.h.Config().Platform
	top := report.NewTop[Link](n)
	for id := range platform.LinkID(len(t.links.volumes)) {
		v := t.links.volumes[id].sum(collectives)
		if v.Messages == 0 {
			continue
		}
		if link := p.Link(id); !link.FatPipe {
			busy := v.onWire() / float64(link.Bandwidth)
			top.Offer(Link{ID: id, Bandwidth: link.Bandwidth, Volume: v, Busy: unit.Seconds(busy)}, busy)
		}
	}
	links := top.Items()
	for i := range links {
		links[i].Name = p.LinkName(links[i].ID)
	}
	return links
}

// chargeLinks routes the pairs whose traffic has changed since the last call.
func (t *Tally) chargeLinks() {
	l, config := &t.links, t.h.Config()
	if l.volumes == nil {
		l.volumes = make([]volumeByKind, config.Platform.Links())
	}
	l.routed = append(l.routed, make([]volumeByKind, len(t.volumes)-len(l.routed))...)
	var route []platform.LinkID
	for i, now := range t.volumes {
		before := l.routed[i]
		if now == before {
			continue
		}
		l.routed[i] = now
		var err error
		route, _, err = config.Platform.Route(config.Hosts[t.pairs[i].From], config.Hosts[t.pairs[i].To], route[:0])
		if err != nil {
			continue // such a message crosses no link, and the replay fails if it tries
		}
		for _, id := range route {
			l.volumes[id].own.add(now.own.minus(before.own))
			l.volumes[id].collective.add(now.collective.minus(before.collective))
		}
	}
}

func (v Volume) minus(w Volume) Volume { return Volume{v.Messages - w.Messages, v.Bytes - w.Bytes} }
