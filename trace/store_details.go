package trace

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"sync/atomic"
)

// DetailsID names packed details. The zero value is none.
type DetailsID uint32

// A detailStore keeps details as a few bytes each, since a long run may have millions that differ.
type detailStore struct {
	// data has, at each id, a mask of the fields that are not zero, and then those fields as varints.
	// Positive tags and requests are counted from the first, and the polls are left out, so that details that differ by
	// a Shift share their fields. The id of such details leads to an empty mask, the id of the fields, and the shift.
	data []byte
	// recent has, by a hash of their bytes, details that were packed lately.
	recent []recentDetails
	writer coder
	// decoded has, by a hash of the id, details that were unpacked lately.
	decoded [1 << 12]atomic.Pointer[decodedDetails]
}

// A Shift is what details gain in the numbers that many programs never repeat.
type Shift struct {
	Tag     Tag       // for each positive tag
	Request RequestID // for each request that is not null
	Polls   int64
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
	*c = coder{data: c.data[:0], shift: Shift{Polls: d.Polls}}
	c.details(d)
	if c.mask == 0 {
		return s.packShift(0, c.shift)
	}
	start := len(s.data)
	s.data = append(binary.AppendUvarint(s.data, c.mask), c.data...)
	return s.packShift(s.share(start, crc32.Checksum(s.data[start:], detailHashes)), c.shift)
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

func (s *detailStore) packShift(fields DetailsID, by Shift) DetailsID {
	if by == (Shift{}) {
		return fields
	}
	start, data, hash := len(s.data), append(s.data, 0), uint64(0)
	for _, n := range [...]uint64{uint64(fields), uint64(by.Tag), uint64(by.Request), uint64(by.Polls)} {
		data, hash = binary.AppendUvarint(data, n), (hash^hash>>32^n)*0x9e3779b97f4a7c15
	}
	s.data = data
	return s.share(start, uint32(hash>>32))
}

// unpackShift undoes packShift.
func (s *detailStore) unpackShift(id DetailsID) (fields DetailsID, by Shift) {
	if id == 0 || s.data[id] != 0 {
		return id, Shift{}
	}
	data := s.data[id+1:]
	next := func() (n uint64) {
		n, length := binary.Uvarint(data)
		data = data[length:]
		return n
	}
	return DetailsID(next()), Shift{Tag(next()), RequestID(next()), int64(next())}
}

// shift leaves alone what the details do not have.
func (s *detailStore) shift(id DetailsID, by Shift) DetailsID {
	fields, old := s.unpackShift(id)
	next := Shift{shifted(old.Tag, by.Tag), shifted(old.Request, by.Request), shifted(old.Polls, by.Polls)}
	if next == old {
		return id
	}
	return s.packShift(fields, next)
}

func shifted[T ~int32 | ~int64](v, by T) T {
	if v > 0 {
		return v + by
	}
	return v
}

var detailHashes = crc32.MakeTable(crc32.Castagnoli)

// seal gives up the room for more details.
func (s *detailStore) seal() { s.data, s.recent = bytes.Clone(s.data), nil }

func (s *detailStore) unpack(id DetailsID) *Details {
	slot := &s.decoded[uint32(id)*0x9e3779b1>>20]
	d := slot.Load()
	if d == nil || d.id != id {
		fields, shift := s.unpackShift(id)
		mask, n := binary.Uvarint(s.data[fields:])
		d = &decodedDetails{id: id}
		c := coder{reading: true, mask: mask, data: s.data[int(fields)+n:], shift: shift}
		c.details(&d.Details)
		d.Polls = shift.Polls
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
	shift   Shift // the first positive tag, the first request that is not null, and the polls
}

func (c *coder) details(d *Details) {
	list(c, &d.Requests, request)
	optional(c, &d.Outcome, number)
	list(c, &d.Statuses, status)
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
	optional(c, &d.Seconds, float)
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

func float(c *coder, v *float64) {
	bits := int64(math.Float64bits(*v))
	number(c, &bits)
	if c.reading {
		*v = math.Float64frombits(uint64(bits))
	}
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
	request(c, &s.Request)
	number(c, &s.Source)
	relative(c, &s.Tag, &c.shift.Tag)
	number(c, &s.Bytes)
	flag(c, &s.Cancelled)
}

func request(c *coder, id *RequestID) { relative(c, id, &c.shift.Request) }

// relative codes a positive value as twice its distance from the first, and any other as an odd number.
func relative[T ~int32](c *coder, v, first *T) {
	n := 2*int64(*v) + 1
	if *v > 0 {
		*first = cmp.Or(*first, *v)
		n = 2 * int64(*v-*first)
	}
	number(c, &n)
	switch {
	case !c.reading:
	case n&1 == 0:
		*v = *first + T(n>>1)
	default:
		*v = T(n >> 1)
	}
}

func badArgument(c *coder, b *BadArgument) {
	text(c, &b.Key)
	text(c, &b.Value)
}
