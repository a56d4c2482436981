package static

import (
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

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
