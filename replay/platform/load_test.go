package platform_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/encoding/charmap"
	encoding "golang.org/x/text/encoding/unicode"

	"rankstep/replay/platform"
	"rankstep/replay/replaytest"
)

// asSaved returns a text as different editors save it.
func asSaved(text string) map[string]string {
	utf16 := func(order encoding.Endianness) string {
		declared := strings.Replace(text, "?>", ` encoding="UTF-16"?>`, 1)
		encoded, _ := encoding.UTF16(order, encoding.UseBOM).NewEncoder().String(declared)
		return encoded
	}
	return map[string]string{
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(text, "\n", "\r"),
		"BOM":             "\uFEFF" + text,
		"UTF-16LE":        utf16(encoding.LittleEndian),
		"UTF-16BE":        utf16(encoding.BigEndian),
		"blank lines":     "\n" + strings.ReplaceAll(text, "\n", " \t\n\n\t"),
		"no last newline": strings.TrimSpace(text),
	}
}

func TestPlatformFilesAsPeopleSaveThem(t *testing.T) {
	clean := replaytest.Platform(zone("Floyd", `<host id="é" speed="2Gf"/><route src="a" dst="é"><link_ctn id="z" direction="UP"/></route>`))
	variants := asSaved(clean)
	variants["Latin-1"], _ = charmap.ISO8859_1.NewEncoder().String(strings.Replace(clean, "?>", ` encoding="ISO-8859-1"?>`, 1))
	variants["letter case"] = strings.NewReplacer("host", "HOST", "speed", "Speed", "Floyd", "floyd", "UP", "up").Replace(clean)
	variants["typed units"] = strings.NewReplacer("1MBps", " 1 MB/s ", "Gf", " Gflop/s").Replace(clean)
	variants["XML 1.1"] = `<?xml version="1.1"?>` + clean[strings.Index(clean, "<platform"):]
	variants["no header"] = clean[strings.Index(clean, "<platform"):]
	variants["version 3"] = strings.NewReplacer(`"4.1"`, `"3"`, "speed", `state="ON" power`, "zone", "AS", "Gf", "E9", "MBps", "000000").Replace(clean)
	variants["what changes no clock"] = strings.Replace(clean, `"2Gf"/>`,
		`"2Gf" coordinates="1 2 3" state_file=""><prop id="k" value="v"/><disk read_bw="1" write_bw="1"/><!-- a ---- b ---></host>`, 1)
	want := describe(loadText(t, clean))
	for name, text := range variants {
		if p := loadText(t, text); describe(p) != want || p.HostName(3) != "é" {
			t.Errorf("%s gives another platform", name)
		}
	}
}

