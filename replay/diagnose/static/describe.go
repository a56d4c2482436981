package static

import (
	"fmt"
	"slices"

	"rankstep/replay/diagnose/recording"
	"rankstep/trace/rankset"
	"rankstep/trace/wording"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

func describe(s agreement.Signature) string { return diagnose.Amount(s.Data()) }

// report words a mismatch of the present collective, and adds its finding.
func (cur *cursor) report(m Mismatch) *diagnose.Cause {
	if cause := cur.reportRejected(m.difference); cause != nil {
		return cause
	}
	odd := m.odd()
	culprit, lost := cur.place(odd[0]), cur.recordingCause(m)
	other, label := cur.place(m.difference.Usual), "disagrees with it"
	if cur.leadsWithUsual(m) {
		culprit, other, label = other, culprit, "goes on to this"
		if !cur.has(odd[0]) {
			label = "ends without that call"
		}
	}
	return cur.result.AddError(diagnose.CollectiveMismatch, lost, culprit, func(f *diagnose.Finding) {
		if m.Miscount != nil {
			m.Miscount.finding = f
		}
		f.Message, f.Hint = cur.describe(m)
		f.Also(other, label)
		for _, i := range odd[:min(diagnose.MaxListed/2, len(odd))] {
			f.Also(cur.place(i), "likewise")
		}
	})
}

func (cur *cursor) describe(m Mismatch) (message, hint string) {
	d, odd, usual := m.difference, m.odd(), cur.likeUsual(m)
	own, theirs := cur.name(odd[0]), cur.name(d.Usual)
	oddCall, usualCall := cur.subject(odd, "calls", "call"), cur.subject(usual, "calls", "call")
	hint = recording.CollectiveOrderHint(cur.result.Pass) + cur.teamHint(usual)
	if d.Respect == agreement.InKind && cur.kind(d.Usual).IsRooted() && int(cur.Calls[d.Usual].Root) == odd[0] &&
		cur.Trace.Full() {
		hint = "The root must make the call too. " + hint
	}
	on := cur.result.On(cur.ID.Comm)
	switch {
	case m.surplus < 0 && cur.Trace.Full() && on != "" && !cur.has(odd[0]):
		return fmt.Sprintf("%s the %v%s that %s", cur.subject(odd, "skips", "skip"), theirs, on, usualCall), hint
	case m.surplus < 0 && own == theirs:
		return fmt.Sprintf("%s the %v%s that %s, and %s on to the next one",
			cur.subject(odd, "skips", "skip"), theirs, on, usualCall, wording.Agree(len(odd), "goes", "go")), hint
	case m.surplus < 0:
		return fmt.Sprintf("%s the %v%s that %s, and %s on to %v",
			cur.subject(odd, "skips", "skip"), theirs, on, usualCall,
			wording.Agree(len(odd), "goes", "go"), own), hint
	case m.surplus > 0:
		goOn := cur.subject(usual, "goes", "go")
		return fmt.Sprintf("%s an extra %v%s where %s on to %v", oddCall, own, on, goOn, theirs), hint
	case d.Respect == agreement.InKind:
		return fmt.Sprintf("%s %v%s where %s %v", oddCall, own, on, usualCall, theirs), hint
	case d.Respect == agreement.InOp:
		return fmt.Sprintf("in %s%s, %s op %s where rank %d passes %s", diagnose.An(own), on,
				cur.subject(odd[:1], "passes", "pass"), cur.Calls[odd[0]].Details().Op,
				cur.members[d.Usual], cur.Calls[d.Usual].Details().Op),
			"All ranks must pass the same operation. MPI does not check it, and the result is undefined."
	case d.Respect == agreement.InPlacement:
		with, without := odd[0], d.Usual
		if !cur.Calls[with].Details().InPlace {
			with, without = without, with
		}
		return fmt.Sprintf("in %s%s, rank %d passes MPI_IN_PLACE and rank %d does not",
				diagnose.An(own), on, cur.members[with], cur.members[without]),
			"Pass MPI_IN_PLACE on all ranks, or on none."
	case d.Respect == agreement.InNeighbors:
		roles := [...]string{"source", "destination"}
		if d.Transfers[0].From == odd[0] {
			roles[0], roles[1] = roles[1], roles[0]
		}
		return fmt.Sprintf("in %s%s, rank %d has rank %d as a %s more often than that has it as a %s",
				diagnose.An(own), on, cur.members[odd[0]], cur.members[d.Usual], roles[0], roles[1]),
			"Both ends must list each edge when the topology is made."
	case d.Respect == agreement.InRoot && cur.Trace.Comm(cur.ID.Comm).IsInter():
		return fmt.Sprintf("in %s%s, rank %d %s and rank %d %s", diagnose.An(own), on,
			cur.members[odd[0]], cur.interRoot(odd[0]), cur.members[d.Usual], cur.interRoot(d.Usual)), interRootHint
	case d.Respect == agreement.InRoot:
		hint = "All ranks must pass the same root, and not their own rank or a value that only the root has set."
		return fmt.Sprintf("%s root %d in %s%s where %s root %d",
			cur.subject(odd, "names", "name"), cur.Calls[odd[0]].Root, diagnose.An(theirs), on,
			cur.subject(usual, "names", "name"), cur.Calls[d.Usual].Root), hint
	}
	t := d.Transfers[0]
	return cur.describeTransfer(odd[0], t) + cur.whereTypesPart(t), cur.transferHint(t)
}

const interRootHint = "On an intercommunicator the root passes MPI_ROOT, the rest of its group MPI_PROC_NULL, " +
	"and the other group the root's rank."

// interRoot tells what a member of an intercommunicator passes as the root.
func (cur *cursor) interRoot(member int) string {
	switch a := &cur.Calls[member]; {
	case a.IsRoot():
		return "passes MPI_ROOT"
	case a.Root == trace.NullPeer:
		return "passes MPI_PROC_NULL"
	default:
		return fmt.Sprintf("names world rank %d as the root", cur.members[a.Root])
	}
}

// transferHint knows the commonest slip, which is to give the count of the whole buffer for that of a block.
func (cur *cursor) transferHint(t agreement.Transfer) string {
	a, size := &cur.Calls[t.To], datatype.Bytes(len(cur.members))
	small, large := min(t.Sent.Bytes, t.Expected.Bytes), max(t.Sent.Bytes, t.Expected.Bytes)
	inBlocks := a.Kind.Blocking() >= trace.Gather && a.Send.Counts == nil && a.Recv.Counts == nil
	if cur.Trace.Full() && inBlocks && small > 0 && small < large && large == small*size && t.TypesAgree() {
		return "The counts are for one rank's block, and not for the whole buffer."
	}
	return signatureHint(t)
}

// name is that of a member's call.
func (cur *cursor) name(member int) string {
	if !cur.has(member) {
		return cur.kind(member).String()
	}
	return cur.Trace.CallName(cur.place(member))
}

// subject names members with the right form of a verb: "ranks 0 and 2 call".
func (cur *cursor) subject(members []int, one, many string) string {
	ranks := make([]trace.Rank, len(members))
	for i, member := range members {
		ranks[i] = cur.members[member]
	}
	return rankset.Named(ranks...) + " " + wording.Agree(len(ranks), one, many)
}

// likeUsual lists the members that are not blamed, and whose call has the usual kind and root.
func (cur *cursor) likeUsual(m Mismatch) (like []int) {
	for i, r := range cur.members {
		if m.surplus < 0 && cur.Trace.Full() && cur.has(i) && slices.Contains(m.difference.Odd, i) {
			continue
		}
		if cur.alike(i, m.difference.Usual) && i != m.odd()[0] && (cur.has(i) || cur.Trace.Finalizes(r)) {
			like = append(like, i)
		}
	}
	return like
}

func (cur *cursor) describeTransfer(odd int, t agreement.Transfer) string {
	kind, sent, expected := cur.Calls[t.To].Kind, describe(t.Sent), describe(t.Expected)
	call, from, to := diagnose.An(cur.name(t.To))+cur.result.On(cur.ID.Comm), cur.members[t.From], cur.members[t.To]
	switch {
	case agreement.Reduces(kind):
		return fmt.Sprintf("rank %d gives %v to %s where rank %d gives %v", to, expected, call, from, sent)
	case from == to:
		return fmt.Sprintf("in %s, rank %d sends %v to itself, but expects %v", call, from, sent, expected)
	case odd == t.From:
		return fmt.Sprintf("in %s, rank %d sends %v to rank %d, which expects %v", call, from, sent, to, expected)
	}
	return fmt.Sprintf("in %s, rank %d expects %v from rank %d, which sends %v", call, to, expected, from, sent)
}

// whereTypesPart is a clause that names the first element on which declared types differ, if there is one.
func (cur *cursor) whereTypesPart(t agreement.Transfer) string {
	d := datatype.Compare(t.Sent.Data(), t.Expected.Data())
	switch {
	case d == nil || t.Sent.Declared == nil && t.Expected.Declared == nil:
		return ""
	case agreement.Reduces(cur.Calls[t.To].Kind):
		return ": " + d.Symmetric()
	}
	return ": " + d.String()
}

func signatureHint(t agreement.Transfer) string {
	typed, untyped := t.Sent, t.Expected
	if typed.Type == datatype.Byte {
		typed, untyped = untyped, typed
	}
	switch {
	case untyped.Type == datatype.Byte && typed.Type != datatype.Byte &&
		typed.Bytes == untyped.Bytes*typed.Data().Unit():
		return "The counts agree, but a type that a line leaves out means bytes. " +
			"Write both the send type and the receive type."
	case t.From == t.To:
		return "A rank's block for itself must agree like any other. Pass the same amount and type on both sides, " +
			"or MPI_IN_PLACE."
	case !t.TypesAgree():
		return "Pass the same datatype on both ranks."
	}
	return "In a collective the amounts must agree exactly, pair by pair. " +
		"Compute the counts in the same way on all ranks, or exchange them first."
}

// Locate names the call at which a replay shows the miscount. The rank is stuck at own and another at
// other, and next is what the one of them that is not in the collective waits in.
func (s *Miscount) Locate(tr *trace.Trace, own, other trace.Ref, next string) {
	switch f := s.finding; {
	case f == nil:
	case s.Extra:
		f.Message = fmt.Sprintf("rank %d calls an extra %v, while rank %d goes on to %s",
			own.Rank, tr.CallName(own), other.Rank, diagnose.An(next))
		f.Places = []diagnose.Place{diagnose.At(own, ""), diagnose.At(other, "does not call it")}
	default:
		f.Message = fmt.Sprintf("rank %d skips the %v that rank %d waits in, and goes on to %s",
			own.Rank, tr.CallName(other), other.Rank, diagnose.An(next))
		f.Places = []diagnose.Place{diagnose.At(own, ""), diagnose.At(other, "waits for it")}
		if tr.Full() {
			f.Places = []diagnose.Place{diagnose.At(other, ""), diagnose.At(own, "goes on to this")}
		}
	}
}

// reportRejected is the finding for a gather or scatter whose root alone has no line in a recording,
// while the lines of all others have counts that a root may not pass. It is nil for anything else.
// SimGrid checks both counts only at the root, and writes no line for a call that it rejects.
func (cur *cursor) reportRejected(d agreement.Difference) *diagnose.Cause {
	if !cur.Trace.Recorded() || d.Respect != agreement.InKind {
		return nil
	}
	callers := slices.DeleteFunc(slices.Clone(cur.Present), func(i int) bool { return !unequalBlocks(&cur.Calls[i]) })
	if len(callers) == 0 || len(callers) != len(cur.members)-1 {
		return nil
	}
	call := &cur.Calls[callers[0]]
	if slices.ContainsFunc(callers, func(i int) bool {
		return cur.Calls[i].Kind != call.Kind || cur.Calls[i].Root != call.Root || trace.Rank(i) == call.Root
	}) || call.Root < 0 || int(call.Root) >= len(cur.members) {
		return nil
	}
	return cur.result.Add(diagnose.CollectiveMismatch, diagnose.Error, cur.place(callers[0]),
		func(f *diagnose.Finding) {
			sent, received := agreement.SignatureFor(&call.Send, 0), agreement.SignatureFor(&call.Recv, 0)
			f.Message = fmt.Sprintf("the %v sends %s for each rank but receives %s for each; "+
				"its root, rank %d, has no line for it, as when SimGrid rejects such a call",
				call.Kind, describe(sent), describe(received), cur.members[call.Root])
			f.Hint = "Both counts are for one rank's block, and not for the whole buffer."
			f.Also(cur.place(int(call.Root)), "goes on to this")
		})
}

// unequalBlocks reports whether a gather or scatter gives two sizes for a block, and they differ.
func unequalBlocks(a *trace.Action) bool {
	kind := a.Kind.Blocking()
	return (kind == trace.Gather || kind == trace.Scatter) &&
		a.Send.Bytes() > 0 && a.Recv.Bytes() > 0 && a.Send.Bytes() != a.Recv.Bytes()
}
