package export_test

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rankstep/replay"
	"rankstep/replay/history"
	"rankstep/replay/history/historytest"
	"rankstep/replay/report/export"
	"rankstep/trace/tracefile"
)

// drawing is a parsed picture.
type drawing struct {
	Texts  []string `xml:"text"`
	Groups []layer  `xml:"g"`
	size   int
}

type layer struct {
	ID    string   `xml:"id,attr"`
	Texts []string `xml:"text"`
	Rects []bar    `xml:"rect"`
	Lines []line   `xml:"line"`
	Paths []struct {
		D string `xml:"d,attr"`
	} `xml:"path"`
}

type bar struct {
	X     float64 `xml:"x,attr"`
	Y     float64 `xml:"y,attr"`
	Width float64 `xml:"width,attr"`
	Fill  string  `xml:"fill,attr"`
}

type line struct {
	X1 float64 `xml:"x1,attr"`
	Y1 float64 `xml:"y1,attr"`
	X2 float64 `xml:"x2,attr"`
	Y2 float64 `xml:"y2,attr"`
}

func (d drawing) layer(id string) layer {
	return d.Groups[slices.IndexFunc(d.Groups, func(l layer) bool { return l.ID == id })]
}

// drawn fails unless the picture is well-formed, with finite coordinates.
func drawn(t rapid.TB, h *history.History, s export.Selection, notes ...string) drawing {
	t.Helper()
	var b strings.Builder
	if err := export.Write(&b, h, export.SVG, s, export.Caption{Notes: notes}); err != nil {
		t.Fatal(err)
	}
	d := drawing{size: b.Len()}
	if err := xml.Unmarshal([]byte(b.String()), &d); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(b.String(), "NaN") || strings.Contains(b.String(), "+Inf") {
		t.Fatalf("a number is not finite:\n%s", &b)
	}
	return d
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Rank 0 computes until 3, its message arrives at 4.5, and rank 1 computes until 7.
const handOver = "0 location a.c 7; 0 compute 3; 0 location a.c 7; 0 send 1 0 Large; 1 recv 0 0 1e6 6; 1 compute 2.5"

// Time runs from x = 160 to 1560, so a second is 200 wide. Two rows of 150 are centred between y = 146 and 740, so
// they begin at 293 and 443. A bar begins 15 lower, and lines meet it 0.85 × 120 below that.
func TestSVGCoordinates(t *testing.T) {
	h := historytest.Of(t, handOver)
	d := drawn(t, h, export.Selection{})
	key := d.layer("legend").Rects
	computing, communicating, waiting := key[0].Fill, key[1].Fill, key[2].Fill
	same(t, "bars", d.layer("activity").Rects, []bar{
		{160, 308, 600, computing}, {760, 308, 300, communicating},
		{160, 458, 600, waiting}, {760, 458, 300, communicating}, {1060, 458, 500, computing}})
	same(t, "messages", d.layer("messages").Lines, []line{{760, 410, 1060, 560}})
	same(t, "path", d.layer("critical-path").Lines,
		[]line{{160, 410, 760, 410}, {760, 410, 1060, 560}, {1060, 560, 1560, 560}})
	same(t, "calls", d.layer("calls").Texts, []string{"compute before a.c:7", "send a.c:7", "recv", "compute"})
	same(t, "axes", d.layer("axes").Texts,
		[]string{"0", "1", "2", "3", "4", "5", "6", "7", "simulated time (s)", "rank 0", "rank 1"})
	// Of 11.5 s, 5.5 are computed, 3 communicated and 3 waited.
	same(t, "heading", d.Texts,
		[]string{"test.txt: 2 ranks, 7 s", "All ranks: 47.8% computing, 26.1% communicating, 26.1% waiting"})

	// From 3.5 to 5.5 a second is 700 wide, and the path enters a third of the way between the rows.
	d = drawn(t, h, export.Selection{From: 3.5, To: 5.5})
	same(t, "path in a window", d.layer("critical-path").Lines, []line{{160, 460, 860, 560}, {860, 560, 1560, 560}})
	d = drawn(t, h, export.Selection{From: 3.5, To: 5.5, Ranks: rankSet("1")})
	same(t, "bars of a selection", d.layer("activity").Rects,
		[]bar{{160, 383, 700, communicating}, {860, 383, 700, computing}})
}

// Of 64 ranks in rows of two, the even ones compute for 1 s and the odd ones for 2 s. A row is 594 / 32 high, so
// the first bar reaches from y = 147.9 to 162.7.
func TestSVGSharesOfGroups(t *testing.T) {
	var lines strings.Builder
	for r := range 64 {
		fmt.Fprintf(&lines, "%d compute %d;", r, 1+r%2)
	}
	paths := drawn(t, historytest.Of(t, lines.String()), export.Selection{}).layer("activity").Paths
	same(t, "computing in the first row", paths[2].D, "M160 162.7H160V147.9H860V155.3H1560V162.7z")
}

// Two ranks pass a message to and fro 300 times, and only rank 1 computes, for 10 s of every 11.02.
func TestSVGOfARestlessPath(t *testing.T) {
	round := "0 send 1 0 Small; 0 recv 1 0 Small; 1 recv 0 0 Small; 1 compute 10; 1 send 0 0 Small;"
	d := drawn(t, historytest.Of(t, strings.Repeat(round, 300)), export.Selection{})
	same(t, "path", d.layer("critical-path").Lines, []line{{160, 560, 1560, 560}})
	if legend := strings.Join(d.layer("legend").Texts, " "); !strings.Contains(legend, "only where it spends most") {
		t.Errorf("the legend is %q", legend)
	}
}

func TestSVGOfFailures(t *testing.T) {
	d := drawn(t, historytest.Of(t, worked), export.Selection{}, "a note")
	same(t, "notes", d.Texts[2:], []string{"a note"})
	same(t, "stuck", d.layer("failure").Texts, []string{"recv at test.txt:3"})
	d = drawn(t, historytest.Of(t, "0 recv 1 0 4 0; 1 recv 0 0 4 0"), export.Selection{})
	same(t, "marks when no time passes", len(d.layer("failure").Rects), 2)
}

// Rank 1 dies after its compute and rank 2 inside its receive. Rank 0 is stopped while it waits, and rank 3 finishes.
func TestSVGMarksCrashes(t *testing.T) {
	d := drawn(t, historytest.Of(t, "# rankstep trace 1; 0 recv 1 0 1 int => stuck; 0 end stopped;"+
		"1 compute 1; 1 end signal=11; 2 recv 1 0 1 int => stuck; 2 end status=3; 3 compute 1"), export.Selection{})
	same(t, "stops", d.layer("failure").Texts,
		[]string{"end by signal 11 at test.txt:5", "end with status 3 at test.txt:7", "recv at test.txt:2"})
	same(t, "legend", d.layer("legend").Texts[4:], []string{"crashed", "stuck"})

	h := historytest.Of(t, "# rankstep trace 1; 0 compute 2; 0 end signal=11")
	same(t, "marks when nobody waits", len(drawn(t, h, export.Selection{}).layer("failure").Rects), 1)
	same(t, "marks before the end", len(drawn(t, h, export.Selection{To: 1}).layer("failure").Rects), 0)
}

// A row has room for 1520 / (21 × 0.58) = 124 characters, which are 12 words of nine letters.
func TestSVGWrapsNotes(t *testing.T) {
	h := historytest.Of(t, handOver)
	words := func(n int) string { return strings.TrimSpace(strings.Repeat("abcdefghi ", n)) }
	same(t, "a long note", drawn(t, h, export.Selection{}, words(30), "next").Texts[2:],
		[]string{words(12), words(12), words(6), "next"})
	long, full, cut := words(1000), words(12), words(12)+" abc…"
	same(t, "endless notes", drawn(t, h, export.Selection{}, long, long, "last").Texts[2:],
		[]string{full, full, full, cut, full, full, cut, "last"})
}

func TestSVGIsBounded(t *testing.T) {
	for _, c := range []struct {
		ranks, rounds int
		says          string
	}{{2, 3000, "60 of 6,000 messages"}, {32, 300, "60 of 9,600 messages"}, {1024, 20, "60 of 20,480 messages"}} {
		var lines strings.Builder
		for r := range c.ranks {
			for i := range c.rounds {
				fmt.Fprintf(&lines, "%d compute %d; %[1]d send %[3]d 0 Small; %[1]d recv %[4]d 0 Small;",
					r, (r*r+i*i+r*i)%7, (r+1)%c.ranks, (r+c.ranks-1)%c.ranks)
			}
		}
		d := drawn(t, historytest.Of(t, lines.String()), export.Selection{})
		if legend := strings.Join(d.layer("legend").Texts, " "); d.size > 1e6 || !strings.Contains(legend, c.says) {
			t.Errorf("%d ranks take %d bytes, with the legend %q", c.ranks, d.size, legend)
		}
		same(t, "arrows", len(d.layer("messages").Lines), 60)
	}
}

func TestSVGKeepsTextAsText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<", "&", "]]>", `"`, "</text>", "\x00", "\x1b[", "\xff", "\uffff", "名"})
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(pieces, 1, 80).Draw(t, "name"), "")
		tr, err := tracefile.Parse(name, "0 compute 1\n")
		if err != nil {
			t.Fatal(err)
		}
		h := historytest.Run(replay.MustNew(tr, replay.DefaultConfig(1)))
		d := drawn(t, h, export.Selection{}, name, "<b>&amp;")
		if n := len(d.Texts); n < 4 || n > 7 || d.Texts[n-1] != "<b>&amp;" {
			t.Errorf("the heading is %q", d.Texts)
		}
	})
}
