package simgrid

import (
	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
)

// finish brings a filled action into the one form that the engine sees.
func (p *lineParser) finish(a *trace.Action) {
	k := a.Kind
	if !syntax.Replayed(k) {
		p.quirks.add(quirk.UnknownAction)
	} else if string(p.name) != k.String() {
		p.quirks.add(quirk.Spelling)
	}
	if syntax.LayoutOf(k, p.options.dialect) != syntax.LayoutOf(k, syntax.Current) {
		p.quirks.add(quirk.Untagged)
	}
	if len(p.restored) > 0 {
		p.assumed.add(trace.AssumedZeroCount)
		p.quirks.add(quirk.MissingCount)
	}
	takesAnyFields := k == trace.Init || trace.CommSize <= k && k <= trace.UntracedDup
	if len(p.extra) > 0 && !takesAnyFields {
		p.assumed.add(trace.AssumedExtraFields)
	}
	a.Send.Unit, a.Recv.Unit = p.units.Of(a.Send.Type), p.units.Of(a.Recv.Type)
	switch {
	case k.IsPointToPoint():
		p.finishMessage(a)
	case k.IsCompletion():
		a.Send, a.Recv = trace.NoSide, trace.NoSide
		p.finishCompletion(a)
	case k.IsCollective() && k.Blocking() != trace.Barrier:
		p.finishCollective(a)
	case k.IsOneSided():
		if k == trace.Get || k == trace.Rget {
			a.Send = trace.NoSide
		} else if k != trace.GetAccumulate && k != trace.RgetAccumulate && k != trace.CompareAndSwap {
			a.Recv = trace.NoSide
		}
		p.noteSizes(&a.Send, &a.Recv)
		p.assumed.add(trace.AssumedOneSided)
	default:
		p.finishLocal(a)
	}
}

func (p *lineParser) finishLocal(a *trace.Action) {
	data := trace.Side{Peer: trace.NullPeer, Count: a.Send.Count, Unit: 1, Type: datatype.Byte}
	a.Send, a.Recv = trace.NoSide, trace.NoSide
	switch k := a.Kind; {
	case k == trace.Migrate, k == trace.IO && a.Access.Writes():
		a.Send = data
		p.assumed.add(trace.AssumedFree)
	case k == trace.IO:
		a.Recv = data
		p.assumed.add(trace.AssumedFree)
	case k == trace.Startall:
		p.assumed.add(trace.AssumedStartall)
	case k >= trace.WinFence:
		p.assumed.add(trace.AssumedOneSided)
	}
}

func (p *lineParser) finishMessage(a *trace.Action) {
	k := a.Kind
	if a.Send.Peer == syntax.UndefinedPeer || a.Recv.Peer == syntax.UndefinedPeer {
		p.quirks.add(quirk.UndefinedPeer)
		p.hints |= hintRecorded
		if k != trace.SendRecv { // there, 3.19 to 3.27 write it too
			p.hints |= hintUndefinedPeer
		}
	}
	if a.Send.Peer == syntax.UndefinedPeer {
		a.Send.Peer = trace.NullPeer
		p.assumed.add(trace.AssumedNullPeer)
	}
	// In an irecv it may be either special peer, which takes all ranks' lines to tell.
	if a.Recv.Peer == syntax.UndefinedPeer && k != trace.Irecv {
		a.Recv.Peer = trace.AnySource
		p.assumed.add(trace.AssumedAnySource)
	}
	switch k {
	case trace.SendRecv, trace.IsendRecv:
		p.noteSizes(&a.Send, &a.Recv)
	case trace.Start:
		a.Recv, a.Send.Unit = trace.NoSide, 1
	case trace.Recv, trace.Irecv:
		a.Send = trace.NoSide
		p.noteSizes(&a.Recv)
		if p.options.dialect != syntax.Current && a.Recv.Count <= 0 {
			// These releases take whatever arrives.
			a.Recv.Count, a.Recv.Unit, a.Recv.Type = 0, 0, datatype.Derived
			p.assumed.add(trace.AssumedAnySize)
		}
	default:
		a.Recv = trace.NoSide
		p.noteSizes(&a.Send)
	}
}

func (p *lineParser) finishCompletion(a *trace.Action) {
	switch a.Kind {
	case trace.Waitall:
		if len(p.fields) == 0 || p.options.dialect == syntax.Untagged {
			a.Requests = trace.AllRequests
		}
	case trace.WaitAny:
		a.Requests = max(a.Requests, 0)
		p.assumed.add(trace.AssumedFirstToFinish)
	case trace.Testany, trace.Testall, trace.Testsome:
		p.assumed.add(trace.AssumedFirstToFinish)
	default:
		p.finishKey(a)
	}
}

