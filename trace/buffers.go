package trace

import "rankstep/datatype"

// Buffers is the memory that one call reads and writes, as far as its line has addresses.
type Buffers struct{ Read, Written []datatype.Buffer }

// Set finds the buffers of an action with these details, on an intracommunicator with so many members. It leaves out
// what MPI ignores or need not touch. It reuses the lists.
func (b *Buffers) Set(a *Action, d *Details, members int, types *datatype.Table) {
	b.Read, b.Written = b.Read[:0], b.Written[:0]
	send, recv := a.Sides()
	sent := blocks{d.SendAddress, d.SendDispls, d.SendTypes, 1, func(int) bool { return false }}
	received := blocks{d.RecvAddress, d.RecvDispls, d.RecvTypes, 1, sent.untouched}
	isOwnInPlace := func(i int) bool { return d.InPlace && i == int(a.Self) }
	switch k := a.Kind.Blocking(); k {
	case SendInit:
		send = &a.Send
	case GetAccumulate, RgetAccumulate, CompareAndSwap:
		recv = send
	case Exscan:
		if a.Self == 0 {
			recv = nil
		}
	case Scatter, Scatterv:
		sent.count = members
	case Gather, Gatherv, Allgather, Allgatherv:
		received.count, received.untouched = members, isOwnInPlace
	case Alltoall, Alltoallv:
		sent.count, received.count, received.untouched = members, members, isOwnInPlace
	case ReduceScatter:
		sent.count, recv = members, &Side{Count: a.Recv.CountFor(int(a.Self)), Type: a.Recv.Type}
	case NeighborAllgather, NeighborAllgatherv, NeighborAlltoall, NeighborAlltoallv:
		received.count, received.untouched = len(d.Sources), func(i int) bool { return d.Sources[i] == NullPeer }
		if k >= NeighborAlltoall {
			sent.count, sent.untouched = len(d.Dests), func(i int) bool { return d.Dests[i] == NullPeer }
		}
	}
	if send != nil && sent.address != 0 {
		b.Read = sent.appendTo(b.Read, send, types)
	}
	if recv != nil && received.address != 0 {
		b.Written = received.appendTo(b.Written, recv, types)
	}
}

// blocks is how one side of a call lies in memory.
type blocks struct {
	address   datatype.Address
	displs    []int64
	types     []datatype.ID
	count     int
	untouched func(block int) bool
}

// appendTo appends the blocks that hold data, and joins those that follow each other.
func (bs *blocks) appendTo(list []datatype.Buffer, s *Side, types *datatype.Table) []datatype.Buffer {
	var next int64 // where a packed block starts
	var end datatype.Address
	for i := range bs.count {
		t, count, displ := types.Type(s.Type), max(s.CountFor(i), 0), next
		next += count
		if bs.displs != nil {
			displ = bs.displs[i]
		}
		if bs.types != nil {
			t = types.Type(bs.types[i])
		}
		if t == nil || t.Size() == 0 || count == 0 || bs.untouched(i) {
			continue
		}
		extent := int64(t.Bounds().Len())
		unit := extent
		if bs.types != nil { // the side counts bytes
			count, unit = count/int64(t.Size()), 1
		}
		start := bs.address + datatype.Address(displ*unit)
		if last := len(list) - 1; last >= 0 && list[last].Type == t && start == end {
			list[last].Count += count
		} else {
			list = append(list, datatype.Buffer{Address: start, Count: count, Type: t})
		}
		end = start + datatype.Address(count*extent)
	}
	return list
}
