package infer

import "rankstep/trace"

// A requestQueue holds the pending requests that share a key.
type requestQueue struct {
	earlier []requestID // from earlier segments, the newest last
	current []requestID // from the present segment, the oldest at head
	head    int
	waited  []waited // the requests that waits have taken since the queue was last empty
}

type waited struct{ post, at trace.Index }

func (p *pairer) enqueue(key trace.Key, id requestID) {
	q := p.queues[key]
	if q == nil {
		if n := len(p.spare); n > 0 {
			q, p.spare = p.spare[n-1], p.spare[:n-1]
		} else {
			q = &requestQueue{}
		}
		p.queues[key] = q
	}
	p.compact(q)
	q.current = append(q.current, id)
}

func (p *pairer) isPending(id requestID) bool {
	return id >= p.firstPending && !p.requests.At(id).completed
}

// compact moves the requests of past segments to where they belong, and drops completed ones from both ends.
func (p *pairer) compact(q *requestQueue) {
	for q.head < len(q.current) && !p.isPending(q.current[q.head]) {
		q.head++
	}
	if q.head == len(q.current) || p.requests.At(q.current[q.head]).segment < p.segments.Len-1 {
		q.earlier = append(q.earlier, q.current[q.head:]...)
		q.current, q.head = q.current[:0], 0
	}
	q.earlier = p.dropCompleted(q.earlier)
}

func (p *pairer) dropCompleted(stack []requestID) []requestID {
	for len(stack) > 0 && !p.isPending(stack[len(stack)-1]) {
		stack = stack[:len(stack)-1]
	}
	return stack
}

// find is the request that a line with this key names: the oldest of the present
// segment, or else the newest that an earlier one left.
func (p *pairer) find(key trace.Key) (requestID, bool) { return p.next(p.queues[key]) }

// next is find for the queue of a key, which may be nil.
func (p *pairer) next(q *requestQueue) (requestID, bool) {
	if q == nil {
		return 0, false
	}
	p.compact(q)
	if q.head < len(q.current) {
		return q.current[q.head], true
	}
	if n := len(q.earlier); n > 0 {
		return q.earlier[n-1], true
	}
	return 0, false
}

// keptQueues is how many queues may exist before empty ones are removed. Most programs use the same few keys again.
const keptQueues = 1024

// afterNaming updates a key's queue once the line at the given index has named one of its requests.
func (p *pairer) afterNaming(key trace.Key, q *requestQueue, r *request, at trace.Index) {
	_, othersLeft := p.next(q)
	if r.isReserved {
		// A wait prefers Reserved requests. So those that waits took while this one was
		// pending must be Reserved too, or it would be taken in their place.
		for n := len(q.waited); n > 0 && q.waited[n-1].at > r.index; n-- {
			p.t.Flag(trace.Ref{Rank: p.rank, Index: q.waited[n-1].post}, trace.Reserved)
			q.waited = q.waited[:n-1]
		}
	} else if r.completed {
		q.waited = append(q.waited, waited{r.index, at})
	}
	if othersLeft {
		return
	}
	q.waited = q.waited[:0]
	if len(p.queues) > keptQueues {
		p.spare = append(p.spare, q)
		delete(p.queues, key)
	}
}

// noteNamedKeys fills a filter, so that the many requests that no line names need not be queued.
func (p *pairer) noteNamedKeys() {
	if !p.namesExist {
		return
	}
	p.named.Empty()
	p.named.Set(p.t.Len(p.rank)/8, 0)
	for _, a := range p.t.Each(p.rank, func(k trace.Kind) bool { return k == trace.Wait || k == trace.Test }) {
		word, bit := p.namedBit(a.Key)
		*word |= bit
	}
	p.hasBareLines = p.mayBeNamed(trace.Unnamed)
}

func (p *pairer) namedBit(key trace.Key) (word *uint64, bit uint64) {
	hash := asRecorded(key).Hash()
	return p.named.At(trace.Index(hash >> 32 * uint64(p.named.Len) >> 32)), 1 << (hash & 63)
}

func (p *pairer) mayBeNamed(key trace.Key) bool {
	word, bit := p.namedBit(key)
	return *word&bit != 0
}
