package pass

import (
	"rankstep/trace"
)

// wildcards is how a rank's receives leave their messages open.
type wildcards struct {
	// AnySource is set if it receives from any source, and used also if with any tag.
	AnySource, Used bool
	// GuessesNull is set if an irecv was read as having a null peer, and may be from any source.
	GuessesNull bool
}

type wildcardUse struct {
	byRank    []wildcards
	anySource bool
}

// WildcardsOf tells which wildcards a rank uses.
func (p *Pass) WildcardsOf(r trace.Rank) wildcards { return p.wildcardUse().byRank[r] }

// HasAnySource reports whether some rank receives from any source.
func (p *Pass) HasAnySource() bool { return p.wildcardUse().anySource }

func (p *Pass) findWildcards() wildcardUse {
	mayReceive := func(k trace.Kind) bool { return HasEnds(k) && k != trace.Send && k != trace.Isend }
	use := wildcardUse{byRank: make([]wildcards, p.Trace.Ranks())}
	for r := range p.Ranks() {
		w := &use.byRank[r]
		for _, a := range p.Actions(r, mayReceive) {
			w.AnySource = w.AnySource || a.Recv.Peer == trace.AnySource
			w.Used = w.Used || a.RecvEnvelope(r).HasWildcard()
			if a.Kind == trace.Irecv && a.Recv.Peer == trace.NullPeer && a.Flags&trace.Assumed != 0 {
				w.GuessesNull = true
			}
		}
		use.anySource = use.anySource || w.AnySource
	}
	return use
}

// ProbedHint is the hint for a receive that leaves open what the probe just before it found. It is empty for any other.
func (p *Pass) ProbedHint(receive trace.Ref) string {
	a, before := p.Action(receive), receive
	before.Index--
	for before.Index >= 0 && p.Trace.Kind(before) < trace.Send {
		before.Index--
	}
	if before.Index < 0 || !p.Trace.Kind(before).IsProbe() || !a.Kind.IsPointToPoint() ||
		a.Details().Message != trace.NullRequest || !a.RecvEnvelope(receive.Rank).HasWildcard() {
		return ""
	}
	return "This receive need not take the message that the probe before it found. " +
		"Pass it the source and tag of the probe's status, or use MPI_Mprobe."
}

// ChooserOf is the call that chose the message of a receive: its matched probe if it has one, and else itself.
func (p *Pass) ChooserOf(receive trace.Ref) trace.Ref {
	message := p.Action(receive).Details().Message
	for ref := receive; message != trace.NullRequest && ref.Index >= 0; ref.Index-- {
		if p.Trace.Kind(ref).IsProbe() && p.Action(ref).Details().Message == message {
			return ref
		}
	}
	return receive
}
