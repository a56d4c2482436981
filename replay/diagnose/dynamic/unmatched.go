package dynamic

import (
	"cmp"
	"fmt"
	"slices"

	"rankstep/replay"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/balance"
	"rankstep/replay/diagnose/pass"
	"rankstep/replay/diagnose/recording"
	"rankstep/trace"
	"rankstep/trace/wording"
)

// blamed is an imbalance with the finding that accounts for it, or nil while none does.
type blamed struct {
	*balance.Imbalance
	cause *diagnose.Cause
}

// nearMisses finds, for a receive without a send, a spare send that differs in one field.
type nearMisses map[trace.Envelope][]*blamed

// anyComm is an envelope with its communicator left open.
func anyComm(c trace.Envelope) trace.Envelope {
	c.Comm = -1
	return c
}

// asWritten is an envelope with its communicator left open, and its source numbered as in that communicator.
func (rp *replayer) asWritten(c trace.Envelope) trace.Envelope {
	if member, isMember := rp.Trace.Comm(c.Comm).RankOf(c.Source); isMember {
		c.Source = member
	}
	c.Comm = -2 // apart from the keys of anyComm
	return c
}

// nearKeys lists an envelope with its communicator left open in both ways, then its tag, source and destination.
func (rp *replayer) nearKeys(c trace.Envelope) [5]trace.Envelope {
	anyTag, anySource, anyDest := c, c, c
	anyTag.Tag, anySource.Source, anyDest.Dest = trace.AnyTag, trace.AnySource, trace.NullPeer
	return [...]trace.Envelope{anyComm(c), rp.asWritten(c), anyTag, anySource, anyDest}
}

func (rp *replayer) newNearMisses(all []*blamed) nearMisses {
	n := nearMisses{}
	for _, b := range all {
		if b.Side == replay.Receiver {
			for _, key := range rp.nearKeys(b.Envelope) {
				n[key] = nil
			}
		}
	}
	for _, b := range all {
		if b.Side == replay.Sender {
			loose := rp.nearKeys(b.Envelope)
			elsewhere := anyComm(b.Envelope).Receives()
			for _, key := range slices.Concat(loose[1:], elsewhere[:], []trace.Envelope{pass.Inbox(b.Envelope)}) {
				if sends, wanted := n[key]; wanted {
					n[key] = append(sends, b)
				}
			}
		}
	}
	return n
}

func (n nearMisses) first(keys ...trace.Envelope) *blamed {
	for _, key := range keys {
		for len(n[key]) > 0 && n[key][0].cause != nil {
			n[key] = n[key][1:]
		}
		if len(n[key]) > 0 {
			return n[key][0]
		}
	}
	return nil
}

// findUnmatched reports the calls that have no partner anywhere, and returns the finding that
// accounts for each envelope.
func (rp *replayer) findUnmatched(ex *explainer, imbalances []*balance.Imbalance) causes {
	u := ex.unmatched
	u.localPeers = recording.LocalPeers(rp.Pass, imbalances)
	all := make([]*blamed, len(imbalances))
	for i, b := range imbalances {
		all[i] = &blamed{Imbalance: b}
	}
	near, cutOff := rp.newNearMisses(all), rp.Aborted || rp.Interrupted()
	var invalidSend *diagnose.Cause
	for _, rank := range rp.static.Invalid {
		invalidSend = cmp.Or(invalidSend, rank.Sides[replay.Sender])
	}
	for _, b := range all {
		if b.Peer() == trace.AnySource {
			b.cause = invalidSend
		} else {
			b.cause = rp.static.Invalid[b.Peer()].Sides[1-b.Side]
		}
		if b.cause != nil {
			u.fold(b)
		}
	}
	for _, b := range all {
		if b.Side != replay.Receiver || b.cause != nil || u.recordingCause(b.Imbalance) != nil {
			continue
		}
		keys := rp.nearKeys(b.Envelope)
		if !ex.MayGoOn(b.End) {
			u.pair(b, near.first(keys[:]...))
		} else if miss := near.first(keys[:3]...); miss != nil && !cutOff && rp.sameData(miss.End, b.End) {
			// The sender may have had more to send, but this looks too like the message meant.
			u.pair(b, miss)
		}
	}
	// A skipped sendRecv starves one neighbour and leaves another's message over. The first is what hangs.
	for _, exchangeSends := range [...]bool{false, true} {
		for _, b := range all {
			due := exchangeSends || b.Side == replay.Receiver || !pass.IsExchange(rp.Trace.Kind(b.Ref))
			if due && b.cause == nil && !rp.Cancelled() {
				u.explain(b)
			}
		}
	}
	found := causes{}
	for _, b := range all {
		if b.cause != nil {
			found[b.Envelope] = b.cause
			if found[pass.Inbox(b.Envelope)] == nil && rp.WildcardsOf(b.Dest).Used {
				found[pass.Inbox(b.Envelope)] = b.cause
			}
		}
	}
	for r := range rp.Ranks() {
		// For lack of the invalid send, a wildcard receive was taken for one with a null peer.
		if anything := pass.Inbox(trace.Envelope{Dest: r}); found[anything] == nil && rp.WildcardsOf(r).GuessesNull {
			found[anything] = invalidSend
		}
	}
	return found
}

