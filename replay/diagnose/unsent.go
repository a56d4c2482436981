package diagnose

import (
	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/diagnose/agreement"
	"rankstep/trace"
)

// findUnsent is the first message that would not fit its receive in a collective on which ranks disagree,
// if config replays that collective in outline and so never sends the message. Otherwise it is nil.
func (x *staticResult) findUnsent(config *replay.Config) *replay.Message {
	var m *meeting
	for _, found := range x.mismatches {
		if !config.Outlines(x.tr.Comm(found.id.Comm).Size()) {
			continue
		}
		if m == nil || m.id.Sequence != found.id.Sequence {
			m = x.newMeeting(found.id.Sequence)
		}
		m.id.N = found.id.N - 1
		m.advance()
		if u := m.findUnsent(&config.Settings.Algorithms); u != nil {
			return u
		}
	}
	return nil
}

// findUnsent looks at the pairs of the members that are most to blame for the present collective.
func (m *meeting) findUnsent(algorithms *collective.Choice) *replay.Message {
	if len(m.present) == 0 {
		return nil
	}
	c := m.collective()
	differences, _ := c.Compare()
	if differences == nil || differences[0].Respect != agreement.InSignature {
		return nil
	}
	first := &m.calls[m.present[0]]
	density, _ := algorithms.Density(collective.Call{Action: first, Size: len(m.members)})
	if density == collective.Sparse {
		return nil
	}
	kind := first.Kind.Blocking()
	upwards := kind == trace.Scan || kind == trace.Exscan
	culprits := differences[0].Odd
	for _, culprit := range culprits[:min(shown, len(culprits))] {
		for _, other := range m.present {
			for _, pair := range [...][2]int{{culprit, other}, {other, culprit}} {
				from, to := pair[0], pair[1]
				message := replay.Message{Stage: kind, Has: [2]bool{true, true}, Ends: [2]replay.End{
					m.endOf(from, to, c.Sent(from, to)), m.endOf(to, from, c.Expected(from, to)),
				}}
				if (from < to || from > to && !upwards) && message.Mismatch() != replay.NoReason {
					return &message
				}
			}
		}
	}
	return nil
}

func (m *meeting) endOf(member, peer int, data agreement.Signature) replay.End {
	return replay.End{
		Action: m.refs[member], Peer: m.members[peer], Bytes: data.Bytes, Type: data.Type, Unsized: !data.Sized,
	}
}
