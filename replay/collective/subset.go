package collective

import "rankstep/trace"

// This file holds the patterns by which some of the members run an algorithm among themselves.

// A subset is some of the members, which count from 0 among themselves.
type subset struct {
	size int
	// rank is the caller's number in the subset, or outside.
	rank, root int
	// member gives the rank that one of them has among all.
	member func(rank int) int
}

const outside = -1

// among has a subset run an algorithm. A caller outside it only counts the rounds, for which it stands in
// for the last member, since member 0 may have a message for each of the others.
func (b *builder) among(s subset, write func()) {
	first, rank, root, size := len(b.ops), b.rank, b.root, b.size
	b.rank, b.root, b.size = s.rank, s.root, s.size
	if s.rank == outside {
		b.rank = s.size - 1
	}
	write()
	b.rank, b.root, b.size = rank, root, size
	if s.rank == outside {
		b.ops = b.ops[:first]
	}
	for i := first; i < len(b.ops); i++ {
		if op := &b.ops[i]; !op.Verb.IsWait() {
			op.Peer = trace.Rank(s.member(int(op.Peer)))
		}
	}
}

// layout is how the present members are spread over hosts.
func (b *builder) layout() *layout { return b.placement.layout(b.scope, b.size) }

// amongLeaders has the first member of each host run an algorithm, whose root is that of a given host.
// The algorithm must not ask for hosts.
func (b *builder) amongLeaders(l *layout, rootHost int, write func()) {
	leaders := subset{len(l.leaders), outside, rootHost, func(host int) int { return l.leaders[host] }}
	if own := l.seats[b.rank]; own.local == 0 {
		leaders.rank = own.host
	}
	outer := b.oneLevel
	b.oneLevel = true
	b.among(leaders, write)
	b.oneLevel = outer
}

// onEachHost has the members of each host run an algorithm, whose root is their leader.
// It takes as many rounds as the host that needs the most.
func (b *builder) onEachHost(l *layout, write func()) {
	own, outer, start, end := l.seats[b.rank], b.site, b.round, b.round
	for _, size := range l.sizes {
		host := subset{size, outside, 0, func(local int) int { return l.hosts[own.host][local] }}
		if size == len(l.hosts[own.host]) {
			host.rank = own.local
		}
		b.round, b.scope.hostSize, b.oneLevel = start, size, true
		b.among(host, write)
		end = max(end, b.round)
	}
	b.site, b.round = outer, end
}
