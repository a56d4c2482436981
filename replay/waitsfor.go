package replay

import (
	"slices"

	"rankstep/trace"
)

// WaitsFor lists the ranks that a stuck rank waits for, in rising order. In a collective, those are
// the members that have not entered it, and not the peers that its algorithm happens to have.
func (e *Engine) WaitsFor(s Stuck) []trace.Rank {
	peers, call := e.Blockers(s)
	if call.Index < 0 {
		return peers
	}
	peers = append(peers, e.MissingFrom(e.trace.CollectiveOf(call))...)
	slices.Sort(peers)
	return slices.Compact(peers)
}

// Blockers finds the collective call that a stuck rank waits in, whose index is -1 if there is none,
// and the peers of its other unmatched sends and receives.
func (e *Engine) Blockers(s Stuck) (peers []trace.Rank, call trace.Ref) {
	state := e.Rank(s.Action.Rank)
	if state.InCollective && !state.Closing {
		return nil, s.Action
	}
	call.Index = -1
	for request := range e.Requests(s.Action.Rank).All() {
		if !request.Awaited || request.Finished || request.Action.Index < 0 {
			continue
		}
		if call.Index < 0 && request.Stored && e.trace.Kind(request.Action).IsCollective() {
			call = request.Action
		}
		for side, m := range request.Messages {
			if m != nil && !m.Matched() && !m.InCollective() {
				peers = append(peers, m.Ends[side].Peer)
			}
		}
	}
	if call.Index < 0 {
		return s.For, call
	}
	return peers, call
}

// MissingFrom lists the members that have not entered a collective, in the order of its communicator.
func (e *Engine) MissingFrom(id trace.CollectiveID) (missing []trace.Rank) {
	for _, r := range e.trace.Comm(id.Comm).Members() {
		if e.trace.Entered(id.Sequence, e.tasks.At(taskOf(r)).action) <= id.N {
			missing = append(missing, r)
		}
	}
	return missing
}