// faults maps the elements of a platform, which start on line 4, to a part of the error.
var faults = map[string]string{
	zone("Vivaldi", ""):                                          `p.xml:4: <zone> attribute routing: "Vivaldi" is not supported`,
	zone("Full", `<host id="d"/>`):                               `p.xml:7: <host> needs the attribute speed`,
	zone("Full", `<host id="d" speed="fast"/>`):                  `p.xml:7: <host> attribute speed: "fast" is not a speed`,
	zone("Full", `<host id="d" speed="0"/>`):                     `attribute speed: must be above 0`,
	zone("Full", `<host id="d" speed="1" speed="2"/>`):           `attribute speed: given twice`,
	zone("Full", `<host id="d" speed="1,2" pstate="2"/>`):        `attribute pstate: 2 is past the last of 2 speeds`,
	zone("Full", `<host id="d" speed="1" core="-1"/>`):           `attribute core: "-1" is not a whole number`,
	zone("Full", `<host id="d" speed="1" cores="2"/>`):           `<host> has no attribute cores`,
	zone("Full", `<host id="d" speed="1" speed_file="f"/>`):      `attribute speed_file: availability profiles are not supported`,
	zone("Full", `<host id="a" speed="1"/>`):                     `uses the name "a" a second time`,
	zone("Full", `<host id="&#155;2J" speed="1"/>`):              `has a control character`,
	zone("Full", `<hots id="d"/>`):                               `<hots> does not belong here`,
	zone("Full", `<host id="d" speed="1">`):                      `p.xml:7: not well-formed XML`,
	zone("Full", `<link id="x" bandwidth="1"/>`):                 `declares link "x" a second time`,
	zone("Full", `<link id="v" bandwidth="1" latency="NaN"/>`):   `attribute latency: "NaN" is not a time`,
	zone("Full", `<link id="v" bandwidth="-1"/>`):                `attribute bandwidth: "-1" is negative`,
	zone("Full", `<link sharing_policy="WIFI"/>`):                `"WIFI" is not supported`,
	zone("Full", `<trace id="t"/>`):                              `<trace> is refused`,
	zone("Full", `<peer id="t"/>`):                               `<peer> is refused`,
	zone("Full", `<include file="other.xml"/>`):                  `<include> is refused`,
	zone("Full", `<backbone id="t"/>`):                           `belongs in a zone with routing="Cluster"`,
	zone("Cluster", `<host_link id="a" up="x" down="v"/>`):       `<host_link> attribute down: no link "v"`,
	zone("Full", `<route src="a" dst="d"/>`):                     `attribute dst: no host, router or zone "d"`,
	zone("Full", `<route src="a" dst="w"/>`):                     `attribute dst: "w" is not directly inside zone "w"`,
	zone("Full", `<route src="a" dst="b"/>`):                     `<route> has no <link_ctn>`,
	zone("Full", `<bypassRoute src="d" dst="e"/>`):               `attribute src: no host, router or zone "d"`,
	zone("None", link("a", "b", "x")):                            `needs a zone with Full, Floyd or Dijkstra routing`,
	zone("Full", link("a", "b", "z")):                            `p.xml:8: <link_ctn> attribute id: no link "z" has been declared; it is split`,
	zone("Full", link("a", "b", "x")+link("b", "a", "y")):        `declares a second route from "b" to "a"`,
	`<config><prop id="network/optim" value="Full"/></config>`:   `p.xml:4: setting "network/optim"`,
	`<actor host="a" function="f"/>`:                             `<actor> is refused`,
	``:                                                           `p.xml: the platform has no host`,
	cluster(4, `bb_lat="1us"`):                                   `a backbone needs bb_bw too`,
	cluster(4, `topology="TORUS" topo_parameters="2,3"`):         `attribute radical: has 4 hosts, which are too few`,
	cluster(4, `topology="TORUS" topo_parameters="2,0"`):         `attribute topo_parameters: 0 is too few`,
	cluster(4, `topology="FAT_TREE" topo_parameters="2;4;1;1"`):  `a fat tree has its number of levels`,
	cluster(4, `topology="DRAGONFLY" topo_parameters="1;1;1;4"`): `a dragonfly has its groups`,
	cluster(0, ""):             `attribute radical: "0--1" is neither a number nor a rising range`,
	cluster(2_000_000_000, ""): `more than the limit of 1,048,576 hosts`,
	zone("Full", `<router id="`+strings.Repeat("r", 256)+`"/>`): `longer than 255 bytes`,
	zone("Full", cluster(2, "")):                                `uses the name "c" a second time`,
	nest(platform.MaxDepth + 1):                                 `nested more than 64 zones deep`,

	zone("Full", `<host id="d" speed="1"><prop id="smpi/os" value="0:1:0"/></host>`):             `<prop> smpi/os is not supported for single hosts`,
	cluster(4, `topology="FAT_TREE" topo_parameters="2;2,2;2000000000,2000000000;2000000000,9"`): `past the limit of 16,777,216 links`,
	zone("Full", `<zone id="v" routing="Full"/><zoneRoute src="v" dst="a" gw_src="b"/>`):         `attribute gw_src: "b" is not inside zone "v"`,
}

func link(src, dst, link string) string {
	return `<route src="` + src + `" dst="` + dst + "\">\n" + `<link_ctn id="` + link + `"/></route>`
}

