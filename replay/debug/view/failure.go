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

// mostNarrated is how many clauses on stuck ranks the narration has.
const mostNarrated = 4

// fewestFolded is how many ranks must be stuck alike to share a clause.
const fewestFolded = 3

// foldStuck groups the ranks that wait in the same collective, or for the same peers.
func (b *Builder) foldStuck(stuck []replay.Stuck) (groups [][]replay.Stuck) {
	type likeness struct {
		peers      string
		collective trace.CollectiveID
	}
	keys, alike := make([]likeness, len(stuck)), map[likeness][]replay.Stuck{}
	for i, s := range stuck {
		peers, call := b.Engine.Blockers(s)
		keys[i] = likeness{fmt.Sprint(peers), trace.CollectiveID{N: -1}}
		if call.Index >= 0 {
			keys[i].collective = b.trace.CollectiveOf(call)
		}
		alike[keys[i]] = append(alike[keys[i]], s)
	}
	for i, s := range stuck {
		if group := alike[keys[i]]; len(group) < fewestFolded {
			groups = append(groups, stuck[i:i+1])
		} else if group[0].Action == s.Action {
			groups = append(groups, group)
		}
	}
	return groups
}

// groupClause is "rank 4 waits for rank 5", or "ranks 0-3 wait in the bcast for rank 4".
func (b *Builder) groupClause(group []replay.Stuck) string {
	first := group[0]
	if len(group) == 1 {
		return fmt.Sprintf("rank %d %s", first.Action.Rank, b.waitClause(first))
	}
	ranks := make([]trace.Rank, len(group))
	for i, s := range group {
		ranks[i] = s.Action.Rank
	}
	text := rankset.Named(ranks...) + " wait"
	if _, call := b.Engine.Blockers(first); call.Index >= 0 {
		text += " in the " + b.collectiveName(call)
	}
	if awaited := b.WaitsFor(first); len(awaited) > 0 {
		text += " for " + rankset.Named(awaited...)
	}
	return text
}

// standstill says who waits for whom. It names no cause, since the waits look the same whether that is
// a deadlock, a missing send or a skipped collective. The checker tells these apart.
func (b *Builder) standstill(stuck []replay.Stuck) string {
	var waits []string
	groups, more := b.foldStuck(stuck), len(stuck)
	for _, group := range groups[:min(len(groups), mostNarrated)] {
		waits, more = append(waits, b.groupClause(group)), more-len(group)
	}
	if more > 0 {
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
		peers, call := b.Engine.Blockers(s)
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

// WaitsFor lists the ranks that a stuck rank waits for, in rising order.
func (b *Builder) WaitsFor(s replay.Stuck) []trace.Rank { return b.Engine.WaitsFor(s) }

func sortedSet(ranks []trace.Rank) []trace.Rank {
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

func (b *Builder) waitClause(s replay.Stuck) string {
	if ranks := b.WaitsFor(s); len(ranks) > 0 {
		return "waits for " + rankset.Named(ranks...)
	}
	if _, call := b.Engine.Blockers(s); call.Index >= 0 {
		return "waits in the " + b.collectiveName(call)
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
			rows.Add(rank, b.Places.Name(ref), text, role)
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
