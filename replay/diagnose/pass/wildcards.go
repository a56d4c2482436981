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
	mayReceive := func(k trace.Kind) bool { return k.IsPointToPoint() && k != trace.Send && k != trace.Isend }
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
