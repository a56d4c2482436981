package platform

import (
	"fmt"
	"strconv"
	"strings"

	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// A shape is a topology whose parameters have been read.
type shape interface {
	wiring
	hosts() int
	// wire adds the shape's links to the platform.
	wire(*cluster)
}

var shapes = map[string]func(parameters [][]int) (shape, error){
	"TORUS": parseTorus, "FAT_TREE": parseFatTree, "DRAGONFLY": parseDragonfly,
}

// A cluster is a <cluster> that is being built.
type cluster struct {
	*zoneBuilder
	names   hostNames
	link    Link
	split   bool
	limiter unit.Bandwidth // or 0 for no limiters
}

func (z *zoneBuilder) readCluster(e *element) {
	c := &cluster{zoneBuilder: z.addZone(e, e.name("id", required), wired), names: readHostNames(e)}
	host := z.readHostFigures(e)
	c.link = readLinkFigures(e, "bw", "lat", required)
	if c.link.Bandwidth == 0 {
		e.reject("bw", "must be above 0")
	}
	c.split, _ = readSharing(e, "SPLITDUPLEX") // in SimGrid, FATPIPE leaves a cluster's links shared
	c.limiter = parsed(e, "limiter_link", "0", unit.ParseBandwidth)
	own := readLinkFigures(e, "loopback_bw", "loopback_lat", "0")
	backbone := readLinkFigures(e, "bb_bw", "bb_lat", "0")
	backbone.FatPipe = e.keyword("bb_sharing_policy", "SHARED", "SHARED", "FATPIPE") == "FATPIPE"
	router := e.name("router_id", c.names.prefix+c.zone.name+"_router"+c.names.suffix)
	shape := readShape(e, len(c.names.numbers))
	if shape == nil && backbone.Bandwidth == 0 && backbone.Latency > 0 {
		e.reject("bb_lat", "a backbone needs bb_bw too")
	}
	if !e.close() {
		return
	}

	firstLink := LinkID(z.Links())
	if shape != nil {
		c.names.numbers = c.names.numbers[:shape.hosts()]
		shape.wire(c)
		c.zone.wiring = withoutRouter{shape, shape.hosts()}
	} else {
		c.zone.wiring = c.wireFlat(backbone)
	}
	if own != (Link{}) {
		own.FatPipe = true
		name := func(i int) string { return c.prefixed(c.hostLinkName(i)) + "_loopback" }
		c.zone.wiring = withLoopbacks{c.zone.wiring, len(c.names.numbers),
			z.addBank(len(c.names.numbers), own, loopback, name)}
	}
	if shape == nil {
		z.unnamed[c.zone.name] = [2]LinkID{firstLink, LinkID(z.Links())}
	}
	z.checkLinkCount(e)
	c.addHosts(e, len(c.names.numbers), host, c.names.host)
	c.addMember(e, router, notHost, nil)
}

// readShape returns nil for a flat cluster.
func readShape(e *element, hosts int) shape {
	const attribute = "topo_parameters"
	parse := shapes[e.keyword("topology", "FLAT", "FLAT", "TORUS", "FAT_TREE", "DRAGONFLY")]
	if parse == nil {
		e.ignore(attribute)
		return nil
	}
	parameters := parsed(e, attribute, required, func(text string) ([][]int, error) {
		return parseList(text, ";", func(list string) ([]int, error) {
			if strings.Count(list, ",") >= maxDimensions {
				return nil, fmt.Errorf("more than %d dimensions", maxDimensions)
			}
			return parseList(list, ",", parsePositive)
		})
	})
	shape, err := parse(parameters)
	e.check(attribute, err)
	if err == nil && shape.hosts() > hosts {
		e.reject("radical", "has %s hosts, which are too few for %s", wording.Count(hosts), attribute)
	}
	return shape
}

func (c *cluster) wireFlat(backbone Link) *flat {
	hosts := len(c.names.numbers)
	f := &flat{hosts: hosts, cables: c.addCables(hosts, 1, c.hostLinkName), limiters: c.addHostLimiters()}
	if backbone.Bandwidth > 0 {
		f.backbone = bank(c.addLink(c.prefixed("backbone"), backbone, cable))
	}
	return f
}

func (c *cluster) prefixed(name string) string { return c.zone.name + "_" + name }
func (c *cluster) hostLinkName(i int) string   { return "link_" + strconv.Itoa(c.names.numbers[i]) }

// addCables adds cables of width times the cluster's bandwidth.
func (c *cluster) addCables(count, width int, name func(int) string) cables {
	link := c.link
	link.Bandwidth *= unit.Bandwidth(width)
	return c.Platform.addCables(count, link, c.split, func(i int) string { return c.prefixed(name(i)) })
}

func (c *cluster) addLimiters(count int, name func(int) string) bank {
	if c.limiter == 0 {
		return 0
	}
	return c.addBank(count, Link{Bandwidth: c.limiter}, limiter,
		func(i int) string { return c.prefixed(name(i)) + "_limiter" })
}

func (c *cluster) addHostLimiters() bank { return c.addLimiters(len(c.names.numbers), c.hostLinkName) }

// withLoopbacks gives each host of a cluster a link to itself.
type withLoopbacks struct {
	wiring
	hosts     int
	loopbacks bank
}

func (w withLoopbacks) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	if src == dst && src < w.hosts {
		return w.loopbacks.appendTo(route, src), nil
	}
	return w.wiring.appendRoute(route, src, dst)
}

// withoutRouter keeps a shape from seeing the cluster's router, which is next to every host.
// SimGrid 3.32 gives such a cluster no router, but files for earlier versions name it as a gateway.
type withoutRouter struct {
	wiring
	router int
}

func (w withoutRouter) appendRoute(route []LinkID, src, dst int) ([]LinkID, error) {
	if src == w.router || dst == w.router {
		return route, nil
	}
	return w.wiring.appendRoute(route, src, dst)
}

// hostNames are the names of the hosts of a cluster or a cabinet.
type hostNames struct {
	prefix, suffix string
	numbers        []int
}

func (n hostNames) host(i int) string { return n.prefix + strconv.Itoa(n.numbers[i]) + n.suffix }

func readHostNames(e *element) hostNames {
	return hostNames{e.name("prefix", ""), e.name("suffix", ""), parsed(e, "radical", required, parseRadical)}
}

// parseRadical spells out a list such as 0-3,8.
func parseRadical(text string) ([]int, error) {
	var numbers []int
	for part := range strings.SplitSeq(text, ",") {
		ends, err := parseList(part, "-", parseWhole)
		if err != nil || len(ends) > 2 || ends[0] > ends[len(ends)-1] {
			return nil, fmt.Errorf("%q is neither a number nor a rising range such as 0-15", part)
		}
		first, last := ends[0], ends[len(ends)-1]
		if len(numbers)+last-first >= MaxHosts {
			return nil, fmt.Errorf("more than the limit of %s hosts", wording.Count(MaxHosts))
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, n)
		}
	}
	return numbers, nil
}
