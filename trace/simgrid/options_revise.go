package simgrid

import (
	"maps"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/infer"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
	"rankstep/trace/source"
)

// revisedDialect gives the options that the collected lines call for, as far as a part of
// the trace can tell.
func (c *collector) revisedDialect(forced syntax.Dialect) parseOptions {
	r := c.options.revised(&c.evidence, forced)
	mayBeShifted := r.dialect != syntax.Untagged && c.options.dialect != syntax.Untagged && forced != syntax.Current
	if mayBeShifted && !r.shiftedKeys && infer.KeysAreShifted(c.Trace) {
		r.shiftedKeys = true
		r = r.revised(&c.evidence, forced)
	}
	return r
}

// revise gives the options that all lines call for, and reports whether the collected
// trace already is what they give.
func (c *collector) revise(forced syntax.Dialect) (r parseOptions, settled bool) {
	used := c.options
	r = c.revisedDialect(forced)
	r.world = c.Ranks()
	if used.world == 0 && r.dialect == syntax.Current && c.listsCoverWorld() {
		used.world = r.world
	}
	if r.dialect == used.dialect {
		for _, kind := range slices.Sorted(maps.Keys(c.doubts)) {
			r.styles[kind] = c.bestStyle(r, c.doubts[kind])
		}
	}
	if r.styles != used.styles && slices.Contains(r.styles[:], withUnit) {
		// The stray field dates the trace.
		if r.dialect == syntax.Current && forced == syntax.Detect {
			r.dialect = syntax.EarlyTagged
		}
		r.late = r.dialect == syntax.Untagged
	}
	return r, r.readsLike(&used, &c.evidence)
}

// listsCoverWorld reports whether every list of counts is as long as the world, so that
// knowing the number of ranks beforehand would have changed nothing.
func (c *collector) listsCoverWorld() bool {
	for a := range c.Listed() {
		if max(len(a.Send.Counts), len(a.Recv.Counts)) != c.Ranks() {
			return false
		}
	}
	return true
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
func (c *collector) bestStyle(r parseOptions, doubt trace.Ref) style {
	kind := c.Kind(doubt)
	lines := c.sameCall(doubt)
	best := r.styles[kind]
	candidates := []style{best, asRecorded, shortened}
	if syntax.StrayLayout(kind) != nil {
		candidates = append(candidates, withUnit)
	}
	most := unreadable
	for _, candidate := range candidates {
		r.styles[kind] = candidate
		calls := parseAll(&r, lines)
		level := agreementOf(calls, r.world)
		if level == sameRoot && kind.ListsCounts() {
			level = readable // lines of several small communicators agree this far by chance
		}
		if level > most {
			best, most = candidate, level
		}
	}
	r.styles[kind] = best
	if kind.Blocking() == trace.Alltoallv && best == asRecorded && r.dialect == syntax.Current &&
		looksMixed(&r, lines, most) {
		return mixedTypes
	}
	return best
}

// looksMixed reports whether an alltoallv stands for MPI_Alltoallw. Its totals are then
// bytes, and so balance over all ranks; typed totals are buffer sizes.
func looksMixed(r *parseOptions, lines map[trace.Rank][]byte, plain agreement) bool {
	p := newParser(r)
	var bytes, elements int64
	for rank, line := range lines {
		if !p.parse(rank, line) {
			return false
		}
		bytes += p.totals[0] - p.totals[1]
		elements += p.action.Send.Count - p.action.Recv.Count
	}
	return bytes == 0 && elements == 0 && (r.recorded || plain != sameSizes && typesDiffer(parseAll(r, lines)))
}

func typesDiffer(calls map[trace.Rank]trace.Action) bool {
	types := map[datatype.ID]bool{}
	for _, a := range calls {
		types[a.Send.Type] = true
	}
	return len(types) > 1
}

// sameCall gives each rank's line for the collective at ref: its nth of that kind.
func (c *collector) sameCall(ref trace.Ref) map[trace.Rank][]byte {
	kind, nth := c.Kind(ref), 0
	for before := (trace.Ref{Rank: ref.Rank, Index: 0}); before != ref; before.Index++ {
		if c.Kind(before) == kind {
			nth++
		}
	}
	lines := map[trace.Rank][]byte{}
	for rank := range trace.Rank(c.Ranks()) {
		skip := nth
		for at := range c.Each(rank, func(k trace.Kind) bool { return k == kind }) {
			skip--
			if skip < 0 {
				_, lines[rank], _ = source.SplitRank(c.rawText(c.Trace, at))
				break
			}
		}
	}
	return lines
}

// parseAll reads one line of each rank, or returns nil if any is bad or not in the style that the options name.
func parseAll(r *parseOptions, lines map[trace.Rank][]byte) map[trace.Rank]trace.Action {
	calls := map[trace.Rank]trace.Action{}
	p := newParser(r)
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
		if r.styles[p.action.Kind] == withUnit && !p.quirks.has(quirk.StrayField) && p.layout != syntax.BlockLayout {
			return nil // the parser fell back on another style
		}
		a := p.action
		a.Send.Counts, a.Recv.Counts = keep(a.Send.Counts, &sendCounts), keep(a.Recv.Counts, &recvCounts)
		calls[rank] = a
	}
	return calls
}

func agreementOf(calls map[trace.Rank]trace.Action, world int) agreement {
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
		case trace.Scatter, trace.Scatterv:
			sent, received = other.Send.BytesFor(int(rank)), a.Recv.BytesFor(int(root))
		case trace.ReduceScatter:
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
