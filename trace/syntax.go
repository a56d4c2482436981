package trace

import (
	"strings"

	"rankstep/trace/wording"
)

// A syntax says how an action is written. The reader, the writer, the inspector and the
// manual all work from these.
type syntax struct {
	name, fields string // in the current dialect
	// oldName and oldFields are set where the untagged dialect differs.
	// An oldName of "-" means that it lacks the action.
	oldName, oldFields string
	// strayFields is what releases 3.18 to 3.28 recorded in place of fields.
	strayFields string
	// replayed says that SimGrid 3.32 knows the action.
	replayed bool
}

const (
	sendFields     = "dst tag count (type)"
	oldSendFields  = "dst count (type)"
	recvFields     = "src tag room (type)"
	oldRecvFields  = "src room (type)"
	sendRecvFields = "scount dst rcount src (stype (rtype))"
	keyFields      = "sender receiver rtag"
	reduceFields   = "count flops (type)"
	rootedFields   = "scount rcount (root (stype (rtype)))"
	allFields      = "scount rcount (stype (rtype))"
	noFields       = " "
)

var syntaxes = func() [Kinds]syntax {
	table := [Kinds]syntax{
		Init:         {name: "init", replayed: true},
		Finalize:     {name: "finalize", replayed: true},
		Compute:      {name: "compute", fields: "flops", replayed: true},
		Sleep:        {name: "sleep", fields: "seconds", replayed: true},
		CommSize:     {name: "comm_size", replayed: true},
		CommSplit:    {name: "comm_split", replayed: true},
		CommDup:      {name: "comm_dup", replayed: true},
		IterationIn:  {name: "iteration_in", oldName: "-"},
		IterationOut: {name: "iteration_out", oldName: "-"},
		Migrate:      {name: "migrate", fields: "bytes", oldName: "-"},
		IO:           {name: "IO", fields: "- op bytes", oldName: "-"},
		Skipped:      {name: "skipped"},

		Send:      {name: "send", fields: sendFields, oldFields: oldSendFields, replayed: true},
		Ssend:     {name: "Ssend", fields: sendFields, oldFields: oldSendFields},
		Bsend:     {name: "bsend", fields: sendFields, oldName: "-", oldFields: oldSendFields},
		Recv:      {name: "recv", fields: recvFields, oldFields: oldRecvFields, replayed: true},
		SendRecv:  {name: "sendRecv", fields: sendRecvFields, replayed: true},
		Isend:     {name: "isend", fields: sendFields, oldName: "Isend", oldFields: oldSendFields, replayed: true},
		Issend:    {name: "ISsend", fields: sendFields, oldFields: oldSendFields},
		Ibsend:    {name: "ibsend", fields: sendFields, oldName: "-", oldFields: oldSendFields},
		Irecv:     {name: "irecv", fields: recvFields, oldName: "Irecv", oldFields: oldRecvFields, replayed: true},
		IsendRecv: {name: "isendRecv", fields: sendRecvFields, oldName: "-"},
		Start:     {name: "Start", fields: "dst tag bytes (type)", oldName: "-"},
		Startall:  {name: "Startall", oldName: "-"},

		Wait:     {name: "wait", fields: keyFields, oldFields: noFields, replayed: true},
		Test:     {name: "test", fields: keyFields, oldFields: noFields, replayed: true},
		Waitall:  {name: "waitall", fields: "(n)", oldName: "waitAll", replayed: true},
		WaitAny:  {name: "waitAny", fields: "(n)"},
		Testany:  {name: "testany", oldName: "-"},
		Testall:  {name: "testall", oldName: "-"},
		Testsome: {name: "testsome", oldName: "-"},

		Barrier:   {name: "barrier"},
		Bcast:     {name: "bcast", fields: "count (root (type))"},
		Reduce:    {name: "reduce", fields: "count flops (root (type))"},
		Allreduce: {name: "allreduce", fields: reduceFields, oldName: "allReduce"},
		Scan:      {name: "scan", fields: reduceFields, oldFields: "count (type)", strayFields: "0 count type"},
		Exscan:    {name: "exscan", fields: reduceFields, oldFields: "count (type)", strayFields: "0 count type"},
		Gather:    {name: "gather", fields: rootedFields},
		Scatter:   {name: "scatter", fields: rootedFields},
		Allgather: {name: "allgather", fields: allFields, oldName: "allGather"},
		Alltoall:  {name: "alltoall", fields: allFields, oldName: "allToAll"},
		Gatherv: {name: "gatherv", fields: "scount rcounts[N] (root (stype (rtype)))", oldName: "gatherV",
			strayFields: "scount unit rcounts[N] (root (stype (rtype)))"},
		Scatterv: {name: "scatterv", fields: "scounts[N] rcount (root (stype (rtype)))", oldName: "scatterV",
			strayFields: "unit scounts[N] rcount (root (stype (rtype)))"},
		Allgatherv: {name: "allgatherv", fields: "scount rcounts[N] (stype (rtype))", oldName: "allGatherV",
			strayFields: "scount unit rcounts[N] (stype (rtype))"},
		Alltoallv: {name: "alltoallv", fields: "stotal scounts[N] rtotal rcounts[N] (stype (rtype))", oldName: "allToAllV"},
		ReduceScatter: {name: "reducescatter", fields: "rcounts[N] flops (type)", oldName: "reduceScatter",
			strayFields: "unit rcounts[N] (type)"},
	}
	for k := Ibarrier; k <= IreduceScatter; k++ {
		blocking := &table[k.Blocking()]
		blocking.replayed = true
		table[k] = syntax{name: "i" + blocking.name, fields: blocking.fields, oldName: "-", strayFields: blocking.strayFields}
	}
	oneSided := strings.Fields(`Put Get Accumulate Get_accumulate Compare_and_swap Rput Rget Raccumulate Rget_accumulate
		Win_fence Win_post Win_start Win_complete Win_wait Win_lock Win_unlock Win_lock_all Win_unlock_all
		Win_flush Win_flush_local Win_flush_all Win_flush_local_all`)
	for i, name := range oneSided {
		k := Put + Kind(i)
		table[k].name = name
		if k.IsOneSided() {
			table[k].fields, table[k].oldFields = "target 0 count (type)", "target count (type)"
		}
	}
	return table
}()

