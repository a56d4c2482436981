package static

import (
	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/diagnose"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

// FindUnsent is the first message that would not fit its receive in a collective on which ranks disagree,
// if config replays that collective in outline and so never sends the message. Otherwise it is nil.
func (res *Result) FindUnsent(config *replay.Config) *replay.Message {
	var cur *cursor
	for _, found := range res.Mismatches {
		if !config.Outlines(res.Trace.Comm(found.Id.Comm).Size()) {
			continue
		}
		if cur == nil || cur.id.Sequence != found.Id.Sequence {
			cur = res.newCursor(found.Id.Sequence)
		}
		cur.id.N = found.Id.N - 1
		cur.advance()
		if u := cur.findUnsent(&config.Settings.Algorithms); u != nil {
			return u
		}
	}
	return nil
}

// findUnsent looks at the pairs of the members that are most to blame for the present collective.
func (cur *cursor) findUnsent(algorithms *collective.Choice) *replay.Message {
	if len(cur.present) == 0 {
		return nil
	}
	c := cur.collective()
	differences, _ := c.Compare()
	if differences == nil || differences[0].Respect != agreement.InSignature {
		return nil
	}
	first := &cur.calls[cur.present[0]]
	density, _ := algorithms.Density(collective.Call{Action: first, Size: len(cur.members)})
	if density == collective.Sparse {
		return nil
	}
	kind := first.Kind.Blocking()
	upwards := kind == trace.Scan || kind == trace.Exscan
	culprits := differences[0].Odd
	for _, culprit := range culprits[:min(diagnose.MaxListed, len(culprits))] {
		for _, other := range cur.present {
			for _, pair := range [...][2]int{{culprit, other}, {other, culprit}} {
				from, to := pair[0], pair[1]
				message := replay.Message{Stage: kind, Has: [2]bool{true, true}, Ends: [2]replay.End{
					cur.endOf(from, to, c.Sent(from, to)), cur.endOf(to, from, c.Expected(from, to)),
				}}
				if (from < to || from > to && !upwards) && message.Mismatch() != replay.NoReason {
					return &message
				}
			}
		}
	}
	return nil
}

func (cur *cursor) endOf(member, peer int, data agreement.Signature) replay.End {
	return replay.End{
		Action: cur.refs[member], Peer: cur.members[peer], Bytes: data.Bytes, Type: data.Type, Unsized: !data.Sized,
	}
}
