package pass

import (
	"fmt"
	"slices"

	"rankstep/trace"
)

// On is " on row", to follow the name of a call. It is empty for the world, and for groups that a trace does not name.
func (p *Pass) On(comm trace.CommID) string {
	if comm == trace.World || !p.Trace.Full() {
		return ""
	}
	return " on " + p.Trace.Comm(comm).Name()
}

// Call is "bcast on row".
func (p *Pass) Call(ref trace.Ref) string {
	if p.Trace.Kind(ref) == trace.Unsupported {
		return p.Action(ref).Details().Function
	}
	return p.Trace.CallName(ref) + p.On(p.Trace.CommOf(ref))
}

// Towards describes an envelope as one end sees it: "to rank 3 with tag 4 on row".
func (p *Pass) Towards(e End) string { return e.Towards() + p.On(e.Comm) }

// Numbering ends a hint with the number by which the program knows a world rank, if that is another.
func (p *Pass) Numbering(id trace.CommID, r trace.Rank) string {
	comm := p.Trace.Comm(id)
	member, isMember := comm.RankOf(r)
	if !isMember || !p.Trace.Full() {
		return ""
	}
	group, _ := comm.Groups(member)
	if local := slices.Index(group, r); local != int(r) {
		return fmt.Sprintf(" World rank %d is rank %d in %s.", r, local, comm.Name())
	}
	return ""
}
