package diagnose

import "rankstep/trace"

// wildcards is how a rank's receives leave their messages open.
type wildcards struct {
	// anySource is set if it receives from any source, and used also if with any tag.
	anySource, used bool
	// guessesNull is set if an irecv was read as having a null peer, and may be from any source.
	guessesNull bool
}

type wildcardUse struct {
	byRank    []wildcards
	anySource bool
}

// wildcardsOf tells which wildcards a rank uses.
func (x *pass) wildcardsOf(r trace.Rank) wildcards { return x.wildcardUse().byRank[r] }

// hasAnySource reports whether some rank receives from any source.
func (x *pass) hasAnySource() bool { return x.wildcardUse().anySource }

func (x *pass) findWildcards() wildcardUse {
	mayReceive := func(k trace.Kind) bool { return k.IsPointToPoint() && k != trace.Send && k != trace.Isend }
	use := wildcardUse{byRank: make([]wildcards, x.tr.Ranks())}
	for r := range x.ranks() {
		w := &use.byRank[r]
		for _, a := range x.actions(r, mayReceive) {
			w.anySource = w.anySource || a.Recv.Peer == trace.AnySource
			w.used = w.used || a.RecvEnvelope(r).HasWildcard()
			if a.Kind == trace.Irecv && a.Recv.Peer == trace.NullPeer && a.Flags&trace.Assumed != 0 {
				w.guessesNull = true
			}
		}
		use.anySource = use.anySource || w.anySource
	}
	return use
}

// startall is a rank's first Startall, which starts transfers that have no line.
func (x *pass) startall(r trace.Rank) (first trace.Ref, found bool) {
	first, found = x.startalls()[r]
	return first, found
}

func (x *pass) findStartalls() map[trace.Rank]trace.Ref {
	if !x.tr.Has(trace.Startall) {
		return nil
	}
	first := map[trace.Rank]trace.Ref{}
	for r := range x.ranks() {
		for ref := range x.actions(r, func(k trace.Kind) bool { return k == trace.Startall }) {
			first[r] = ref
			break
		}
	}
	return first
}