// finishKey gives a wait or test the key that its request was posted under, as far as the line alone tells.
func (p *lineParser) finishKey(a *trace.Action) {
	key := &a.Key
	switch {
	case len(p.layout.Roles) == 0:
		*key = trace.Unnamed
		p.hints |= hintUnpaired
		if p.options.dialect != syntax.Untagged {
			p.quirks.add(quirk.BareTest)
		}
		return
	case key.Tag == syntax.AlltoallwTag:
		key.Tag = trace.CollectiveTag(trace.Ialltoallv)
	case key.Tag < trace.AccumulateTag:
		key.Tag = trace.AccumulateTag
	}
	if _, isCollective := key.Collective(); isCollective {
		key.Src, key.Dst = trace.NullPeer, trace.NullPeer
		p.hints |= hintUnpaired
		return
	}
	if p.options.shiftedKeys {
		key.Src, key.Dst = syntax.Unshift(key.Src), syntax.Unshift(key.Dst)
		p.assumed.add(trace.AssumedShiftedKeys)
		p.quirks.add(quirk.ShiftedKey)
	}
	switch {
	case key.Src == syntax.AnySourceInKey:
		key.Src = trace.AnySource
	case key.Src == trace.AnySource:
		p.quirks.add(quirk.AnySourceKey)
	case key.Src == syntax.UndefinedPeer, key.Dst == syntax.UndefinedPeer, key.Tag < 0 && key.Tag != trace.AnyTag:
		p.hints |= hintUnpaired
	}
}

func (p *lineParser) finishCollective(a *trace.Action) {
	switch a.Kind.Blocking() {
	case trace.ReduceScatter:
		a.Send = a.Recv
	case trace.Alltoallv:
		if p.finishAlltoallv(a) {
			return
		}
	case trace.Gather, trace.Gatherv, trace.Scatter, trace.Scatterv:
		if a.Send.Count < 0 || a.Recv.Count < 0 {
			p.quirks.add(quirk.NegativeCount)
		}
		// Off the root, the ignored side often has the null type, whose id is that of derived types.
		p.ownRank = true
		for _, s := range [...]*trace.Side{&a.Send, &a.Recv} {
			if s != a.IgnoredSide() {
				p.noteSizes(s)
			}
		}
		return
	}
	p.noteSizes(&a.Send, &a.Recv)
}

// finishAlltoallv reports whether the line's counts are not what its types suggest.
func (p *lineParser) finishAlltoallv(a *trace.Action) bool {
	r := p.options
	switch {
	case p.layout == syntax.BareLayout:
	case r.alltoallvInBytes():
		a.Send.Unit, a.Recv.Unit = 1, 1
		if a.Send.Type.Size() > 1 || a.Recv.Type.Size() > 1 {
			p.assumed.add(trace.AssumedByteCounts)
			p.quirks.add(quirk.ByteCounts)
		}
		return true
	case r.dialect == syntax.Untagged:
		if a.Send.Unit > 1 && !r.declared && len(p.used) == p.layout.Width(p.members) {
			p.assumed.add(trace.AssumedElementCounts)
		}
	case !p.totalsAreSums() && len(p.used) == p.layout.Width(p.members):
		p.hints |= hintDoubtful
		if r.styles[a.Kind] == mixedTypes && p.totals[0] >= a.Send.Count {
			p.spreadTotal(&a.Send)
			a.Recv.Type, a.Recv.Unit = datatype.Derived, 0
			p.assumed.add(trace.AssumedMixedTypes)
			p.quirks.add(quirk.MixedTypes)
			return true
		}
	}
	return false
}

// spreadTotal turns the element counts of an MPI_Alltoallw into bytes. The line has the
// type used for peer 0 and the total in bytes; the other peers share what is left of it.
func (p *lineParser) spreadTotal(s *trace.Side) {
	left, elements := p.totals[0], s.Count
	for i, count := range s.Counts {
		count = max(count, 0)
		share := int64(0)
		if i == 0 && s.Unit > 0 {
			share = min(count*int64(s.Unit), left)
		} else if count > 0 {
			share = int64(float64(left) * (float64(count) / float64(elements)))
		}
		s.Counts[i] = share
		left, elements = left-share, elements-count
	}
	s.Count, s.Unit, s.Type = p.totals[0]-left, 1, datatype.Byte
}

// noteSizes records where a count does not simply count elements of a known size.
func (p *lineParser) noteSizes(sides ...*trace.Side) {
	for _, s := range sides {
		switch {
		case s.Count <= 0:
		case s.Type == datatype.Derived:
			p.quirks.add(quirk.DerivedType)
			if s.Unit == 0 {
				p.assumed.add(trace.AssumedUnknownSize)
			}
		case s.Unit != s.Type.Size():
			p.assumed.add(trace.AssumedByteCounts)
			p.quirks.add(quirk.ByteCounts)
		}
	}
}