// causes has the findings for envelopes whose sends and receives differ in number. Where a rank
// has wildcard receives, one missing call can upset all its messages.
type causes map[trace.Envelope]*diagnose.Cause

func (o causes) of(c trace.Envelope) *diagnose.Cause { return cmp.Or(o[c], o[pass.Inbox(c)]) }

func (rp *replayer) sameData(send, receive pass.End) bool {
	out, in := rp.Action(send.Ref).Send, rp.Action(receive.Ref).Recv
	return rp.Trace.Kind(receive.Ref).IsProbe() || out.Type == in.Type && (out.Bytes() <= in.Bytes() || !in.Sized())
}

// maxLocated is how many imbalances are located by reading both their ranks again.
const maxLocated = 2 * diagnose.MaxListed

// unmatchedReporter reports imbalances.
type unmatchedReporter struct {
	replayer   *replayer
	explainer  *explainer
	localPeers bool
	shifts     *recording.Shifts
	// located counts those for which both ranks were read again.
	located int
	// lacking has, by the rank that lacks it, the finding for a sendRecv or for the end of a record.
	// Such a gap leaves calls on several envelopes without a partner.
	lacking map[trace.Rank]*diagnose.Cause
}

// explain gives an imbalance to the finding that it follows from, or else to one of its own.
func (u *unmatchedReporter) explain(b *blamed) {
	rp := u.replayer
	shared := b.Peer() != trace.AnySource && (pass.IsExchange(rp.Trace.Kind(b.Ref)) || rp.EndsEarly(b.Peer()))
	b.cause = cmp.Or(rp.static.BadWaitFor(b.End), rp.static.RestartOn(b.End), rp.static.EarlyFinalize(b.Peer()))
	if b.cause == nil {
		b.cause = rp.static.UnstartedFor(b.End)
	}
	if b.cause == nil && shared {
		b.cause = u.lacking[b.Peer()]
	}
	if b.cause != nil {
		u.fold(b)
		return
	}
	if u.explainer.MayGoOn(b.End) {
		return // it is part of a hang
	}
	b.cause = u.report(b.Imbalance, nil)
	if shared {
		u.lacking[b.Peer()] = b.cause
	}
}

// fold lists an imbalance as a consequence of its cause.
func (u *unmatchedReporter) fold(b *blamed) {
	ref, _ := u.locate(b.Imbalance)
	b.cause.Follows(fmt.Sprintf("rank %d has no partner for its %v %s",
		ref.Rank, u.replayer.Trace.Kind(ref), u.replayer.Towards(b.End)), ref)
}

func (u *unmatchedReporter) pair(receive, miss *blamed) {
	if miss != nil {
		receive.cause = u.report(receive.Imbalance, miss.Imbalance)
		miss.cause = receive.cause
	}
}

// locate is the call that lacks its partner, and the number of calls on its side of the
// envelope, or 0 if they were not counted.
func (u *unmatchedReporter) locate(b *balance.Imbalance) (trace.Ref, int) {
	u.located++
	switch {
	case b.Pooled && u.located == 1:
		return balance.LocateAmongWildcards(u.replayer.Pass, b), 0
	case b.Pooled || b.HasWildcard() || u.located > maxLocated || u.explainer.vain[b.Envelope]:
		return b.Ref, 0
	}
	return balance.Locate(u.replayer.Pass, b)
}

func (u *unmatchedReporter) report(b, miss *balance.Imbalance) *diagnose.Cause {
	rp := u.replayer
	culprit, calls := u.locate(b)
	kind := [...]diagnose.Kind{replay.Sender: diagnose.UnmatchedSend, replay.Receiver: diagnose.UnmatchedRecv}[b.Side]
	e := u.recordingCause(b)
	cause := rp.AddError(kind, e, culprit, func(f *diagnose.Finding) {
		f.Message = rp.describeEnd(b, culprit) + ", but "
		if miss != nil {
			ref, _ := u.locate(miss)
			rp.describeMiss(f, b.End, pass.End{Ref: ref, Side: miss.Side, Envelope: miss.Envelope})
			rp.blameInit(f)
		} else if seen := rp.observed(b.End); seen != b.End {
			f.Message += fmt.Sprintf("its result names one %s, and no such send is left", rp.Towards(seen))
			f.Hint = "Correct the result or the send. With --ignore-results, the replay picks a message itself."
			rp.showNearest(f, seen)
		} else {
			describeLack(f, b, calls)
			if call := rp.collectiveInstead(b.End); call.Index >= 0 && calls <= b.Excess {
				f.Message += fmt.Sprintf(", and calls %s that rank %d does not",
					diagnose.An(rp.Trace.Kind(call)), culprit.Rank)
				f.Hint = collectiveInsteadHint
				f.Also(call, "calls the collective")
			} else if calls <= b.Excess && e == nil {
				rp.showNearest(f, b.End)
			}
		}
		f.Hint += rp.Numbering(b.Comm, b.Peer())
		if b.Ref != culprit && b.Suspicion == balance.LeftUnmatched && !rp.Trace.Kind(b.Ref).IsProbe() {
			f.Also(b.Ref, "left over, since later messages move up by one")
		}
	})
	cause.Repeats(b.Excess - 1)
	return cause
}

