package diagnose

import (
	"context"
	"iter"
	"slices"
	"sync"

	"rankstep/replay"
	"rankstep/trace"
)

// pass is one trace under check: how it is replayed, what its ranks do at large, and what was found so far.
type pass struct {
	ctx    context.Context
	tr     *trace.Trace
	config replay.Config
	*findings

	// finalized counts the ranks that call finalize.
	finalized int
	// aborted is set if the recorder was stopped before it had written all lines. The last lines of
	// the ranks then say nothing of where they were.
	aborted bool
	// polls is set if a rank tests a request.
	polls bool

	hasFinalize []bool // by rank
	wildcardUse func() wildcardUse
	startalls   func() map[trace.Rank]trace.Ref
}

// newPass starts the check of a trace. Once ctx is cancelled, all scans and replays end early.
func newPass(ctx context.Context, tr *trace.Trace, config replay.Config) *pass {
	x := &pass{ctx: ctx, tr: tr, config: config, findings: newFindings(tr)}
	x.polls = slices.ContainsFunc([]trace.Kind{trace.Test, trace.Testany, trace.Testall, trace.Testsome}, tr.Has)
	x.wildcardUse, x.startalls = sync.OnceValue(x.findWildcards), sync.OnceValue(x.findStartalls)
	x.findEndings()
	return x
}

// runToEnd runs an engine until it ends or the check is cancelled.
func (x *pass) runToEnd(engine *replay.Engine) {
	_ = engine.Run(x.ctx) // callers look at the engine and the context themselves
}

// cancelled reports whether nobody wants the result any more.
func (x *pass) cancelled() bool { return x.ctx.Err() != nil }

// ranks yields all world ranks.
func (x *pass) ranks() iter.Seq[trace.Rank] {
	return func(yield func(trace.Rank) bool) {
		for r := range trace.Rank(x.tr.Ranks()) {
			if !yield(r) {
				return
			}
		}
	}
}

// actionSeq is a sequence of actions. Each is overwritten by the next.
type actionSeq = iter.Seq2[trace.Ref, *trace.Action]

// scan yields the actions of one rank from first up to end whose kind is wanted.
// A cancelled scan ends early.
func (x *pass) scan(first trace.Ref, end trace.Index, wanted func(trace.Kind) bool) actionSeq {
	const checkEvery = 1 << 14
	return func(yield func(trace.Ref, *trace.Action) bool) {
		var a trace.Action
		for ref := first; ref.Index < end; ref.Index++ {
			if (ref.Index-first.Index)%checkEvery == 0 && x.cancelled() {
				return
			}
			if !wanted(x.tr.Kind(ref)) {
				continue
			}
			x.tr.Decode(ref, &a)
			if !yield(ref, &a) {
				return
			}
		}
	}
}

// actions yields all those of a rank whose kind is wanted.
func (x *pass) actions(r trace.Rank, wanted func(trace.Kind) bool) actionSeq {
	return x.after(trace.Ref{Rank: r, Index: -1}, wanted)
}

// after yields the later actions of a rank whose kind is wanted.
func (x *pass) after(ref trace.Ref, wanted func(trace.Kind) bool) actionSeq {
	ref.Index++
	return x.scan(ref, x.tr.Len(ref.Rank), wanted)
}

// action decodes one action.
func (x *pass) action(ref trace.Ref) *trace.Action {
	var a trace.Action
	x.tr.Decode(ref, &a)
	return &a
}

// last is a rank's last action. The index is -1 if it has none.
func (x *pass) last(r trace.Rank) trace.Ref {
	return trace.Ref{Rank: r, Index: x.tr.Len(r) - 1}
}
