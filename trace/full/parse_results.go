package full

import (
	"math"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
)

var unobserved = trace.Status{Source: trace.AnySource, Tag: trace.AnyTag, Bytes: -1}

// readResults reads the keys after =>.
func (p *parser) readResults() {
	d, given := &p.details, p.given&resultKeys&^(1<<resultModified)
	p.readModified()
	if p.action.Kind.IsConstructor() {
		p.readNew()
	}
	if given == 0 {
		return
	}
	if given.has(resultError) {
		d.Error = string(p.name("error", p.values[resultError]))
	}
	if given == 1<<resultSeconds {
		p.refuse(given, "it only beside another result, such as done=no")
	} else if given.has(resultError) {
		p.refuse(given&(1<<resultSeconds), "no such result of a call that failed")
	} else if given.has(resultSeconds) {
		d.Seconds = p.amount("seconds", p.values[resultSeconds])
	}
	const ofSuccess = statusKeys | 1<<resultReq | 1<<resultCancelled
	switch done := string(p.values[resultDone]); {
	case given.has(resultStuck):
		d.Outcome = trace.Stuck
		p.refuse(given&^(1<<resultStuck|1<<resultNew|1<<resultError), "no such result of a call that is stuck")
	case given.has(resultDone) && done != "yes" && p.action.Kind.IsCompletion() && !p.action.Kind.IsTest():
		p.failKey(resultDone, "yes", "A wait that never returned is written => stuck.")
	case given.has(resultDone) && done == "no":
		d.Outcome, d.Polls = trace.NotDone, 1
		p.refuse(given&ofSuccess, "no such result beside done=no")
		if given.has(resultPolls) {
			d.Polls = p.number("polls", p.values[resultPolls], 1, math.MaxInt64)
		}
	case given.has(resultDone) && done != "yes":
		p.failKey(resultDone, "yes or no", "")
	default:
		d.Outcome = trace.Done
		p.refuse(given&(1<<resultPolls), "it only beside done=no")
		if p.action.Kind.IsCompletion() {
			p.readCompleted()
		} else if given&statusKeys != 0 {
			d.Statuses = append(d.Statuses, unobserved)
			p.readStatuses()
		}
	}
}

func (p *parser) refuse(keys keySet, expected string) {
	if keys != 0 {
		k := keys.first()
		p.fail("result", expected, []byte(k.String()), "")
	}
}

func (p *parser) readNew() {
	d := &p.details
	switch word := string(p.values[resultNew]); {
	case !p.given.has(resultNew):
		if p.given&(1<<resultStuck|1<<resultError) == 0 && len(d.Bad) == 0 {
			p.fail("new", "=> new=NAME or => new=null", nil, "A constructor says which communicator the rank got.")
		}
	case word == "world" || word == "self":
		p.failKey(resultNew, "a declared communicator, or null", "")
	case word != "null":
		d.New = p.ownComm(resultNew)
	}
	if k := p.action.Kind; k != trace.CommCreateGroup && k != trace.IntercommCreate || p.badComm {
		return
	}
	if d.New != trace.World {
		p.setComm(d.New)
	} else {
		p.ownRank = true
		p.setComm(p.self(p.rank)) // it involves no other rank that the trace knows of
	}
}

// readCompleted lists the requests that a wait or test completed, with what it observed of them.
func (p *parser) readCompleted() {
	d, kind := &p.details, p.action.Kind
	add := func(id trace.RequestID) {
		d.Statuses = append(d.Statuses, unobserved)
		d.Statuses[len(d.Statuses)-1].Request = id
	}
	switch onlyError := p.given&resultKeys == 1<<resultError; {
	case !p.given.has(keyReq):
		if !onlyError {
			p.fail("req", "req=NAME", nil, "A wait or test that has results names its requests.")
		}
	case p.given.has(resultReq):
		for _, id := range p.among(resultReq, d.Requests, "requests that the line names before =>") {
			add(id)
		}
		if len(d.Statuses) > 1 && (kind == trace.WaitAny || kind == trace.Testany) {
			p.failKey(resultReq, "one name", "")
		}
	case picksRequests(kind) && len(d.Requests) > 1:
		if !onlyError {
			p.fail("req", "=> req=NAME", nil, "The results say which requests were completed.")
		}
	default:
		for _, id := range d.Requests {
			add(id)
		}
	}
	p.readStatuses()
	d.Statuses = slices.DeleteFunc(d.Statuses, func(s trace.Status) bool { return s.Request == trace.NullRequest })
	if p.given.has(resultCancelled) {
		p.readCancelled()
	}
}

// among reads a list of requests, each of which must be null or one of the candidates, and be there once.
func (p *parser) among(k key, candidates []trace.RequestID, expected string) (ids []trace.RequestID) {
	left := slices.Sorted(slices.Values(candidates))
	taken := make([]bool, len(left))
	for _, item := range p.items(k) {
		id := p.request(k, item)
		if i, found := slices.BinarySearch(left, id); found && !taken[i] {
			taken[i] = true
		} else if string(item) != "null" {
			p.fail(k.String(), expected+", each once", item, "")
		}
		ids = append(ids, id)
	}
	return ids
}

func (p *parser) readCancelled() {
	statuses := p.details.Statuses
	completed := make([]trace.RequestID, len(statuses))
	for i, s := range statuses {
		completed[i] = s.Request
	}
	cancelled := completed
	if len(p.values[resultCancelled]) > 0 {
		cancelled = p.among(resultCancelled, completed, "requests that the line completes")
	} else if len(completed) != 1 {
		p.fail("cancelled", "cancelled=NAMES, unless the line completes one request", []byte("cancelled"), "")
	}
	slices.Sort(cancelled)
	for i := range statuses {
		_, statuses[i].Cancelled = slices.BinarySearch(cancelled, statuses[i].Request)
	}
}

// readStatuses fills the statuses from the lists of senders, tags and sizes.
func (p *parser) readStatuses() {
	statuses := p.details.Statuses
	for k := range (p.given & statusKeys).all() {
		for i, item := range p.itemsFor(k, len(statuses), "request or message") {
			switch s := &statuses[i]; {
			case string(item) == "-":
			case k == resultFrom:
				s.Source = p.peer("from", item)
			case k == resultTag:
				s.Tag = p.tag("tag", item)
			default:
				s.Bytes = datatype.Bytes(p.number("bytes", item, 0, trace.MaxBytes))
			}
		}
	}
}
