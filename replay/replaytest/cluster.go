package replaytest

import (
	"fmt"
	"strings"
)

// Topology is the way in which the hosts of a Cluster are joined.
type Topology string

const (
	Crossbar Topology = "crossbar"
	Backbone Topology = "backbone"
	FatTree  Topology = "fattree"
	Torus    Topology = "torus"
)

// Topologies lists them all.
var Topologies = []Topology{Crossbar, Backbone, FatTree, Torus}

// Cluster is a platform of 1 Gflop/s hosts with links of 125 MB/s and 50 µs.
type Cluster struct {
	Topology Topology
	Hosts    int
	// Cores is 1 when it is 0.
	Cores int
	// Loopback gives each host a link to itself. A torus always has one, as SimGrid needs it.
	Loopback bool
}

// HostNames are the lines of a host file that uses each host once.
func (c Cluster) HostNames() []string {
	names := make([]string, c.Hosts)
	for i := range names {
		names[i] = fmt.Sprintf("node-%d", i)
	}
	return names
}

// XML is the platform file.
func (c Cluster) XML() string {
	var more string
	switch c.Topology {
	case Backbone:
		more = ` bb_bw="2.25GBps" bb_lat="500us"`
	case FatTree:
		s := sides(c.Hosts, 2)
		more = fmt.Sprintf(` topology="FAT_TREE" topo_parameters="2;%d,%d;1,%d;1,2"`, s[1], s[0], max(s[1]/2, 1))
	case Torus:
		var dimensions []string
		for _, side := range sides(c.Hosts, 3) {
			if side > 1 {
				dimensions = append(dimensions, fmt.Sprint(side))
			}
		}
		more = fmt.Sprintf(` topology="TORUS" topo_parameters="%s"`, strings.Join(dimensions, ","))
	}
	if c.Loopback || c.Topology == Torus {
		more += ` loopback_bw="5GBps" loopback_lat="1us"`
	}
	return Platform(fmt.Sprintf(
		`<zone id="world" routing="Full">`+
			`<cluster id="cluster" prefix="node-" suffix="" radical="0-%d" speed="1Gf" core="%d" `+
			`bw="125MBps" lat="50us"%s/></zone>`,
		c.Hosts-1, max(c.Cores, 1), more))
}

// Platform wraps elements in the header that SimGrid demands of a platform file.
func Platform(elements string) string {
	return `<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
` + elements + "\n</platform>\n"
}
