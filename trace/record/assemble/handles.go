package assemble

import (
	"strings"

	"rankstep/datatype"
	"rankstep/trace"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// constants has the values that one MPI gives to its names.
type constants struct {
	anySource, anyTag, procNull, root, undefined, orderC   int64
	commNull, typeNull, opNull, requestNull, messageNoProc int64
	// requestBytes is the size of an MPI_Request.
	requestBytes int64
	errors       map[int64]string
}

// handles has what the handles of one rank stand for, at some point of its run. One that is freed stays until its
// value is used again.
type handles struct {
	constants
	window    windowConstants
	objects   *objects
	rank      trace.Rank
	known     int // the number of constants learnt
	comms     map[int64]*membership
	windows   map[int64]*membership
	types     map[int64]typeHandle
	ops       map[int64]string
	creations map[creation]int // counts the calls that have no parent, by their arguments
}

func newHandles(o *objects, rank trace.Rank) *handles {
	return &handles{
		objects: o, rank: rank, comms: map[int64]*membership{}, windows: map[int64]*membership{},
		types: map[int64]typeHandle{}, ops: map[int64]string{}, creations: map[creation]int{},
	}
}

// mpichWorld is MPI_COMM_WORLD in MPICH and its descendants, whose handles are ints. Those of others are pointers.
const mpichWorld = 0x44000000

// learnConstants takes in the predefined handles, if the journal has told of more.
func (h *handles) learnConstants(values map[string]int64) {
	if len(values) == h.known {
		return
	}
	h.known, h.window = len(values), newWindowConstants(values)
	h.constants = constants{
		values["ANY_SOURCE"], values["ANY_TAG"], values["PROC_NULL"], values["ROOT"], values["UNDEFINED"],
		values["ORDER_C"], values["COMM_NULL"], values["DATATYPE_NULL"], values["OP_NULL"], values["REQUEST_NULL"],
		values["MESSAGE_NO_PROC"], 8, map[int64]string{},
	}
	if values["COMM_WORLD"] == mpichWorld {
		h.requestBytes = 4
	}
	world, self := h.objects.world, []trace.Rank{h.rank}
	h.comms[values["COMM_WORLD"]] = &membership{comm: worldComm, self: h.rank, local: world, remote: world}
	if handle, defined := values["COMM_SELF"]; defined {
		h.comms[handle] = &membership{comm: selfComm, local: self, remote: self}
	}
	for _, name := range mpi.Types {
		handle, defined := values[name]
		id, exists := datatype.Lookup(name)
		if defined && exists && handle != h.typeNull && h.types[handle].dataType == nil {
			h.types[handle] = typeHandle{dataType: &dataType{id: id, size: id.Size(), label: label{id.String(), true}}}
		}
	}
	for _, name := range mpi.Ops {
		if handle, defined := values[name]; defined {
			h.ops[handle] = strings.ToLower(name)
		}
	}
	for _, name := range mpi.Errors {
		if class, defined := values[name]; defined {
			h.errors[class] = strings.ToLower(strings.TrimPrefix(name, "ERR_"))
		}
	}
}

// track follows a call that makes, names or frees an object. It returns the communicator that the call made, if any.
func (h *handles) track(c *journal.Call) *membership {
	switch f := &functions[c.Function.ID]; {
	case c.Error != 0, !c.Returned && f.kind != trace.CommCreateGroup:
	case f.kind.IsConstructor():
		return h.makeComm(f, c)
	case f.roles[mpi.NewType]:
		h.makeType(f, c)
	case f.roles[mpi.NewOp]:
		// Ranks may make their operations in any order, so nothing tells which of them are the same.
		h.ops[c.Number(mpi.NewOp)] = "user"
	case f.roles[mpi.Name]:
		h.setName(f, c)
	case f.kind == trace.CommFree:
		h.comms[c.Number(mpi.CommVar)].free()
	case f.roles[mpi.WinVar]:
		h.windows[c.Number(mpi.WinVar)].free()
	case f.kind == trace.TypeFree:
		if t := h.types[c.Number(mpi.TypeVar)]; t.dataType != nil && t.recipe != nil {
			h.types[c.Number(mpi.TypeVar)] = typeHandle{t.dataType, true}
		}
	}
	return nil
}

func (h *handles) setName(f *function, c *journal.Call) {
	if h.objects.declared {
		return
	}
	name := journal.Text(c.List(mpi.Name))
	if m := h.comms[c.Number(mpi.Comm)]; f.roles[mpi.Comm] && m.isLive() {
		m.give(name, ".-+@")
	}
	if t := h.types[c.Number(mpi.Type)]; f.roles[mpi.Type] && t.isLive() {
		t.give(name, "")
	}
}
