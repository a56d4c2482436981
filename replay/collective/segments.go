package collective

import "rankstep/datatype"

// This file cuts a buffer into segments.

const (
	// maxSegmentMessages bounds the segments on all links of a tree together.
	maxSegmentMessages = 16_000_000
	// outlinedSegments are a first, a middle and a last one. With more, a member that is held up would in time
	// hold up those farther before it.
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

// segment cuts own bytes into as many segments as the agreed bytes fill.
// An outline has only a few of them, and so has a schedule that would pass a limit.
func (b *builder) segment(agreed, own, each datatype.Bytes) segments {
	if each == 0 || agreed <= each {
		return whole(own)
	}
	count := divideUp(agreed, each)
	s := segments{count: int(count), each: each, last: max(0, own-(count-1)*each), total: own}
	if !b.admits(int64(count)) || b.outlined {
		s.count = min(s.count, outlinedSegments)
	}
	return s
}

// admits notes into how many segments a buffer is cut, and reports whether a schedule may have so many.
func (b *builder) admits(segments int64) bool {
	b.survey.Segments = max(b.survey.Segments, segments)
	return segments <= MaxSegments(b.size)
}

// MaxSegments is the most segments into which a schedule cuts a buffer, among so many members.
func MaxSegments(members int) int64 {
	return min(1<<20, maxSegmentMessages/int64(max(members-1, 1)))
}

// segmentsNear cuts the buffer at the number of items that comes nearest to a size.
// It stays whole if one item is larger.
func (b *builder) segmentsNear(bytes datatype.Bytes) segments {
	return b.segment(b.agreedOut.Bytes(), b.ownBytes(), sizeNear(&b.agreedOut, bytes))
}
