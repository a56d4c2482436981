package assemble

import (
	"fmt"
	"slices"

	"rankstep/trace"
	"rankstep/trace/full"
	"rankstep/trace/full/write"
	"rankstep/trace/record/journal"
	"rankstep/trace/record/mpi"
)

// A comm is a communicator, as all its members know it.
type comm struct {
	label
	id trace.CommID
	// Only an intercommunicator has a second group.
	first, second []trace.Rank
	declared      *trace.Comm
}

// The predefined communicators. One stands for every rank's self, since a line has only its name.
var (
	worldComm = &comm{label: label{"world", true}, id: trace.World}
	selfComm  = &comm{label: label{"self", true}, id: 1, declared: trace.NewComm("self", nil)}
)

const firstCommID = 2

// A creation is a collective call that makes communicators. All its ranks work out the same value.
type creation struct {
	stem string
	// It is the nth such call on its parent or, if it is not collective on a parent, with its arguments.
	parent    *comm
	arguments string
	n         int
}

type commKey struct {
	creation
	members string
}

// A membership is a communicator, as one rank knows it.
type membership struct {
	*comm
	self           trace.Rank   // the rank's place among the members
	local, remote  []trace.Rank // its own group, and the one that peers are ranks of
	sources, dests []trace.Rank // its neighbours
	children       int          // the number of constructors called on it
	freed          bool
}

func (m *membership) isLive() bool  { return m != nil && !m.freed }
func (m *membership) isInter() bool { return m.second != nil }

func (m *membership) free() {
	if m != nil && m.id >= firstCommID {
		m.freed = true
	}
}

// worldRank translates a peer. It is NullPeer for a number that is no rank of the communicator.
func (m *membership) worldRank(peer int64) trace.Rank {
	if peer < 0 || peer >= int64(len(m.remote)) {
		return trace.NullPeer
	}
	return m.remote[peer]
}

// stems start the names of communicators that the program has not named.
var stems = map[trace.Kind]string{
	trace.CommDup: "dup", trace.CommIdup: "dup", trace.CommSplit: "split", trace.CommSplitType: "split",
	trace.CommCreate: "group", trace.CommCreateGroup: "group", trace.CartCreate: "cart", trace.CartSub: "sub",
	trace.GraphCreate: "graph", trace.DistGraphCreate: "graph", trace.IntercommCreate: "inter",
	trace.IntercommMerge: "merged",
}

// makeComm follows a constructor. It returns nil if that gave no communicator, or one that a trace cannot declare.
func (h *handles) makeComm(f *function, c *journal.Call) *membership {
	parent, by := h.comms[c.Number(mpi.Comm)], creation{stem: stems[f.kind]}
	byHandle, handle := h.comms, c.Number(mpi.FutureComm)
	var lists [4][]int64
	switch {
	case f.roles[mpi.NewWin]:
		byHandle, handle, by.stem = h.windows, c.Number(mpi.NewWin), "win"
	case !c.Returned: // the others in the group wait for this rank, so the line must name it
		byHandle, lists[0] = map[int64]*membership{}, c.List(mpi.Group)
	case f.roles[mpi.NewComm]:
		handle, lists = splitNewComm(c.List(mpi.NewComm))
	}
	delete(byHandle, handle)
	if !parent.isLive() {
		return nil
	}
	m := &membership{local: parent.local, sources: parent.sources, dests: parent.dests}
	switch {
	case f.roles[mpi.NewComm]:
		m.local, m.remote = h.worldRanks(lists[0]), h.worldRanks(lists[1])
	case parent.isInter():
		m.remote = parent.remote
	}
	first, second := m.local, m.remote
	if len(first) > 0 && len(second) > 0 && second[0] < first[0] {
		first, second = second, first
	}
	members := string(write.AppendMembers(append(write.AppendMembers(nil, first), '/'), second))
	switch f.kind {
	case trace.CommCreateGroup:
		by.parent, by.arguments = parent.comm, fmt.Sprint(members, " ", c.Number(mpi.Tag))
		by.n = h.countCreation(by)
	case trace.IntercommCreate: // each group has its own parent, and only the leaders need give the tag
		by.arguments = members
		by.n = h.countCreation(by)
	default:
		parent.children++
		by.parent, by.n = parent.comm, parent.children
	}
	all := slices.Concat(first, second)
	if !slices.Contains(m.local, h.rank) || slices.Contains(all, trace.NoRank) {
		return nil
	}
	m.comm = h.objects.findComm(commKey{by, members}, first, second)
	if m.comm == nil {
		return nil
	}
	h.join(m, lists[2], lists[3], f.roles[mpi.NewComm])
	byHandle[handle] = m
	return m
}

