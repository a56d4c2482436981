// Package infer restores what a SimGrid recording has lost and only other lines can tell: special peers, the
// request that a wait names, and the tags of a sendRecv. Each pass is linear, and runs only on traces that need it.
package infer

import (
	"context"
	"slices"

	"rankstep/trace"
	"rankstep/trace/internal/paged"
	"rankstep/trace/simgrid/quirk"
	"rankstep/trace/simgrid/syntax"
)

// Facts are what the reader has learnt about a trace beyond its actions.
type Facts struct {
	Dialect        syntax.Dialect
	LateUntagged   bool // it is from release 3.18 or 3.19
	UndefinedPeers bool // some irecv may still have syntax.UndefinedPeer for its source
	UnpairedWaits  bool // some wait or test does not have the key of its request
}

// An inference is a trace that is being completed.
type inference struct {
	*trace.Builder
	Facts
	quirks *quirk.Log
}

// Run completes the actions of a trace whose origin is set, and logs what SimGrid would read otherwise.
func Run(ctx context.Context, b *trace.Builder, facts Facts, quirks *quirk.Log) error {
	t := &inference{b, facts, quirks}
	hasSendRecv := t.Has(trace.SendRecv) || t.Has(trace.IsendRecv)
	if hasSendRecv {
		t.unshiftSendRecvs()
	}
	if t.Has(trace.Start) {
		t.unshiftStarts()
	}
	if t.UndefinedPeers {
		t.resolveUndefinedSources()
	}
	if t.UnpairedWaits || slices.ContainsFunc(needPairing, t.Has) {
		t.pairRanks(ctx)
	}
	if hasSendRecv {
		t.inferTags()
	}
	return ctx.Err()
}

// PairRequests finds the requests of the waits and tests that have no names in a full trace.
func PairRequests(ctx context.Context, b *trace.Builder) error {
	t := &inference{b, Facts{Dialect: syntax.Current}, &quirk.Log{}}
	t.pairRanks(ctx)
	return ctx.Err()
}

func (t *inference) pairRanks(ctx context.Context) {
	p := newPairer(t)
	for rank := trace.Rank(0); t.IsRank(rank) && ctx.Err() == nil; rank++ {
		p.pairRank(rank)
	}
}

// needPairing are the kinds that complete requests without naming them, or whose requests have no plain key.
var needPairing = []trace.Kind{
	trace.Waitall, trace.WaitAny, trace.Testany, trace.Testall, trace.Testsome,
	trace.Start, trace.Startall, trace.IsendRecv,
}

// startsReceive reports whether the action, on this rank, is a Start that may be a receive:
// its line has the rank itself for a destination.
func startsReceive(a *trace.Action, rank trace.Rank) bool {
	return a.Kind == trace.Start && a.Send.Peer == rank
}

type column[T any] = paged.List[trace.Index, T]
