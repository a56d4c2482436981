package full

import (
	"fmt"
	"maps"
	"slices"

	"rankstep/trace"
	"rankstep/trace/simgrid/syntax"
)

// readComm reads the communicator and the neighbours, on which the fields depend.
func (p *parser) readComm() {
	switch word := p.values[keyComm]; {
	case !p.given.has(keyComm):
	case isBadHandle(word):
		p.reject("comm", word)
		p.badComm = true
	default:
		p.setComm(p.ownComm(keyComm))
	}
	p.details.Sources, p.details.Dests = p.neighbours(keySources), p.neighbours(keyDests)
}

func (p *parser) setComm(id trace.CommID) {
	p.action.Comm, p.action.Self = id, p.rank
	if id != trace.World {
		p.action.Self, _ = p.Comm(id).RankOf(p.rank)
		p.ownRank = p.ownRank || p.Comm(id).IsInter()
	}
}

// ownComm finds the communicator that a key names, of which the rank must be a member.
func (p *parser) ownComm(k key) trace.CommID {
	word := p.values[k]
	switch id, declared := p.comms[string(word)]; {
	case string(word) == "world":
	case string(word) == "self":
		p.ownRank = true
		return p.self(p.rank)
	case !declared:
		p.failKey(k, "a declared communicator", p.suggestOnce(word, func() []string {
			return append(slices.Sorted(maps.Keys(p.comms)), "world", "self")
		})+`A line "comm NAME MEMBERS" must come before its first use.`)
	case !p.isMember(id, p.rank):
		p.failKey(k, fmt.Sprintf("a communicator of which rank %d is a member", p.rank), "")
	default:
		return id
	}
	return trace.World
}

// suggestOnce is suggest for a list that may be long. Only the first bad line of a trace is reported.
func (p *parser) suggestOnce(word []byte, candidates func() []string) string {
	if p.fault != nil || p.Problem() != nil {
		return ""
	}
	return suggest(word, candidates())
}

func (s *scope) isMember(id trace.CommID, rank trace.Rank) bool {
	if id == trace.World {
		return true
	}
	_, member := s.Comm(id).RankOf(rank)
	return member
}

func (p *parser) isInter() bool {
	return p.action.Comm != trace.World && p.Comm(p.action.Comm).IsInter()
}

func (p *parser) neighbours(k key) (ranks []trace.Rank) {
	if p.given.has(k) {
		for _, item := range p.items(k) {
			ranks = append(ranks, p.peer(k.String(), item))
		}
	}
	if slices.Contains(ranks, trace.AnySource) {
		p.failKey(k, "world ranks or null", "")
	}
	return ranks
}

// anyPeer reads a world rank, any or null.
func (p *parser) anyPeer(field string, word []byte) trace.Rank {
	switch string(word) {
	case "any":
		return trace.AnySource
	case "null":
		return trace.NullPeer
	}
	n, ok := syntax.ParseWhole(word)
	peer := trace.Rank(n)
	switch {
	case !ok:
		p.fail(field, "a rank, any or null", word, "")
	case peer == syntax.UndefinedPeer:
		p.fail(field, "a rank, any or null", word, "SimGrid writes -333 for both any and null: say which is meant.")
	case peer == trace.AnySource || peer == trace.NullPeer:
	case peer < 0:
		p.fail(field, "a rank, any or null", word, rawHint)
	case p.world == 0:
		p.highestPeer = max(p.highestPeer, peer)
	case int(peer) >= p.world:
		p.fail(field, p.worldRanks(), word, `A line "ranks N" gives the size of the world. `+rawHint)
	}
	return peer
}

const rawHint = "If the program passed a bad rank, write null in the field and add raw=N."

// peer is anyPeer for a rank with which the action's communicator lets this one communicate.
func (p *parser) peer(field string, word []byte) trace.Rank {
	peer := p.anyPeer(field, word)
	if peer < 0 || p.action.Comm == trace.World {
		return peer
	}
	comm := p.Comm(p.action.Comm)
	if place, member := comm.RankOf(peer); !member {
		p.fail(field, "a member of "+comm.Name(), word, "Peers are world ranks, on every communicator.")
	} else if comm.IsInter() && p.remoteStart(place) == p.remoteStart(p.action.Self) {
		p.fail(field, "a member of the other group of "+comm.Name(), word, "")
	}
	return peer
}

// remoteStart is the place, in the action's intercommunicator, of the group that a member communicates with.
func (p *parser) remoteStart(member trace.Rank) trace.Rank {
	comm := p.Comm(p.action.Comm)
	_, remote := comm.Groups(member)
	start, _ := comm.RankOf(remote[0])
	return start
}

func (p *parser) root(word []byte) trace.Rank {
	switch {
	case string(word) == "root" && (p.isInter() || p.badComm):
		return p.action.Self
	case string(word) == "null":
		return trace.NullPeer
	}
	root := trace.Rank(p.whole("root", word))
	if !p.isInter() || root == trace.NullPeer {
		return root
	}
	if _, remote := p.Comm(p.action.Comm).Groups(p.action.Self); root < 0 || int(root) >= len(remote) {
		p.reject("root", word)
		return trace.NullPeer
	}
	return p.remoteStart(p.action.Self) + root
}

// listLength is the number of fields that a list takes, and what each stands for.
func (p *parser) listLength(r syntax.Role) (length int, each string) {
	switch a := &p.action; {
	case a.Kind.IsNeighborhood() && r == syntax.RoleSendCounts:
		return len(p.details.Dests), "of dests"
	case a.Kind.IsNeighborhood():
		return len(p.details.Sources), "of sources"
	case p.badComm:
		return p.layout.Members(len(p.fields)), "rank"
	case a.Comm == trace.World:
		p.listsWorld = p.listsWorld || p.world == 0
		return p.world, "rank"
	}
	local, remote := p.Comm(p.action.Comm).Groups(p.action.Self)
	if p.action.Kind.Blocking() == trace.ReduceScatter {
		return len(local), "rank"
	}
	return len(remote), "rank"
}
