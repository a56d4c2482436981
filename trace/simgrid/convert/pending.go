package convert

import (
	"slices"

	"rankstep/trace"
)

// posted is a request as the Writer follows it.
type posted struct {
	key      trace.Key
	written  []trace.Key // the keys of the requests that stand for it in the output
	order    int
	reserved bool
	done     bool
}

// pending holds the requests of one rank that no line has certainly completed.
type pending struct {
	all        []*posted // in order; completed ones are dropped from the end
	unreserved []*posted
	byKey      map[trace.Key][]*posted
	count      int // of those not done
	reserved   int
	posts      int
	// taken is how many of the unreserved ones some line has completed without naming them.
	taken int
	// uncertain says that it is not known which of the unreserved ones are still pending.
	uncertain bool
}

func newPending() *pending { return &pending{byKey: map[trace.Key][]*posted{}} }

func (p *pending) add(key trace.Key, flags trace.Flags, written ...trace.Key) *posted {
	request := &posted{key: key, written: written, order: p.posts, reserved: flags&trace.Reserved != 0}
	p.posts++
	p.count++
	p.all, p.byKey[key] = append(p.all, request), append(p.byKey[key], request)
	if request.reserved {
		p.reserved++
	} else {
		p.unreserved = append(p.unreserved, request)
	}
	return request
}

func isDone(p *posted) bool { return p.done }

// trim drops completed requests from both ends of a list.
func trim(list []*posted) []*posted {
	for len(list) > 0 && list[0].done {
		list = list[1:]
	}
	for len(list) > 0 && list[len(list)-1].done {
		list = list[:len(list)-1]
	}
	return list
}

func (p *pending) has(key trace.Key) bool { return len(p.byKey[key]) > 0 }

// find is the request that a wait or test with this key takes, or nil.
func (p *pending) find(key trace.Key, newest bool) *posted {
	list := p.byKey[key]
	switch {
	case len(list) == 0:
		return nil
	case newest:
		return list[len(list)-1]
	case p.reserved > 0 && p.uncertain:
		if i := slices.IndexFunc(list, func(r *posted) bool { return r.reserved && !r.done }); i >= 0 {
			return list[i]
		}
	}
	return list[0]
}

func (p *pending) complete(request *posted) {
	request.done = true
	p.count--
	if request.reserved {
		p.reserved--
	}
	p.all, p.unreserved = trim(p.all), trim(p.unreserved)
	if list := trim(p.byKey[request.key]); len(list) > 0 {
		p.byKey[request.key] = list
	} else {
		delete(p.byKey, request.key)
	}
}

// candidates are the requests that a line without a key may complete.
func (p *pending) candidates() []*posted {
	p.unreserved = slices.DeleteFunc(p.unreserved, isDone)
	return p.unreserved
}

// unreservedLines counts the candidates as the output has them.
func (p *pending) unreservedLines() (n int) {
	for _, request := range p.candidates() {
		n += len(request.written)
	}
	return n - p.taken
}

func (p *pending) completeCandidates() {
	for _, request := range p.candidates() {
		if !request.done {
			p.complete(request)
		}
	}
	p.taken, p.uncertain = 0, false
}

// completeSome notes a line that completes n of the candidates or, if n is 0, any number of them.
func (p *pending) completeSome(n int) {
	p.taken, p.uncertain = p.taken+n, true
	if p.taken >= p.count-p.reserved {
		p.completeCandidates()
	}
}

func (p *pending) isNewest(request *posted) bool { return p.all[len(p.all)-1] == request }

// since lists the requests from this one to the newest, completed ones among them.
func (p *pending) since(request *posted) []*posted {
	i, _ := slices.BinarySearchFunc(p.all, request.order, func(r *posted, order int) int { return r.order - order })
	return p.all[i:]
}

// newestReserved is the order of the newest pending request that is Reserved.
func (p *pending) newestReserved() int {
	for _, request := range slices.Backward(p.all) {
		if request.reserved && !request.done {
			return request.order
		}
	}
	return -1
}
