package simgrid

import (
	"fmt"
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

func (p *lineParser) expectation(r syntax.Role, field []byte) string {
	x, isNumber := syntax.ParseReal(field)
	switch expected := r.Expected(); {
	case isNumber && expected == syntax.ExpectedAmount && x > 0:
		return fmt.Sprintf("at most %g", trace.MaxAmount)
	case isNumber && strings.HasPrefix(expected, "a number"):
		return fmt.Sprintf("at most %d in all", int64(trace.MaxBytes))
	default:
		return expected
	}
}

// set stores one field in the action, and reports whether it is valid.
func (p *lineParser) set(r syntax.Role, field []byte) bool {
	a := &p.action
	switch r {
	case syntax.RoleFlops, syntax.RoleSeconds:
		x, ok := syntax.ParseReal(field)
		a.Amount = x
		return ok && x >= 0 && x <= trace.MaxAmount
	case syntax.RoleDash:
		return string(field) == "-"
	case syntax.RoleAccess:
		access, ok := trace.ParseAccess(string(field))
		a.Access = access
		return ok
	case syntax.RoleUnused, syntax.RoleDisplacements:
		_, ok := syntax.ParseReal(field)
		return ok
	case syntax.RoleCount, syntax.RoleRoom, syntax.RoleBytes, syntax.RoleSendCount, syntax.RoleRecvCount,
		syntax.RoleSendCounts, syntax.RoleRecvCounts, syntax.RoleSendTotal, syntax.RoleRecvTotal, syntax.RoleUnit:
		n, ok := syntax.ParseCount(field)
		return ok && -trace.MaxBytes <= n && n <= trace.MaxBytes && p.setCount(r, n)
	}
	n, ok := syntax.ParseWhole(field)
	switch r {
	case syntax.RoleDst:
		a.Send.Peer = trace.Rank(n)
	case syntax.RoleSrc:
		a.Recv.Peer = trace.Rank(n)
	case syntax.RoleTarget:
		a.Send.Peer, a.Recv.Peer = trace.Rank(n), trace.Rank(n)
	case syntax.RoleTag:
		a.Send.Tag, a.Recv.Tag = trace.Tag(n), trace.Tag(n)
	case syntax.RoleRoot:
		a.Root = trace.Rank(n)
	case syntax.RoleKeySrc:
		a.Key.Src = trace.Rank(n)
	case syntax.RoleKeyDst:
		a.Key.Dst = trace.Rank(n)
	case syntax.RoleKeyTag:
		a.Key.Tag = trace.Tag(n)
	case syntax.RoleRequests:
		a.Requests = n
		return ok && n >= 0
	default:
		return ok && p.setType(r, n)
	}
	return ok
}

func (p *lineParser) setCount(r syntax.Role, n int64) bool {
	a := &p.action
	switch r {
	case syntax.RoleSendCount:
		a.Send.Count = n
	case syntax.RoleRecvCount:
		a.Recv.Count = n
	case syntax.RoleSendCounts:
		return appendCount(&a.Send, &p.sendCounts, n)
	case syntax.RoleRecvCounts:
		return appendCount(&a.Recv, &p.recvCounts, n)
	case syntax.RoleSendTotal, syntax.RoleRecvTotal:
		p.totals[r-syntax.RoleSendTotal] = n
	case syntax.RoleUnit:
		p.unit = n
	default:
		a.Send.Count, a.Recv.Count = n, n
	}
	return true
}

// appendCount appends to the side's counts, which live in a buffer that the parser reuses.
func appendCount(s *trace.Side, buffer *[]int64, n int64) bool {
	*buffer = append((*buffer)[:len(s.Counts)], n)
	s.Counts = *buffer
	s.Count += max(n, 0)
	return s.Count <= trace.MaxBytes
}

func (p *lineParser) setType(r syntax.Role, n int32) bool {
	id := datatype.ID(n)
	switch {
	case p.options.dialect == syntax.Untagged && n > int32(datatype.Byte):
		id = p.options.defaultType
		p.assumed.add(trace.AssumedDefaultType)
	case n != int32(id) || !id.Valid():
		return false
	case p.options.oldTypeIDs:
		if renumbered, ok := datatype.FromOldNumbering(id); ok {
			id = renumbered
		}
	}
	if r != syntax.RoleRecvType {
		p.action.Send.Type = id
	}
	if r != syntax.RoleSendType {
		p.action.Recv.Type = id
	}
	return true
}
