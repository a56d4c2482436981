package inspector

import (
	"math"
	"slices"
	"strings"

	"rankstep/replay/collective"
	"rankstep/replay/debug/view"
	"rankstep/trace"
	"rankstep/trace/rankset"
)

// call is what a member asks of the algorithm, given the call of the member that entered first.
func (in *Inspection) call(m *member, first *trace.Action) collective.Call {
	if !in.follows(m) {
		first = nil
	}
	return in.Engine.Placement().CallAt(m.ref, m.action, first)
}

// Rounds is a window on the algorithm's messages, by member and round. Either first may be
// view.Follow, which shows the selected rank and the round that it is in.
func (in *Inspection) Rounds(selected trace.Rank, firstMember, members, firstRound, rounds int) view.Rounds {
	focus, isMember := in.member(selected)
	if !isMember {
		focus = in.model
	}
	window := view.Cut(len(in.members), focus.self, firstMember, members, func(i int) *member { return &in.members[i] })

	// In every algorithm, the first member, the last or the root takes part in the last round.
	total := 0
	samples := []*member{&in.members[0], &in.members[len(in.members)-1]}
	if root, ok := in.root(); ok {
		samples = append(samples, root)
	}
	for _, m := range append(samples, window.Rows...) {
		if flows := in.flowsOf(m); len(flows) > 0 {
			total = max(total, flows[len(flows)-1].round+1)
		}
	}
	current := in.progress(focus).first
	shown := view.Cut(total, min(current, total-1), firstRound, rounds, func(i int) int { return i + 1 })
	return view.Rounds{
		Rounds: shown,
		Members: view.Cut(window.Total, focus.self, window.First, members, func(i int) view.RoundsRow {
			m := &in.members[i]
			return view.RoundsRow{Rank: m.ref.Rank, Cells: in.cells(m, shown.First, len(shown.Rows))}
		}),
	}
}

// mostKept is the most members whose flows are kept: more than a screen shows.
const mostKept = 256

// flowsOf is a member's messages. They are kept, since each frame asks for them several times.
func (in *Inspection) flowsOf(m *member) []flow {
	flows, known := in.flows[m]
	if known || !m.valid {
		return flows
	}
	if in.flows == nil || len(in.flows) >= mostKept {
		in.flows = map[*member][]flow{}
	}
	algorithms := in.Engine.Config().Settings.Algorithms
	in.ops = algorithms.Schedule(in.ops[:0], in.call(m, in.firstCall()))
	in.flows[m] = flowsOf(in.ops)
	return in.flows[m]
}

// roundRange is the first and the last round that a member is in. Both are -1 before it arrives,
// and beyond all rounds once it is through.
type roundRange struct{ first, last int }

func (in *Inspection) progress(m *member) roundRange {
	active, known := in.rounds[m]
	if !known {
		active.first, active.last = in.findProgress(m)
		in.rounds[m] = active
	}
	return active
}

func (in *Inspection) findProgress(m *member) (first, last int) {
	if !in.arrived(m) {
		return -1, -1
	}
	first, last = math.MaxInt, -1
	state := in.Engine.Rank(m.ref.Rank)
	inside := state.Action == m.ref && state.InCollective
	if inside {
		first, last = int(state.Round), int(state.Round)
	}
	// Messages of earlier rounds may still be pending.
	if inside && state.Pending <= mostScanned || m.action.Kind.PostsRequest() {
		for _, request := range in.Engine.Requests(m.ref.Rank).PostedBy(m.ref) {
			for _, message := range request.Messages {
				if message != nil && !request.Finished {
					first, last = min(first, int(message.Round)), max(last, int(message.Round))
				}
			}
		}
	}
	return first, max(first, last)
}

// mostScanned is the most pending requests that are searched for those of earlier rounds.
const mostScanned = 256

func (in *Inspection) cells(m *member, firstRound, rounds int) []view.Round {
	cells, busiest := make([]view.Round, rounds), make([]flow, rounds)
	for _, f := range in.flowsOf(m) {
		i := f.round - firstRound
		if i < 0 || i >= rounds {
			continue
		}
		cell, peer := &cells[i], int(f.peer)
		if f.sends {
			cell.To, cell.Sent = append(cell.To, peer), cell.Sent+f.total
		} else {
			cell.From = append(cell.From, peer)
		}
		if f.messages > busiest[i].messages {
			busiest[i] = f
		}
	}
	active := in.progress(m)
	for i := range cells {
		cell := &cells[i]
		cell.Text = strings.TrimSpace(in.listPeers("→", cell.To) + in.listPeers(" ←", cell.From))
		if busiest[i].messages > 1 {
			cell.Text += " " + busiest[i].segments()
		}
		if round := firstRound + i; round < active.first {
			cell.Phase = view.Over
		} else if round <= active.last {
			cell.Phase = view.Active
		}
	}
	return cells
}

// listPeers sorts members and lists their ranks after an arrow, or is empty if there are none.
func (in *Inspection) listPeers(arrow string, members []int) string {
	if len(members) == 0 {
		return ""
	}
	slices.Sort(members)
	ranks := make([]trace.Rank, len(members))
	for i, m := range members {
		ranks[i] = in.members[m].ref.Rank
	}
	slices.Sort(ranks)
	return arrow + rankset.Label(ranks)
}
