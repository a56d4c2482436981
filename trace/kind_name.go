package trace

import (
	"strings"

	"rankstep/trace/wording"
)

// kindNames are as SimGrid's current dialect spells them, or else a full trace.
var kindNames = func() [Kinds]string {
	names := [Kinds]string{
		Init: "init", Finalize: "finalize", Compute: "compute", Sleep: "sleep", CommSize: "comm_size",
		UntracedSplit: "comm_split", UntracedDup: "comm_dup", IterationIn: "iteration_in",
		IterationOut: "iteration_out", Migrate: "migrate", IO: "IO", Skipped: "skipped", Send: "send",
		Ssend: "Ssend", Bsend: "bsend", Recv: "recv", SendRecv: "sendRecv", Isend: "isend", Issend: "ISsend",
		Ibsend: "ibsend", Irecv: "irecv", IsendRecv: "isendRecv", Start: "Start", Startall: "Startall",
		Wait: "wait", Test: "test", Waitall: "waitall", WaitAny: "waitAny", Testany: "testany",
		Testall: "testall", Testsome: "testsome", Barrier: "barrier", Bcast: "bcast", Reduce: "reduce",
		Allreduce: "allreduce", Scan: "scan", Exscan: "exscan", Gather: "gather", Scatter: "scatter",
		Allgather: "allgather", Alltoall: "alltoall", Gatherv: "gatherv", Scatterv: "scatterv",
		Allgatherv: "allgatherv", Alltoallv: "alltoallv", ReduceScatter: "reducescatter",
	}
	names[Waitsome], names[CommDup] = "waitsome", "comm_dup"
	copy(names[CommFree:], strings.Fields("comm_free type_commit type_free abort end unsupported"))
	names[Unfreed], names[SendInit], names[RecvInit] = "unfreed", "send_init", "recv_init"
	copy(names[Probe:], strings.Fields("probe iprobe mprobe improbe cancel request_free"))
	copy(names[NeighborAllgather:], strings.Fields(`
		neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv`))
	for k := Ibarrier; k < CommIdup; k++ {
		names[k] = "i" + names[k.Blocking()]
	}
	copy(names[CommIdup:], strings.Fields(`
		comm_idup comm_split comm_split_type comm_create cart_create cart_sub graph_create dist_graph_create
		intercomm_merge Win_create comm_create_group intercomm_create Win_free`))
	copy(names[Put:], strings.Fields(`
		Put Get Accumulate Get_accumulate Compare_and_swap Rput Rget Raccumulate Rget_accumulate
		Win_fence Win_post Win_start Win_complete Win_wait Win_lock Win_unlock Win_lock_all Win_unlock_all
		Win_flush Win_flush_local Win_flush_all Win_flush_local_all Win_test`))
	return names
}()

// String is the action's name in a trace.
func (k Kind) String() string { return kindNames[k] }

// CallName is the name of the call at ref. That is the name of its kind, but for the forms of MPI_Alltoallw, which a
// trace writes as those of MPI_Alltoallv.
func (t *Trace) CallName(ref Ref) string {
	name := t.Kind(ref).String()
	stem, found := strings.CutSuffix(name, "alltoallv")
	if found && (t.IsAlltoallw(ref) || t.AssumedAt(AssumedMixedTypes, ref)) {
		return stem + "alltoallw"
	}
	return name
}

// kindsByName has every name in lower case.
var kindsByName = func() map[string]Kind {
	kinds := map[string]Kind{}
	for k := range Kind(Kinds) {
		if k != Skipped && k != UntracedSplit && k != UntracedDup {
			kinds[strings.ToLower(k.String())] = k
		}
	}
	return kinds
}()

// ParseKind finds the action with this name, in any letter case.
func ParseKind(name string) (Kind, bool) {
	k, ok := kindsByName[strings.ToLower(name)]
	return k, ok
}

// NearestKind finds the action whose name is closest to a misspelt one, if any is close.
func NearestKind(name string) (Kind, bool) {
	name = strings.TrimPrefix(strings.ToLower(name), "mpi_")
	var kinds []Kind
	for k := range Kind(Kinds) {
		if k != Skipped && k != UntracedSplit && k != UntracedDup {
			kinds = append(kinds, k)
		}
	}
	slips := func(k Kind) int { return wording.Slips(name, strings.ToLower(k.String())) }
	return wording.Nearest(kinds, min(len(name)/2, 4), slips)
}
