package convert

import (
	"math"

	"rankstep/trace"
)

// A channel is a tag of one communicator.
type channel struct {
	comm trace.CommID
	tag  trace.Tag
}

// constructorTag is the tag of the messages that make a communicator. No line can have it.
const constructorTag trace.Tag = math.MinInt32

// A tagPlan gives each channel a tag of its own on the world. The world's own channels keep theirs.
type tagPlan struct {
	tags map[channel]trace.Tag
	// places numbers the channels from 0, for numbered messages.
	places map[channel]int64
	// mixed has the ranks that are sent messages on more than one communicator.
	mixed map[trace.Rank]bool
	// open says that some receive keeps a wildcard.
	open bool
}

// observedReceive is the receive side, with the wildcards replaced by what the run observed.
func observedReceive(a *trace.Action) trace.Side {
	side, seen := a.Recv, a.Details().Observed()
	if side.Peer == trace.AnySource {
		side.Peer = seen.Source
	}
	if side.Tag == trace.AnyTag {
		side.Tag = seen.Tag
	}
	return side
}

func planTags(t *trace.Trace) tagPlan {
	p := tagPlan{tags: map[channel]trace.Tag{}, places: map[channel]int64{}, mixed: map[trace.Rank]bool{}}
	var channels []channel
	incoming := map[trace.Rank]trace.CommID{}
	use := func(c channel, dest trace.Rank) {
		if first, known := incoming[dest]; !known {
			incoming[dest] = c.comm
		} else if first != c.comm {
			p.mixed[dest] = true
		}
		if _, known := p.places[c]; !known && (c.tag >= 0 || c.tag == constructorTag) {
			p.places[c], channels = int64(len(channels)), append(channels, c)
		}
	}
	for rank := range trace.Rank(t.Ranks()) {
		for _, a := range t.Each(rank, func(k trace.Kind) bool { return k.IsPointToPoint() || k.IsConstructor() }) {
			if a.Kind.IsConstructor() {
				use(channel{a.Comm, constructorTag}, rank)
				use(channel{a.Details().New, constructorTag}, rank)
				p.mixed[rank] = true
			}
			if !a.Kind.IsPointToPoint() || a.Details().Cancelled {
				continue
			}
			if a.Send.Peer != trace.NullPeer {
				use(channel{a.Comm, a.Send.Tag}, a.Send.Peer)
			}
			if side := observedReceive(a); side.Peer != trace.NullPeer {
				use(channel{a.Comm, side.Tag}, rank)
				p.open = p.open || side.Peer == trace.AnySource || side.Tag == trace.AnyTag
			}
		}
	}
	var next trace.Tag
	for _, c := range channels {
		if c.comm == trace.World && c.tag >= 0 {
			p.tags[c] = c.tag
			continue
		}
		for p.usedOnWorld(next) {
			next++
		}
		p.tags[c] = next
		next++
	}
	return p
}

func (p *tagPlan) usedOnWorld(tag trace.Tag) bool {
	_, used := p.places[channel{trace.World, tag}]
	return used
}

// retag gives one side of a message its tag on the world. If messages are numbered, each has a tag of its own:
// without wildcards, the nth send of an envelope meets its nth receive.
func (r *rankWriter) retag(s *trace.Side, e trace.Envelope, receives bool) (reason string) {
	c := channel{e.Comm, e.Tag}
	tag, planned := r.tags.tags[c]
	switch {
	case e.Tag == trace.AnyTag && receives && r.tags.mixed[e.Dest]:
		return "the tag that came is not recorded, and any tag would take the messages of other communicators too"
	case e.Tag == trace.AnyTag && receives:
		return ""
	case !planned:
		return "MPI rejects the tag"
	case !r.numbered:
		s.Tag = tag
		return ""
	}
	if r.counted[e] == nil {
		r.counted[e] = new([2]int64)
	}
	n := &r.counted[e][0]
	if receives {
		n = &r.counted[e][1]
	}
	numbered := *n*int64(len(r.tags.places)) + r.tags.places[c]
	if numbered > math.MaxInt32 {
		return "its tags are too few to give each message its own"
	}
	s.Tag = trace.Tag(numbered)
	*n++
	return ""
}
