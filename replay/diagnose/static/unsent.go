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
	placement := collective.NewPlacement(res.Trace, config.Hosts)
	for _, m := range res.Mismatches {
		if m.difference.Respect != agreement.InSignature || !config.Outlines(res.Trace.Comm(m.ID.Comm).Size()) {
			continue
		}
		message := findUnsent(agreement.Read(res.Trace, m.ID), m.difference.Odd, config, placement)
		if message != nil {
			return message
		}
	}
	return nil
}

// findUnsent looks at the pairs of the members that are most to blame for a collective.
func findUnsent(c agreement.Collective, culprits []int, config *replay.Config,
	placement *collective.Placement) *replay.Message {
	first, members := &c.Calls[c.Present[0]], c.Trace.Comm(c.ID.Comm).Members()
	ref, _ := c.Trace.Call(c.ID, members[c.Present[0]])
	density := config.Settings.Algorithms.Survey(placement.CallAt(ref, first, nil)).Density
	if _, _, listed := c.Trace.Partners(first); listed || density == collective.Sparse {
		return nil
	}
	end := func(member, peer int, data agreement.Signature) replay.End {
		call, _ := c.Trace.Call(c.ID, members[member])
		return replay.End{Action: call, Peer: members[peer], Bytes: data.Bytes, Type: data.Type, Unsized: !data.Sized}
	}
	kind := first.Kind.Blocking()
	upwards := kind == trace.Scan || kind == trace.Exscan
	for _, culprit := range culprits[:min(diagnose.MaxListed, len(culprits))] {
		for _, other := range c.Present {
			for _, pair := range [...][2]int{{culprit, other}, {other, culprit}} {
				from, to := pair[0], pair[1]
				message := replay.Message{Stage: kind, Has: [2]bool{true, true}, Ends: [2]replay.End{
					end(from, to, c.Sent(from, to)), end(to, from, c.Expected(from, to)),
				}}
				if (from < to || from > to && !upwards) && message.Mismatch(c.Trace) != replay.NoReason {
					return &message
				}
			}
		}
	}
	return nil
}
