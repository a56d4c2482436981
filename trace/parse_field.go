package trace

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/datatype"
)

func (p *lineParser) expectation(r role, field []byte) string {
	x, isNumber := parseReal(field)
	switch expected := roles[r].expected; {
	case isNumber && expected == expectedAmount && x > 0:
		return fmt.Sprintf("at most %g", MaxAmount)
	case isNumber && strings.HasPrefix(expected, "a number"):
		return fmt.Sprintf("at most %d in all", int64(MaxBytes))
	default:
		return expected
	}
}

// set stores one field in the action, and reports whether it is valid.
func (p *lineParser) set(r role, field []byte) bool {
	a := &p.action
	switch r {
	case roleFlops, roleSeconds:
		x, ok := parseReal(field)
		a.Amount = x
		return ok && x >= 0 && x <= MaxAmount
	case roleDash:
		return string(field) == "-"
	case roleAccess:
		i := slices.Index(accessNames, strings.ToLower(string(field)))
		a.Access = Access(max(i, 0))
		return i >= 0
	case roleUnused, roleDisplacements:
		_, ok := parseReal(field)
		return ok
	case roleCount, roleRoom, roleBytes, roleSendCount, roleRecvCount, roleSendCounts, roleRecvCounts, roleSendTotal, roleRecvTotal, roleUnit:
		n, ok := parseCount(field)
		return ok && -MaxBytes <= n && n <= MaxBytes && p.setCount(r, n)
	}
	n, ok := parseWhole(field)
	switch r {
	case roleDst:
		a.Send.Peer = Rank(n)
	case roleSrc:
		a.Recv.Peer = Rank(n)
	case roleTarget:
		a.Send.Peer, a.Recv.Peer = Rank(n), Rank(n)
	case roleTag:
		a.Send.Tag, a.Recv.Tag = Tag(n), Tag(n)
	case roleRoot:
		a.Root = Rank(n)
	case roleKeySrc:
		a.Key.Src = Rank(n)
	case roleKeyDst:
		a.Key.Dst = Rank(n)
	case roleKeyTag:
		a.Key.Tag = Tag(n)
	case roleRequests:
		a.Requests = n
		return ok && n >= 0
	default:
		return ok && p.setType(r, n)
	}
	return ok
}

func (p *lineParser) setCount(r role, n int64) bool {
	a := &p.action
	switch r {
	case roleSendCount:
		a.Send.Count = n
	case roleRecvCount:
		a.Recv.Count = n
	case roleSendCounts:
		return a.Send.list(&p.sendCounts, n)
	case roleRecvCounts:
		return a.Recv.list(&p.recvCounts, n)
	case roleSendTotal, roleRecvTotal:
		p.totals[r-roleSendTotal] = n
	case roleUnit:
		p.unit = n
	default:
		a.Send.Count, a.Recv.Count = n, n
	}
	return true
}

// list appends to the side's counts, which live in a buffer that the parser reuses.
func (s *Side) list(buffer *[]int64, n int64) bool {
	*buffer = append((*buffer)[:len(s.Counts)], n)
	s.Counts = *buffer
	s.Count += max(n, 0)
	return s.Count <= MaxBytes
}

func (p *lineParser) setType(r role, n int32) bool {
	id := datatype.ID(n)
	switch {
	case p.reading.dialect == Untagged && n > int32(datatype.Byte):
		id = p.reading.defaultType
		p.assumed.add(AssumedDefaultType)
	case n != int32(id) || !id.Valid():
		return false
	case p.reading.oldTypeIDs:
		if renumbered, ok := datatype.FromOldNumbering(id); ok {
			id = renumbered
		}
	}
	if r != roleRecvType {
		p.action.Send.Type = id
	}
	if r != roleSendType {
		p.action.Recv.Type = id
	}
	return true
}
