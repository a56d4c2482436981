// Package syntax has SimGrid's dialects, and the name and fields of each action in them, as tables for the reader,
// the writer and the manual.
package syntax

import (
	"strings"

	"rankstep/trace"
)

// A syntax says how an action is written. The reader, the writer, the inspector and the
// manual all work from these.
type syntax struct {
	fields string // in the current dialect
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

var syntaxes = func() [trace.Kinds]syntax {
	table := [trace.Kinds]syntax{
		trace.Init:          {replayed: true},
		trace.Finalize:      {replayed: true},
		trace.Compute:       {fields: "flops", replayed: true},
		trace.Sleep:         {fields: "seconds", replayed: true},
		trace.CommSize:      {replayed: true},
		trace.UntracedSplit: {replayed: true},
		trace.UntracedDup:   {replayed: true},
		trace.IterationIn:   {oldName: "-"},
		trace.IterationOut:  {oldName: "-"},
		trace.Migrate:       {fields: "bytes", oldName: "-"},
		trace.IO:            {fields: "- op bytes", oldName: "-"},

		trace.Send:      {fields: sendFields, oldFields: oldSendFields, replayed: true},
		trace.Ssend:     {fields: sendFields, oldFields: oldSendFields},
		trace.Bsend:     {fields: sendFields, oldName: "-", oldFields: oldSendFields},
		trace.Recv:      {fields: recvFields, oldFields: oldRecvFields, replayed: true},
		trace.SendRecv:  {fields: sendRecvFields, replayed: true},
		trace.Isend:     {fields: sendFields, oldName: "Isend", oldFields: oldSendFields, replayed: true},
		trace.Issend:    {fields: sendFields, oldFields: oldSendFields},
		trace.Ibsend:    {fields: sendFields, oldName: "-", oldFields: oldSendFields},
		trace.Irecv:     {fields: recvFields, oldName: "Irecv", oldFields: oldRecvFields, replayed: true},
		trace.IsendRecv: {fields: sendRecvFields, oldName: "-"},
		trace.Start:     {fields: "dst tag bytes (type)", oldName: "-"},
		trace.Startall:  {oldName: "-"},

		trace.Wait:     {fields: keyFields, oldFields: noFields, replayed: true},
		trace.Test:     {fields: keyFields, oldFields: noFields, replayed: true},
		trace.Waitall:  {fields: "(n)", oldName: "waitAll", replayed: true},
		trace.WaitAny:  {fields: "(n)"},
		trace.Testany:  {oldName: "-"},
		trace.Testall:  {oldName: "-"},
		trace.Testsome: {oldName: "-"},

		trace.Bcast:     {fields: "count (root (type))"},
		trace.Reduce:    {fields: "count flops (root (type))"},
		trace.Allreduce: {fields: reduceFields, oldName: "allReduce"},
		trace.Scan:      {fields: reduceFields, oldFields: "count (type)", strayFields: "0 count type"},
		trace.Exscan:    {fields: reduceFields, oldFields: "count (type)", strayFields: "0 count type"},
		trace.Gather:    {fields: rootedFields},
		trace.Scatter:   {fields: rootedFields},
		trace.Allgather: {fields: allFields, oldName: "allGather"},
		trace.Alltoall:  {fields: allFields, oldName: "allToAll"},
		trace.Gatherv: {fields: "scount rcounts[N] (root (stype (rtype)))", oldName: "gatherV",
			strayFields: "scount unit rcounts[N] (root (stype (rtype)))"},
		trace.Scatterv: {fields: "scounts[N] rcount (root (stype (rtype)))", oldName: "scatterV",
			strayFields: "unit scounts[N] rcount (root (stype (rtype)))"},
		trace.Allgatherv: {fields: "scount rcounts[N] (stype (rtype))", oldName: "allGatherV",
			strayFields: "scount unit rcounts[N] (stype (rtype))"},
		trace.Alltoallv: {fields: "stotal scounts[N] rtotal rcounts[N] (stype (rtype))", oldName: "allToAllV"},
		trace.ReduceScatter: {fields: "rcounts[N] flops (type)", oldName: "reduceScatter",
			strayFields: "unit rcounts[N] (type)"},
	}
	for k := trace.Ibarrier; k <= trace.IreduceScatter; k++ {
		blocking := &table[k.Blocking()]
		blocking.replayed = true
		table[k] = syntax{fields: blocking.fields, oldName: "-", strayFields: blocking.strayFields}
	}
	for k := trace.Put; k.IsOneSided(); k++ {
		table[k].fields, table[k].oldFields = "target 0 count (type)", "target count (type)"
	}
	return table
}()

// layouts holds the table's fields in the form that the reader uses.
var layouts = func() (all [trace.Kinds]struct{ tagged, untagged, stray *Layout }) {
	for k, s := range syntaxes {
		l := &all[k]
		l.tagged = NewLayout(s.fields)
		l.untagged = l.tagged
		if s.oldFields != "" {
			l.untagged = NewLayout(s.oldFields)
		}
		if s.strayFields != "" {
			l.stray = NewLayout(s.strayFields)
		}
	}
	return all
}()

// LayoutOf is the fields that the dialect has for an action of this kind.
func LayoutOf(k trace.Kind, d Dialect) *Layout {
	if d == Untagged {
		return layouts[k].untagged
	}
	return layouts[k].tagged
}

// Layouts that result when a recorder drops a field or adds one.
var (
	BareLayout            = NewLayout("")
	RootedWithoutRoom     = NewLayout("scount root stype rtype")
	AllWithoutRoom        = NewLayout("scount stype rtype")
	GathervInPlace        = NewLayout("rcounts[N] root stype rtype")
	GathervOffRoot        = NewLayout("scount unit (root (stype (rtype)))")
	ScattervOffRoot       = NewLayout("unit rcount (root (stype (rtype)))")
	AllgathervDisplaced   = NewLayout("scount rcounts[N] displs[N]")
	AllgathervTypedDispls = NewLayout("scount rcounts[N] stype rtype displs[N]")
	BlockLayout           = NewLayout("zeros (type)")
	LateScanLayout        = NewLayout("0 0 count type")
	TaggedWithoutSource   = NewLayout("tag room type")
	UntaggedWithoutSource = NewLayout("room (type)")
)

// StrayLayout is the fields that releases 3.18 to 3.28 recorded for a kind, or nil if they are the usual ones.
func StrayLayout(k trace.Kind) *Layout { return layouts[k].stray }

// Replayed reports whether SimGrid 3.32 knows the action, and does not abort on it.
func Replayed(k trace.Kind) bool { return syntaxes[k].replayed }

// Name is how a dialect spells an action, or "" if it lacks it.
func Name(k trace.Kind, d Dialect) string {
	switch old := syntaxes[k].oldName; {
	case d != Untagged || old == "":
		return k.String()
	case old == "-":
		return ""
	default:
		return old
	}
}

// kindsBySpelling has each name exactly as some dialect spells it, and in lower case.
var kindsBySpelling = func() map[string]trace.Kind {
	kinds := map[string]trace.Kind{}
	for k := range trace.Kind(trace.Kinds) {
		if !k.FullOnly() {
			kinds[Name(k, Current)], kinds[Name(k, Untagged)], kinds[strings.ToLower(k.String())] = k, k, k
		}
	}
	delete(kinds, "")
	delete(kinds, trace.Skipped.String())
	return kinds
}()

// KindNamed finds the action of SimGrid's that has this name, in any letter case.
func KindNamed(name string) (trace.Kind, bool) { return KindSpelt([]byte(strings.ToLower(name))) }

// KindSpelt finds the action that some dialect spells exactly so. It is quicker than KindNamed.
func KindSpelt(name []byte) (trace.Kind, bool) {
	k, known := kindsBySpelling[string(name)]
	return k, known
}
