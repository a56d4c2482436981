package trace

import (
	"context"
	"slices"
)

// infer restores what the recording lost and only other lines can tell. Each pass is
// linear, and runs only on traces that need it.
func (t *Trace) infer(ctx context.Context, e *evidence) error {
	hasSendRecv := t.kinds[SendRecv] || t.kinds[IsendRecv]
	if hasSendRecv {
		t.unshiftSendRecvs()
	}
	if t.kinds[Start] {
		t.unshiftStarts()
	}
	if e.has(signUndefinedPeer) {
		t.resolveUndefinedSources()
	}
	if t.hasUnnamedCompletions() || e.has(signUnpaired) || t.kinds[Start] || t.kinds[Startall] || t.kinds[IsendRecv] {
		p := newPairer(t)
		for rank := range Rank(len(t.ranks)) {
			if err := ctx.Err(); err != nil {
				return err
			}
			p.pairRank(rank)
		}
	}
	if hasSendRecv {
		t.inferTags()
	}
	return ctx.Err()
}

// hasUnnamedCompletions reports whether any line completes requests without naming them.
func (t *Trace) hasUnnamedCompletions() bool {
	return slices.Contains(t.kinds[Waitall:Testsome+1], true)
}

// messages yields every point-to-point action of every rank. The action is reused from one to the next.
func (t *Trace) messages(yield func(Ref, *Action) bool) {
	for rank := range Rank(len(t.ranks)) {
		for ref, a := range t.each(rank, Kind.IsPointToPoint) {
			if !yield(ref, a) {
				return
			}
		}
	}
}

func (t *Trace) isRank(r Rank) bool { return r >= 0 && int(r) < len(t.ranks) }

// startsReceive reports whether the action, on this rank, is a Start that may be a receive:
// its line has the rank itself for a destination.
func (a *Action) startsReceive(rank Rank) bool { return a.Kind == Start && a.Send.Peer == rank }
