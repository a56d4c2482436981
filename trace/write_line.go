package trace

import (
	"slices"
	"strconv"

	"rankstep/datatype"
)

// appendLine writes an action with every field of its layout. Its counts must already be
// in the units of the dialect.
func appendLine(line []byte, rank Rank, a *Action, dialect Dialect) []byte {
	name := a.Kind.String()
	if old := syntaxes[a.Kind].oldName; dialect == Untagged && old != "" {
		name = old
	}
	line = append(append(strconv.AppendInt(line, int64(rank), 10), ' '), name...)
	for _, r := range a.Kind.layout(dialect).roles {
		line = appendField(line, r, rank, a)
	}
	return append(line, '\n')
}

func appendField(line []byte, r role, rank Rank, a *Action) []byte {
	main := a.MainSide()
	switch r {
	case roleFlops, roleSeconds:
		return strconv.AppendFloat(append(line, ' '), a.Amount, 'g', -1, 64)
	case roleDash:
		return append(line, " -"...)
	case roleAccess:
		return append(append(line, ' '), a.Access.String()...)
	case roleSendCounts:
		return appendNumbers(line, a.Send.Counts...)
	case roleRecvCounts:
		return appendNumbers(line, a.Recv.Counts...)
	case roleRequests:
		if a.Requests == AllRequests {
			return line
		}
		return appendNumbers(line, a.Requests)
	case roleDst:
		return appendNumbers(line, a.Send.Peer)
	case roleSrc:
		return appendNumbers(line, a.Recv.Peer)
	case roleTarget:
		return appendNumbers(line, main.Peer)
	case roleRoot:
		return appendNumbers(line, a.Root)
	case roleTag:
		return appendNumbers(line, main.Tag)
	case roleCount, roleRoom, roleBytes:
		return appendNumbers(line, main.Count)
	case roleSendCount, roleSendTotal:
		return appendNumbers(line, a.Send.Count)
	case roleRecvCount, roleRecvTotal:
		return appendNumbers(line, a.Recv.Count)
	case roleType:
		return appendNumbers(line, main.Type)
	case roleSendType:
		return appendNumbers(line, a.Send.Type)
	case roleRecvType:
		return appendNumbers(line, a.Recv.Type)
	case roleKeySrc:
		return appendNumbers(line, a.Key.Src)
	case roleKeyDst:
		return appendNumbers(line, a.Key.Dst)
	case roleKeyTag:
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

// written is the key as a wait must spell it, on this rank.
func (k Key) written(rank Rank) Key {
	if _, isCollective := k.collective(); isCollective {
		return Key{recordedPeer(rank), recordedPeer(rank), k.Tag}
	}
	switch {
	case k.Tag == isendRecvTag:
		return Key{recordedPeer(k.Src), recordedPeer(k.Dst), 0}
	case k == unnamed:
		return Key{rank, rank, 0}
	case k.Src == AnySource:
		k.Src = anySourceInKey
	}
	return k
}

// recount expresses the side in the counts and the type that the dialect has for it,
// and reports whether it can.
func (s *Side) recount(to Dialect) bool {
	id := s.Type
	switch {
	case id == datatype.Derived && s.Unit == 0:
		return to == Current || s.Count <= 0
	case to.Generation().CountsBytes(id):
		s.scale(int64(s.Unit), 1)
		s.Type = datatype.Derived
	case s.Unit == id.Size():
	case id != datatype.Derived && s.isMultipleOf(int64(id.Size())):
		s.scale(1, int64(id.Size()))
	default:
		s.scale(int64(s.Unit), 1)
		s.Type = datatype.Byte
	}
	return true
}

func (s *Side) isMultipleOf(n int64) bool {
	return n > 0 && (s.Count < 0 || s.Count%n == 0) && !slices.ContainsFunc(s.Counts, func(c int64) bool { return c%n != 0 })
}

// scale leaves negative counts, which are no sizes, as they are.
func (s *Side) scale(times, over int64) {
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