func nest(depth int) (zones string) {
	for ; depth > 0; depth-- {
		zones = `<zone id="` + strings.Repeat("z", depth) + `" routing="Full">` + zones + `</zone>`
	}
	return zones
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v\nwant one with %s", err, want)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	files := map[string]string{
		"":                        "not a platform file",
		"node-1\nnode-2\n":        "not a platform file",
		"\x7fELF\x02\x00\x00":     "a compiled program or library), not text; only platforms in XML",
		"<html/>":                 "<html> stands where a platform file has one <platform>",
		`<platform version="2"/>`: `attribute version: "2" is not supported`,
		`<platform version="4">`:  "not well-formed XML",
		`<!DOCTYPE platform [<!ENTITY e SYSTEM "other.xml">]><platform version="4">&e;</platform>`: "not well-formed XML",
	}
	for elements, want := range faults {
		files[replaytest.Platform(elements)] = want
	}
	for text, want := range files {
		_, err := platform.Load(write(t, "p.xml", text))
		wantError(t, err, want)
	}
}

func TestHugeFileIsRefused(t *testing.T) {
	path := write(t, "p.xml", "")
	if err := os.Truncate(path, platform.MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err := platform.Load(path)
	wantError(t, err, "past the limit of 256 MiB")
}

func TestPlace(t *testing.T) {
	p := load(t, cluster(12, ""))
	check := func(p *platform.Platform, hostfile string, want ...platform.HostID) {
		t.Helper()
		if got, err := p.Place(len(want), hostfile); err != nil || !slices.Equal(got, want) {
			t.Errorf("placed on %v, %v; want %v", got, err, want)
		}
	}
	check(p, "", 0, 1, 10, 11, 2)
	check(platform.Uniform(12, 1, 1, 1), "", 0, 1, 2, 3, 4)
	check(p, write(t, "hosts", "n3:2000000000\nn4\n"), 3, 3, 3)

	variants := asSaved("n3:2\nn5:0\nn11\n")
	variants["comments"] = "# rack 1\nn3:2 # two cores\nn11#last\n"
	variants["slots"] = "n3 slots=2\nn11\tslots = 1\n"
	variants["letter case and spaces"] = "N3 : 2\nN11\n"
	for name, text := range variants {
		t.Run(name, func(t *testing.T) { check(p, write(t, "hosts", text), 3, 3, 11, 3, 3) })
	}
}

func TestHostFileFaultsAreNamed(t *testing.T) {
	p := load(t, zone("Full", `<router id="r"/><host id="Ab" speed="1"/><host id="aB" speed="1"/>`))
	for text, want := range map[string]string{
		"a\n\nd\n":   `hosts:3: the platform has no host "d"`,
		"r\n":        `no host "r"`,
		"ab\n":       `no host "ab"`,
		"a b\n":      `no host "a b"`,
		"a:-1\n":     `hosts:1: count of host "a": "-1" is not a whole number`,
		"# none\n\n": "hosts: the host file names no host",
	} {
		_, err := p.Place(1, write(t, "hosts", text))
		wantError(t, err, want)
	}
	_, err := platform.Uniform(1, 1, 1, 1).Place(1, write(t, "hosts", "a\n"))
	wantError(t, err, "needs a platform file")
}

func FuzzLoad(f *testing.F) {
	for _, kind := range zoneKinds {
		elements, hosts := randomPlatform(kind, 1)
		f.Add(replaytest.Platform(elements), hosts[0]+":2\n"+hosts[1])
	}
	for elements := range faults {
		f.Add(replaytest.Platform(elements), "a slots=2 # comment")
	}
	f.Fuzz(func(t *testing.T, text, hostfile string) {
		p, err := platform.Load(write(t, "p.xml", text))
		if err == nil {
			checkSomeRoutes(t, p)
			_, err = p.Place(3, write(t, "hosts", hostfile))
		}
		if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Errorf("error with a control character: %q", err)
		}
	})
}

func checkSomeRoutes(t *testing.T, p *platform.Platform) {
	stride := p.Hosts()/6 + 1
	for src := 0; src < p.Hosts(); src += stride {
		for dst := p.Hosts() - 1; dst >= 0; dst -= stride {
			links, latency, _ := p.Route(platform.HostID(src), platform.HostID(dst), nil)
			for _, link := range links[:min(len(links), 100)] {
				if link < 0 || int(link) >= p.Links() || !(p.Link(link).Bandwidth > 0 && latency >= 0) {
					t.Fatalf("route from %d to %d has latency %v and link %d of %d", src, dst, latency, link, p.Links())
				}
				p.LinkName(link)
			}
		}
	}
}
