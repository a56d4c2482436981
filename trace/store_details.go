package trace

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"sync/atomic"
)

// DetailsID names packed details. The zero value is none.
type DetailsID uint32

// A detailStore keeps details as a few bytes each, since a long run may have millions that differ.
type detailStore struct {
	// data has, at each id, a mask of the fields that are not zero, and then those fields as varints.
	// Positive tags are counted from the first, so that details that differ by a shift of their tags share their
	// fields. The id of such details leads to an empty mask, the id of the fields, and the first tag.
	data []byte
	// recent has, by a hash of their bytes, details that were packed lately.
	recent []recentDetails
	writer coder
	// decoded has, by a hash of the id, details that were unpacked lately.
	decoded [1 << 12]atomic.Pointer[decodedDetails]
}

type recentDetails struct {
	hash uint32
	id   DetailsID
}

type decodedDetails struct {
	Details
	id DetailsID
}

const recentSlots = 1 << 14

func newDetailStore() *detailStore {
	return &detailStore{data: []byte{0}, recent: make([]recentDetails, recentSlots)}
}

func (s *detailStore) pack(d *Details) DetailsID {
	c := &s.writer
	*c = coder{data: c.data[:0]}
	c.details(d)
	if c.mask == 0 {
		return 0
	}
	start := len(s.data)
	s.data = append(binary.AppendUvarint(s.data, c.mask), c.data...)
	id := s.share(start, crc32.Checksum(s.data[start:], detailHashes))
	if c.firstTag == 0 {
		return id
	}
	return s.packTag(id, c.firstTag)
}

// share gives the id of the details that have just been appended at start, or drops them for a recent copy.
func (s *detailStore) share(start int, hash uint32) DetailsID {
	// No encoding is the start of another, so equal bytes are equal details.
	recent := &s.recent[hash%recentSlots]
	if recent.hash == hash && bytes.HasPrefix(s.data[recent.id:], s.data[start:]) {
		s.data = s.data[:start]
	} else {
		*recent = recentDetails{hash, DetailsID(start)}
	}
	return recent.id
}

func (s *detailStore) packTag(fields DetailsID, first Tag) DetailsID {
	start := len(s.data)
	s.data = binary.AppendUvarint(binary.AppendUvarint(append(s.data, 0), uint64(fields)), uint64(first))
	return s.share(start, uint32((uint64(fields)<<32|uint64(first))*0x9e3779b97f4a7c15>>32)^uint32(first))
}

// unpackTag undoes packTag. Details without a positive tag are their own fields, and give the tag 0.
func (s *detailStore) unpackTag(id DetailsID) (fields DetailsID, first Tag) {
	if id == 0 || s.data[id] != 0 {
		return id, 0
	}
	place, n := binary.Uvarint(s.data[id+1:])
	tag, _ := binary.Uvarint(s.data[int(id)+1+n:])
	return DetailsID(place), Tag(tag)
}

func (s *detailStore) shiftTags(id DetailsID, by Tag) DetailsID {
	if fields, first := s.unpackTag(id); first != 0 {
		return s.packTag(fields, first+by)
	}
	return id
}

var detailHashes = crc32.MakeTable(crc32.Castagnoli)

// seal gives up the room for more details.
func (s *detailStore) seal() { s.data, s.recent = bytes.Clone(s.data), nil }

func (s *detailStore) unpack(id DetailsID) *Details {
	slot := &s.decoded[uint32(id)*0x9e3779b1>>20]
	d := slot.Load()
	if d == nil || d.id != id {
		fields, first := s.unpackTag(id)
		mask, n := binary.Uvarint(s.data[fields:])
		d = &decodedDetails{id: id}
		c := coder{reading: true, mask: mask, data: s.data[int(fields)+n:], firstTag: first}
		c.details(&d.Details)
		slot.Store(d)
	}
	return &d.Details
}

