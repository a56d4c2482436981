package trace

import (
	"math"
	"sync"

	"rankstep/datatype"
)

// An entry is all that a trace keeps for one action. The word is split so that it takes 12 bytes.
type entry struct{ low, high, line uint32 }

func newEntry(w Word, line uint32) entry { return entry{uint32(w), uint32(w >> 32), line} }

func (e *entry) word() Word { return Word(e.high)<<32 | Word(e.low) }

// A Word is an action in 64 bits. With the top bit clear it is the flops of a compute,
// as a float64. Otherwise it holds a form (4 bits), the flags (4 bits) and a payload of
// 55 bits: the fields themselves where they fit, or else a place in the pool.
type Word uint64

type form uint8

const (
	formPooled form = iota
	formPatched
	formSend // type, packing, peer, tag, count: down to formIrecv
	formSsend
	formBsend
	formIsend
	formIssend
	formIbsend
	formRecv
	formIrecv
	formSendRecv // type, destination, source, count
	formWait     // source, destination, tag: also formTest
	formTest
	formSleep // picoseconds

	// Lines that are not actions. They never reach a trace.
	formLocation // index of the source position
	formBad
)

const (
	formShift   = 59
	flagsShift  = 55
	typeShift   = 49
	packShift   = 46
	payloadMask = 1<<flagsShift - 1
	picoseconds = 1e12
)

var formKinds = [16]Kind{
	formSend: Send, formSsend: Ssend, formBsend: Bsend, formIsend: Isend, formIssend: Issend,
	formIbsend: Ibsend, formRecv: Recv, formIrecv: Irecv, formSendRecv: SendRecv,
	formWait: Wait, formTest: Test, formSleep: Sleep,
}

var kindForms = func() (forms [Kinds]form) {
	for f := formSend; f <= formSleep; f++ {
		forms[formKinds[f]] = f
	}
	return forms
}()

// packings are the ways to share 46 bits among peer, tag and count, which gets the rest.
var packings = [8]struct{ peer, tag uint8 }{
	{14, 11}, {14, 4}, {14, 16}, {14, 22}, {8, 10}, {8, 16}, {8, 22}, {20, 8},
}

func newWord(f form, flags Flags, payload uint64) Word {
	return 1<<63 | Word(f)<<formShift | Word(flags)<<flagsShift | Word(payload)
}

func (w Word) isCompute() bool { return w>>63 == 0 }
func (w Word) form() form      { return form(w >> formShift & 15) }
func (w Word) flags() Flags    { return Flags(w >> flagsShift & 15) }
func (w Word) payload() uint64 { return uint64(w & payloadMask) }

// Kind is the kind of the action in a word.
func (w Word) Kind() Kind {
	switch {
	case w.isCompute():
		return Compute
	case w.form() <= formPatched:
		return Kind(w.payload() >> kindShift)
	}
	return formKinds[w.form()]
}

// fits reports whether v is not negative and takes at most n bits.
func fits[T ~int32 | ~int64](v T, n uint8) bool { return uint64(v)>>(n&63) == 0 }

// bitsOf is the n bits of v from position from upwards.
func bitsOf(v uint64, from, n uint8) uint64 { return v >> (from & 63) & (1<<(n&63) - 1) }

// Units has the size of one counted item of each type in a trace, by the type's id plus one.
type Units [64]datatype.Bytes

// Of is the size of one item that a line counts with this type.
func (u *Units) Of(id datatype.ID) datatype.Bytes { return u[(id+1)&63] }

// A codec turns actions into words and back.
type codec struct {
	units Units
	pool  column[Action]
}

// A packer is a codec with what it needs to add to its pool.
type packer struct {
	*codec
	mu     sync.Mutex
	pooled map[uint64]Index // by hash
}

// pack may be called by several goroutines at once, but not beside unpack.
func (c *packer) pack(a *Action) Word {
	if a.Kind == Compute { // it has no room for flags; the marks of the assumptions tell all the same
		return PackCompute(a.Amount)
	}
	f := kindForms[a.Kind]
	if payload, ok := c.inline(f, a); ok && a.Send.Declared == nil && a.Recv.Declared == nil {
		return newWord(f, a.Flags, payload)
	}
	return c.toPool(*a)
}

func (c *codec) inline(f form, a *Action) (payload uint64, ok bool) {
	switch f {
	case formPooled:
		return 0, false
	case formSleep:
		ps := math.Round(a.Amount * picoseconds)
		return uint64(ps), ps < 1<<53 && ps/picoseconds == a.Amount
	case formWait, formTest:
		return inlineKey(a.Key)
	case formSendRecv:
		s, r := &a.Send, &a.Recv
		ok = s.Tag == 0 && r.Tag == 0 && s.Count == r.Count && s.Type == r.Type &&
			s.Unit == r.Unit && s.Unit == c.units.Of(s.Type) &&
			fits(s.Peer, 14) && fits(r.Peer, 14) && fits(s.Count, 21)
		return uint64(s.Type+1)<<typeShift | uint64(s.Peer)<<35 | uint64(r.Peer)<<21 | uint64(s.Count), ok
	}
	s := &a.Send
	if f >= formRecv {
		s = &a.Recv
	}
	if s.Unit != c.units.Of(s.Type) {
		return 0, false
	}
	return inlineMessage(s.Peer, s.Tag, s.Count, s.Type)
}

