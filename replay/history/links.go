package history

import (
	"math/bits"
	"sync/atomic"

	"rankstep/trace"
)

// fields is a set of the optional fields of a slot, with a bit for each 32-bit word that they take.
type fields uint8

const (
	// These two are set before the slot is known to have ended.
	endingField    fields = 0b11 << 0
	reductionField fields = 0b11 << 2 // when a collective began its flops

	// These name other slots, and may be set long after this one has ended.
	receiveField   fields = 1 << 4 // what took the message that it sends
	sendField      fields = 1 << 5 // what sent the message that it takes
	completerField fields = 1 << 6
	requestField   fields = 1 << 7
)

// partnerFields is indexed by replay.Side.
var partnerFields = [...]fields{receiveField, sendField}

// fieldsOf is the fields that an action of some kind needs. Only a computation or sleep needs none.
func fieldsOf(k trace.Kind) (f fields) {
	switch {
	case k == trace.Compute || k == trace.Sleep:
		return 0
	case k.PostsRequest() || k.IsOneSided():
		f = completerField // it never blocks
	case k.IsCompletion():
		f = endingField | requestField
	case k.IsCollective():
		f = endingField | reductionField
	default:
		f = endingField
	}
	switch k {
	case trace.Send, trace.Ssend, trace.Bsend, trace.Isend, trace.Issend, trace.Ibsend:
		f |= receiveField
	case trace.Recv, trace.Irecv:
		f |= sendField
	case trace.SendRecv, trace.IsendRecv, trace.Start:
		f |= receiveField | sendField
	}
	return f
}

// links holds the fields of all slots without gaps. The offset of a word is the number of bits
// that are set before its own.
type links struct {
	blocks []block
	words  []uint32
}

// block has the fields of blockSlots slots, the first in its lowest byte.
type block struct {
	fields uint64
	before int // words
}

const blockSlots = 8

// newLinks lays out the slots of a trace, given each rank's first.
func newLinks(tr *trace.Trace, first []slot) links {
	var byKind [trace.Kinds]fields
	for k := range byKind {
		byKind[k] = fieldsOf(trace.Kind(k))
	}
	blocks := make([]block, first[tr.Ranks()]/blockSlots+1)
	give := func(s slot, f fields) { blocks[s/blockSlots].fields |= uint64(f) << (s % blockSlots * 8) }
	for r := range trace.Rank(tr.Ranks()) {
		for i := range tr.Len(r) {
			give(first[r]+slot(i), byKind[tr.Kind(trace.Ref{Rank: r, Index: i})])
		}
		give(first[r]+slot(tr.Len(r)), endingField) // the closing
	}
	words := 0
	for i := range blocks {
		blocks[i].before = words
		words += bits.OnesCount64(blocks[i].fields)
	}
	return links{blocks, make([]uint32, words)}
}

func (l *links) fields(s slot) fields {
	return fields(l.blocks[s/blockSlots].fields >> (s % blockSlots * 8))
}

func (l *links) has(s slot, f fields) bool { return l.fields(s)&f != 0 }

// offset is the index in words of a field that the slot has.
func (l *links) offset(s slot, f fields) int {
	block, own := &l.blocks[s/blockSlots], uint64(f&-f)<<(s%blockSlots*8)
	return block.before + bits.OnesCount64(block.fields&(own-1))
}

// other is the slot that a field names, or noSlot.
func (l *links) other(s slot, f fields) slot {
	if !l.has(s, f) {
		return noSlot
	}
	return slot(atomic.LoadUint32(&l.words[l.offset(s, f)]))
}

// wideField is a field of two words, which the slot must have.
func (l *links) wideField(s slot, f fields) uint64 {
	at := l.offset(s, f)
	return uint64(l.words[at]) | uint64(l.words[at+1])<<32
}

func (l *links) setWideField(s slot, f fields, value uint64) {
	at := l.offset(s, f)
	l.words[at], l.words[at+1] = uint32(value), uint32(value>>32)
}

// ending is what an action that has ended depended on: two slots and a wait state. It is 0 if the
// action never blocked.
type ending uint64

const slotBits = 31 // enough for trace.MaxActions and the slots of trace.MaxRanks

func newEnding(awaited, cause slot, state WaitState) ending {
	return ending(awaited) | ending(cause)<<slotBits | ending(state)<<(2*slotBits)
}

// awaited is the action whose start ended the waiting, if there was any.
func (e ending) awaited() slot    { return slot(e & (1<<slotBits - 1)) }
func (e ending) cause() slot      { return (e >> slotBits).awaited() }
func (e ending) state() WaitState { return WaitState(e >> (2 * slotBits)) }

func (l *links) ending(s slot) ending {
	if !l.has(s, endingField) {
		return 0
	}
	return ending(l.wideField(s, endingField))
}
