package platform

import (
	"errors"
	"fmt"
	"strconv"

	"rankstep/replay/setting"
	"rankstep/trace/textfile"
	"rankstep/trace/unit"
	"rankstep/trace/wording"
)

// Load reads a SimGrid platform file. Each of options is a KEY:VALUE from the command line, which
// wins over the file's <config>; [Platform.Settings] has the outcome. No other file is opened, and
// nothing is fetched for a DTD. A fault in the file is an [*Error].
func Load(path string, options ...string) (*Platform, error) {
	text, err := readText(path)
	if errors.Is(err, textfile.ErrCompiled) {
		return nil, fmt.Errorf("%w; only platforms in XML can be read", err)
	} else if err != nil {
		return nil, err
	}
	return parse(path, text, options)
}

// A builder turns the elements of a file into a platform.
type builder struct {
	*Platform
	config    *setting.Config
	speedName string // the attribute that holds a host's speed
	linkNamed map[string]LinkID
	// unnamed are the links of flat clusters, which routes may use but hardly ever do.
	unnamed      map[string][2]LinkID // from the cluster's name to its first link and the one after its last
	fatTreeHosts int
}

func parse(path string, text []byte, options []string) (*Platform, error) {
	config, err := setting.NewConfig(options...)
	if err != nil {
		return nil, err
	}
	b := &builder{Platform: newPlatform(path), config: config, linkNamed: map[string]LinkID{},
		unnamed: map[string][2]LinkID{}}
	b.named = map[string]node{}
	d := newDocument(path, text)
	for e := range d.children {
		if e.kind() != "platform" || b.speedName != "" {
			e.fail("stands where a platform file has one <platform>")
		}
		b.readPlatform(e)
	}
	if b.speedName == "" {
		d.failAt(0, errors.New("this is not a platform file: it has no <platform>"))
	} else if b.Hosts() == 0 {
		d.failAt(0, errors.New("the platform has no host"))
	}
	if d.err != nil {
		return nil, d.err
	}
	settings, err := config.Settings()
	if err != nil {
		return nil, err
	}
	b.configure(settings)
	return b.Platform, nil
}

func (b *builder) readPlatform(e *element) {
	written := e.text("version", required)
	switch version, _ := strconv.ParseFloat(written, 64); {
	case version >= 3 && version < 4:
		b.speedName = "power"
	case version >= 4 && version <= 4.1:
		b.speedName = "speed"
	default:
		e.reject("version", "%q is not supported; versions 3 to 4.1 are", written)
	}
	e.done()
	world := &zoneBuilder{builder: b, zone: &zone{}}
	for child := range e.children {
		switch child.kind() {
		case "config":
			b.readConfig(child)
		case "zone", "as":
			world.readZone(child)
		case "cluster":
			world.readCluster(child)
		default:
			child.other()
		}
	}
}

func (b *builder) readConfig(e *element) {
	e.ignore("id")
	e.done()
	for prop := range e.children {
		if prop.kind() != "prop" {
			prop.other()
			continue
		}
		if key, value := prop.text("id", required), prop.text("value", required); prop.close() {
			if err := b.config.SetFromPlatform(key, value); err != nil {
				prop.failAt(prop.line, err)
			}
		}
	}
}

// readHostFigures reads the speed and cores of a host, a cluster or a cabinet.
func (b *builder) readHostFigures(e *element) Host {
	speeds := parsed(e, b.speedName, required, func(text string) ([]unit.Speed, error) {
		return parseList(text, ",", unit.ParseSpeed)
	})
	host := Host{Cores: parsed(e, "core", "1", parsePositive)}
	if state := parsed(e, "pstate", "0", parseWhole); state >= len(speeds) {
		e.reject("pstate", "%d is past the last of %d speeds, which count from 0", state, len(speeds))
	} else if speeds[state] == 0 {
		e.reject(b.speedName, "must be above 0")
	} else {
		host.Speed = speeds[state]
	}
	return host
}

// readLinkFigures reads a bandwidth and a latency, both of which have the same fallback.
func readLinkFigures(e *element, bandwidth, latency, fallback string) Link {
	return Link{
		Bandwidth: parsed(e, bandwidth, fallback, unit.ParseBandwidth),
		Latency:   parsed(e, latency, "0", unit.ParseSeconds),
	}
}

// readSharing reads a sharing policy.
func readSharing(e *element, fallback string) (split, fatPipe bool) {
	policy := e.keyword("sharing_policy", fallback, "SHARED", "SPLITDUPLEX", "FULLDUPLEX", "FATPIPE")
	return policy == "SPLITDUPLEX" || policy == "FULLDUPLEX", policy == "FATPIPE"
}

// declareLink adds a link that routes can name.
func (b *builder) declareLink(e *element, name string, link Link, split bool) cables {
	added := b.addCables(1, link, split, func(int) string { return name })
	for id := added.up(0); id <= added.down(0); id++ {
		if _, taken := b.linkNamed[b.LinkName(id)]; taken {
			e.fail("declares link %q a second time", b.LinkName(id))
		}
		b.linkNamed[b.LinkName(id)] = id
	}
	b.checkLinkCount(e)
	return added
}

func (b *builder) checkLinkCount(e *element) {
	if b.Links() > MaxLinks {
		e.fail("takes the platform past the limit of %s links", wording.Count(MaxLinks))
	}
}

func (b *builder) findLink(name string) (LinkID, bool) {
	// The name of a cluster's link begins with that of the cluster and an underscore.
	for end, c := range name {
		if c != '_' {
			continue
		}
		if span, ok := b.unnamed[name[:end]]; ok {
			delete(b.unnamed, name[:end])
			for id := span[0]; id < span[1]; id++ {
				b.linkNamed[b.LinkName(id)] = id
			}
		}
	}
	id, ok := b.linkNamed[name]
	return id, ok
}

// link looks up the link that an attribute names.
func (b *builder) link(e *element, attribute, name string) LinkID {
	id, ok := b.findLink(name)
	if !ok {
		hint := ""
		if _, split := b.findLink(name + upSuffix); split {
			hint = fmt.Sprintf("; it is split into %q and %q, so give a direction", name+upSuffix, name+downSuffix)
		}
		e.reject(attribute, "no link %q has been declared%s", name, hint)
	}
	return id
}
