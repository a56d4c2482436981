package trace

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"sync/atomic"
)

// DetailsID names packed details. The zero value is none.
type DetailsID uint32

// A detailStore keeps details as a few bytes each, since a long run may have millions that differ.
type detailStore struct {
	// data has, at each id, a mask of the fields that are not zero, and then those fields as varints.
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

func newDetailStore() *detailStore {
	return &detailStore{data: []byte{0}, recent: make([]recentDetails, 1<<14)}
}

func (s *detailStore) pack(d *Details) DetailsID {
	c := &s.writer
	*c = coder{data: c.data[:0]}
	c.details(d)
	if c.mask == 0 {
		return 0
	}
	id := DetailsID(len(s.data))
	s.data = append(binary.AppendUvarint(s.data, c.mask), c.data...)
	packed := s.data[id:]
	// No encoding is the start of another, so equal bytes are equal details.
	hash := crc32.Checksum(packed, detailHashes)
	recent := &s.recent[hash%uint32(len(s.recent))]
	if recent.hash == hash && bytes.HasPrefix(s.data[recent.id:], packed) {
		s.data = s.data[:id]
	} else {
		*recent = recentDetails{hash, id}
	}
	return recent.id
}

var detailHashes = crc32.MakeTable(crc32.Castagnoli)

// seal gives up the room for more details.
func (s *detailStore) seal() { s.data, s.recent = bytes.Clone(s.data), nil }

func (s *detailStore) unpack(id DetailsID) *Details {
	slot := &s.decoded[uint32(id)*0x9e3779b1>>20]
	d := slot.Load()
	if d == nil || d.id != id {
		mask, n := binary.Uvarint(s.data[id:])
		d = &decodedDetails{id: id}
		c := coder{reading: true, mask: mask, data: s.data[int(id)+n:]}
		c.details(&d.Details)
		slot.Store(d)
	}
	return &d.Details
}

// A coder writes or reads details, so that one list of their fields serves both ways.
type coder struct {
	reading bool
	data    []byte
	mask    uint64
	field   uint
}

func (c *coder) details(d *Details) {
	list(c, &d.Requests, number)
	optional(c, &d.Outcome, number)
	list(c, &d.Statuses, status)
	optional(c, &d.Polls, number)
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
	optional(c, &d.New, number)
	optional(c, &d.Error, text)
	optional(c, &d.Exit.Signal, number)
	optional(c, &d.Exit.Status, number)
	optional(c, &d.Exit.Stopped, flag)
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
	number(c, &s.Tag)
	number(c, &s.Bytes)
	flag(c, &s.Cancelled)
}

func badArgument(c *coder, b *BadArgument) {
	text(c, &b.Key)
	text(c, &b.Value)
}
