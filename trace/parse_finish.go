package trace

import "rankstep/datatype"

// finish brings a filled action into the one form that the engine sees.
func (p *lineParser) finish(a *Action) {
	k := a.Kind
	if s := &syntaxes[k]; !s.replayed {
		p.quirks.add(QuirkUnknownAction)
	} else if string(p.name) != s.name {
		p.quirks.add(QuirkSpelling)
	}
	if p.reading.dialect == Untagged && layouts[k].untagged != layouts[k].tagged {
		p.quirks.add(QuirkUntagged)
	}
	if len(p.restored) > 0 {
		p.assumed.add(AssumedZeroCount)
		p.quirks.add(QuirkMissingCount)
	}
	takesAnyFields := k == Init || CommSize <= k && k <= CommDup || p.layout == blockLayout
	if len(p.used) > p.layout.width(p.members) && !takesAnyFields {
		p.assumed.add(AssumedExtraFields)
	}
	a.Send.Unit, a.Recv.Unit = p.codec.unit(a.Send.Type), p.codec.unit(a.Recv.Type)
	switch {
	case k.IsPointToPoint():
		p.finishMessage(a)
	case k.IsCompletion():
		a.Send, a.Recv = absent, absent
		p.finishCompletion(a)
	case k.IsCollective() && k.Blocking() != Barrier:
		p.finishCollective(a)
	case k.IsOneSided():
		if k == Get || k == Rget {
			a.Send = absent
		} else if k != GetAccumulate && k != RgetAccumulate && k != CompareAndSwap {
			a.Recv = absent
		}
		p.noteSizes(&a.Send, &a.Recv)
		p.assumed.add(AssumedOneSided)
	default:
		p.finishLocal(a)
	}
}

func (p *lineParser) finishLocal(a *Action) {
	data := Side{Peer: NullPeer, Count: a.Send.Count, Unit: 1, Type: datatype.Byte}
	a.Send, a.Recv = absent, absent
	switch k := a.Kind; {
	case k == Migrate, k == IO && a.Access.Writes():
		a.Send = data
		p.assumed.add(AssumedFree)
	case k == IO:
		a.Recv = data
		p.assumed.add(AssumedFree)
	case k == Startall:
		p.assumed.add(AssumedStartall)
	case k >= WinFence:
		p.assumed.add(AssumedOneSided)
	}
}

func (p *lineParser) finishMessage(a *Action) {
	k := a.Kind
	if a.Send.Peer == undefinedPeer || a.Recv.Peer == undefinedPeer {
		p.quirks.add(QuirkUndefinedPeer)
		if p.signs |= signRecorded; k != SendRecv { // there, 3.19 to 3.27 write it too
			p.signs |= signUndefinedPeer
		}
	}
	if a.Send.Peer == undefinedPeer {
		a.Send.Peer = NullPeer
		p.assumed.add(AssumedNullPeer)
	}
	// In an irecv it may be either special peer, which takes all ranks' lines to tell.
	if a.Recv.Peer == undefinedPeer && k != Irecv {
		a.Recv.Peer = AnySource
		p.assumed.add(AssumedAnySource)
	}
	switch k {
	case SendRecv, IsendRecv:
		p.noteSizes(&a.Send, &a.Recv)
	case Start:
		a.Recv, a.Send.Unit = absent, 1
	case Recv, Irecv:
		a.Send = absent
		p.noteSizes(&a.Recv)
		if p.reading.dialect != Current && a.Recv.Count <= 0 {
			// These releases take whatever arrives.
			a.Recv.Count, a.Recv.Unit, a.Recv.Type = 0, 0, datatype.Derived
			p.assumed.add(AssumedAnySize)
		}
	default:
		a.Recv = absent
		p.noteSizes(&a.Send)
	}
}

func (p *lineParser) finishCompletion(a *Action) {
	switch a.Kind {
	case Waitall:
		if len(p.fields) == 0 || p.reading.dialect == Untagged {
			a.Requests = AllRequests
		}
	case WaitAny:
		a.Requests = max(a.Requests, 0)
		p.assumed.add(AssumedFirstToFinish)
	case Testany, Testall, Testsome:
		p.assumed.add(AssumedFirstToFinish)
	default:
		p.finishKey(a)
	}
}

