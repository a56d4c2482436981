package view

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/rankset"
	"rankstep/trace/table"
	"rankstep/trace/wording"
)

// failure is the narration of a replay that cannot go on.
func (b *Builder) failure(f *replay.Failure) string {
	if f.Reason == replay.Deadlock {
		return b.standstill(f.Stuck)
	}
	text := fmt.Sprintf("%v: %s", f.Reason, wording.Printable(f.Error()))
	return capital(strings.TrimSuffix(text, ".")) + "."
}

// mostNarrated is how many stuck ranks the narration names.
const mostNarrated = 4

// standstill says who waits for whom. It names no cause, since the waits look the same whether that is
// a deadlock, a missing send or a skipped collective. The checker tells these apart.
func (b *Builder) standstill(stuck []replay.Stuck) string {
	var waits []string
	for _, s := range stuck[:min(len(stuck), mostNarrated)] {
		waits = append(waits, fmt.Sprintf("rank %d %s", s.Action.Rank, b.waitClause(s)))
	}
	if more := len(stuck) - mostNarrated; more > 0 {
		waits = append(waits, fmt.Sprintf("and %s more", wording.Count(more)))
	}
	text := fmt.Sprintf("No rank can go on: %s.", strings.Join(waits, "; "))
	if finished := b.awaitedInVain(stuck); len(finished) > 0 {
		text += fmt.Sprintf(" Nothing more will come from %s, whose trace has ended.", rankset.Named(finished...))
	}
	return text
}

// awaitedInVain lists the finished ranks that a stuck one waits for, in rising order.
func (b *Builder) awaitedInVain(stuck []replay.Stuck) []trace.Rank {
	var awaited []trace.Rank
	seen := map[trace.CollectiveID]bool{} // so that the time is not quadratic in the members
	for _, s := range stuck {
		peers, call := b.blockers(s)
		awaited = append(awaited, peers...)
		if call.Index >= 0 && !seen[b.trace.CollectiveOf(call)] {
			seen[b.trace.CollectiveOf(call)] = true
			awaited = append(awaited, b.missingFrom(call)...)
		}
	}
	states := b.allStates()
	running := func(r trace.Rank) bool { return r < 0 || states[r].Activity != replay.Done }
	return sortedSet(slices.DeleteFunc(awaited, running))
}

// blockers finds the collective call that a stuck rank waits in, whose index is -1 if there is none,
// and the peers of its other unmatched sends and receives.
func (b *Builder) blockers(s replay.Stuck) (peers []trace.Rank, call trace.Ref) {
	state := b.allStates()[s.Action.Rank]
	if state.InCollective && !state.Closing {
		return nil, s.Action
	}
	call.Index = -1
	for _, request := range b.requestsOf(s.Action.Rank) {
		if !request.Awaited || request.Finished || request.Action.Index < 0 {
			continue
		}
		if call.Index < 0 && request.Stored && b.trace.Kind(request.Action).IsCollective() {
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

// WaitsFor lists the ranks that a stuck rank waits for, in rising order. In a collective, those are
// the members that have not entered it, and not the peers that its algorithm happens to have.
func (b *Builder) WaitsFor(s replay.Stuck) []trace.Rank {
	peers, call := b.blockers(s)
	if call.Index < 0 {
		return peers
	}
	return sortedSet(append(peers, b.missingFrom(call)...))
}

func sortedSet(ranks []trace.Rank) []trace.Rank {
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

func (b *Builder) waitClause(s replay.Stuck) string {
	if ranks := b.WaitsFor(s); len(ranks) > 0 {
		return "waits for " + rankset.Named(ranks...)
	}
	if _, call := b.blockers(s); call.Index >= 0 {
		return "waits in the " + b.trace.Kind(call).String()
	}
	return "waits"
}

// mostStuck is how many stuck ranks Culprits lists.
const mostStuck = 64

// Culprits lists the lines that take part in the failure at this position, one rank to a line.
// It is empty if there is none.
func (b *Builder) Culprits() string {
	f := b.Engine.Failure()
	if f == nil {
		return ""
	}
	var rows table.Table
	add := func(ref trace.Ref, role string) {
		if Exists(b.trace, ref) {
			rank, text := fmt.Sprintf("  rank %d", ref.Rank), wording.Printable(b.trace.Text(ref))
			rows.Add(rank, b.Places.Of(ref).String(), text, role)
		}
	}
	switch f.Reason {
	case replay.Truncation, replay.TypeMismatch:
		add(f.Message.Send().Action, "sends")
		add(f.Message.Receive().Action, "receives")
	case replay.Deadlock, replay.BadLine:
		for _, stuck := range f.Stuck[:min(len(f.Stuck), mostStuck)] {
			add(stuck.Action, b.waitClause(stuck))
		}
	default:
		add(f.Action, "")
	}
	if more := len(f.Stuck) - mostStuck; more > 0 {
		return fmt.Sprintf("%s\n  and %s more ranks", rows.String(), wording.Count(more))
	}
	return rows.String()
}