// A coder writes or reads details, so that one list of their fields serves both ways.
type coder struct {
	reading  bool
	data     []byte
	mask     uint64
	field    uint
	firstTag Tag // the first that is positive
}

func (c *coder) details(d *Details) {
	list(c, &d.Requests, number)
	optional(c, &d.Outcome, number)
	list(c, &d.Statuses, status)
	optional(c, &d.Polls, number)
	optional(c, &d.SendAddress, number)
	optional(c, &d.RecvAddress, number)
	optional(c, &d.Op, text)
	optional(c, &d.Mode, number)
	optional(c, &d.InPlace, flag)
	optional(c, &d.Message, number)
	list(c, &d.SendDispls, number)
	list(c, &d.RecvDispls, number)
	list(c, &d.SendTypes, number)
	list(c, &d.RecvTypes, number)
	list(c, &d.Sources, number)
	list(c, &d.Dests, number)
	optional(c, &d.Split.Known, flag)
	optional(c, &d.Split.Color, number)
	optional(c, &d.Split.Key, number)
	optional(c, &d.Window, text)
	optional(c, &d.Thread, number)
	optional(c, &d.Function, text)
	list(c, &d.Bad, badArgument)
	optional(c, &d.Cancelled, flag)
	list(c, &d.Modified, number)
	optional(c, &d.New, number)
	optional(c, &d.Error, text)
	optional(c, &d.Exit.Signal, number)
	optional(c, &d.Exit.Status, number)
	optional(c, &d.Exit.Stopped, flag)
	optional(c, &d.Exit.First, flag)
	optional(c, (*string)(&d.Leak.Object), text)
	optional(c, &d.Leak.Count, number)
	c.rma(&d.RMA)
}

// next moves to the next field, and reports whether that is stored. A writer says whether it is set.
func (c *coder) next(set bool) bool {
	bit := uint64(1) << c.field
	c.field++
	if set {
		c.mask |= bit
	}
	return c.mask&bit != 0
}

func optional[T comparable](c *coder, v *T, code func(*coder, *T)) {
	var zero T
	if c.next(*v != zero) {
		code(c, v)
	}
}

func list[T any](c *coder, items *[]T, code func(*coder, *T)) {
	length := int64(len(*items))
	if !c.next(length > 0) {
		return
	}
	number(c, &length)
	if c.reading {
		*items = make([]T, length)
	}
	for i := range *items {
		code(c, &(*items)[i])
	}
}

func number[T ~uint8 | ~int32 | ~int64](c *coder, v *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*v))
		return
	}
	value, n := binary.Varint(c.data)
	*v, c.data = T(value), c.data[n:]
}

func flag(c *coder, v *bool) {
	var n uint8
	if *v {
		n = 1
	}
	number(c, &n)
	if c.reading {
		*v = n != 0
	}
}

func text(c *coder, v *string) {
	length := int64(len(*v))
	number(c, &length)
	if c.reading {
		*v, c.data = string(c.data[:length]), c.data[length:]
	} else {
		c.data = append(c.data, *v...)
	}
}

func status(c *coder, s *Status) {
	number(c, &s.Request)
	number(c, &s.Source)
	tag(c, &s.Tag)
	number(c, &s.Bytes)
	flag(c, &s.Cancelled)
}

// tag codes a positive tag as twice its distance from the first, and any other as an odd number.
func tag(c *coder, t *Tag) {
	n := 2*int64(*t) + 1
	if *t > 0 {
		c.firstTag = cmp.Or(c.firstTag, *t)
		n = 2 * int64(*t-c.firstTag)
	}
	number(c, &n)
	switch {
	case !c.reading:
	case n&1 == 0:
		*t = c.firstTag + Tag(n>>1)
	default:
		*t = Tag(n >> 1)
	}
}

func badArgument(c *coder, b *BadArgument) {
	text(c, &b.Key)
	text(c, &b.Value)
}
