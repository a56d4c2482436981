package trace

// An Envelope is what a send and a receive must share in order to match. Its ranks are world ranks.
// That of a receive may have AnySource and AnyTag.
type Envelope struct {
	Comm         CommID
	Source, Dest Rank
	Tag          Tag
}

// SendEnvelope is the envelope of the action's send, on the world rank that runs it.
func (a *Action) SendEnvelope(rank Rank) Envelope {
	return Envelope{a.Comm, rank, a.Send.Peer, a.Send.Tag}
}

// RecvEnvelope is the envelope of the action's receive, on the world rank that runs it.
func (a *Action) RecvEnvelope(rank Rank) Envelope {
	return Envelope{a.Comm, a.Recv.Peer, rank, a.Recv.Tag}
}

// HasWildcard reports whether the envelope is that of a receive from any source or with any tag.
func (e Envelope) HasWildcard() bool { return e.Source == AnySource || e.Tag == AnyTag }

// Receives lists the envelopes of all receives that match a send with this one. In order, they have
// no wildcard, any tag, any source, and both.
func (e Envelope) Receives() [4]Envelope {
	return [...]Envelope{
		e,
		{e.Comm, e.Source, e.Dest, AnyTag},
		{e.Comm, AnySource, e.Dest, e.Tag},
		{e.Comm, AnySource, e.Dest, AnyTag},
	}
}

// Matches reports whether a receive with this envelope may take a send with the other.
func (e Envelope) Matches(send Envelope) bool {
	return e.Comm == send.Comm && e.Dest == send.Dest &&
		(e.Source == send.Source || e.Source == AnySource) && (e.Tag == send.Tag || e.Tag == AnyTag)
}
