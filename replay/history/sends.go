package history

import (
	"encoding/binary"
	"sort"
	"sync"

	"rankstep/datatype"
	"rankstep/replay"
	"rankstep/trace"
)

// Pair is a sender and a receiver.
type Pair struct{ From, To trace.Rank }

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

	numbers map[Pair]int32
	last    Send
	inPage  int
}

// page only ever grows, so a reader may keep its bytes without the lock.
type page struct {
	first replay.Position
	bytes []byte
}

func (l *SendLog) add(at replay.Position, m *replay.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := Send{at, m.Bytes(), l.number(Pair{m.Send().Action.Rank, m.Send().Peer}), m.InCollective()}
	if l.inPage%PageLen == 0 {
		next := page{first: at}
		if n := len(l.pages); n > 0 {
			// The full page moves to memory that just fits, and the next one expects as much.
			full := &l.pages[n-1]
			full.bytes = append([]byte(nil), full.bytes...)
			next.bytes = make([]byte, 0, len(full.bytes)+PageLen)
		}
		l.pages, l.last, l.inPage = append(l.pages, next), Send{}, 0
	}
	p := &l.pages[len(l.pages)-1]
	pair := int64(s.Pair-l.last.Pair) << 1
	if s.Collective {
		pair |= 1
	}
	b := binary.AppendVarint(p.bytes, int64(at.Step-l.last.Position.Step))
	b = binary.AppendVarint(b, at.Move-l.last.Position.Move)
	b = binary.AppendVarint(b, int64(s.Bytes-l.last.Bytes))
	p.bytes, l.last = binary.AppendVarint(b, pair), s
	l.inPage++
}

func (l *SendLog) number(p Pair) int {
	number, known := l.numbers[p]
	if !known {
		number = int32(len(l.pairs))
		l.numbers[p], l.pairs = number, append(l.pairs, p)
	}
	return int(number)
}

// Pairs lists those that have exchanged a message, in order of their first. It must not be changed.
func (l *SendLog) Pairs() []Pair {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pairs
}

// Count is the number of sends posted at or before a position.
func (l *SendLog) Count(at replay.Position) int {
	l.mu.Lock()
	n := sort.Search(len(l.pages), func(i int) bool { return at.Before(l.pages[i].first) })
	l.mu.Unlock()
	if n == 0 {
		return 0
	}
	sends := l.Page(n-1, make([]Send, 0, PageLen))
	return (n-1)*PageLen + sort.Search(len(sends), func(i int) bool { return at.Before(sends[i].Position) })
}

// Page appends the sends from number n × PageLen on, as far as that page has them.
func (l *SendLog) Page(n int, sends []Send) []Send {
	l.mu.Lock()
	b := l.pages[n].bytes
	l.mu.Unlock()
	next := func() int64 {
		v, size := binary.Varint(b)
		b = b[size:]
		return v
	}
	for s := (Send{}); len(b) > 0; sends = append(sends, s) {
		s.Position.Step += replay.Step(next())
		s.Position.Move += next()
		s.Bytes += datatype.Bytes(next())
		pair := next()
		s.Pair, s.Collective = s.Pair+int(pair>>1), pair&1 != 0
	}
	return sends
}
