package simgrid

import (
	"bytes"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
)

// A style is one of the ways in which the lines of a collective can be written.
// A line alone may fit several, so the ranks' lines are compared to find the trace's.
type style uint8

const (
	// asRecorded lines have every optional field, and lists as long as their communicator.
	asRecorded style = iota
	// shortened lines were typed: their lists cover the world, and optional fields may be missing.
	shortened
	// withUnit lines have the stray field that releases 3.18 to 3.28 recorded.
	withUnit
	// mixedTypes lines stand for MPI_Alltoallw.
	mixedTypes
)

// chooseListed reads a collective that lists a count for each rank.
func (p *lineParser) chooseListed(k trace.Kind, l *syntax.Layout) bool {
	p.hints |= hintListed
	world, how := p.options.world, p.options.styles[k]
	if k.Blocking() == trace.ReduceScatter && p.fillBlock() {
		return true
	}
	if p.zeros > 0 {
		return p.fail("receive counts", "only zeros before the type", p.fields[0])
	}
	if how == withUnit && p.fillWithUnit(k) {
		return true
	}
	members := l.Members(len(p.fields))
	full := members > 0 && p.fill(l, members)
	if full && members == world && p.countWithEmptyFields() == len(p.fields) {
		return true
	}
	p.hints |= hintDoubtful
	switch {
	case full && members == world:
		return true
	case world == 0:
		// This is a first look, which finds the number of ranks. Another follows if need be.
		if !full {
			p.fill(syntax.BareLayout, 0)
		}
		return true
	case k.Blocking() == trace.Gatherv && p.fillInPlace():
		return true
	case full && how != shortened && p.options.dialect != syntax.Untagged && p.fill(l, members) && p.fitsCommunicator():
		return true
	case p.fillWorld(k, l):
		return true
	}
	worldFault := p.fault
	if full && p.fill(l, members) {
		return true
	}
	p.fault = worldFault
	return false
}

// fillWorld reads the line with lists as long as the world.
func (p *lineParser) fillWorld(k trace.Kind, l *syntax.Layout) bool {
	world, n := p.options.world, len(p.fields)
	if k.Blocking() == trace.Allgatherv && n > l.Width(world) {
		for _, displaced := range []*syntax.Layout{syntax.AllgathervTypedDispls, syntax.AllgathervDisplaced} {
			if n == displaced.Width(world) {
				return p.fill(displaced, world)
			}
		}
	}
	return p.fill(l, world)
}

// fitsCommunicator reports whether the filled action could have been recorded on a
// communicator as large as its lists.
func (p *lineParser) fitsCommunicator() bool {
	a := &p.action
	switch a.Kind.Blocking() {
	case trace.Alltoallv:
		return p.totalsAreSums()
	case trace.ReduceScatter:
		return a.Amount == 0
	}
	return 0 <= a.Root && int(a.Root) < p.members
}

// totalsAreSums reports whether an alltoallv's totals are the sums of its counts, in elements or in bytes.
func (p *lineParser) totalsAreSums() bool {
	send, recv := &p.action.Send, &p.action.Recv
	return p.totals == [2]int64{send.Count, recv.Count} ||
		p.totals == [2]int64{send.Count * int64(send.Type.Size()), recv.Count * int64(recv.Type.Size())}
}

// fillInPlace reads the line of a gatherv's root that passed MPI_IN_PLACE with a
// negative count, which the recorder leaves out.
func (p *lineParser) fillInPlace() bool {
	r := p.options
	p.ownRank = true
	return r.styles[p.action.Kind] == asRecorded && r.dialect != syntax.Untagged &&
		len(p.fields) == syntax.GathervInPlace.Width(r.world) &&
		p.fill(syntax.GathervInPlace, r.world) && p.action.Root == p.rank
}

// countWithEmptyFields is the number of fields, with those that an untagged recorder wrote as nothing.
func (p *lineParser) countWithEmptyFields() int {
	if p.options.dialect != syntax.Untagged {
		return len(p.fields)
	}
	return len(p.fields) + bytes.Count(p.text, []byte("  ")) + p.trailing
}

// fillWithUnit reads a line that has the stray unit field.
func (p *lineParser) fillWithUnit(k trace.Kind) bool {
	l, n := syntax.StrayLayout(k), len(p.fields)
	if l == nil ||
		k == trace.ReduceScatter && p.options.dialect == syntax.Untagged && !p.options.recorded && p.trailing == 0 {
		return false // a typed reduceScatter has as many fields, but not the recorder's last space
	}
	var offRoot *syntax.Layout
	listed := &p.action.Recv
	switch k.Blocking() {
	case trace.Gatherv:
		offRoot = syntax.GathervOffRoot
	case trace.Scatterv:
		offRoot, listed = syntax.ScattervOffRoot, &p.action.Send
	}
	p.ownRank = true
	members := l.Members(n)
	if p.options.dialect == syntax.Untagged || members != p.options.world {
		p.hints |= hintDoubtful
	}
	if p.options.dialect == syntax.Untagged { // an empty type field makes the count of fields useless
		members = p.options.world
	}
	switch {
	case offRoot != nil && p.fillOffRoot(offRoot):
		listed.Counts = make([]int64, p.options.world)
	case members == 0 || n > l.Width(members) || !p.fill(l, members):
		return false
	}
	a := &p.action
	if !slices.Contains([]int64{1, int64(a.Send.Type.Size()), int64(a.Recv.Type.Size())}, p.unit) &&
		a.Send.Type != datatype.Derived && a.Recv.Type != datatype.Derived {
		return false
	}
	p.quirks.add(quirk.StrayField)
	return true
}

// fillOffRoot reads a line that has no list, because its rank is not the root.
func (p *lineParser) fillOffRoot(l *syntax.Layout) bool {
	if p.countWithEmptyFields() > len(l.Roles) || !p.fill(l, 0) {
		return false
	}
	root, world := p.action.Root, p.options.world
	return root != p.rank && (int(root) < world || world == 0)
}

var byteTypeField = []byte("6")

// fillBlock reads MPI_Reduce_scatter_block, which is recorded as one zero for each
// element of a block, and then the type.
func (p *lineParser) fillBlock() bool {
	r, n := p.options, len(p.fields)
	if n == 0 || !allZero(p.fields[:n-1]) ||
		r.dialect == syntax.Untagged && (p.trailing == 0 || !isOldType(p.fields[n-1])) {
		return false
	}
	block, id := p.zeros+n-1, p.fields[n-1]
	if r.dialect == syntax.Untagged && p.trailing > 1 {
		block, id = block+1, byteTypeField
	}
	if p.trailing == 0 {
		// Without the recorder's last space, this may be a list of zeros and the flops.
		p.hints |= hintDoubtful
		if block == r.world || block == r.world+1 {
			return false
		}
	}
	a := &p.action
	a.Reset(a.Kind, p.rank)
	if !p.set(syntax.RoleType, id) {
		return false
	}
	if r.dialect != syntax.Current && !(r.since(release328) && r.before(release329)) {
		block = max(block-1, 0) // 3.18 to 3.27 write one more zero
	}
	a.Recv.Count = int64(block)
	p.layout, p.used, p.extra = syntax.BlockLayout, p.fields, nil
	p.written[0], p.written[1] = p.fields[:n-1], p.fields[n-1:]
	p.assumed.add(trace.AssumedBlock)
	p.quirks.add(quirk.BlockZeros)
	return true
}
