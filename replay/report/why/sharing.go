package why

import (
	"cmp"
	"slices"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/trace"
)

// Sharing is the most crowded link of a message's route, and who else used it meanwhile.
type Sharing struct {
	Link string
	// Back is set if the link carries only the message's acknowledgements.
	Back bool
	// Rivals has those that took most of the link first, and equal ones in the order of their ranks.
	Rivals []Rival
}

// Rival is another message on a link.
type Rival struct {
	From, To trace.Rank
	Bytes    datatype.Bytes
	// Back is set if only its acknowledgements cross the link.
	Back bool
}

func rivalOf(m *replay.Message) Rival {
	return Rival{From: m.Send().Action.Rank, To: m.Send().Peer, Bytes: m.Bytes()}
}

// linkLoad is the traffic on one link of a route.
type linkLoad struct {
	link platform.LinkID
	back bool
	// load is the sum of each message's weight on the link times the time for which it was there.
	load   float64
	rivals []rivalLoad
}

type rivalLoad struct {
	Rival
	load float64
}

// findSharing picks the link whose load is greatest for its bandwidth. It returns nil if the
// hop met no other message.
func findSharing(e *replay.Engine, h *Hop, flights []flight) *Sharing {
	config := e.Config()
	routes := router{config: &config}
	from, to := h.Departed+h.Latency, h.Arrived

	var loads []linkLoad
	routes.visit(h.From, h.To, func(link platform.LinkID, weight float64) {
		if !config.Platform.Link(link).FatPipe {
			loads = append(loads, linkLoad{link: link, back: weight < 1, load: weight * float64(to-from)})
		}
	})
	self := flight{Rival{From: h.From, To: h.To, Bytes: h.Bytes}, h.Departed, h.Arrived}
	for _, f := range flights {
		if f == self {
			self = flight{} // an identical message is a rival
			continue
		}
		if f.arrived <= from || f.departed >= to {
			continue
		}
		cost, _ := e.Cost(f.From, f.To, f.Bytes) // it travelled, so it has a route
		together := float64(min(to, f.arrived) - max(from, f.departed+latencyOf(cost)))
		routes.visit(f.From, f.To, func(link platform.LinkID, weight float64) {
			if i := slices.IndexFunc(loads, func(c linkLoad) bool { return c.link == link }); i >= 0 && together > 0 {
				loads[i].add(f.Rival, weight, together)
			}
		})
	}

	loads = slices.DeleteFunc(loads, func(c linkLoad) bool { return len(c.rivals) == 0 })
	if len(loads) == 0 {
		return nil
	}
	pressure := func(c linkLoad) float64 { return c.load / float64(config.Platform.Link(c.link).Bandwidth) }
	worst := slices.MaxFunc(loads, func(a, b linkLoad) int { return cmp.Compare(pressure(a), pressure(b)) })
	slices.SortStableFunc(worst.rivals, func(a, b rivalLoad) int {
		return cmp.Or(cmp.Compare(b.load, a.load), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	s := &Sharing{Link: config.Platform.LinkName(worst.link), Back: worst.back}
	for _, c := range worst.rivals {
		s.Rivals = append(s.Rivals, c.Rival)
	}
	return s
}

func (c *linkLoad) add(r Rival, weight, time float64) {
	r.Back = weight < 1
	c.load += weight * time
	c.rivals = append(c.rivals, rivalLoad{r, weight * time})
}

// router lists the links of messages that have travelled, and whose routes therefore exist.
type router struct {
	config *replay.Config
	links  []platform.LinkID
}

// visit gives each link once, with weight 1 if the message crosses it, and less if only its
// acknowledgements do.
func (r *router) visit(from, to trace.Rank, use func(link platform.LinkID, weight float64)) {
	p, src, dst := r.config.Platform, r.config.Hosts[from], r.config.Hosts[to]
	r.links, _, _ = p.Route(src, dst, r.links[:0])
	forward := len(r.links)
	if r.config.Settings.CrossTraffic {
		r.links, _ = p.RouteBack(src, dst, r.links)
	}
	for i, link := range r.links {
		switch {
		case slices.Contains(r.links[:i], link):
		case i < forward:
			use(link, 1)
		default:
			use(link, network.CrossTraffic)
		}
	}
}
