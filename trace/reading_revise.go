package trace

import (
	"maps"
	"slices"

	"rankstep/datatype"
)

// revisedDialect is the reading that the collected lines call for, as far as a part of
// the trace can tell.
func (c *collector) revisedDialect(forced Dialect) reading {
	r := c.t.reading.revised(&c.evidence, forced)
	if r.dialect != Untagged && c.t.reading.dialect != Untagged && forced != Current && !r.shiftedKeys && c.t.keysAreShifted() {
		r.shiftedKeys = true
		r = r.revised(&c.evidence, forced)
	}
	return r
}

// revise gives the reading that all lines call for, and reports whether the collected
// trace already is what that reading gives.
func (c *collector) revise(forced Dialect) (r reading, settled bool) {
	t, used := c.t, c.t.reading
	r = c.revisedDialect(forced)
	r.world = len(t.ranks)
	if used.world == 0 && r.dialect == Current && t.listsCoverWorld() {
		used.world = r.world
	}
	if r.dialect == used.dialect {
		for _, kind := range slices.Sorted(maps.Keys(c.doubts)) {
			r.styles[kind] = t.bestStyle(r, c.doubts[kind])
		}
	}
	if r.styles != used.styles && slices.Contains(r.styles[:], withUnit) {
		// The stray field dates the trace.
		if r.dialect == Current && forced == Detect {
			r.dialect = EarlyTagged
		}
		r.late = r.dialect == Untagged
	}
	return r, r.readsLike(&used, &c.evidence)
}

// listsCoverWorld reports whether every list of counts is as long as the world, so that
// knowing the number of ranks beforehand would have changed nothing.
func (t *Trace) listsCoverWorld() bool {
	for i := range t.codec.pool.len {
		a := t.codec.pool.at(i)
		if layouts[a.Kind].tagged.lists > 0 && max(len(a.Send.Counts), len(a.Recv.Counts)) != len(t.ranks) {
			return false
		}
	}
	return true
}

// keysAreShifted reports whether the first waits fit their requests better with 1 taken from both ranks.
func (t *Trace) keysAreShifted() bool {
	const sampledRanks, sampledWaits = 64, 64
	if !t.kinds[Wait] && !t.kinds[Test] || t.kinds[IsendRecv] {
		return false
	}
	plain, shifted := 0, 0
	for rank := range Rank(min(len(t.ranks), sampledRanks)) {
		posted, waits := map[Key]bool{}, 0
		for ref, a := range t.each(rank, concernsRequests) {
			if key := a.Key; a.Kind == Start {
				posted[Key{unknownPeer, key.Dst, key.Tag}] = true
			} else if a.Kind.IsPointToPoint() {
				posted[key] = true
			} else if (a.Kind == Wait || a.Kind == Test) && key.Dst >= 0 {
				// A Start is shifted with its wait, which then lacks the rank itself.
				started := posted[Key{unknownPeer, key.Dst, key.Tag}]
				if posted[key] || started && (key.Src == rank || key.Dst == rank) {
					plain++
				}
				key.Src, key.Dst = unshift(key.Src), unshift(key.Dst)
				if posted[key] || started && (key.Src == rank || key.Dst == rank) {
					shifted++
				}
				waits++
			}
			if waits == sampledWaits || ref.Index > 1<<14 && (waits > 0 || plain+shifted > 0) {
				break
			}
		}
	}
	return shifted > plain
}

// How well the ranks' lines for one collective fit together.
type agreement uint8

const (
	unreadable agreement = iota
	readable
	sameRoot
	sameSizes
)

// bestStyle finds the style in which the ranks' lines for one collective agree best.
func (t *Trace) bestStyle(r reading, doubt Ref) style {
	kind := t.Kind(doubt)
	lines := t.sameCall(doubt)
	best := r.styles[kind]
	candidates := []style{best, asRecorded, shortened}
	if layouts[kind].stray != nil {
		candidates = append(candidates, withUnit)
	}
	most := unreadable
	for _, candidate := range candidates {
		r.styles[kind] = candidate
		calls := t.parseAll(&r, lines)
		level := agreementOf(calls, r.world)
		if level == sameRoot && layouts[kind].tagged.lists > 0 {
			level = readable // lines of several small communicators agree this far by chance
		}
		if level > most {
			best, most = candidate, level
		}
	}
	r.styles[kind] = best
	if kind.Blocking() == Alltoallv && best == asRecorded && r.dialect == Current && t.looksMixed(&r, lines, most) {
		return mixedTypes
	}
	return best
}

