package collective

import "rankstep/trace"

// An algorithm is one way to run a collective.
type algorithm struct {
	// name is SimGrid's, unless it is unnamed there, and so cannot be set.
	name    string
	unnamed bool
	write   func(*builder)
	// density leaves out the algorithms that it runs in turn. One that is not sparse is skipped in an
	// outline, so it must run none that cuts segments or looks at hosts.
	density Density
	// segments, if set, counts those into which one that is not sparse cuts its buffer. It is 0 for whole blocks.
	segments func(*builder) int64
	// byHosts is set if it first has the members find out who shares a host.
	byHosts bool
	// instead, if set, names another of the family for a call that this one does not serve, or else gives "".
	// Like all that shapes a schedule, it must depend only on what the members agree on.
	instead func(*builder) string
}

// A family is the algorithms of a collective that has a setting.
type family struct {
	// setting is spelled as in --cfg=smpi/SETTING:NAME.
	setting    string
	kind       trace.Kind
	byDefault  func(*builder) string
	algorithms []algorithm
}

// families is by kind. It is filled at start, since algorithms run each other through it.
var families [trace.Kinds]*family

func init() {
	for _, f := range []*family{&allgathers, &allgathervs, &allreduces, &alltoalls, &alltoallvs, &barriers, &bcasts,
		&gathers, &reduces, &reduceScatters, &scatters} {
		families[f.kind] = f
	}
}

func linear(write func(*builder), density Density) *algorithm {
	return &algorithm{name: "linear", write: write, density: density}
}

// fixed has the algorithms that no setting changes. A non-blocking collective posts all its messages at the call.
var fixed = [trace.Kinds]*algorithm{
	trace.Scan:     linear((*builder).scanLinear, AtOnce),
	trace.Exscan:   linear((*builder).scanLinear, AtOnce),
	trace.Gatherv:  linear((*builder).gatherLinear, Sparse),
	trace.Scatterv: linear((*builder).scatterLinear, Sparse),

	trace.Ibarrier:       {name: "linear, released at once", write: (*builder).barrierUnsynchronised},
	trace.Ibcast:         {name: "flattree", write: (*builder).bcastFlat},
	trace.Ireduce:        linear((*builder).gatherLinear, Sparse),
	trace.Iallreduce:     linear((*builder).allgatherLinear, AtOnce),
	trace.Iscan:          linear((*builder).scanLinear, AtOnce),
	trace.Iexscan:        linear((*builder).scanLinear, AtOnce),
	trace.Igather:        linear((*builder).gatherLinear, Sparse),
	trace.Igatherv:       linear((*builder).gatherLinear, Sparse),
	trace.Iscatter:       linear((*builder).scatterLinear, Sparse),
	trace.Iscatterv:      linear((*builder).scatterLinear, Sparse),
	trace.Iallgather:     linear((*builder).allgatherLinear, AtOnce),
	trace.Iallgatherv:    linear((*builder).allgatherLinear, AtOnce),
	trace.Ialltoall:      {name: "basic_linear", write: (*builder).alltoallLinear, density: AtOnce},
	trace.Ialltoallv:     linear((*builder).alltoallvLinear, AtOnce),
	trace.IreduceScatter: linear((*builder).reduceScatterLinear, AtOnce),
}

// run appends the operations of a collective's algorithm, on the builder's present members and data.
func (b *builder) run(kind trace.Kind, name string) {
	a := b.resolve(kind, name)
	if a.asksForHosts {
		b.discoverHosts()
	}
	if b.outlined && a.density != Sparse {
		b.outline(kind, a.density)
		if a.segments != nil {
			b.admits(a.segments(b))
		}
	} else {
		a.write(b)
	}
}

// runStage is run for a collective within another, whose messages have a tag of their own.
func (b *builder) runStage(kind trace.Kind, name string) {
	outer := b.stage
	b.stage = kind
	b.run(kind, name)
	b.stage = outer
}

// runsAs is the collective whose algorithm a call uses, if it is no constructor and has no list of partners.
func (c *Call) runsAs() trace.Kind {
	switch c.Action.Kind {
	case trace.WinCreate:
		return trace.Allgather
	case trace.WinFree:
		return trace.Barrier
	}
	return c.Action.Kind
}

// runCall appends the operations of a whole call.
func (b *builder) runCall(call *Call) {
	switch kind := call.Action.Kind; {
	case kind == trace.WinCreate:
		b.run(call.runsAs(), chosen)
	case kind == trace.WinFree: // SMPI has two barriers
		b.run(call.runsAs(), chosen)
		b.run(call.runsAs(), chosen)
	case kind.IsConstructor():
		b.construct(call)
	case !call.hasPartners():
		b.run(kind, chosen)
	case b.outlined && !kind.IsNeighborhood() && !kind.IsRooted():
		local, remote := call.comm().Groups(call.Rank)
		b.outline(kind, AtOnce)
		b.survey.Pairs = 2 * int64(len(local)) * int64(len(remote))
	default:
		b.withPartners(call)
	}
}
