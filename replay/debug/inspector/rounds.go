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

func (in *Inspection) call(m *member, opener *trace.Action) collective.Call {
	if !in.follows(m) {
		opener = nil
	}
	return collective.Call{Action: m.action, Rank: trace.Rank(m.place), Size: len(in.members), First: opener}
}

// Rounds is a window on the algorithm's messages, by member and round. Either first may be
// view.Follow, which shows the selected rank and the round that it is in.
func (in *Inspection) Rounds(selected trace.Rank, firstMember, members, firstRound, rounds int) view.Rounds {
	opener, algorithms := in.opener(), in.Engine.Config().Settings.Algorithms
	schedule := func(m *member) []collective.Op {
		if in.ops = in.ops[:0]; m.valid {
			in.ops = algorithms.Schedule(in.ops, in.call(m, opener))
		}
		return in.ops
	}
	place, isMember := in.Place(selected)
	if !isMember {
		place = in.model.place
	}
	window := view.Cut(len(in.members), place, firstMember, members, func(i int) *member { return &in.members[i] })

	// No algorithm has a round that is idle on all of these.
	total := 0
	witnesses := []*member{&in.members[0], &in.members[len(in.members)-1]}
	if in.model.valid {
		witnesses = append(witnesses, &in.members[in.model.action.Root])
	}
	for _, m := range append(witnesses, window.Rows...) {
		for _, op := range schedule(m) {
			if isMessage(op) {
				total = max(total, int(op.Round)+1)
			}
		}
	}
	current, _ := in.progress(&in.members[place])
	shown := view.Cut(total, min(current, total-1), firstRound, rounds, func(i int) int { return i + 1 })
	return view.Rounds{
		Rounds: shown,
		Members: view.Cut(window.Total, place, window.First, members, func(i int) view.RoundsRow {
			m := &in.members[i]
			return view.RoundsRow{Rank: m.ref.Rank, Cells: in.cells(m, schedule(m), shown.First, len(shown.Rows))}
		}),
	}
}

func isMessage(op collective.Op) bool {
	return op.Verb != collective.WaitAll && op.Verb != collective.WaitNext
}

// progress is the first and the last round that a member is in. Both are -1 before it arrives,
// and beyond all rounds once it is through.
func (in *Inspection) progress(m *member) (first, last int) {
	rounds, known := in.progressOf[m]
	if !known {
		rounds[0], rounds[1] = in.findProgress(m)
		in.progressOf[m] = rounds
	}
	return rounds[0], rounds[1]
}

func (in *Inspection) findProgress(m *member) (first, last int) {
	if !in.arrived(m.place) {
		return -1, -1
	}
	first, last = math.MaxInt, -1
	state := in.Engine.Rank(m.ref.Rank)
	inside := state.Action == m.ref && state.InCollective
	if inside {
		first, last = int(state.Round), int(state.Round)
	}
	// Messages of earlier rounds may still be pending. Among very many, the present round has to do.
	if inside && state.Pending <= mostScanned || m.action.Kind.PostsRequest() {
		for _, request := range in.Engine.Requests(m.ref.Rank) {
			for _, message := range request.Messages {
				if message != nil && request.Action == m.ref && !request.Finished {
					first, last = min(first, int(message.Round)), max(last, int(message.Round))
				}
			}
		}
	}
	return first, max(first, last)
}

const mostScanned = 256

func (in *Inspection) cells(m *member, ops []collective.Op, firstRound, rounds int) []view.Round {
	cells := make([]view.Round, rounds)
	for _, op := range ops {
		i := int(op.Round) - firstRound
		if i < 0 || i >= rounds || !isMessage(op) {
			continue
		}
		if cell, peer := &cells[i], in.members[op.Peer].ref.Rank; op.Verb == collective.Send || op.Verb == collective.Isend {
			cell.To, cell.Sent = append(cell.To, peer), cell.Sent+op.Bytes
		} else {
			cell.From = append(cell.From, peer)
		}
	}
	first, last := in.progress(m)
	for i := range cells {
		cell := &cells[i]
		cell.Text = strings.TrimSpace(peers("→", cell.To) + peers(" ←", cell.From))
		if round := firstRound + i; round < first {
			cell.Phase = view.Over
		} else if round <= last {
			cell.Phase = view.Active
		}
	}
	return cells
}

// peers sorts ranks and lists them after an arrow, or is empty if there are none.
func peers(arrow string, ranks []trace.Rank) string {
	if len(ranks) == 0 {
		return ""
	}
	slices.Sort(ranks)
	return arrow + rankset.Label(ranks)
}
