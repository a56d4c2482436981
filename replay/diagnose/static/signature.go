package static

import (
	"fmt"

	"rankstep/datatype"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

func describe(s agreement.Signature) string { return diagnose.Amount(s.Bytes, s.Type) }

// Shape is the part of a collective call that all members of its communicator share.
type Shape struct {
	kind trace.Kind
	root trace.Rank
	// block is what each rank contributes, where that is the same for all.
	block agreement.Signature
	// listed is the length of its count lists.
	listed int
}

// ShapeOf is the shape of a collective call.
func ShapeOf(a *trace.Action) Shape {
	s := Shape{kind: a.Kind, listed: max(len(a.Send.Counts), len(a.Recv.Counts))}
	if a.Kind.IsRooted() {
		s.root = a.Root
	}
	switch kind := a.Kind.Blocking(); {
	case kind == trace.Gatherv || kind == trace.Scatterv:
		s.listed = 0 // old recordings have no list off the root
	case kind == trace.Barrier || s.listed > 0:
	case kind == trace.Scatter || kind == trace.Gather && a.Send.Count == 0:
		s.block = agreement.SignatureFor(&a.Recv, 0)
	default:
		s.block = agreement.SignatureFor(&a.Send, 0)
	}
	return s
}

func (cur *cursor) differentSignatures(odd int, t agreement.Transfer) *disagreement {
	a, sent, expected := &cur.calls[t.To], describe(t.Sent), describe(t.Expected)
	d := &disagreement{odd: []int{odd}, usual: t.From + t.To - odd, hint: signatureHint(t)}
	from, to := cur.members[t.From], cur.members[t.To]
	switch {
	case agreement.Reduces(a.Kind):
		d.message = fmt.Sprintf("rank %d gives %v to %s where rank %d gives %v",
			to, expected, diagnose.An(a.Kind), from, sent)
	case from == to:
		d.message = fmt.Sprintf("in %s, rank %d sends %v to itself, but expects %v",
			diagnose.An(a.Kind), from, sent, expected)
	case odd == t.From:
		d.message = fmt.Sprintf("in %s, rank %d sends %v to rank %d, which expects %v",
			diagnose.An(a.Kind), from, sent, to, expected)
	default:
		d.message = fmt.Sprintf("in %s, rank %d expects %v from rank %d, which sends %v",
			diagnose.An(a.Kind), to, expected, from, sent)
	}
	return d
}

func signatureHint(t agreement.Transfer) string {
	typed, untyped := t.Sent, t.Expected
	if typed.Type == datatype.Byte {
		typed, untyped = untyped, typed
	}
	switch {
	case untyped.Type == datatype.Byte && typed.Type != datatype.Byte && typed.Bytes == untyped.Bytes*typed.Type.Size():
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
