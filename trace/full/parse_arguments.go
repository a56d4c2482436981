package full

import (
	"bytes"
	"math"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// readArguments reads the keys before =>, and brings the action into the one form that the engine sees.
func (p *parser) readArguments() {
	for k := range (p.given & argumentKeys).all() {
		p.readArgument(k, p.values[k])
	}
	a := &p.action
	switch k := a.Kind; {
	case k.IsCompletion():
		p.finishCompletion()
	case k == trace.Migrate || k == trace.IO:
		data := trace.Side{Peer: trace.NullPeer, Count: a.Send.Count, Unit: 1, Type: datatype.Byte}
		a.Send, a.Recv = trace.NoSide, trace.NoSide
		*a.MainSide() = data
	case k.IsProbe():
		a.Send = trace.NoSide
	case p.verb.keys.has(keyType):
		p.finishSides()
	}
	if p.badComm {
		a.Send, a.Recv, a.Root = trace.NoSide, trace.NoSide, 0
		d := &p.details
		d.Sources, d.Dests, d.SendDispls, d.RecvDispls, d.SendTypes, d.RecvTypes = nil, nil, nil, nil, nil, nil
	}
}

func (p *parser) readArgument(k key, value []byte) {
	a, d, field := &p.action, &p.details, k.String()
	switch k {
	case keyReq:
		p.readRequests()
	case keyMsg:
		if string(value) != "null" {
			d.Message = p.request(k, value)
		}
	case keyType:
		p.types = [2]typeWord{{k, value}, {k, value}}
	case keySendType, keyRecvType:
		p.types[k-keySendType] = typeWord{k, value}
	case keySendTag:
		a.Send.Tag = p.tag(field, value)
	case keyRecvTag:
		a.Recv.Tag = p.tag(field, value)
	case keySendBuf:
		d.SendAddress = p.buffer(k, value)
	case keyRecvBuf:
		d.RecvAddress = p.buffer(k, value)
	case keyOp:
		if string(value) == "null" || string(value) == "unknown" {
			p.reject(field, value)
		} else {
			d.Op = string(p.name(field, value))
		}
	case keyInPlace:
		d.InPlace = true
	case keyDispls, keySendDispls, keyRecvDispls:
		p.readDisplacements(k)
	case keyColor:
		d.Split.Known, d.Split.Color = true, trace.NoColor
		if string(value) != "null" {
			d.Split.Color = p.whole(field, value)
			if d.Split.Color < 0 {
				d.Split.Color = trace.NoColor
				p.reject(field, value)
			}
		}
	case keyKey:
		d.Split.Key = p.whole(field, value)
		if !p.given.has(keyColor) {
			p.fail("color", "color=N beside key=", nil, "")
		}
	case keyWin:
		if isBadHandle(value) {
			p.reject(field, value)
		} else {
			d.Window = string(p.name(field, value))
		}
	case keyThread:
		d.Thread = int32(p.number(field, value, 0, math.MaxInt32))
	case keyRaw, keySendRaw, keyRecvRaw:
		p.whole(field, value)
		p.reject(field, value)
		if k != keyRecvRaw && a.Send.Peer != trace.NullPeer || k != keySendRaw && a.Recv.Peer != trace.NullPeer {
			p.failKey(k, "it only beside a peer that is null", "")
		}
	case keyInvalid:
		name, given, _ := bytes.Cut(value, []byte(":"))
		p.name(field, name)
		if _, isNumber := syntax.ParseDigits(given); !isNumber && string(given) != "null" && string(given) != "freed" {
			p.failKey(k, "NAME:VALUE, with a number, null or freed as the value", "")
		}
		p.reject(field, value)
	case keyBefore:
		if string(value) != "init" {
			p.failKey(k, "init", "")
		}
		p.reject(field, value)
	case keySignal:
		d.Exit.Signal = int32(p.number(field, value, 1, math.MaxInt32))
	case keyStatus:
		d.Exit.Status = p.whole(field, value)
	case keyStopped:
		d.Exit.Stopped = true
	case keyFirst:
		d.Exit.First = true
	default:
		p.readWindowArgument(k, value)
	}
}

func (p *parser) readRequests() {
	kind, items := p.action.Kind, p.items(keyReq)
	makes := kind.PostsRequest() && !isStart(kind) || isInit(kind)
	several := isStart(kind) || kind.IsCompletion() && kind != trace.Wait && kind != trace.Test
	switch {
	case !several && len(items) > 1:
		p.failKey(keyReq, "one name", "")
	case makes && isBadHandle(items[0]):
		p.failKey(keyReq, "a name for the new request", "")
	}
	for _, item := range items {
		p.details.Requests = append(p.details.Requests, p.request(keyReq, item))
	}
}

// request reads the name of a request or a message.
func (p *parser) request(k key, word []byte) trace.RequestID {
	switch {
	case string(word) == "null":
	case isBadHandle(word):
		p.reject(k.String(), word)
	default:
		p.name(k.String(), word)
		if p.fault == nil {
			return p.requests.id(word)
		}
	}
	return trace.NullRequest
}

func (p *parser) readDisplacements(k key) {
	side, displs := &p.action.Recv, &p.details.RecvDispls
	if k == keySendDispls || k == keyDispls && p.verb.keys.has(keySendDispls) {
		side, displs = &p.action.Send, &p.details.SendDispls
	}
	if *displs != nil {
		p.failKey(k, "either it or displs", "")
	}
	for _, item := range p.itemsFor(k, len(side.Counts), "count") {
		*displs = append(*displs, p.number(k.String(), item, -1<<62, 1<<62))
	}
}

func (p *parser) finishCompletion() {
	a := &p.action
	named := p.given.has(keyReq)
	switch {
	case a.Kind == trace.Waitall || a.Kind == trace.WaitAny:
		if named {
			a.Requests = int32(len(p.details.Requests))
		} else if a.Kind == trace.Waitall && len(p.fields) == 0 {
			a.Requests = trace.AllRequests
		}
	case a.Kind != trace.Wait && a.Kind != trace.Test:
	case a.Key.Tag == syntax.AlltoallwTag:
		a.Key.Tag = trace.CollectiveTag(trace.Ialltoallv)
	}
	_, isCollective := a.Key.Collective()
	switch {
	case named, len(p.fields) == 0 && (a.Kind == trace.Wait || a.Kind == trace.Test):
		a.Key = trace.Unnamed
	case isCollective:
		a.Key.Src, a.Key.Dst = trace.NullPeer, trace.NullPeer
	case a.Key.Src == syntax.UndefinedPeer || a.Key.Dst == syntax.UndefinedPeer:
		p.anyPeer("sender or receiver", []byte("-333"))
	}
}

// finishSides gives the sides their types, and drops the one that the action does not have.
func (p *parser) finishSides() {
	a, d := &p.action, &p.details
	ignored := p.replacedInPlace()
	// On an intercommunicator, the root's group only sends or only receives, and only at the root.
	idle := p.badComm || a.Kind.IsRooted() && p.isInter() && a.Root == trace.NullPeer
	if ignored == nil {
		ignored = a.IgnoredSide()
	}
	if k := a.Kind.Blocking(); p.isInter() && a.IsRoot() && k >= trace.Gather {
		ignored = p.ownBlockSide()
	}
	for i, s := range [...]*trace.Side{&a.Send, &a.Recv} {
		if k := keySendTypes + key(i); !p.given.has(k) {
			p.setType(s, p.types[i], s == ignored || idle)
		} else if s == &a.Recv {
			d.RecvTypes = p.setTypes(s, k)
		} else if s != ignored {
			d.SendTypes = p.setTypes(s, k)
		}
	}
	switch k := a.Kind; {
	case p.fault != nil || p.badComm:
	case k.Blocking() == trace.ReduceScatter:
		a.Send = a.Recv
	case p.replacedInPlace() != nil:
		p.fillInPlace()
	case k == trace.Recv, k == trace.Irecv, k == trace.RecvInit, k == trace.Get, k == trace.Rget:
		a.Send = trace.NoSide
	case k.IsSendRecv(), k.IsCollective():
	case k != trace.GetAccumulate && k != trace.RgetAccumulate && k != trace.CompareAndSwap:
		a.Recv = trace.NoSide
	}
}

// ownBlockSide is the side of a gather or a scatter that holds only the rank's own block.
func (p *parser) ownBlockSide() *trace.Side {
	if p.action.Kind.RootSends() {
		return &p.action.Recv
	}
	return &p.action.Send
}

// replacedInPlace is the side for which the call passed MPI_IN_PLACE, if the line has two.
func (p *parser) replacedInPlace() *trace.Side {
	a, k := &p.action, p.action.Kind.Blocking()
	if !p.details.InPlace || k < trace.Gather || k > trace.Alltoallv || p.isInter() {
		return nil
	}
	p.ownRank = true
	if k.IsRooted() && !a.IsRoot() {
		return nil
	}
	return p.ownBlockSide()
}

func (p *parser) fillInPlace() {
	a, d := &p.action, &p.details
	own, whole := p.ownBlockSide(), a.Recv
	if own == &a.Recv {
		whole = a.Send
	}
	*own = whole
	if a.Kind.Blocking() == trace.Alltoallv {
		d.SendDispls, d.SendTypes = d.RecvDispls, d.RecvTypes
	} else if int(a.Self) < len(whole.Counts) {
		own.Count, own.Counts = whole.Counts[a.Self], nil
	}
}
