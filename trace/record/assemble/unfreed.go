package assemble

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// A lifetime is how a function makes or frees an object: the parameter that has its handle, and the constants that
// stand for none that needs freeing.
type lifetime struct {
	object     trace.Object
	role       mpi.Role
	frees      bool
	predefined []string
}

var lifetimes = []lifetime{
	{trace.CommObject, mpi.NewComm, false, []string{"COMM_NULL"}},
	{trace.CommObject, mpi.FutureComm, false, []string{"COMM_NULL"}},
	{trace.GroupObject, mpi.NewGroup, false, []string{"GROUP_NULL", "GROUP_EMPTY"}},
	{trace.OpObject, mpi.NewOp, false, nil},
	{trace.TypeObject, mpi.NewType, false, []string{"DATATYPE_NULL"}},
	{trace.WindowObject, mpi.NewWin, false, nil},
	{trace.CommObject, mpi.CommVar, true, nil},
	{trace.GroupObject, mpi.GroupVar, true, nil},
	{trace.OpObject, mpi.OpVar, true, nil},
	{trace.TypeObject, mpi.TypeVar, true, nil},
	{trace.WindowObject, mpi.WinVar, true, nil},
}

// lifetimeOf is nil if the function neither makes nor frees an object.
func lifetimeOf(f *function) *lifetime {
	switch {
	case f.kind == trace.SendInit, f.kind == trace.RecvInit:
		return &lifetime{trace.RequestObject, mpi.NewRequest, false, []string{"REQUEST_NULL"}}
	case f.kind == trace.RequestFree:
		return &lifetime{trace.RequestObject, mpi.Requests, true, nil}
	case f.kind == trace.TypeCommit, f.Name == "Type_match_size", strings.HasPrefix(f.Name, "Type_create_f90"):
		return nil // the last two give predefined types
	}
	if i := slices.IndexFunc(lifetimes, func(l lifetime) bool { return f.roles[l.role] }); i >= 0 {
		return &lifetimes[i]
	}
	return nil
}

type objectHandle struct {
	object trace.Object
	handle int64
}

// liveObjects has the return address of the call that made each object which a rank has not freed. A group may have
// several, since MPI counts references to it.
type liveObjects map[objectHandle][]uint64

// followLifetime notes what the call makes or frees. At MPI_Finalize it writes what is left.
func (w *rankWriter) followLifetime(constants map[string]int64) {
	switch {
	case !w.succeeded():
	case w.f.lifetime != nil:
		w.makeOrFree(w.f.lifetime, constants)
	case w.f.kind == trace.Finalize:
		w.writeUnfreed()
	case w.f.kind == trace.Unsupported && w.f.Name == "Comm_disconnect": // the journal lacks which one it frees
		maps.DeleteFunc(w.live, func(h objectHandle, _ []uint64) bool { return h.object == trace.CommObject })
	}
}

func (w *rankWriter) makeOrFree(l *lifetime, constants map[string]int64) {
	handle, found := w.handleIn(l.role)
	key := objectHandle{l.object, handle}
	switch makers := w.live[key]; {
	case !found, slices.ContainsFunc(l.predefined, func(name string) bool { return constants[name] == handle }):
	case l.frees && len(makers) > 1:
		w.live[key] = makers[:len(makers)-1]
	case l.frees:
		delete(w.live, key)
	case l.object == trace.GroupObject:
		w.live[key] = append(makers, w.c.Caller)
	default: // an earlier object with this handle was freed where the recorder does not see, as in a callback
		w.live[key] = []uint64{w.c.Caller}
	}
}

// handleIn is the handle in a parameter of the call.
func (w *rankWriter) handleIn(role mpi.Role) (handle int64, found bool) {
	if shape := role.Shape(); shape == mpi.Number || shape == mpi.OutNumber {
		return w.c.Number(role), true
	}
	list := w.c.List(role)
	if len(list) > 0 && (role == mpi.NewRequest || role == mpi.Requests) {
		list = list[1:] // the address
	}
	if len(list) == 0 {
		return 0, false
	}
	return list[0], true
}

// writeUnfreed writes one line for each source line and kind of object.
func (w *rankWriter) writeUnfreed() {
	type origin struct {
		location string
		object   trace.Object
	}
	counts := map[origin]int32{}
	for key, makers := range w.live {
		for _, caller := range makers {
			counts[origin{string(w.location(caller)), key.object}]++
		}
	}
	clear(w.live)
	byPlace := func(a, b origin) int { // of two numbers, the shorter is the smaller
		return cmp.Or(cmp.Compare(len(a.location), len(b.location)), cmp.Compare(a.location, b.location),
			cmp.Compare(a.object, b.object))
	}
	for _, o := range slices.SortedFunc(maps.Keys(counts), byPlace) {
		d := trace.Details{Leak: trace.Leak{Object: o.object, Count: counts[o]}}
		w.writeAction([]byte(o.location), &trace.Action{Kind: trace.Unfreed}, &d)
	}
}
