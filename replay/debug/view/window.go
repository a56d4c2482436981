package view

import (
	"fmt"

	"rankstep/trace"
	"rankstep/trace/rankset"
)

// synchronises says what a call does that opens, flushes or closes an epoch of a window.
func (b *Builder) synchronises(ref trace.Ref, kind trace.Kind) string {
	lacks := b.lacks(ref.Rank)
	if len(lacks) == 0 {
		return "runs " + b.callSummary(ref)
	}
	awaited := "unlock"
	switch kind {
	case trace.WinStart, trace.WinComplete:
		awaited = "post"
	case trace.WinWait, trace.WinTest:
		awaited = "complete"
	}
	return fmt.Sprintf("waits in its %v for the %s of %s%s",
		kind, awaited, rankset.Named(lacks...), b.meanwhile(ref.Rank, lacks))
}
