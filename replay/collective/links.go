package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// This file passes a buffer, whole or in segments, along the links of a tree.

// postLinks posts a message along each of some links.
func (b *builder) postLinks(verb Verb, links []link, bytes datatype.Bytes) {
	for _, l := range links {
		b.post(verb, l.peer, bytes, l.level)
	}
}

// waitOn appends a wait in the round of a link.
func (b *builder) waitOn(verb Verb, l link) {
	b.ops = append(b.ops, Op{Verb: verb, Round: int32(b.round + l.level)})
}

// handOver sends the whole buffer from one member to another, as a round, unless the two are the same.
func (b *builder) handOver(from, to int) {
	if from == to {
		return
	}
	switch b.rank {
	case from:
		b.post(Send, to, b.ownBytes(), 0)
	case to:
		b.post(Recv, from, b.ownBytes(), 0)
	}
	b.round++
}

// relay receives each segment and then sends it on, one message at a time.
func (b *builder) relay(from, to []link, data segments) {
	for i := range data.count {
		b.postLinks(Recv, from, data.size(i))
		b.postLinks(Send, to, data.size(i))
	}
}

// receiveAhead receives each segment over each link, and posts every receive before it waits for the one before.
// It calls pass with the size of each segment that has come over all links.
func (b *builder) receiveAhead(from []link, data segments, wait Verb, pass func(datatype.Bytes)) {
	if len(from) == 0 {
		for i := range data.count {
			pass(data.size(i))
		}
		return
	}
	receives := data.count * len(from)
	post := func(i int) {
		if l := from[i%len(from)]; i < receives {
			b.post(Irecv, l.peer, data.size(i/len(from)), l.level)
		}
	}
	post(0)
	for i := range receives {
		post(i + 1)
		b.waitOn(wait, from[i%len(from)])
		if (i+1)%len(from) == 0 {
			pass(data.size(i / len(from)))
		}
	}
}

// stream posts the receives of all segments at once, over at most one link, and starts
// the sends of each as it arrives. A member that sends nothing waits with endWait.
func (b *builder) stream(from, to []link, data segments, endWait Verb) {
	for i := range data.count {
		b.postLinks(Irecv, from, data.size(i))
	}
	if len(to) > 0 || endWait == WaitOldest {
		for i := range data.count {
			for _, l := range from {
				b.waitOn(WaitOldest, l)
			}
			b.postLinks(Isend, to, data.size(i))
		}
	}
	if len(to) > 0 || endWait == WaitAll {
		b.wait(WaitAll)
	}
}

// streamedSegment is the size of a segment in NTSL and NTSB.
const streamedSegment = 8 << 10

// streamBuffer streams the full segments of the buffer, and leaves what is over to rest.
// A buffer of one segment at most is relayed.
func (b *builder) streamBuffer(from, to []link, height int, endWait Verb, rest func()) {
	agreed, own, each := b.agreedOut.Bytes(), b.ownBytes(), sizeSpanning(&b.agreedOut, streamedSegment)
	over := agreed % each
	if agreed <= each {
		b.relay(from, to, whole(own))
		b.round += height
		return
	}
	streamed := own
	if over > 0 {
		streamed = min(own, agreed-over)
	}
	b.stream(from, to, b.segment(agreed-over, streamed, each), endWait)
	b.round += height
	if over > 0 {
		b.withData(b.tail(over, own-streamed), rest)
	}
}

// tail is the last bytes of the buffer.
func (s sides) tail(agreed, own datatype.Bytes) sides {
	s.agreedOut.Count = int64(agreed / s.agreedOut.Unit)
	s.agreedIn.Count = s.agreedOut.Count
	for _, side := range []*trace.Side{&s.out, &s.in} {
		if side.Sized() {
			side.Count, side.Unit = int64(own), 1
		}
	}
	return s
}
