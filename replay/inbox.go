package replay

import (
	"iter"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// inbox is a rank's unexpected messages: the trace's own sends that no receive has taken yet.
type inbox struct {
	all flat.List[MessageID] // oldest first
	// indexed is set while they are also listed in byWildcard. That lasts from when a
	// wildcard receive passes over the oldest until none is left, so most replays never pay for it.
	indexed bool
}

// inboxes threads the inboxes of all ranks.
type inboxes struct {
	links flat.Links[MessageID]
	// byWildcard lists each send under the receives that match it: with any tag, from any source, and both.
	byWildcard [3]flat.Queues[MessageID]
}

func (x *inboxes) add(box *inbox, id MessageID, send trace.Envelope) {
	x.links.Append(&box.all, id)
	if box.indexed {
		x.index(id, send)
	}
}

func (x *inboxes) index(id MessageID, send trace.Envelope) {
	receives := send.Receives()
	for i, receive := range receives[1:] {
		x.byWildcard[i].Push(mailbox(receive), id)
	}
}

func (x *inboxes) remove(box *inbox, id MessageID, send trace.Envelope) {
	x.links.Remove(&box.all, id)
	if box.indexed {
		receives := send.Receives()
		for i, receive := range receives[1:] {
			x.byWildcard[i].Delete(mailbox(receive), id)
		}
		box.indexed = box.all.First != 0
	}
}

// All yields the messages of an inbox, oldest first.
func (x *inboxes) All(box inbox) iter.Seq[MessageID] { return x.links.All(box.all) }

// SaveOrLoad transfers inboxes whose ids go up to last.
func (x *inboxes) SaveOrLoad(t *flat.Transfer, last MessageID) {
	x.links.SaveOrLoad(t, last)
	for i := range x.byWildcard {
		x.byWildcard[i].SaveOrLoad(t, last)
	}
}

// findUnexpected is the oldest unexpected message that fits a receive with a wildcard, or 0.
func (e *Engine) findUnexpected(receive trace.Envelope) MessageID {
	box := &e.ranks[receive.Dest].inbox
	if oldest := box.all.First; oldest == 0 || receive.Matches(e.messages.At(oldest).envelope) {
		return oldest
	}
	if !box.indexed {
		box.indexed = true
		for id := range e.inboxes.All(*box) {
			e.inboxes.index(id, e.messages.At(id).envelope)
		}
	}
	form := 2
	if receive.Source != trace.AnySource {
		form = 0
	} else if receive.Tag != trace.AnyTag {
		form = 1
	}
	return e.inboxes.byWildcard[form].Get(mailbox(receive)).First
}
