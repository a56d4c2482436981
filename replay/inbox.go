package replay

import (
	"iter"

	"rankstep/replay/internal/flat"
	"rankstep/trace"
)

// inbox is a rank's unexpected messages: the trace's own sends that no receive has taken yet.
type inbox struct {
	all flat.List[MessageID] // oldest first
	// indexed is set while they are also listed by sender and by tag. That lasts from when a
	// wildcard receive passes over the oldest until none is left, so most replays never pay for it.
	indexed bool
}

// inboxes threads the inboxes of all ranks.
type inboxes struct {
	links           flat.Links[MessageID]
	bySender, byTag flat.Queues[MessageID]
}

// senderKey and tagKey are the envelopes of the receives with any tag, and from any source, that match a send.
func senderKey(send *End) flat.Key { return mailbox(send.Envelope(Sender).Receives()[1]) }
func tagKey(send *End) flat.Key    { return mailbox(send.Envelope(Sender).Receives()[2]) }

func (x *inboxes) add(box *inbox, id MessageID, send *End) {
	x.links.Append(&box.all, id)
	if box.indexed {
		x.index(id, send)
	}
}

func (x *inboxes) index(id MessageID, send *End) {
	x.bySender.Push(senderKey(send), id)
	x.byTag.Push(tagKey(send), id)
}

func (x *inboxes) remove(box *inbox, id MessageID, send *End) {
	x.links.Remove(&box.all, id)
	if box.indexed {
		x.bySender.Delete(senderKey(send), id)
		x.byTag.Delete(tagKey(send), id)
		box.indexed = box.all.First != 0
	}
}

// All yields the messages of an inbox, oldest first.
func (x *inboxes) All(box inbox) iter.Seq[MessageID] { return x.links.All(box.all) }

// SaveOrLoad transfers inboxes whose ids go up to last.
func (x *inboxes) SaveOrLoad(t *flat.Transfer, last MessageID) {
	x.links.SaveOrLoad(t, last)
	x.bySender.SaveOrLoad(t, last)
	x.byTag.SaveOrLoad(t, last)
}

// findUnexpected is the oldest unexpected message that fits a receive with a wildcard, or 0.
func (e *Engine) findUnexpected(receive *End) MessageID {
	box := &e.ranks[receive.Action.Rank].inbox
	if oldest := box.all.First; oldest == 0 || receive.accepts(e.messages.At(oldest).Send()) {
		return oldest
	}
	if !box.indexed {
		box.indexed = true
		for id := range e.inboxes.All(*box) {
			e.inboxes.index(id, e.messages.At(id).Send())
		}
	}
	key := mailbox(receive.Envelope(Receiver))
	if receive.Tag == trace.AnyTag {
		return e.inboxes.bySender.Get(key).First
	}
	return e.inboxes.byTag.Get(key).First
}
