package assemble

import (
	"strconv"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

func decimal(n int64) string { return strconv.FormatInt(n, 10) }

// setType gives a side its type, and returns the size of that.
func (w *rankWriter) setType(s *trace.Side, key string, handle int64) datatype.Bytes {
	t := w.types[handle]
	s.Type = datatype.Derived
	switch {
	case t.isLive():
		s.Type = t.id
		w.countCommits(t.dataType)
		return t.size
	case !w.faulted && s.Count == 0 && w.f.kind > trace.TypeFree: // some MPIs do not look at the type of nothing
		s.Type = datatype.Byte
	case handle == w.typeNull:
		w.reject(key, "null")
	case t.freed:
		w.rejectHandle(key, t.name)
	default:
		w.rejectHandle(key, "")
	}
	return 0
}

// setData gives a side its count and type.
func (w *rankWriter) setData(s *trace.Side, key string, count, typeHandle int64) {
	s.Count = max(count, -trace.MaxBytes)
	size := w.setType(s, key, typeHandle)
	w.unsupported = w.unsupported || !fits(count, size)
}

// fits reports whether a trace can hold so many items.
func fits(count int64, size datatype.Bytes) bool {
	return float64(count)*float64(max(size, 1)) <= trace.MaxBytes
}

// peer translates a destination, a target or a source that is no wildcard.
func (w *rankWriter) peer(key string, peer int64) trace.Rank {
	if w.comm == nil || peer == w.procNull {
		return trace.NullPeer
	}
	rank := w.comm.worldRank(peer)
	if rank == trace.NullPeer {
		w.reject(key, decimal(peer))
	}
	return rank
}

// tag converts a tag that is no wildcard. The negative number that a trace would take for one becomes -1.
func tag(n int64) trace.Tag {
	if trace.Tag(n) == trace.AnyTag {
		return -1
	}
	return trace.Tag(n)
}

func (w *rankWriter) readOp() {
	if !w.f.roles[mpi.Op] {
		return
	}
	handle := w.c.Number(mpi.Op)
	switch name, known := w.ops[handle]; {
	case known:
		w.details.Op = name
	case w.action.Root == trace.NullPeer: // beside the root of an intercommunicator, MPI does not read it
	case handle == w.opNull:
		w.reject("op", "null")
	case w.faulted:
		w.reject("op", "unknown")
	}
}
