package diagnose

import (
	"slices"

	"rankstep/replay"
	"rankstep/replay/collective"
	"rankstep/replay/diagnose/agreement"
	"rankstep/replay/network"
	"rankstep/trace"
)

// outlineAbove is the most ranks of a collective for which a trial sends a message for each pair.
// With a clock those can decide which sender a wildcard takes, so they are worth more, and most
// where the trial has to meet the failure of a timed replay again.
func (x *examination) outlineAbove(mode network.Mode) int {
	switch {
	case mode == network.Instant:
		return 64
	case x.stopped == nil:
		return 512
	}
	return 2048
}

// unsent is a message that does not fit its receive, in a collective whose outline leaves it out.
// The real replay stops at it once both its ranks have entered.
type unsent struct {
	message replay.Message
	entered int
}

// enter notes the start of an action, and reports whether that is the second of the two.
func (u *unsent) enter(action trace.Ref) bool {
	if action != u.message.Send().Action && action != u.message.Receive().Action {
		return false
	}
	u.entered++
	return u.entered == len(u.message.Ends)
}

func (u *unsent) failure(e *replay.Engine) *replay.Failure {
	return &replay.Failure{
		Reason: u.message.Mismatch(), Position: e.Position(), Time: e.Now(),
		Action: u.message.Receive().Action, Message: u.message,
	}
}

// findUnsent looks for the first such message among the collectives on which ranks disagree.
func (x *examination) findUnsent(config *replay.Config) *unsent {
	for _, members := range slices.Concat([][]trace.Rank{nil}, x.communicators) {
		m := x.newMeeting(members)
		if !config.Outlines(len(m.members)) {
			continue
		}
		for _, found := range x.mismatches {
			if found.leader != m.leader {
				continue
			}
			for m.nth < found.nth && m.advance() {
			}
			if u := m.findUnsent(&config.Settings.Algorithms); u != nil {
				return u
			}
		}
	}
	return nil
}

// findUnsent looks at the pairs of the members that are most to blame for the present collective.
func (m *meeting) findUnsent(algorithms *collective.Choice) *unsent {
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
					return &unsent{message: message}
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