// finishKey gives a wait or test the key that its request was posted under, as far as the line alone tells.
func (p *lineParser) finishKey(a *Action) {
	key := &a.Key
	switch {
	case len(p.layout.roles) == 0:
		*key = unnamed
		p.signs |= signUnpaired
		if p.reading.dialect != Untagged {
			p.quirks.add(QuirkBareTest)
		}
		return
	case key.Tag == alltoallwTag:
		key.Tag = collectiveTags[Ialltoallv]
	case key.Tag < accumulateTag:
		key.Tag = accumulateTag
	}
	if _, isCollective := key.collective(); isCollective {
		key.Src, key.Dst = NullPeer, NullPeer
		p.signs |= signUnpaired
		return
	}
	if p.reading.shiftedKeys {
		key.Src, key.Dst = unshift(key.Src), unshift(key.Dst)
		p.assumed.add(AssumedShiftedKeys)
		p.quirks.add(QuirkShiftedKey)
	}
	switch {
	case key.Src == anySourceInKey:
		key.Src = AnySource
	case key.Src == AnySource:
		p.quirks.add(QuirkAnySourceKey)
	case key.Src == undefinedPeer, key.Dst == undefinedPeer, key.Tag < 0 && key.Tag != AnyTag:
		p.signs |= signUnpaired
	}
}

func (p *lineParser) finishCollective(a *Action) {
	switch a.Kind.Blocking() {
	case ReduceScatter:
		a.Send = a.Recv
	case Alltoallv:
		if p.finishAlltoallv(a) {
			return
		}
	case Gather, Gatherv, Scatter, Scatterv:
		if a.Send.Count < 0 || a.Recv.Count < 0 {
			p.quirks.add(QuirkNegativeCount)
		}
		// Off the root, the ignored side often has the null type, whose id is that of derived types.
		p.ownRank = true
		for _, s := range [...]*Side{&a.Send, &a.Recv} {
			if s != a.IgnoredSide() {
				p.noteSizes(s)
			}
		}
		return
	}
	p.noteSizes(&a.Send, &a.Recv)
}

// finishAlltoallv reports whether the line's counts are not what its types suggest.
func (p *lineParser) finishAlltoallv(a *Action) bool {
	r := p.reading
	switch {
	case p.layout == bareLayout:
	case r.alltoallvInBytes():
		a.Send.Unit, a.Recv.Unit = 1, 1
		if a.Send.Type.Size() > 1 || a.Recv.Type.Size() > 1 {
			p.assumed.add(AssumedByteCounts)
			p.quirks.add(QuirkByteCounts)
		}
		return true
	case r.dialect == Untagged:
		if a.Send.Unit > 1 && !r.declared && len(p.used) == p.layout.width(p.members) {
			p.assumed.add(AssumedElementCounts)
		}
	case !p.totalsAreSums() && len(p.used) == p.layout.width(p.members):
		p.signs |= signDoubtful
		if r.styles[a.Kind] == mixedTypes && p.totals[0] >= a.Send.Count {
			p.spreadTotal(&a.Send)
			a.Recv.Type, a.Recv.Unit = datatype.Derived, 0
			p.assumed.add(AssumedMixedTypes)
			p.quirks.add(QuirkMixedTypes)
			return true
		}
	}
	return false
}

// spreadTotal turns the element counts of an MPI_Alltoallw into bytes. The line has the
// type used for peer 0 and the total in bytes; the other peers share what is left of it.
func (p *lineParser) spreadTotal(s *Side) {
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
func (p *lineParser) noteSizes(sides ...*Side) {
	for _, s := range sides {
		switch {
		case s.Count <= 0:
		case s.Type == datatype.Derived:
			p.quirks.add(QuirkDerivedType)
			if s.Unit == 0 {
				p.assumed.add(AssumedUnknownSize)
			}
		case s.Unit != s.Type.Size():
			p.assumed.add(AssumedByteCounts)
			p.quirks.add(QuirkByteCounts)
		}
	}
}
