package convert

import (
	"slices"
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// appendLine writes an action with every field of its layout. Its counts must already be
// in the units of the dialect.
func appendLine(line []byte, rank trace.Rank, a *trace.Action, dialect syntax.Dialect) []byte {
	name := syntax.Name(a.Kind, dialect)
	line = append(append(strconv.AppendInt(line, int64(rank), 10), ' '), name...)
	for _, r := range syntax.LayoutOf(a.Kind, dialect).Roles {
		line = appendField(line, r, rank, a)
	}
	return append(line, '\n')
}

func appendField(line []byte, r syntax.Role, rank trace.Rank, a *trace.Action) []byte {
	main := a.MainSide()
	switch r {
	case syntax.RoleFlops, syntax.RoleSeconds:
		return strconv.AppendFloat(append(line, ' '), a.Amount, 'g', -1, 64)
	case syntax.RoleDash:
		return append(line, " -"...)
	case syntax.RoleAccess:
		return append(append(line, ' '), a.Access.String()...)
	case syntax.RoleSendCounts:
		return appendNumbers(line, a.Send.Counts...)
	case syntax.RoleRecvCounts:
		return appendNumbers(line, a.Recv.Counts...)
	case syntax.RoleRequests:
		if a.Requests == trace.AllRequests {
			return line
		}
		return appendNumbers(line, a.Requests)
	case syntax.RoleDst:
		return appendNumbers(line, a.Send.Peer)
	case syntax.RoleSrc:
		return appendNumbers(line, a.Recv.Peer)
	case syntax.RoleTarget:
		return appendNumbers(line, main.Peer)
	case syntax.RoleRoot:
		return appendNumbers(line, a.Root)
	case syntax.RoleTag:
		return appendNumbers(line, main.Tag)
	case syntax.RoleCount, syntax.RoleRoom, syntax.RoleBytes:
		return appendNumbers(line, main.Count)
	case syntax.RoleSendCount, syntax.RoleSendTotal:
		return appendNumbers(line, a.Send.Count)
	case syntax.RoleRecvCount, syntax.RoleRecvTotal:
		return appendNumbers(line, a.Recv.Count)
	case syntax.RoleType:
		return appendNumbers(line, main.Type)
	case syntax.RoleSendType:
		return appendNumbers(line, a.Send.Type)
	case syntax.RoleRecvType:
		return appendNumbers(line, a.Recv.Type)
	case syntax.RoleKeySrc:
		return appendNumbers(line, a.Key.Src)
	case syntax.RoleKeyDst:
		return appendNumbers(line, a.Key.Dst)
	case syntax.RoleKeyTag:
		return appendNumbers(line, a.Key.Tag)
	}
	return append(line, " 0"...)
}

func appendNumbers[T ~int8 | ~int32 | ~int64](line []byte, numbers ...T) []byte {
	for _, n := range numbers {
		line = strconv.AppendInt(append(line, ' '), int64(n), 10)
	}
	return line
}

// writtenKey is the key as a wait must spell it, on this rank.
func writtenKey(k trace.Key, rank trace.Rank) trace.Key {
	if _, isCollective := k.Collective(); isCollective {
		return trace.Key{Src: syntax.RecordedPeer(rank), Dst: syntax.RecordedPeer(rank), Tag: k.Tag}
	}
	switch {
	case k.Tag == trace.IsendRecvTag:
		return trace.Key{Src: syntax.RecordedPeer(k.Src), Dst: syntax.RecordedPeer(k.Dst), Tag: 0}
	case k == trace.Unnamed:
		return trace.Key{Src: rank, Dst: rank, Tag: 0}
	case k.Src == trace.AnySource:
		k.Src = syntax.AnySourceInKey
	}
	return k
}

// recount expresses the side in the counts and the type that the dialect has for it,
// and reports whether it can.
func recount(s *trace.Side, to syntax.Dialect) bool {
	id := s.Type
	switch {
	case id == datatype.Derived && s.Unit == 0:
		return to == syntax.Current || s.Count <= 0
	case to.Generation().CountsBytes(id):
		scale(s, int64(s.Unit), 1)
		s.Type = datatype.Derived
	case s.Unit == id.Size():
	case id != datatype.Derived && isMultipleOf(s, int64(id.Size())):
		scale(s, 1, int64(id.Size()))
	default:
		scale(s, int64(s.Unit), 1)
		s.Type = datatype.Byte
	}
	return true
}

func isMultipleOf(s *trace.Side, n int64) bool {
	return n > 0 && (s.Count < 0 || s.Count%n == 0) &&
		!slices.ContainsFunc(s.Counts, func(c int64) bool { return c%n != 0 })
}

// scale leaves negative counts, which are no sizes, as they are.
func scale(s *trace.Side, times, over int64) {
	if s.Count > 0 {
		s.Count = s.Count * times / over
	}
	s.Counts = slices.Clone(s.Counts)
	for i, count := range s.Counts {
		if count > 0 {
			s.Counts[i] = count * times / over
		}
	}
}
