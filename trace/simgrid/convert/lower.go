package convert

import (
	"fmt"
	"slices"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// This file and its neighbours lower a full trace to lines that smpirun replays in the same time.

// lower writes an action of a full trace.
func (r *rankWriter) lower() (reason string) {
	a := r.t.Action(r.ref)
	d := a.Details()
	if d.Seconds > 0 {
		r.emit(&trace.Action{Kind: trace.Sleep, Amount: d.Seconds})
	}
	switch k := a.Kind; {
	case len(d.Bad) > 0 || d.Error != "":
		return "MPI rejects the call"
	case d.Thread != 0:
		return "it has no threads"
	case d.Outcome == trace.Stuck:
		return "it cannot say that a call never returned"
	case d.Outcome == trace.NotDone, k == trace.CommFree, k == trace.TypeCommit, k == trace.TypeFree,
		k == trace.Unfreed:
		r.comment()
		return ""
	case k == trace.SendInit, k == trace.RecvInit, k == trace.RequestFree:
		r.forget(d.Requests)
		r.comment()
		return ""
	case k == trace.Cancel:
		return r.cancel(d.Requests)
	case k.IsPointToPoint():
		return r.lowerMessage(&a)
	case k.IsCompletion():
		return r.lowerCompletion(&a)
	case k.IsConstructor() && k != trace.WinCreate:
		return r.lowerConstructor(&a)
	case !syntax.Replayed(k):
		return notReplayed(k)
	case k.IsCollective():
		if reason := r.joinWorld(&a); reason != "" {
			return reason
		}
	}
	return r.plain(a)
}

func notReplayed(k trace.Kind) string { return "smpirun does not replay " + k.String() }

// plain writes an action that needs only predefined types.
func (r *rankWriter) plain(a trace.Action) (reason string) {
	r.predefine(&a.Send, a.Details().SendTypes != nil)
	r.predefine(&a.Recv, a.Details().RecvTypes != nil)
	if reason := r.fit(&a); reason != "" {
		return reason
	}
	r.emit(&a)
	return ""
}

// predefine counts a side of a derived type in bytes, and gives it the type of its elements if they have only one.
// Then recount makes elements of them again, so that smpirun still compares the types.
func (r *rankWriter) predefine(s *trace.Side, mixed bool) {
	if s.Declared == nil && s.Type != datatype.Derived && !mixed {
		return
	}
	scale(s, int64(s.Unit), 1)
	s.Unit, s.Type = 1, datatype.Byte
	if s.Declared != nil && !mixed {
		s.Type = r.elementTypes[s.Declared]
	}
}

// elementTypes has for each declared type that of all its elements, or MPI_BYTE if they differ.
func elementTypes(table *datatype.Table) map[*datatype.Type]datatype.ID {
	types := map[*datatype.Type]datatype.ID{}
	for _, declared := range table.All() {
		types[declared] = datatype.Byte
		whole := datatype.Data{Bytes: declared.Size(), ID: declared.ID(), Declared: declared}
		for first := range declared.Elements() {
			if datatype.Compare(whole, datatype.Data{Bytes: whole.Bytes, ID: first.ID}) == nil {
				types[declared] = first.ID
			}
			break
		}
	}
	return types
}

// joinWorld checks that a collective can run on the world. That holds for a copy of the world too, as long as
// all ranks go through the copies in one order.
func (r *rankWriter) joinWorld(a *trace.Action) (reason string) {
	if comm := r.t.Comm(a.Comm); !r.likeWorld[a.Comm] {
		return fmt.Sprintf("its collectives run on the world, and %s has other members or another order", comm.Name())
	}
	if r.collectives == len(r.collectiveComms) {
		r.collectiveComms = append(r.collectiveComms, a.Comm)
	}
	other := r.collectiveComms[r.collectives]
	r.collectives++
	if other != a.Comm {
		return fmt.Sprintf("it has one communicator, and another rank calls a collective on %s here",
			r.t.Comm(other).Name())
	}
	return ""
}

// likeWorld tells for each communicator whether it has all ranks in their order.
func likeWorld(t *trace.Trace) []bool {
	like := make([]bool, t.Comms())
	for id := range like {
		comm := t.Comm(trace.CommID(id))
		like[id] = comm.Size() == t.Ranks() && !comm.IsInter() && slices.IsSorted(comm.Members())
	}
	return like
}

// lowering is what a Writer knows of a full trace as a whole.
type lowering struct {
	tags         tagPlan
	elementTypes map[*datatype.Type]datatype.ID
	likeWorld    []bool
	// collectiveComms has the communicator of each collective, on the ranks written so far.
	collectiveComms []trace.CommID
}

// rankLowering is what a rankWriter remembers of a full trace.
type rankLowering struct {
	requests    map[trace.RequestID]*request // the active ones
	unnamed     []*request                   // those without a name, oldest first
	counted     map[trace.Envelope]*[2]int64 // the sends and receives so far, if messages are numbered
	collectives int
}
