package history

import (
	"encoding/binary"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
)

// Pair is a sender and a receiver on one communicator.
type Pair struct {
	From, To trace.Rank
	Comm     trace.CommID
}

// Send is one message, as its send was posted.
type Send struct {
	Position replay.Position
	Bytes    datatype.Bytes
	// Pair is an index into the log's Pairs.
	Pair int
	// Collective is set for a message of a collective's algorithm.
	Collective bool
}

// PageLen is the number of sends in each page of a log but the last.
const PageLen = 512

// SendLog lists the messages of a replay in the order of their sends. Collectives can send
// many times more messages than a trace has actions, so each is kept as its difference from
// the one before.
type SendLog struct {
	mu    sync.Mutex
	pages []page
	pairs []Pair

	// open is the last page. The recorder fills it without the lock, and publishes how far in opened.
	open    [PageLen]Send
	opened  uint32
	scratch []byte
}

// page never changes, so a reader may keep its bytes without the lock.
type page struct {
	first replay.Position
	bytes []byte
}

// An encoded send begins with these flags, and above them the number of steps since the send before.
const (
	ofCollective = 1 << iota
	otherMove
	otherSize
	flagBits = iota
)

// add writes a send, and returns the value to store in opened so that readers see it.
func (l *SendLog) add(s Send) uint32 {
	if l.opened == PageLen {
		l.scratch = encode(l.scratch[:0], l.open[:])
		l.mu.Lock()
		l.pages, l.opened = append(l.pages, page{l.open[0].Position, slices.Clone(l.scratch)}), 0
		l.mu.Unlock()
	}
	l.open[l.opened] = s
	return l.opened + 1
}

func encode(b []byte, sends []Send) []byte {
	var last Send
	for _, s := range sends {
		head := uint64(s.Position.Step-last.Position.Step) << flagBits
		if s.Collective {
			head |= ofCollective
		}
		if s.Position.Move != last.Position.Move {
			head |= otherMove
		}
		if s.Bytes != last.Bytes {
			head |= otherSize
		}
		b = binary.AppendVarint(binary.AppendUvarint(b, head), int64(s.Pair-last.Pair))
		if head&otherMove != 0 {
			b = binary.AppendVarint(b, s.Position.Move-last.Position.Move)
		}
		if head&otherSize != 0 {
			b = binary.AppendVarint(b, int64(s.Bytes-last.Bytes))
		}
		last = s
	}
	return b
}

func decode(sends []Send, b []byte) []Send {
	difference := func() int64 {
		v, size := binary.Varint(b)
		b = b[size:]
		return v
	}
	for s := (Send{}); len(b) > 0; sends = append(sends, s) {
		head, size := binary.Uvarint(b)
		b = b[size:]
		s.Position.Step += replay.Step(head >> flagBits)
		s.Pair, s.Collective = s.Pair+int(difference()), head&ofCollective != 0
		if head&otherMove != 0 {
			s.Position.Move += difference()
		}
		if head&otherSize != 0 {
			s.Bytes += datatype.Bytes(difference())
		}
	}
	return sends
}

// pairNumbers finds the index of a pair in a log. A rank mostly sends to its peers in the same
// order as before, so the pair that followed its last one is tried before the map.
type pairNumbers struct {
	known map[Pair]int32
	last  []int32 // by sender
	next  []int32 // by pair
}

func newPairNumbers(ranks int) pairNumbers {
	return pairNumbers{known: map[Pair]int32{}, last: slices.Repeat([]int32{-1}, ranks)}
}

func (n *pairNumbers) number(p Pair, log *SendLog) int {
	last := &n.last[p.From]
	if *last >= 0 && log.pairs[n.next[*last]] == p {
		*last = n.next[*last]
		return int(*last)
	}
	number, known := n.known[p]
	if !known {
		number = int32(len(n.next))
		n.known[p], n.next = number, append(n.next, number)
		log.mu.Lock()
		log.pairs = append(log.pairs, p)
		log.mu.Unlock()
	}
	if *last >= 0 {
		n.next[*last] = number
	}
	*last = number
	return int(number)
}

// Pairs lists the pairs of ranks in the order of their first message. It must not be changed.
func (l *SendLog) Pairs() []Pair {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pairs
}

// Count is the number of sends posted at or before a position.
func (l *SendLog) Count(at replay.Position) int {
	l.mu.Lock()
	n := len(l.pages)
	if atomic.LoadUint32(&l.opened) == 0 || at.Before(l.open[0].Position) {
		n = sort.Search(n, func(i int) bool { return at.Before(l.pages[i].first) }) - 1
	}
	l.mu.Unlock()
	if n < 0 {
		return 0
	}
	sends := l.Page(n, make([]Send, 0, PageLen))
	return n*PageLen + sort.Search(len(sends), func(i int) bool { return at.Before(sends[i].Position) })
}

// Page appends the sends from number n × PageLen on, as far as that page has them.
func (l *SendLog) Page(n int, sends []Send) []Send {
	l.mu.Lock()
	if n == len(l.pages) {
		defer l.mu.Unlock()
		return append(sends, l.open[:atomic.LoadUint32(&l.opened)]...)
	}
	b := l.pages[n].bytes
	l.mu.Unlock()
	return decode(sends, b)
}
