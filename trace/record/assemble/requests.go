package assemble

import (
	"math/bits"
	"strconv"

	"rankstep/trace"
)

// A request is one that the rank has made, and has not yet completed or freed.
type request struct {
	// id is NullRequest if no line makes the request, as for a generalised one, or if SimGrid has overlooked it.
	id                 trace.RequestID
	address            int64 // of the variable that got it
	persistent, active bool
	cancelling         bool
	collective         bool
	// mayBeNull is set where SimGrid may have put MPI_REQUEST_NULL in the program's variable. Its MPI_Testall frees the
	// requests that have finished even if it fails, and its waits lose a persistent request with MPI_PROC_NULL.
	mayBeNull bool
	wildcards wildcards

	queue          *requestQueue
	older, younger *request
	claimedIn      int64 // the number of the last look-up that found it
}

// A requestQueue has the requests with one handle. Open MPI and MPICH give the same to all that are complete at once.
type requestQueue struct {
	handle           int64
	oldest, youngest *request
	lastID           trace.RequestID // of the last that has left it
	// unclaimed is how far the look-up with this number has searched.
	searchedIn int64
	unclaimed  *request
}

// requests has those of one rank.
type requests struct {
	byHandle  map[int64]*requestQueue
	byAddress map[int64]*request // the youngest
	active    int                // how many are
	lookups   int64
	found     []*request
	spare     []*request
}

func (rs *requests) add(handle int64, r request) {
	q := rs.byHandle[handle]
	if q == nil {
		q = &requestQueue{handle: handle}
		rs.byHandle[handle] = q
	}
	var added *request
	if last := len(rs.spare) - 1; last >= 0 {
		added, rs.spare = rs.spare[last], rs.spare[:last]
	} else {
		added = new(request)
	}
	*added = r
	rs.setActive(added, !r.persistent)
	added.queue, added.older = q, q.youngest
	if q.youngest != nil {
		q.youngest.younger = added
	} else {
		q.oldest = added
	}
	q.youngest, rs.byAddress[r.address] = added, added
}

func (rs *requests) setActive(r *request, active bool) {
	switch {
	case active && !r.active:
		rs.active++
	case !active && r.active:
		rs.active--
	}
	r.active = active
}

func (rs *requests) remove(r *request) {
	rs.setActive(r, false)
	q := r.queue
	if r.older != nil {
		r.older.younger = r.younger
	} else {
		q.oldest = r.younger
	}
	if r.younger != nil {
		r.younger.older = r.older
	} else {
		q.youngest = r.older
	}
	if rs.byAddress[r.address] == r {
		delete(rs.byAddress, r.address)
	}
	q.lastID, r.queue, rs.spare = r.id, nil, append(rs.spare, r)
}

// find has the request for each handle of an array, or nil. Of several with one handle, it takes the one that was
// made into that place, and else the oldest. The list is good until the next call.
func (rs *requests) find(address, stride, null int64, handles []int64) []*request {
	rs.lookups++
	rs.found = rs.found[:0]
	for i, handle := range handles {
		r := rs.byAddress[address+int64(i)*stride]
		if r == nil || r.queue.handle != handle && !(r.mayBeNull && handle == null) {
			r = nil
		} else {
			r.claimedIn = rs.lookups
		}
		rs.found = append(rs.found, r)
	}
	for i, handle := range handles {
		if rs.found[i] == nil {
			rs.found[i] = rs.claimOldest(handle)
		}
	}
	return rs.found
}

func (rs *requests) claimOldest(handle int64) *request {
	q := rs.byHandle[handle]
	if q == nil {
		return nil
	}
	if q.searchedIn != rs.lookups {
		q.searchedIn, q.unclaimed = rs.lookups, q.oldest
	}
	for q.unclaimed != nil && q.unclaimed.claimedIn == rs.lookups {
		q.unclaimed = q.unclaimed.younger
	}
	if q.unclaimed != nil {
		q.unclaimed.claimedIn = rs.lookups
	}
	return q.unclaimed
}

// A namePool hands out the lowest name that is free, so that the lines of a loop repeat. Requests (r1, r2 and so on)
// have the odd ids, and messages (m1, m2) the even ones.
type namePool struct {
	first trace.RequestID
	used  []uint64
	full  int // the words before this one have no free bit
}

const (
	firstRequestID trace.RequestID = 1
	firstMessageID trace.RequestID = 2
)

func (p *namePool) take() trace.RequestID {
	for p.full < len(p.used) && ^p.used[p.full] == 0 {
		p.full++
	}
	if p.full == len(p.used) {
		p.used = append(p.used, 0)
	}
	bit := bits.TrailingZeros64(^p.used[p.full])
	p.used[p.full] |= 1 << bit
	return p.first + 2*trace.RequestID(64*p.full+bit)
}

func (p *namePool) release(id trace.RequestID) {
	if id != trace.NullRequest {
		n := int(id-p.first) / 2
		p.used[n/64] &^= 1 << (n % 64)
		p.full = min(p.full, n/64)
	}
}

// names is the write.Names of one rank.
type names struct {
	*objects
	requests []string // by id
}

// RequestName is the name of a request or a message.
func (ns *names) RequestName(id trace.RequestID) string {
	for n := len(ns.requests); n <= int(id); n++ {
		ns.requests = append(ns.requests, "mr"[n%2:n%2+1]+strconv.Itoa((n+1)/2))
	}
	return ns.requests[id]
}
