package pass

import (
	"context"
	"iter"
	"slices"
	"sync"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/trace"
)

// Pass is one trace under check: how it is replayed, what its ranks do at large, and what was found so far.
type Pass struct {
	Context context.Context
	Trace   *trace.Trace
	Config  replay.Config
	*diagnose.Findings

	// Finalized counts the ranks that call finalize.
	Finalized int
	// Aborted is set if the recorder was stopped before it had written all lines. The last lines of
	// the ranks then say nothing of where they were.
	Aborted bool
	// Polls is set if a rank tests a request, or looks for a message.
	Polls bool
	// BrokenEpochs has the first finding on the epochs of each window.
	BrokenEpochs map[trace.WindowID]*diagnose.Cause
	endings

	wildcardUse func() wildcardUse
	startalls   func() map[trace.Rank]trace.Ref
}

// New starts the check of a trace. Once ctx is cancelled, all scans and replays end early.
func New(ctx context.Context, tr *trace.Trace, config replay.Config) *Pass {
	p := &Pass{Context: ctx, Trace: tr, Config: config, Findings: diagnose.NewFindings(tr)}
	p.Polls = slices.ContainsFunc([]trace.Kind{trace.Test, trace.Testany, trace.Testall, trace.Testsome}, tr.Has) ||
		tr.Has(trace.Iprobe) || tr.Has(trace.Improbe)
	p.wildcardUse, p.startalls = sync.OnceValue(p.findWildcards), sync.OnceValue(p.findStartalls)
	p.Aborted = tr.Assumes(trace.AssumedWholeLine)
	for r := range p.Ranks() {
		p.Aborted = p.Aborted || tr.Recorded() && tr.Len(r) == 0
		if tr.Finalizes(r) {
			p.Finalized++
		}
	}
	if tr.Full() {
		p.endings = p.findEndings()
	}
	return p
}

// RunToEnd runs an engine until it ends or the check is cancelled.
func (p *Pass) RunToEnd(engine *replay.Engine) {
	_ = engine.Run(p.Context) // callers look at the engine and the context themselves
}

// Cancelled reports whether nobody wants the result any more.
func (p *Pass) Cancelled() bool { return p.Context.Err() != nil }

// Ranks yields all world ranks.
func (p *Pass) Ranks() iter.Seq[trace.Rank] {
	return func(yield func(trace.Rank) bool) {
		for r := range trace.Rank(p.Trace.Ranks()) {
			if !yield(r) {
				return
			}
		}
	}
}

// ActionSeq is a sequence of actions. Each is overwritten by the next.
type ActionSeq = iter.Seq2[trace.Ref, *trace.Action]

// Scan yields the actions of one rank from first up to end whose kind is wanted.
// A cancelled scan ends early.
func (p *Pass) Scan(first trace.Ref, end trace.Index, wanted func(trace.Kind) bool) ActionSeq {
	const checkEvery = 1 << 14
	return func(yield func(trace.Ref, *trace.Action) bool) {
		var a trace.Action
		for ref := first; ref.Index < end; ref.Index++ {
			if (ref.Index-first.Index)%checkEvery == 0 && p.Cancelled() {
				return
			}
			if !wanted(p.Trace.Kind(ref)) {
				continue
			}
			p.Trace.Decode(ref, &a)
			if !yield(ref, &a) {
				return
			}
		}
	}
}

// Actions yields all those of a rank whose kind is wanted.
func (p *Pass) Actions(r trace.Rank, wanted func(trace.Kind) bool) ActionSeq {
	return p.After(trace.Ref{Rank: r, Index: -1}, wanted)
}

// After yields the later actions of a rank whose kind is wanted.
func (p *Pass) After(ref trace.Ref, wanted func(trace.Kind) bool) ActionSeq {
	ref.Index++
	return p.Scan(ref, p.Trace.Len(ref.Rank), wanted)
}

// Action decodes one action.
func (p *Pass) Action(ref trace.Ref) *trace.Action {
	var a trace.Action
	p.Trace.Decode(ref, &a)
	return &a
}

// Last is a rank's last action, not counting an end, which is no call. The index is -1 if it has none.
func (p *Pass) Last(r trace.Rank) trace.Ref {
	last := trace.Ref{Rank: r, Index: p.Trace.Len(r) - 1}
	if last.Index >= 0 && p.Trace.Kind(last) == trace.End {
		last.Index--
	}
	return last
}