// join gives a membership its place and its groups, which all members share, and its neighbours if they are listed.
func (h *handles) join(m *membership, sources, dests []int64, listed bool) {
	place := slices.Index(m.first, h.rank)
	switch {
	case !m.isInter():
		m.local, m.remote = m.first, m.first
	case place >= 0:
		m.local, m.remote = m.first, m.second
	default:
		m.local, m.remote, place = m.second, m.first, len(m.first)+slices.Index(m.second, h.rank)
	}
	m.self = trace.Rank(place)
	if listed {
		m.sources, m.dests = m.neighbours(sources), m.neighbours(dests)
	}
}

func (m *membership) neighbours(peers []int64) (ranks []trace.Rank) {
	for _, peer := range peers {
		ranks = append(ranks, m.worldRank(peer))
	}
	return ranks
}

func (h *handles) countCreation(by creation) int {
	h.creations[by]++
	return h.creations[by]
}

// splitNewComm takes apart the value of an mpi.NewComm.
func splitNewComm(values []int64) (handle int64, lists [4][]int64) {
	if len(values) == 0 {
		return 0, lists
	}
	handle, values = values[0], values[1:]
	for i := 0; i < len(lists) && len(values) > 0; i++ {
		end := 1 + min(max(values[0], 0), int64(len(values)-1))
		lists[i], values = values[1:end], values[end:]
	}
	return handle, lists
}

// worldRanks converts a list of members. One that belongs to another job is NoRank.
func (h *handles) worldRanks(members []int64) (ranks []trace.Rank) {
	for _, member := range members {
		if member < 0 || member >= int64(len(h.objects.world)) {
			member = int64(trace.NoRank)
		}
		ranks = append(ranks, trace.Rank(member))
	}
	return ranks
}

// findComm finds or adds a communicator. It returns nil if the trace has no room for it.
func (o *objects) findComm(key commKey, first, second []trace.Rank) *comm {
	members := o.members + len(first) + len(second)
	if c := o.commsByKey[key]; c != nil || o.declared || len(o.comms) == full.MaxComms || members > full.MaxMembers {
		return c
	}
	if o.creations[key.creation] == 0 {
		o.stems[key.stem]++
		o.creations[key.creation] = o.stems[key.stem]
	}
	c := &comm{id: trace.CommID(firstCommID + len(o.comms)), first: first, second: second}
	c.name = fmt.Sprint(key.stem, o.creations[key.creation])
	o.comms, o.commsByKey[key], o.members = append(o.comms, c), c, members
	return c
}

func (o *objects) declareComms(lines []byte) []byte {
	var labels []*label
	for _, c := range o.comms {
		labels = append(labels, &c.label)
	}
	distinguish(labels, ".", func(name string) bool {
		return slices.Contains([]string{"world", "self", "null", "unknown"}, name)
	})
	for _, c := range o.comms {
		if c.second == nil {
			c.declared = trace.NewComm(c.name, c.first)
		} else {
			c.declared = trace.NewIntercomm(c.name, c.first, c.second)
		}
		lines = write.AppendComm(lines, c.declared)
	}
	return lines
}

// Comm is the communicator with an id other than the world's.
func (o *objects) Comm(id trace.CommID) *trace.Comm {
	if id == selfComm.id {
		return selfComm.declared
	}
	return o.comms[id-firstCommID].declared
}