// layouts holds the table's fields in the form that the reader uses.
var layouts = func() (all [Kinds]struct{ tagged, untagged, stray *layout }) {
	for k, s := range syntaxes {
		l := &all[k]
		l.tagged = newLayout(s.fields)
		l.untagged = l.tagged
		if s.oldFields != "" {
			l.untagged = newLayout(s.oldFields)
		}
		if s.strayFields != "" {
			l.stray = newLayout(s.strayFields)
		}
	}
	return all
}()

// layout is the fields that the dialect has for an action of this kind.
func (k Kind) layout(d Dialect) *layout {
	if d == Untagged {
		return layouts[k].untagged
	}
	return layouts[k].tagged
}

// Layouts that result when a recorder drops a field or adds one.
var (
	bareLayout            = newLayout("")
	rootedWithoutRoom     = newLayout("scount root stype rtype")
	allWithoutRoom        = newLayout("scount stype rtype")
	gathervInPlace        = newLayout("rcounts[N] root stype rtype")
	gathervOffRoot        = newLayout("scount unit (root (stype (rtype)))")
	scattervOffRoot       = newLayout("unit rcount (root (stype (rtype)))")
	allgathervDisplaced   = newLayout("scount rcounts[N] displs[N]")
	allgathervTypedDispls = newLayout("scount rcounts[N] stype rtype displs[N]")
	blockLayout           = newLayout("zeros (type)")
	lateScanLayout        = newLayout("0 0 count type")
	taggedWithoutSource   = newLayout("tag room type")
	untaggedWithoutSource = newLayout("room (type)")
)

// String is the action's name as the current dialect spells it.
func (k Kind) String() string { return syntaxes[k].name }

// Syntax is the action's fields in the current dialect, such as "dst tag count (type)".
// Fields in parentheses may be left out.
func (k Kind) Syntax() string { return syntaxes[k].fields }

// Replayed reports whether SimGrid 3.32 knows the action, and does not abort on it.
func (k Kind) Replayed() bool { return syntaxes[k].replayed }

// kindsByName has every name in lower case, and as each dialect spells it.
var kindsByName = func() map[string]Kind {
	names := map[string]Kind{}
	for k, s := range syntaxes {
		if Kind(k) != Skipped {
			names[s.name], names[strings.ToLower(s.name)] = Kind(k), Kind(k)
		}
		if len(s.oldName) > 1 {
			names[s.oldName] = Kind(k)
		}
	}
	return names
}()

// ParseKind finds the action with this name, in any dialect and letter case.
func ParseKind(name string) (Kind, bool) {
	k, ok := kindsByName[strings.ToLower(name)]
	return k, ok
}

// NearestKind finds the action whose name is closest to a misspelt one, if any is close.
func NearestKind(name string) (Kind, bool) {
	name = strings.TrimPrefix(strings.ToLower(name), "mpi_")
	var kinds []Kind
	for k := range Kind(Kinds) {
		if k != Skipped {
			kinds = append(kinds, k)
		}
	}
	return wording.Nearest(kinds, min(len(name)/2, 4), func(k Kind) int { return wording.Slips(name, strings.ToLower(k.String())) })
}