// observed is an end with its wildcards replaced by the results that the replay follows.
func (rp *replayer) observed(e pass.End) pass.End {
	if e.Side == replay.Sender || rp.Config.IgnoreResults {
		return e
	}
	seen := rp.Action(e.Ref).Details().Observed()
	if e.Source == trace.AnySource {
		e.Source = seen.Source
	}
	if e.Tag == trace.AnyTag {
		e.Tag = seen.Tag
	}
	return e
}

// describeEnd is "rank 1 expects 16 × double (128 B) from rank 0 with tag 4".
func (rp *replayer) describeEnd(b *balance.Imbalance, call trace.Ref) string {
	what := "a message"
	if data := rp.Data(pass.End{Ref: call, Side: b.Side}); data.Sized() && !rp.Trace.Kind(call).IsProbe() {
		what = diagnose.Amount(data.Data())
	}
	verb := [...]string{replay.Sender: "sends", replay.Receiver: "expects"}[b.Side]
	return fmt.Sprintf("rank %d %s %s %s", call.Rank, verb, what, rp.Towards(b.End))
}

func describeLack(f *diagnose.Finding, b *balance.Imbalance, calls int) {
	own, lacking := pass.SideNames[b.Side], pass.SideNames[1-b.Side]
	switch {
	case b.Peer() == trace.AnySource:
		f.Message += "no rank has one left to send"
	case calls > b.Excess:
		f.Message += fmt.Sprintf("rank %d has only %s for its %s",
			b.Peer(), wording.Counted(calls-b.Excess, lacking), wording.Counted(calls, own))
	default:
		f.Message += fmt.Sprintf("rank %d never %ss it", b.Peer(), lacking)
	}
	f.Hint = fmt.Sprintf("Add the %s, or leave out the %s: look for a loop bound or a condition that differs "+
		"between the two ranks.", lacking, own)
}

func (rp *replayer) describeMiss(f *diagnose.Finding, receive, send pass.End) {
	switch {
	case send.Comm != receive.Comm:
		f.Message += fmt.Sprintf("rank %d sends it on %s", send.Source, rp.Trace.Comm(send.Comm).Name())
		f.Hint = "A message stays within its communicator, even if another has the same ranks. " +
			"Use the same one on both sides."
	case send.Dest != receive.Dest:
		f.Message += fmt.Sprintf("rank %d sends it to rank %d", send.Source, send.Dest)
		f.Hint = "Correct the destination of the send."
	case receive.Source != trace.AnySource && send.Source != receive.Source:
		f.Message += fmt.Sprintf("it comes from rank %d", send.Source)
		f.Hint = "Correct the source of the receive, or let the other rank send."
	default:
		f.Message += fmt.Sprintf("rank %d sends %s", send.Source, trace.TagName(send.Tag))
		f.Hint = "Use the same tag on both sides."
	}
	f.Message += " at " + rp.DescribeLine(send.Ref, f.Places[0].Ref)
	f.Also(send.Ref, "nearest miss, which nothing receives")
}

const collectiveInsteadHint = "A send or receive never matches a collective. Let every rank call the collective, " +
	"the root and the others alike."

// collectiveInstead is the next collective of an end's peer, if the end's own rank has no such call
// although its data would flow as the message does. Otherwise the index is -1.
func (rp *replayer) collectiveInstead(e pass.End) trace.Ref {
	none := trace.Ref{Index: -1}
	if e.Peer() == trace.AnySource {
		return none
	}
	sequence := trace.Sequence{Comm: e.Comm}
	next := trace.CollectiveID{Sequence: sequence, N: rp.Trace.Entered(sequence, e.Ref)}
	_, callsToo := rp.Trace.Call(next, e.Ref.Rank)
	theirs, called := rp.Trace.Call(next, e.Peer())
	if callsToo || !called {
		return none
	}
	a, root := rp.Action(theirs), e.Source
	if a.Kind.RootReceives() {
		root = e.Dest
	}
	if member, _ := rp.Trace.Comm(e.Comm).RankOf(root); !a.Kind.IsRooted() || a.Root != member {
		return none
	}
	return theirs
}

// showNearest adds the peer's call that comes closest to fitting, though it has its own partner.
func (rp *replayer) showNearest(f *diagnose.Finding, e pass.End) {
	if e.Peer() == trace.AnySource {
		return
	}
	var nearest pass.End
	best := 0
	for other := range rp.EndsOfRank(e.Peer()) {
		likeness := 0
		if other.Tag == e.Tag {
			likeness += 2
		}
		if other.Peer() == e.Ref.Rank {
			likeness++
		}
		if other.Side != e.Side && other.Comm == e.Comm && likeness > 0 && likeness >= best {
			nearest, best = other, likeness
		}
	}
	if best > 0 {
		f.Also(nearest.Ref, "nearest miss: "+rp.Describe(nearest.Ref))
	}
}