// Unreadable is the word of a line that cannot be read. It ends the actions of its rank.
const Unreadable = 1<<63 | Word(formBad)<<formShift

// PackCompute is Builder.Pack for a compute. Like PackMessage and PackWait, it spares a lexer the making of an Action.
func PackCompute(flops float64) Word { return Word(math.Float64bits(flops)) }

// PackMessage packs a plain send or receive, blocking or not, if its numbers fit in a word.
func PackMessage(k Kind, peer Rank, tag Tag, count int64, id datatype.ID) (w Word, ok bool) {
	payload, ok := inlineMessage(peer, tag, count, id)
	return newWord(kindForms[k], 0, payload), ok
}

// PackWait packs a wait or a test, if its key fits in a word.
func PackWait(k Kind, key Key) (w Word, ok bool) {
	payload, ok := inlineKey(key)
	return newWord(kindForms[k], 0, payload), ok
}

// With adds flags to a word that is not a compute.
func (w Word) With(flags Flags) Word { return w | Word(flags)<<flagsShift }

func inlineKey(k Key) (payload uint64, ok bool) {
	return uint64(k.Src)<<39 | uint64(k.Dst)<<23 | uint64(k.Tag), fits(k.Src, 16) && fits(k.Dst, 16) && fits(k.Tag, 23)
}

func inlineMessage(peer Rank, tag Tag, count int64, id datatype.ID) (payload uint64, ok bool) {
	for i, p := range &packings {
		if fits(tag, p.tag) && fits(count, packShift-p.peer-p.tag) && fits(peer, p.peer) {
			fields := uint64(count)<<((p.peer+p.tag)&63) | uint64(tag)<<(p.peer&63) | uint64(peer)
			return uint64(id+1)<<typeShift | uint64(i)<<packShift | fields, true
		}
	}
	return 0, false
}

// unpack sets every field of a.
func (c *codec) unpack(w Word, rank Rank, a *Action) {
	if w.isCompute() {
		a.Reset(Compute, rank)
		a.Amount = math.Float64frombits(uint64(w))
		return
	}
	f, p := w.form(), w.payload()
	if f <= formPatched {
		c.unpool(w, rank, a)
		return
	}
	a.Reset(formKinds[f], rank)
	a.Flags = w.flags()
	switch {
	case f <= formIbsend:
		c.unpackMessage(p, &a.Send)
		if f >= formIsend {
			a.Key = sentKey(rank, &a.Send)
		}
	case f <= formIrecv:
		c.unpackMessage(p, &a.Recv)
		if f == formIrecv {
			a.Key = receivedKey(rank, &a.Recv)
		}
	case f == formSendRecv:
		id := typeIn(p)
		a.Send.Peer, a.Recv.Peer = Rank(bitsOf(p, 35, 14)), Rank(bitsOf(p, 21, 14))
		a.Send.Count, a.Send.Type, a.Send.Unit = int64(bitsOf(p, 0, 21)), id, c.units.Of(id)
		a.Recv.Count, a.Recv.Type, a.Recv.Unit = a.Send.Count, id, a.Send.Unit
	case f == formSleep:
		a.Amount = float64(p) / picoseconds
	default:
		a.Key = Key{Rank(p >> 39), Rank(bitsOf(p, 23, 16)), Tag(bitsOf(p, 0, 23))}
	}
}

func typeIn(payload uint64) datatype.ID { return datatype.ID(payload>>typeShift) - 1 }

func (c *codec) unpackMessage(p uint64, s *Side) {
	width := packings[p>>packShift&7]
	s.Peer, s.Tag = Rank(bitsOf(p, 0, width.peer)), Tag(bitsOf(p, width.peer, width.tag))
	s.Count = int64(bitsOf(p, 0, packShift) >> ((width.peer + width.tag) & 63))
	s.Type, s.Unit = typeIn(p), c.units.Of(typeIn(p))
}

func (c *codec) unpool(w Word, rank Rank, a *Action) {
	if p := w.payload(); w.form() == formPooled {
		*a = *c.pool.At(Index(uint32(p)))
	} else {
		*a = *c.pool.At(Index(uint16(p >> patchBits)))
		a.applyPatch(uint32(p))
	}
	a.Flags, a.Self = w.flags(), rank
	if a.Kind.PostsRequest() {
		a.Key = a.PostedKey(rank)
	}
}
