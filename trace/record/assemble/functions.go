package assemble

import (
	"strings"

	"rankstep/trace"
	"rankstep/trace/record/mpi"
)

// A function is an MPI function, with what a trace makes of it.
type function struct {
	*mpi.Function
	// kind is its action. It is Skipped for a local call that needs no line, and Unsupported if there is none.
	kind  trace.Kind
	mode  trace.Kind // of a SendInit
	roles [mpi.Roles]bool
	// lifetime is nil unless it makes or frees an object.
	lifetime *lifetime
}

// renamed has the functions whose actions go by another name. A ready send is a standard one whose receive is posted.
var renamed = map[string]trace.Kind{
	"Init_thread": trace.Init, "Rsend": trace.Send, "Irsend": trace.Isend,
	"Ssend_init": trace.SendInit, "Bsend_init": trace.SendInit, "Rsend_init": trace.SendInit,
	"Sendrecv_replace": trace.SendRecv, "Isendrecv_replace": trace.IsendRecv,
	"Mrecv": trace.Recv, "Imrecv": trace.Irecv, "Startall": trace.Start,
	"Reduce_scatter": trace.ReduceScatter, "Reduce_scatter_block": trace.ReduceScatter,
	"Ireduce_scatter": trace.IreduceScatter, "Ireduce_scatter_block": trace.IreduceScatter,
	"Alltoallw": trace.Alltoallv, "Ialltoallw": trace.Ialltoallv,
	"Neighbor_alltoallw": trace.NeighborAlltoallv, "Ineighbor_alltoallw": trace.IneighborAlltoallv,
	"Comm_dup_with_info": trace.CommDup, "Comm_idup_with_info": trace.CommIdup,
	"Dist_graph_create_adjacent": trace.DistGraphCreate, "Fetch_and_op": trace.GetAccumulate,
	"Grequest_start": trace.Skipped, "Comm_set_name": trace.Skipped, "Type_set_name": trace.Skipped,
	"Op_create":          trace.Skipped,
	"Win_create_dynamic": trace.WinCreate, "Win_allocate": trace.WinCreate, "Win_allocate_shared": trace.WinCreate,
}

// functions is indexed as mpi.Functions is.
var functions = func() []function {
	all := make([]function, len(mpi.Functions))
	for i := range all {
		f := &all[i]
		f.Function = &mpi.Functions[i]
		for _, p := range f.Params {
			f.roles[p.Role] = true
		}
		f.kind = kindOf(f)
		f.lifetime = lifetimeOf(f)
		switch {
		case f.kind != trace.SendInit:
		case strings.HasPrefix(f.Name, "Ssend"):
			f.mode = trace.Issend
		case strings.HasPrefix(f.Name, "Bsend"):
			f.mode = trace.Ibsend
		}
	}
	return all
}()

func kindOf(f *function) trace.Kind {
	if kind, found := renamed[f.Name]; found {
		return kind
	}
	if f.roles[mpi.NewType] || f.Class == mpi.Local {
		return trace.Skipped
	}
	if f.roles[mpi.NewGroup] || f.roles[mpi.GroupVar] || f.roles[mpi.OpVar] {
		return trace.Skipped
	}
	if kind, found := trace.ParseKind(f.Name); found && f.Class != mpi.Unsupported {
		return kind
	}
	return trace.Unsupported
}

// either is the first role if the function has it, and else the second.
func (f *function) either(first, second mpi.Role) mpi.Role {
	if f.roles[first] {
		return first
	}
	return second
}
