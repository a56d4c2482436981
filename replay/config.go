package replay

import (
	"errors"
	"fmt"

	"rankstep/replay/network"
	"rankstep/replay/platform"
	"rankstep/replay/setting"
	"rankstep/trace"
)

// Config says where and by which rules a trace is replayed.
type Config struct {
	Platform *platform.Platform
	// Hosts has the host of each rank.
	Hosts    []platform.HostID
	Settings setting.Settings

	// Exact keeps SimGrid's own solver, however long it takes.
	Exact bool

	// The rest departs from SimGrid, to ask what would happen otherwise.

	// Network can take out of the replay contention, the time of messages, or time altogether.
	Network network.Mode
	// Unbuffered makes every standard send of the trace wait for its receive, as MPI allows.
	Unbuffered bool
	// SyncCollectives lets no rank leave a collective before all have entered it, as MPI allows.
	SyncCollectives bool
	// SyncIbarrier does so for ibarrier alone, as MPI demands and SimGrid does not.
	SyncIbarrier bool
	// OutlineAbove, unless 0, spares collectives of more ranks than that a message for each pair.
	// Ranks wait for the same others, but the time is not SimGrid's, and sizes are not compared.
	OutlineAbove int
	// IgnoreResults leaves to the replay all that a full trace observed: which message a wildcard takes,
	// which requests a wait or test completes, whether a cancel succeeds, and whether a call returns.
	IgnoreResults bool
	// Senders gives any-source receives the one sender that they must take.
	Senders map[trace.Ref]trace.Rank
	// Succeeding has tests that wait until they succeed, as the last test of a polling loop does.
	Succeeding map[trace.Ref]bool
	// Preference is which requests a waitall or waitAny takes where it has a choice.
	Preference Preference
	// Lenient goes on after a message that does not fit its receive, and passes over an
	// action with an invalid argument. The observer is told of both.
	Lenient bool
}

// Validate reports why a trace cannot be replayed with the configuration, or returns nil.
func (c *Config) Validate(tr *trace.Trace) error {
	switch {
	case c.Platform == nil:
		return errors.New("the configuration has no platform: start from replay.DefaultConfig")
	case len(c.Hosts) < tr.Ranks():
		return fmt.Errorf("the configuration has hosts for %d of the trace's %d ranks", len(c.Hosts), tr.Ranks())
	}
	for rank, host := range c.Hosts {
		if host < 0 || int(host) >= c.Platform.Hosts() {
			return fmt.Errorf("rank %d is on host %d, but the platform has %d hosts", rank, host, c.Platform.Hosts())
		}
	}
	for receive, sender := range c.Senders {
		if !isRank(sender, tr.Ranks()) {
			return fmt.Errorf("the sender %d chosen for a receive of rank %d is not a rank", sender, receive.Rank)
		}
	}
	return c.Settings.Validate()
}

// Outlines reports whether OutlineAbove applies to a collective of so many ranks.
func (c *Config) Outlines(ranks int) bool { return c.OutlineAbove > 0 && ranks > c.OutlineAbove }

// SharesCores reports whether some host has more of a trace's ranks than cores.
func (c *Config) SharesCores(tr *trace.Trace) bool {
	ranks := make([]int, c.Platform.Hosts())
	for _, host := range c.Hosts[:tr.Ranks()] {
		if ranks[host]++; ranks[host] > int(c.Platform.Host(host).Cores) {
			return true
		}
	}
	return false
}

// DefaultConfig gives each rank a host of the built-in platform, with SimGrid's default settings.
func DefaultConfig(ranks int) Config {
	hosts := make([]platform.HostID, ranks)
	for rank := range hosts {
		hosts[rank] = platform.HostID(rank)
	}
	return Config{
		Platform: platform.Uniform(ranks, platform.DefaultSpeed, platform.DefaultBandwidth, platform.DefaultLatency),
		Hosts:    hosts,
		Settings: setting.Default(),
	}
}
