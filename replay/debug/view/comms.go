package view

import (
	"fmt"
	"slices"
	"strings"

	"rankstep/replay"
	"rankstep/trace"
	"rankstep/trace/full/write"
	"rankstep/trace/wording"
)

// CommRow is one communicator.
type CommRow struct {
	Name, Members string
	Size          int
	// Made is "comm_split on world", at the place MadeAt. Both are empty if the trace only declares it.
	Made            string
	MadeAt, FreedAt string
	// State is "not yet made", "in use" or "freed".
	State string
}

// CommMemberRow is one member of a communicator.
type CommMemberRow struct {
	Number, Rank    trace.Rank
	MadeAt, FreedAt string
}

// lifetime has, in the order of their ranks, the calls that made a communicator and those that freed it.
type lifetime struct{ made, freed []trace.Ref }

// lifetimeOf reads the whole trace when it is first called.
func (b *Builder) lifetimeOf(id trace.CommID) lifetime {
	if b.lifetimes != nil {
		return b.lifetimes[id]
	}
	b.lifetimes = make([]lifetime, b.trace.Comms())
	makesOrFrees := func(k trace.Kind) bool { return k.IsConstructor() || k == trace.CommFree || k == trace.WinFree }
	for rank := range trace.Rank(b.trace.Ranks()) {
		for ref, a := range b.trace.Each(rank, makesOrFrees) {
			if made := a.Details().New; made != trace.World {
				b.lifetimes[made].made = append(b.lifetimes[made].made, ref)
			} else if !a.Kind.IsConstructor() && a.Comm != trace.World {
				b.lifetimes[a.Comm].freed = append(b.lifetimes[a.Comm].freed, ref)
			}
		}
	}
	return b.lifetimes[id]
}

// mostMemberText is how many characters a list of members takes at most.
const mostMemberText = 24

// MemberList has a communicator's members in its own order, as a trace declares them: "3-63:4", "0,2/1,3".
func MemberList(comm *trace.Comm) string {
	list := func(group []trace.Rank) string {
		text := string(write.AppendMembers(nil, group))
		if len(text) > mostMemberText {
			return text[:strings.LastIndexByte(text[:mostMemberText], ',')+1] + "…"
		}
		return text
	}
	first, second := comm.Groups(0)
	if comm.IsInter() {
		return list(first) + "/" + list(second)
	}
	return list(first)
}

// Comms is a window on some communicators.
func (b *Builder) Comms(ids []trace.CommID, first, n int) Window[CommRow] {
	return Cut(len(ids), -1, first, n, func(i int) CommRow { return b.commRow(ids[i]) })
}

func (b *Builder) commRow(id trace.CommID) CommRow {
	comm, life := b.trace.Comm(id), b.lifetimeOf(id)
	row := CommRow{Name: comm.Name(), Members: MemberList(comm), Size: comm.Size(), State: "in use"}
	if len(life.made) > 0 {
		call := life.made[0]
		row.Made, row.MadeAt = b.trace.Kind(call).String(), b.Places.Name(call)
		if parent := b.trace.CommOf(call); parent != id {
			row.Made += " on " + b.trace.Comm(parent).Name()
		}
	}
	if len(life.freed) > 0 {
		row.FreedAt = b.Places.Name(life.freed[0])
	}
	switch freed := b.countStarted(life.freed); {
	case freed >= comm.Size():
		row.State = "freed"
	case freed > 0:
		row.State = fmt.Sprintf("freed by %d", freed)
	case len(life.made) > 0 && !slices.ContainsFunc(life.made, b.returned):
		row.State = "not yet made"
	}
	return row
}

// returned reports whether a rank has made a call and no longer waits in it.
func (b *Builder) returned(call trace.Ref) bool {
	state := b.Engine.Rank(call.Rank)
	return b.Started(call) && (state.Action != call || state.Activity != replay.Waits)
}

func (b *Builder) countStarted(calls []trace.Ref) (n int) {
	for _, call := range calls {
		if b.Started(call) {
			n++
		}
	}
	return n
}

// CommMembers is a window on the members of a communicator, in its own order.
func (b *Builder) CommMembers(id trace.CommID, first, n int) Window[CommMemberRow] {
	byRank := func(calls []trace.Ref) map[trace.Rank]string {
		places := map[trace.Rank]string{}
		for _, call := range calls {
			places[call.Rank] = b.Places.Name(call)
		}
		return places
	}
	comm, life := b.trace.Comm(id), b.lifetimeOf(id)
	made, freed := byRank(life.made), byRank(life.freed)
	return Cut(comm.Size(), -1, first, n, func(i int) CommMemberRow {
		rank := comm.Members()[i]
		number, _ := comm.Number(rank)
		return CommMemberRow{Number: number, Rank: rank, MadeAt: made[rank], FreedAt: freed[rank]}
	})
}

// communicator is the section of the details on an action's communicator, unless that is the world.
func (b *Builder) communicator(ref trace.Ref) Section {
	section, a := Section{Title: "Communicator"}, b.trace.Action(ref)
	describe := func(field string, id trace.CommID) {
		comm := b.trace.Comm(id)
		number, _ := comm.Number(ref.Rank)
		section.Add(field, "%s, with %s: %s", comm.Name(), wording.Counted(comm.Size(), "member"), MemberList(comm))
		section.Add("own rank", "%d in %s", number, comm.Name())
	}
	if b.trace.Declares(a.Comm) {
		describe("name", a.Comm)
		if row := b.commRow(a.Comm); row.Made != "" {
			section.Add("made by", "%s at %v", row.Made, row.MadeAt)
		}
	}
	if made := a.Details().New; made != trace.World && made != a.Comm {
		describe("makes", made)
	}
	return section
}

// circumstances is what the narration adds to an action: " (as rank 1 of row2; observed: took b)".
func (b *Builder) circumstances(ref trace.Ref) string {
	var parts []string
	a := b.trace.Action(ref)
	if comm := b.trace.Comm(a.Comm); b.trace.Declares(a.Comm) {
		number, _ := comm.Number(ref.Rank)
		parts = append(parts, fmt.Sprintf("as rank %d of %s", number, comm.Name()))
	}
	if result := b.trace.Result(&a); result != "" {
		parts = append(parts, "observed: "+wording.Printable(result))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, "; ") + ")"
}

// collectiveName is "bcast", or "bcast on row2".
func (b *Builder) collectiveName(call trace.Ref) string {
	return b.trace.CallName(call) + b.trace.OnComm(b.trace.CommOf(call))
}
