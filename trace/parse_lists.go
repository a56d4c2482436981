package trace

import (
	"bytes"
	"slices"

	"rankstep/datatype"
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
func (p *lineParser) chooseListed(k Kind, l *layout) bool {
	p.signs |= signListed
	world, how := p.reading.world, p.reading.styles[k]
	if k.Blocking() == ReduceScatter && p.fillBlock() {
		return true
	}
	if p.zeros > 0 {
		return p.fail("receive counts", "only zeros before the type", p.fields[0])
	}
	if how == withUnit && p.fillWithUnit(k) {
		return true
	}
	members := l.members(len(p.fields))
	full := members > 0 && p.fill(l, members)
	if full && members == world && p.countWithEmptyFields() == len(p.fields) {
		return true
	}
	p.signs |= signDoubtful
	switch {
	case full && members == world:
		return true
	case world == 0:
		// This is a first look, which finds the number of ranks. Another follows if need be.
		if !full {
			p.fill(bareLayout, 0)
		}
		return true
	case k.Blocking() == Gatherv && p.fillInPlace():
		return true
	case full && how != shortened && p.reading.dialect != Untagged && p.fill(l, members) && p.fitsCommunicator():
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
func (p *lineParser) fillWorld(k Kind, l *layout) bool {
	world, n := p.reading.world, len(p.fields)
	if k.Blocking() == Allgatherv && n > l.width(world) {
		for _, displaced := range []*layout{allgathervTypedDispls, allgathervDisplaced} {
			if n == displaced.width(world) {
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
	case Alltoallv:
		return p.totalsAreSums()
	case ReduceScatter:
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
	r := p.reading
	p.ownRank = true
	return r.styles[p.action.Kind] == asRecorded && r.dialect != Untagged && len(p.fields) == gathervInPlace.width(r.world) &&
		p.fill(gathervInPlace, r.world) && p.action.Root == p.rank
}

// countWithEmptyFields is the number of fields, with those that an untagged recorder wrote as nothing.
func (p *lineParser) countWithEmptyFields() int {
	if p.reading.dialect != Untagged {
		return len(p.fields)
	}
	return len(p.fields) + bytes.Count(p.text, []byte("  ")) + p.trailing
}

// fillWithUnit reads a line that has the stray unit field.
func (p *lineParser) fillWithUnit(k Kind) bool {
	l, n := layouts[k].stray, len(p.fields)
	if l == nil || k == ReduceScatter && p.reading.dialect == Untagged && !p.reading.recorded && p.trailing == 0 {
		return false // a typed reduceScatter has as many fields, but not the recorder's last space
	}
	var offRoot *layout
	listed := &p.action.Recv
	switch k.Blocking() {
	case Gatherv:
		offRoot = gathervOffRoot
	case Scatterv:
		offRoot, listed = scattervOffRoot, &p.action.Send
	}
	p.ownRank = true
	members := l.members(n)
	if p.reading.dialect == Untagged || members != p.reading.world {
		p.signs |= signDoubtful
	}
	if p.reading.dialect == Untagged { // an empty type field makes the count of fields useless
		members = p.reading.world
	}
	switch {
	case offRoot != nil && p.fillOffRoot(offRoot):
		listed.Counts = make([]int64, p.reading.world)
	case members == 0 || n > l.width(members) || !p.fill(l, members):
		return false
	}
	a := &p.action
	if !slices.Contains([]int64{1, int64(a.Send.Type.Size()), int64(a.Recv.Type.Size())}, p.unit) &&
		a.Send.Type != datatype.Derived && a.Recv.Type != datatype.Derived {
		return false
	}
	p.quirks.add(QuirkStrayField)
	return true
}

// fillOffRoot reads a line that has no list, because its rank is not the root.
func (p *lineParser) fillOffRoot(l *layout) bool {
	if p.countWithEmptyFields() > len(l.roles) || !p.fill(l, 0) {
		return false
	}
	root, world := p.action.Root, p.reading.world
	return root != p.rank && (int(root) < world || world == 0)
}

var byteTypeField = []byte("6")

// fillBlock reads MPI_Reduce_scatter_block, which is recorded as one zero for each
// element of a block, and then the type.
func (p *lineParser) fillBlock() bool {
	r, n := p.reading, len(p.fields)
	if n == 0 || !allZero(p.fields[:n-1]) || r.dialect == Untagged && (p.trailing == 0 || !isOldType(p.fields[n-1])) {
		return false
	}
	block, id := p.zeros+n-1, p.fields[n-1]
	if r.dialect == Untagged && p.trailing > 1 {
		block, id = block+1, byteTypeField
	}
	if p.trailing == 0 {
		// Without the recorder's last space, this may be a list of zeros and the flops.
		p.signs |= signDoubtful
		if block == r.world || block == r.world+1 {
			return false
		}
	}
	a := &p.action
	a.reset(a.Kind, p.rank)
	if !p.set(roleType, id) {
		return false
	}
	if r.dialect != Current && !(r.since(release328) && r.before(release329)) {
		block = max(block-1, 0) // 3.18 to 3.27 write one more zero
	}
	a.Recv.Count = int64(block)
	p.layout, p.used = blockLayout, p.fields
	p.assumed.add(AssumedBlock)
	p.quirks.add(QuirkBlockZeros)
	return true
}