// looksMixed reports whether an alltoallv stands for MPI_Alltoallw. Its totals are then
// bytes, and so balance over all ranks; typed totals are buffer sizes.
func (t *Trace) looksMixed(r *reading, lines map[Rank][]byte, plain agreement) bool {
	p := t.newParser(r)
	var bytes, elements int64
	for rank, line := range lines {
		if !p.parse(rank, line) {
			return false
		}
		bytes += p.totals[0] - p.totals[1]
		elements += p.action.Send.Count - p.action.Recv.Count
	}
	return bytes == 0 && elements == 0 && (r.recorded || plain != sameSizes && typesDiffer(t.parseAll(r, lines)))
}

func typesDiffer(calls map[Rank]Action) bool {
	types := map[datatype.ID]bool{}
	for _, a := range calls {
		types[a.Send.Type] = true
	}
	return len(types) > 1
}

// sameCall gives each rank's line for the collective at ref: its nth of that kind.
func (t *Trace) sameCall(ref Ref) map[Rank][]byte {
	kind, nth := t.Kind(ref), 0
	for before := (Ref{ref.Rank, 0}); before != ref; before.Index++ {
		if t.Kind(before) == kind {
			nth++
		}
	}
	lines := map[Rank][]byte{}
	for rank := range Rank(len(t.ranks)) {
		skip := nth
		for at := range t.each(rank, func(k Kind) bool { return k == kind }) {
			if skip--; skip < 0 {
				_, lines[rank], _ = splitRank(t.rawText(at))
				break
			}
		}
	}
	return lines
}

// parseAll reads one line of each rank, or returns nil if any is bad or not in the style of the reading.
func (t *Trace) parseAll(r *reading, lines map[Rank][]byte) map[Rank]Action {
	calls := map[Rank]Action{}
	p := t.newParser(r)
	// The parser uses its lists again, so they are copied. Equal ones in a row share a copy.
	var sendCounts, recvCounts []int64
	keep := func(counts []int64, last *[]int64) []int64 {
		if counts == nil {
			return nil
		}
		if !slices.Equal(counts, *last) {
			*last = slices.Clone(counts)
		}
		return *last
	}
	for rank, line := range lines {
		if !p.parse(rank, line) {
			return nil
		}
		if r.styles[p.action.Kind] == withUnit && !p.quirks.has(QuirkStrayField) && p.layout != blockLayout {
			return nil // the parser fell back on another style
		}
		a := p.action
		a.Send.Counts, a.Recv.Counts = keep(a.Send.Counts, &sendCounts), keep(a.Recv.Counts, &recvCounts)
		calls[rank] = a
	}
	return calls
}

func agreementOf(calls map[Rank]Action, world int) agreement {
	if len(calls) == 0 {
		return unreadable
	}
	root := calls[slices.Min(slices.Collect(maps.Keys(calls)))].Root
	for _, a := range calls {
		listed := max(len(a.Send.Counts), len(a.Recv.Counts))
		if a.Root != root || root < 0 || int(root) >= world || listed > 0 && listed != world {
			return readable
		}
	}
	for rank, a := range calls {
		// Comparing each rank with the root, or else with rank 0, is enough to choose by.
		other, present := calls[root]
		if !present {
			return sameRoot
		}
		sent, received := a.Send.BytesFor(int(root)), other.Recv.BytesFor(int(rank))
		switch a.Kind.Blocking() {
		case Scatter, Scatterv:
			sent, received = other.Send.BytesFor(int(rank)), a.Recv.BytesFor(int(root))
		case ReduceScatter:
			sent = a.Send.BytesFor(int(rank))
		}
		if sent != received && (rank != root || !a.Kind.IsRooted()) {
			return sameRoot
		}
	}
	if len(calls) < world {
		return sameRoot
	}
	return sameSizes
}
