package collective

import (
	"rankstep/datatype"
	"rankstep/trace"
)

// This file cuts a buffer into segments, and passes them along the links of a tree.

const (
	// maxSegmentMessages bounds the segments on all links of a tree together.
	maxSegmentMessages = 16_000_000
	// outlinedSegments are a first, a middle and a last one, which make the same members wait as any more do.
	outlinedSegments = 3
)

// segments is a buffer as the caller cuts it. All members have the same count.
type segments struct {
	count int
	// each is the size of all but the last, as far as the total reaches.
	each, last, total datatype.Bytes
}

func (s segments) size(i int) datatype.Bytes {
	if i == s.count-1 {
		return s.last
	}
	return max(0, min(s.each, s.total-datatype.Bytes(i)*s.each))
}

// whole is data in one segment.
func whole(bytes datatype.Bytes) segments { return segments{count: 1, last: bytes} }

// ownBytes is the size of the caller's buffer in a broadcast or a reduction.
func (b *builder) ownBytes() datatype.Bytes { return known(&b.out, &b.agreedOut).Bytes() }

// segment cuts own bytes into as many segments as the agreed bytes fill.
// An outline has only a few of them, and so has a schedule that would pass a limit.
func (b *builder) segment(agreed, own, each datatype.Bytes) segments {
	if each == 0 || agreed <= each {
		return whole(own)
	}
	count := (agreed-1)/each + 1
	s := segments{count: int(count), each: each, last: max(0, own-(count-1)*each), total: own}
	b.segments = max(b.segments, int64(count))
	if b.outlined || int64(count) > MaxSegments(b.size) {
		s.count = min(s.count, outlinedSegments)
	}
	return s
}

// MaxSegments is the most segments into which a schedule cuts a buffer, among so many members.
func MaxSegments(members int) int64 {
	return min(1<<20, maxSegmentMessages/int64(max(members-1, 1)))
}

// Segments is the most segments into which a call's algorithm cuts a buffer, or 0 if it cuts none.
// Past MaxSegments, Schedule leaves most of them out.
func (c *Choice) Segments(call Call) int64 { return c.survey(call).segments }

// itemsWithin is the size of as many items as fit in some bytes, and at least of one.
func (b *builder) itemsWithin(bytes datatype.Bytes) datatype.Bytes {
	unit := max(b.agreedOut.Unit, 1)
	return max(bytes/unit, 1) * unit
}

// itemsSpanning is itemsWithin for the algorithms that count the gaps of a type too.
func itemsSpanning(side *trace.Side, bytes datatype.Bytes) datatype.Bytes {
	return max(bytes/max(itemExtent(side), 1), 1) * max(side.Unit, 1)
}

// segmentsNear cuts the buffer at the number of items that comes nearest to a size.
// It stays whole if one item is larger.
func (b *builder) segmentsNear(bytes datatype.Bytes) segments {
	unit := b.agreedOut.Unit
	if unit > bytes {
		return whole(b.ownBytes())
	}
	return b.segment(b.agreedOut.Bytes(), b.ownBytes(), b.itemsWithin(bytes+(unit-1)/2))
}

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
	agreed, own, each := b.agreedOut.Bytes(), b.ownBytes(), itemsSpanning(&b.agreedOut, streamedSegment)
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
		b.onRest(over, own-streamed, rest)
	}
}

// onRest runs write on the last bytes of the buffer.
func (b *builder) onRest(agreed, own datatype.Bytes, write func()) {
	defer func(agreedOut, agreedIn, out, in trace.Side) {
		b.agreedOut, b.agreedIn, b.out, b.in = agreedOut, agreedIn, out, in
	}(b.agreedOut, b.agreedIn, b.out, b.in)
	b.agreedOut.Count = int64(agreed / b.agreedOut.Unit)
	b.agreedIn.Count = b.agreedOut.Count
	for _, side := range []*trace.Side{&b.out, &b.in} {
		if side.Sized() {
			side.Count, side.Unit = int64(own), 1
		}
	}
	write()
}
