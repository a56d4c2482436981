// Package platform describes the machine that a trace is replayed on: its hosts, its links, and
// the route between any two hosts. It reads SimGrid's platform files and host files.
//
// Nothing is stored per pair of hosts, so the size of a cluster costs little. Routes list their
// links, and add up their latencies, in SimGrid's order, because the clocks depend on both.
package platform

import (
	"strconv"

	"rankstep/replay/setting"
	"rankstep/trace/unit"
)

// HostID numbers the hosts from 0.
type HostID int32

// LinkID numbers the links from 0. The two directions of a split link are two links.
type LinkID int32

// Host is a machine that runs ranks.
type Host struct {
	Speed unit.Speed // of one core
	Cores int
}

// Link carries messages.
type Link struct {
	Bandwidth unit.Bandwidth
	Latency   unit.Seconds
	// FatPipe gives each flow the whole bandwidth, where other links share it.
	FatPipe bool
}

// Platform never changes, and is safe for concurrent use.
type Platform struct {
	file     string // as errors name it
	hosts    table[hostRun]
	links    table[linkRun]
	named    map[string]node // nil on the built-in platform
	settings setting.Settings
}

// A hostRun is identical hosts that are consecutive members of one zone.
type hostRun struct {
	Host
	start point
}

// A linkRun is identical links.
type linkRun struct {
	Link
	role role
}

type role uint8

const (
	cable    role = iota
	limiter       // caps what goes through a host or a switch
	loopback      // joins a host to itself
)

// defaultLoopback is the first link of every platform. It serves hosts with no route to themselves.
const defaultLoopback LinkID = 0

// The figures of the built-in platform.
const (
	DefaultSpeed     unit.Speed     = 1e9
	DefaultBandwidth unit.Bandwidth = 125e6
	// DefaultLatency is 50us as SimGrid reads it: 50 × 1e-6, which is one bit below 5e-5.
	DefaultLatency = 50 * microsecond

	microsecond unit.Seconds = 1e-6
)

func newPlatform(file string) *Platform {
	p := &Platform{file: file}
	p.addLink("__loopback__", Link{FatPipe: true}, loopback)
	p.configure(setting.Default())
	return p
}

func (p *Platform) configure(settings setting.Settings) {
	p.settings = settings
	link := &p.links.runs[defaultLoopback].value
	link.Bandwidth, link.Latency = settings.LoopbackBandwidth, settings.LoopbackLatency
}

// Uniform is the built-in platform: hosts of one core, each with its own split link to a crossbar.
// It is what SimGrid makes of a flat cluster with no backbone.
func Uniform(hosts int, speed unit.Speed, bandwidth unit.Bandwidth, latency unit.Seconds) *Platform {
	p := newPlatform("built-in platform")
	name := func(i int) string { return "host" + strconv.Itoa(i) }
	crossbar := &zone{name: "crossbar", routing: wired}
	crossbar.wiring = &flat{hosts: hosts, cables: p.addCables(hosts, Link{Bandwidth: bandwidth, Latency: latency}, true,
		func(i int) string { return name(i) + "_link" })}
	p.hosts.add(hosts, hostRun{Host{speed, 1}, point{zone: crossbar}}, name)
	return p
}

// Settings are those that [Load] put together, or the defaults on the built-in platform.
func (p *Platform) Settings() setting.Settings { return p.settings }

// Hosts is the number of hosts.
func (p *Platform) Hosts() int { return p.hosts.size }

// Host describes a host.
func (p *Platform) Host(id HostID) Host {
	run, _ := p.hosts.find(int(id))
	return run.value.Host
}

// HostName is the name by which a host file knows a host.
func (p *Platform) HostName(id HostID) string { return p.hosts.name(int(id)) }

// Links is the number of links.
func (p *Platform) Links() int { return p.links.size }

// Link describes a link.
func (p *Platform) Link(id LinkID) Link {
	run, _ := p.links.find(int(id))
	return run.value.Link
}

// LinkName is a link's name in the platform file, or one that says where it lies in its cluster.
func (p *Platform) LinkName(id LinkID) string { return p.links.name(int(id)) }

// WithSpeed derives a platform on which change has been applied to the speed of every host.
func (p *Platform) WithSpeed(change func(unit.Speed) unit.Speed) *Platform {
	derived := *p
	derived.hosts = p.hosts.with(func(h *hostRun) { h.Speed = change(h.Speed) })
	return &derived
}

// WithBandwidth derives a platform on which change has been applied to the bandwidth of every link
// of the network. Loopbacks lie inside a host, and stay as they are.
func (p *Platform) WithBandwidth(change func(unit.Bandwidth) unit.Bandwidth) *Platform {
	derived := *p
	derived.links = p.links.with(func(l *linkRun) {
		if l.role != loopback {
			l.Bandwidth = change(l.Bandwidth)
		}
	})
	return &derived
}

// WithLatency is like [Platform.WithBandwidth]. It also spares limiters, which have no latency.
func (p *Platform) WithLatency(change func(unit.Seconds) unit.Seconds) *Platform {
	derived := *p
	derived.links = p.links.with(func(l *linkRun) {
		if l.role == cable {
			l.Latency = change(l.Latency)
		}
	})
	return &derived
}
